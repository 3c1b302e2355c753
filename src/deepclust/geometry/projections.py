"""Principal components."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from deepclust.rows import flat

MAX_EXACT_WIDTH, MAX_TALL_WIDTH, TALL = 300, 1_000, 5
"""The covariance's eigenvectors are quickest for so many columns, or for more if the rows are five times as
many. Otherwise a randomised SVD is (Halko et al. 2011).
"""
MIN_RELATIVE_SPREAD = 1e-4
MIN_NORMALISED_WIDTH = 10


def principal_axes(centred: np.ndarray, dimensions: int) -> np.ndarray:
    """Return the (columns, dimensions) axes along which centred points vary most."""
    n_rows, width = centred.shape
    if width <= MAX_EXACT_WIDTH or (width <= MAX_TALL_WIDTH and n_rows >= TALL * width):
        return np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :dimensions]
    return randomized_svd(centred, dimensions, random_state=0)[2].T


def pca_scores(points: np.ndarray, dimensions: int) -> np.ndarray:
    """Return the points as float64 on their first principal axes, without those that have no spread."""
    centred = flat(points) - flat(points).mean(axis=0, dtype=np.float64)
    scores = centred @ principal_axes(centred, dimensions)
    spreads = scores.std(axis=0)
    n_kept = max((spreads > MIN_RELATIVE_SPREAD * spreads[0]).sum(), 1)
    return scores[:, :n_kept]


def unit_rows(points: np.ndarray) -> np.ndarray:
    """Return each row divided by its length. A row of zeros stays."""
    return points / (np.sqrt(np.einsum("ij,ij->i", points, points))[:, None] + 1e-30)


def half_whitened(scores: np.ndarray) -> np.ndarray:
    """Return principal scores, each divided by the root of its deviation.

    Ten or more then get unit length.
    """
    scores = scores / np.sqrt(scores.std(axis=0) + 1e-30)
    if scores.shape[1] < MIN_NORMALISED_WIDTH:
        return scores
    return unit_rows(scores)
