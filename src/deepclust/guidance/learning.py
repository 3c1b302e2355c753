"""From a few rows of known groups to every row's group.

Five learners vote. Each fails on other data, and their mean is better than the best of them. How they are
combined, and how an unanswered cluster stays, is ours.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from deepclust.geometry.mixtures import floored_softmax, tied_boundaries
from deepclust.geometry.partitions import distances_between
from deepclust.guidance.pool import Pool, with_clusters

STAND_INS = 3
"""So many of an unanswered cluster's most typical rows stand in for answers."""
STRAY_DENSITY = 0.3
"""Answers on a cluster's edge name it only if they are this dense there, against where their group is
densest.
"""
DIFFUSION, DIFFUSION_STEPS = 0.9, 25
KERNEL_RIDGE, KERNEL_SHARPNESS = 0.2, 6
MIN_RELEVANCE = 0.02
EM_STEPS, ANSWERS_SHARE, MIXTURE_RIDGE, TEMPERATURE = 5, 0.25, 0.02, 2
"""In the mixture, the answers together weigh this share of the rows.

Its logits are halved, as it is too sure.
"""
OTHER_CLUSTERS_START = 0.3
ANCHOR_WEIGHT = 3
"""The unaided clusters' vote, with one answer for each group. It fades as the answers for each group grow."""


@dataclass(frozen=True)
class Examples:
    """Some rows of the pool, and the class of each. Classes run from 0 to under `n_classes`."""

    rows: np.ndarray
    classes: np.ndarray
    n_classes: int

    @property
    def indicators(self) -> np.ndarray:
        """(examples, classes)."""
        return np.eye(self.n_classes, dtype=np.float32)[self.classes]

    def at(self, chosen: np.ndarray) -> Self:
        """Return some of them."""
        return type(self)(self.rows[chosen], self.classes[chosen], self.n_classes)

    def plus(self, rows: np.ndarray, classes: np.ndarray) -> Self:
        """Return them with more, whose classes may be new."""
        n_classes = max(self.n_classes, int(classes.max(initial=-1)) + 1)
        return type(self)(
            np.r_[self.rows, rows].astype(int), np.r_[self.classes, classes].astype(int), n_classes
        )


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """What was learned of the pool's rows.

    Attributes
    ----------
    examples
        The answers, and then the stand-ins of the `unanswered` clusters, each of which has a class of its
        own.
    probabilities
        (rows, classes).
    mixtures, mixture_weight
        The two mixtures' shares, without and with the unaided clusters, and what each counts for.
    relevance
        What each column of a table was multiplied by.
    """

    examples: Examples
    unanswered: np.ndarray
    probabilities: np.ndarray
    mixtures: list[np.ndarray]
    mixture_weight: float
    relevance: np.ndarray | None


def learn(pool: Pool, answers: Examples) -> Lesson:
    """Return each row's chance of being in each answered group, and in each unanswered cluster."""
    unanswered = _unanswered_clusters(pool, answers)
    examples = answers
    for cluster in unanswered:
        typical = pool.most_typical[cluster]
        stand_ins = typical[~np.isin(typical, answers.rows)][:STAND_INS]
        examples = examples.plus(stand_ins, np.full(len(stand_ins), examples.n_classes))

    relevance = column_relevance(pool, examples) if pool.projection.are_columns else None
    by_kernel = _kernel_ridge(pool.places if relevance is None else pool.points * relevance, examples)
    by_graph = _normalised(_spread(pool, examples) + 1e-4 * by_kernel)
    start = (by_kernel + by_graph) / 2
    is_allowed = _classes_in_clusters(pool, examples, answers.n_classes, unanswered)
    mixtures = [
        _mixture(points, examples, _normalised(start * (is_allowed + OTHER_CLUSTERS_START)))
        for points in (pool.scores, with_clusters(pool.scores, pool.clusters, pool.n_clusters))
    ]
    by_cluster = _normalised((start + 1e-3) * is_allowed)

    anchor_weight = ANCHOR_WEIGHT * min(answers.n_classes / max(len(answers.rows), 1), 1)
    total = 4 + anchor_weight
    return Lesson(
        examples=examples,
        unanswered=unanswered,
        probabilities=(sum(mixtures) + by_kernel + by_graph + anchor_weight * by_cluster) / total,
        mixtures=mixtures,
        mixture_weight=1 / total,
        relevance=relevance,
    )


def _counts(pool: Pool, examples: Examples) -> np.ndarray:
    """Return (clusters, classes) counts of the examples. The last line is that of noise."""
    counts = np.zeros((pool.n_clusters + 1, examples.n_classes))
    np.add.at(counts, (pool.clusters[examples.rows], examples.classes), 1)
    return counts


def _unanswered_clusters(pool: Pool, answers: Examples) -> np.ndarray:
    """Return the unaided clusters that have no answer, or only a few strays of groups that lie elsewhere."""
    densities = _counts(pool, answers)[:-1] / pool.sizes[:, None]
    has_dense = ((densities > 0) & (densities >= STRAY_DENSITY * densities.max(axis=0))).any(axis=1)
    has_inner = np.isin(np.arange(pool.n_clusters), pool.clusters[answers.rows[pool.is_inner[answers.rows]]])
    return np.flatnonzero(~has_dense & ~has_inner)


def _classes_in_clusters(
    pool: Pool, examples: Examples, n_answered: int, unanswered: np.ndarray
) -> np.ndarray:
    """Return a (rows, classes) mask of the groups answered in a row's cluster, or else of its own class."""
    is_present = _counts(pool, examples) > 0
    is_present[unanswered, :n_answered] = False
    return is_present[pool.clusters]


def column_relevance(pool: Pool, examples: Examples) -> np.ndarray:
    """Return for each column the share of its variance that lies between the classes, over its deviation.

    Half of the share that chance gives is taken off, so that few answers do not pick columns at random.
    """
    values = pool.points[examples.rows].astype(np.float64)
    sizes = examples.indicators.sum(axis=0).clip(1)
    class_means = examples.indicators.T @ values / sizes[:, None]
    between = np.square(class_means[examples.classes] - values.mean(axis=0)).mean(axis=0)
    share = between / (values.var(axis=0) + 0.3 * pool.variances + 1e-30)
    by_chance = (examples.n_classes - 1) / len(examples.rows)
    deviations = np.sqrt(pool.variances + 0.1 * pool.variances.mean() + 1e-30)
    return (((share - by_chance / 2).clip(0) + MIN_RELEVANCE) / deviations).astype(np.float32)


def _kernel_ridge(points: np.ndarray, examples: Examples) -> np.ndarray:
    """Return the softmax of a ridge regression on the classes, under the kernel exp(-d / mean d)."""
    distances = distances_between(points, points[examples.rows])
    kernel = np.exp(-distances / (distances.mean() + 1e-30))
    gram = kernel[examples.rows] + KERNEL_RIDGE * np.eye(len(examples.rows), dtype=np.float32)
    weights = np.linalg.solve(gram, examples.indicators - np.float32(1 / examples.n_classes))
    return softmax(KERNEL_SHARPNESS * kernel @ weights, axis=1)


def _spread(pool: Pool, examples: Examples) -> np.ndarray:
    """Return Σ (α S)ᵗ Y: the classes spread over the neighbour graph (Zhou et al. 2004)."""
    seeds = np.zeros((len(pool), examples.n_classes), np.float32)
    seeds[examples.rows] = examples.indicators
    spread = seeds
    for _ in range(DIFFUSION_STEPS):
        spread = seeds + DIFFUSION * (pool.diffusion @ spread)
    return spread


def _mixture(points: np.ndarray, examples: Examples, start: np.ndarray) -> np.ndarray:
    """Return the shares after a few steps of EM for tied Gaussians, with the examples held fixed."""
    weights = np.ones(len(points), np.float32)
    weights[examples.rows] = max(ANSWERS_SHARE * len(points) / len(examples.rows), 1)
    points = points - points.mean(axis=0)
    scatter = points.T * weights @ points
    shares = start.astype(np.float32)
    for _ in range(EM_STEPS):
        shares[examples.rows] = examples.indicators
        slopes, offsets = tied_boundaries(points, shares * weights[:, None], scatter, MIXTURE_RIDGE)
        logits = points @ slopes + offsets
        shares = floored_softmax(logits)
    return floored_softmax(logits / TEMPERATURE)


def _normalised(scores: np.ndarray) -> np.ndarray:
    scores = scores + 1e-6
    return scores / scores.sum(axis=1, keepdims=True)
