"""A few steps of k-means or of EM for a Gaussian mixture, from a partition that is good already.

They run hundreds of times on small samples, where scikit-learn's checks would take longer than the work.
"""

import numpy as np

from deepclust.geometry.neighbours import BLOCK_VALUES
from deepclust.geometry.partitions import means, one_hot, renumbered
from deepclust.rows import evenly

ROWS_PER_CELL, CELL_STEPS = 40, 5
RIDGE = 0.01
"""The share of the mean variance that is added to each of a Gaussian's, so that none collapses."""
MIN_LOGIT = -50
"""Smaller shares would be denormal numbers, which are slow."""


def nearest_centres(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return each point's nearest centre, which has the largest x·c - |c|² / 2."""
    half_squares = np.square(centres).sum(axis=1) / 2
    nearest = np.empty(len(points), int)
    size = max(BLOCK_VALUES // len(centres), 1)
    for start in range(0, len(points), size):
        closeness = points[start : start + size] @ centres.T
        closeness -= half_squares
        nearest[start : start + size] = closeness.argmax(axis=1)
    return nearest


def kmeans_cells(points: np.ndarray, count: int) -> np.ndarray:
    """Cut the points into about `count` small cells, by a few steps of k-means on a sample of them."""
    fitted_on = points[evenly(len(points), ROWS_PER_CELL * count)]
    start = renumbered(nearest_centres(fitted_on, fitted_on[evenly(len(fitted_on), count)]))
    centres = means(fitted_on, lloyd(fitted_on, start, CELL_STEPS))
    return renumbered(nearest_centres(points, centres))


def lloyd(points: np.ndarray, labels: np.ndarray, steps: int = 10) -> np.ndarray:
    """Return the labels after some steps of k-means (Lloyd 1982)."""
    for _ in range(steps):
        previous = labels
        labels = renumbered(nearest_centres(points, means(points, labels)))
        if np.array_equal(labels, previous):
            break
    return labels


def tied_boundaries(
    points: np.ndarray, shares: np.ndarray, scatter: np.ndarray, ridge: float = RIDGE
) -> tuple[np.ndarray, np.ndarray]:
    """Return the slopes Σ⁻¹ μ and the offsets log n - μᵀ Σ⁻¹ μ / 2 of Gaussians with one covariance Σ.

    The points are centred, `shares` is (rows, Gaussians), and `scatter` is Σ w x xᵀ over the rows. The
    covariance is that less the scatter of the means, so this never goes through all rows' products.
    """
    sizes = shares.sum(axis=0) + 1e-6
    centres = shares.T @ points / sizes[:, None]
    floor = (ridge * scatter.trace() / len(scatter) + 1e-30) * np.eye(len(scatter), dtype=points.dtype)
    slopes = np.linalg.solve((scatter + floor - centres.T * sizes @ centres) / sizes.sum(), centres.T)
    return slopes, np.log(sizes) - np.einsum("ck,kc->k", slopes, centres) / 2


def tied_mixture(points: np.ndarray, labels: np.ndarray, steps: int = 15) -> np.ndarray:
    """Return the labels after some steps of EM for Gaussians of one covariance."""
    points = points - points.mean(axis=0)
    shares = one_hot(labels).T  # (clusters, rows)
    scatter = points.T @ points
    for _ in range(steps):
        slopes, offsets = tied_boundaries(points, shares.T, scatter)
        shares = floored_softmax(slopes.T @ points.T + offsets[:, None], axis=0)
    return renumbered(shares.argmax(axis=0))


def full_mixture(points: np.ndarray, labels: np.ndarray, steps: int = 15, ridge: float = RIDGE) -> np.ndarray:
    """Return the labels after some steps of EM for Gaussians that each have their own covariance.

    With y = (x, 1) and M = E[y yᵀ], a log-density is -(log det M + yᵀ M⁻¹ y) / 2 up to a constant. That is
    linear in y yᵀ, so each half of a step is one matrix product.
    """
    shares = one_hot(labels).T  # (clusters, rows)
    floor = (ridge * points.var(axis=0).mean() + 1e-30) * np.eye(points.shape[1])
    padded = np.c_[points, np.ones(len(points))]
    products = (padded[:, :, None] * padded[:, None]).reshape(len(points), -1)
    for _ in range(steps):
        sizes = shares.sum(axis=1) + 1e-9
        moments = (shares @ products / sizes[:, None]).reshape(len(sizes), padded.shape[1], -1)
        moments[:, :-1, :-1] += floor
        moments[:, -1, -1] = 1
        offsets = np.log(sizes) - np.linalg.slogdet(moments)[1] / 2
        precisions = np.linalg.inv(moments).reshape(len(sizes), -1)
        shares = floored_softmax(offsets[:, None] - precisions @ products.T / 2, axis=0)
    return renumbered(shares.argmax(axis=0))


def floored_softmax(logits: np.ndarray, axis: int = 1) -> np.ndarray:
    """Return the softmax, with no share so small that it would slow later products down."""
    shares = np.exp(np.maximum(logits - logits.max(axis=axis, keepdims=True), MIN_LOGIT))
    return shares / shares.sum(axis=axis, keepdims=True)
