"""A prepared table's columns: which belong to one category, and other scalings of them. These are ours."""

import itertools

import numpy as np
from scipy.stats import rankdata

from deepclust.rows import flat

RANGE_QUANTILES = (0.005, 0.995)
MAX_CORRELATED = 1_000
MIN_WEIGHT = 0.02
"""What a column that is tied to no other keeps of its variance."""


def one_hot_blocks(columns: np.ndarray) -> list[slice]:
    """Return each column by itself, but a category's indicators, which exclude each other, together."""
    is_marked = columns != 0
    is_indicator = ((columns == columns.max(axis=0)) | ~is_marked).all(axis=0) & is_marked.any(axis=0)
    starts = []
    is_taken = np.ones(len(columns), bool)  # The rows that have a value in the block so far.
    for position, marked_rows in enumerate(is_marked.T):
        if not is_indicator[position] or (is_taken & marked_rows).any() or is_taken.all():
            starts.append(position)
            is_taken = np.full(len(columns), not is_indicator[position])
        is_taken |= marked_rows
    return [slice(start, stop) for start, stop in itertools.pairwise([*starts, columns.shape[1]])]


def by_range_and_dependence(columns: np.ndarray) -> np.ndarray:
    """Return columns scaled by their range, which favours two-peaked ones, and by their ties to others.

    A column's ties are the sum of its squared rank correlations, each less what chance gives.
    """
    low, high = np.quantile(columns, RANGE_QUANTILES, axis=0)
    scaled = (columns - low) / np.where(high > low, high - low, np.ptp(columns, axis=0) + 1e-30)
    if columns.shape[1] > MAX_CORRELATED:
        return scaled
    ranks = rankdata(columns, axis=0)
    ranks = (ranks - ranks.mean(axis=0)) / (ranks.std(axis=0) + 1e-30)
    correlations = ranks.T @ ranks / len(ranks)
    beyond_chance = np.maximum(np.square(correlations) - 2 / len(ranks), 0)
    for block in one_hot_blocks(columns):
        beyond_chance[block, block] = 0
    ties = beyond_chance.sum(axis=1)
    return scaled * np.sqrt(np.minimum(ties / (ties.mean() + 1e-30), 1) + MIN_WEIGHT)


def dithered(columns: np.ndarray, seed: int) -> np.ndarray:
    """Return columns with tied values spread out, so that the gaps of a lattice do not pass for valleys.

    A count or a rating fills its step. A category's indicators blur enough to join any two of its values.
    """
    rng = np.random.default_rng(seed)
    result = flat(columns).astype(np.float64)
    for block in one_hot_blocks(result):
        if block.stop - block.start > 1:
            result[:, block] += rng.normal(0, result[:, block].max() / 2, result[:, block].shape)
            continue
        values, value_of_row = np.unique(result[:, block.start], return_inverse=True)
        if 1 < len(values) < len(result):
            gaps = np.diff(values)
            steps = np.minimum(np.r_[gaps, gaps[-1]], np.r_[gaps[0], gaps])  # To the nearer neighbour.
            result[:, block.start] += steps[value_of_row] * rng.uniform(-0.5, 0.5, len(result))
    return result
