"""Principal components."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from deepclust.rows import flat

MAX_EXACT_WIDTH = 300
"""Past this many columns, a randomised SVD (Halko et al. 2011) is quicker than the covariance's
eigenvectors.
"""
MIN_RELATIVE_SPREAD = 1e-4
MIN_NORMALISED_WIDTH = 10


def pca_scores(points: np.ndarray, dimensions: int) -> np.ndarray:
    """Return the points as float64 on their first principal axes, without those that have no spread."""
    centred = flat(points) - flat(points).mean(axis=0, dtype=np.float64)
    if centred.shape[1] <= MAX_EXACT_WIDTH:
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
        scores = centred @ axes[:, :dimensions]
    else:
        left, singular_values, _ = randomized_svd(centred, dimensions, random_state=0)
        scores = left * singular_values
    spreads = scores.std(axis=0)
    n_kept = max((spreads > MIN_RELATIVE_SPREAD * spreads[0]).sum(), 1)
    return scores[:, :n_kept]


def half_whitened(scores: np.ndarray) -> np.ndarray:
    """Return principal scores, each divided by the root of its deviation.

    Ten or more then get unit length.
    """
    scores = scores / np.sqrt(scores.std(axis=0) + 1e-30)
    if scores.shape[1] < MIN_NORMALISED_WIDTH:
        return scores
    return scores / (np.linalg.norm(scores, axis=1, keepdims=True) + 1e-30)
