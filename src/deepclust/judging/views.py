"""Other views of the same rows, in which a method may see what it would miss."""

import numpy as np
from scipy.stats import rankdata
from sklearn.utils.extmath import randomized_svd

from deepclust.rows import flat

MOST_CORRELATED = 1_000


def principal(points: np.ndarray, dimensions: int) -> np.ndarray:
    """Return the points as float64 on their first principal axes, without those that have no spread."""
    centred = flat(points) - flat(points).mean(axis=0, dtype=np.float64)
    if centred.shape[1] <= 300:
        scores = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :dimensions]
    else:
        left, spreads, _ = randomized_svd(centred, dimensions, random_state=0)
        scores = left * spreads
    spreads = scores.std(axis=0)
    return scores[:, : max((spreads > 1e-4 * spreads[0]).sum(), 1)]


def half_whitened(scores: np.ndarray) -> np.ndarray:
    """Return principal scores with the small axes made to count for more. Ten or more get unit length."""
    scores = scores / np.sqrt(scores.std(axis=0) + 1e-30)
    return (
        scores if scores.shape[1] < 10 else scores / (np.linalg.norm(scores, axis=1, keepdims=True) + 1e-30)
    )


def by_range_and_dependence(columns: np.ndarray) -> np.ndarray:
    """Return columns scaled by their range, which favours two-peaked ones, and by their ties to others."""
    low, high = np.quantile(columns, [0.005, 0.995], axis=0)
    scaled = (columns - low) / np.where(high > low, high - low, np.ptp(columns, axis=0) + 1e-30)
    if columns.shape[1] > MOST_CORRELATED:
        return scaled
    ranks = rankdata(columns, axis=0)
    ranks = (ranks - ranks.mean(axis=0)) / (ranks.std(axis=0) + 1e-30)
    shared = np.maximum(np.square(ranks.T @ ranks / len(ranks)) - 2 / len(ranks), 0)  # Beyond chance.
    for block in one_hot_blocks(columns):
        shared[block, block] = 0
    ties = shared.sum(axis=1)
    return scaled * np.sqrt(np.minimum(ties / (ties.mean() + 1e-30), 1) + 0.02)


def one_hot_blocks(columns: np.ndarray) -> list[slice]:
    """Return each column by itself, but a category's indicators, which exclude each other, together."""
    marked = columns != 0
    binary = ((columns == columns.max(axis=0)) | ~marked).all(axis=0) & marked.any(axis=0)
    starts, taken = [], np.ones(len(columns), bool)
    for position, (rows, is_binary) in enumerate(zip(marked.T, binary, strict=True)):
        if not is_binary or (taken & rows).any() or taken.all():
            starts.append(position)
            taken = np.full(len(columns), not is_binary)
        taken |= rows
    return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], columns.shape[1]], strict=True)]


def dithered(columns: np.ndarray, seed: int) -> np.ndarray:
    """Return columns with tied values spread out, so that the gaps of a lattice do not pass for valleys.

    A count or a rating fills its step. A category's indicators blur enough to join any two of its values.
    """
    rng, spread = np.random.default_rng(seed), flat(columns).astype(np.float64)
    for block in one_hot_blocks(spread):
        if block.stop - block.start > 1:
            spread[:, block] += rng.normal(0, spread[:, block].max() / 2, spread[:, block].shape)
            continue
        values, which = np.unique(spread[:, block.start], return_inverse=True)
        if 1 < len(values) < len(spread):
            gaps = np.diff(values)
            steps = np.minimum(np.r_[gaps, gaps[-1]], np.r_[gaps[0], gaps])
            spread[:, block.start] += steps[which] * rng.uniform(-0.5, 0.5, len(spread))
    return spread
