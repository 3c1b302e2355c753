"""Nearest neighbours among stored points, and placing new rows by them."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from deepclust.memo import built_once
from deepclust.progress import track
from deepclust.rows import flat
from deepclust.settings import Settings

CHUNK = 16_384


class Index:
    """Exact search among some points."""

    def __init__(self, points: np.ndarray) -> None:
        points = flat(points).astype(np.float64)
        self.centre = points.mean(axis=0)
        # A fixed nudge breaks ties the same way however the search is split over rows and threads.
        nudge = 1e-9 * points.std() * np.random.default_rng(0).standard_normal((len(points), 1))
        self.points = points - self.centre + nudge
        self.search = NearestNeighbors(algorithm="brute").fit(self.points)

    def chunks(self, rows: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield, some rows at a time, the distances to and positions of their `count` nearest points."""
        size, count = max(1, min(CHUNK, CHUNK * 512 // len(self.centre))), min(count, len(self.points))
        for start in track(range(0, len(rows), size)):
            part = flat(rows[start : start + size]) - self.centre
            if len(part) * len(self.points) > 20_000:
                yield self.search.kneighbors(part, count)
            else:  # Starting scikit-learn's search would take longer than this does.
                distances = cdist(part, self.points)
                positions = distances.argsort(axis=1)[:, :count]
                yield np.take_along_axis(distances, positions, axis=1), positions

    def nearest(self, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the same for all rows at once."""
        distances, positions = map(np.concatenate, zip(*self.chunks(rows, count), strict=True))
        return distances, positions


def neighbour_graph(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's `count` nearest rows, itself first: (distances, positions)."""
    return Index(rows).nearest(rows, count)


class Stored(Settings):
    """Something that searches among its `rows_`."""

    @built_once
    def index(self) -> Index:
        """Return the search."""
        return Index(vars(self)["rows_"])


class Placement(Stored):
    """Give a row the average of what its nearest stored points have, the nearer weighing more.

    A stored point gets its own values back. Weights are Franke and Little's, (1 / d - 1 / R)², where R is
    the distance to the first neighbour left out. If the points have `clusters`, only those of the nearest
    one's count, so that no row is put in the empty space between two clusters.
    """

    n_neighbors: int = 5

    clusters_ = None

    def fit(self, rows: np.ndarray, values: np.ndarray, clusters: np.ndarray | None = None) -> Self:
        self.rows_, self.values_, self.clusters_ = flat(rows), values, clusters
        return self

    def transform(self, rows: np.ndarray) -> np.ndarray:
        placed = []
        for distances, positions in self.index().chunks(rows, self.n_neighbors + 1):
            relative = distances / (distances[:, -1:] + 1e-300)
            weights = np.square(1 / (relative + 1e-12) - 1) + 1e-12
            weights[relative[:, 0] < 1e-4, 1:] = 0  # The point itself, but for rounding.
            if self.clusters_ is not None:
                weights *= self.clusters_[positions] == self.clusters_[positions[:, :1]]
            weights /= weights.sum(axis=1, keepdims=True)
            placed.append(np.einsum("rn,rnv->rv", weights, self.values_[positions]).astype(np.float32))
        return np.concatenate(placed)
