"""What a model keeps of a lesson: a classifier that gives the same groups, and holds no row."""

from typing import Self

import numpy as np

from deepclust.geometry.mixtures import floored_softmax, tied_boundaries
from deepclust.geometry.partitions import distances_between
from deepclust.geometry.projections import principal_axes
from deepclust.guidance.learning import MIXTURE_RIDGE, TEMPERATURE, Lesson
from deepclust.guidance.pool import Pool, with_clusters
from deepclust.rows import MIN_SHARED
from deepclust.settings import Settings

RELEVANT_DIMENSIONS = 30
CLUSTER_SCALE, RIDGE = 0.2, 1e-3
BLOCK_ROWS = 1_024


class Student(Settings):
    """The lesson's two mixtures, and a regression on what its other learners add (as in Hinton et al. 2015).

    Those hold the answered rows. The regression takes their place with a kernel around each prototype.
    """

    def fit(self, pool: Pool, lesson: Lesson) -> Self:
        """Learn to give the pool's rows the lesson's probabilities."""
        self.projection_ = pool.projection
        self.n_clusters_ = pool.n_clusters
        self.mixture_weight_ = lesson.mixture_weight
        scores = pool.scores.astype(np.float64)
        views = self._views(scores, pool.clusters)
        self.boundaries_ = [_boundaries(*each) for each in zip(views, lesson.mixtures, strict=True)]
        self.relevant_axes_ = None if lesson.relevance is None else _relevant_axes(pool, lesson.relevance)

        places = self._places(pool.points, scores)
        self.centres_ = pool.prototypes.means(places).astype(np.float64)
        self.reach_ = float(distances_between(places, self.centres_).mean()) + 1e-30
        features = self._features(places, pool.clusters)
        rest = lesson.probabilities - self._by_mixtures(scores, pool.clusters)
        centred = features - features.mean(axis=0)
        self.slopes_ = np.linalg.solve(
            centred.T @ centred + RIDGE * np.eye(centred.shape[1]), centred.T @ rest
        )
        self.offsets_ = rest.mean(axis=0) - features.mean(axis=0) @ self.slopes_
        return self

    def predict_proba(self, points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """Return the (rows, classes) probabilities of rows with these unaided clusters."""
        blocks = []
        for start in range(0, len(points), BLOCK_ROWS):
            own, own_clusters = points[start : start + BLOCK_ROWS], clusters[start : start + BLOCK_ROWS]
            scores = self.projection_.scores(own)
            rest = self._features(self._places(own, scores), own_clusters) @ self.slopes_ + self.offsets_
            blocks.append((self._by_mixtures(scores, own_clusters) + rest).clip(1e-9))
        shares = np.concatenate(blocks)
        return shares / shares.sum(axis=1, keepdims=True)

    def _views(self, scores: np.ndarray, clusters: np.ndarray) -> list[np.ndarray]:
        return [scores, with_clusters(scores, clusters, self.n_clusters_)]

    def _by_mixtures(self, scores: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        views = zip(self._views(scores, clusters), self.boundaries_, strict=True)
        shares = [
            floored_softmax((view @ slopes + offsets) / TEMPERATURE) for view, (slopes, offsets) in views
        ]
        return self.mixture_weight_ * np.sum(shares, axis=0)

    def _places(self, points: np.ndarray, scores: np.ndarray) -> np.ndarray:
        places = self.projection_.places(scores)
        if self.relevant_axes_ is None:
            return places
        return np.hstack([places, (points - self.projection_.mean_) @ self.relevant_axes_])

    def _features(self, places: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        kernel = distances_between(places, self.centres_)
        kernel *= -1 / self.reach_
        return np.hstack(
            [np.exp(kernel, out=kernel), CLUSTER_SCALE * (clusters[:, None] == np.arange(self.n_clusters_))]
        )


def _boundaries(points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the slopes and offsets of Gaussians with these shares.

    Each has five rows, or its mean could be one.
    """
    shares = shares.astype(np.float64) ** TEMPERATURE
    likeliest = (-shares).argsort(axis=0, kind="stable")[:MIN_SHARED]
    shares /= shares.sum(axis=1, keepdims=True)
    np.put_along_axis(shares, likeliest, 1, axis=0)
    centre = points.mean(axis=0)
    points = points - centre
    slopes, offsets = tied_boundaries(points, shares, points.T * shares.sum(axis=1) @ points, MIXTURE_RIDGE)
    return slopes, offsets - centre @ slopes


def _relevant_axes(pool: Pool, relevance: np.ndarray) -> np.ndarray:
    """Return the principal axes of the weighted columns, scaled to give a variance of 1."""
    weighted = (pool.points - pool.projection.mean_) * relevance
    axes = principal_axes(weighted, min(RELEVANT_DIMENSIONS, pool.scores.shape[1]))
    return relevance[:, None] * axes / (np.sqrt((weighted @ axes).var(axis=0).sum()) + 1e-30)
