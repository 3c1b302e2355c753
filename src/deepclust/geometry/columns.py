"""A prepared table's columns: which belong to one category, and other scalings of them. These are ours."""

import itertools

import numpy as np
import pandas as pd

from deepclust.rows import flat

RANGE_QUANTILES = (0.005, 0.995)
MAX_CORRELATED = 1_000
REPEAT_CORRELATION, MIN_CORRELATED_ROWS = 0.995, 20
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


def ranks_of(columns: np.ndarray) -> np.ndarray:
    """Return each value's rank in its column, from 1. Equal values share their mean rank."""
    return pd.DataFrame(columns).rank().to_numpy()


def by_range(columns: np.ndarray) -> np.ndarray:
    """Return columns scaled by their range, which favours two-peaked ones."""
    low, high = np.quantile(columns, RANGE_QUANTILES, axis=0)
    return (columns - low) / np.where(high > low, high - low, np.ptp(columns, axis=0) + 1e-30)


def by_range_and_dependence(columns: np.ndarray) -> np.ndarray:
    """Return columns scaled by their range, and by their ties to others.

    A column's ties are the sum of its squared rank correlations, each less what chance gives.
    """
    scaled = by_range(columns)
    if columns.shape[1] > MAX_CORRELATED:
        return scaled
    ranks = ranks_of(columns)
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


def repeats(columns: np.ndarray) -> np.ndarray:
    """Return True for every two columns that say the same, as a length in metres and in feet do."""
    same = np.eye(columns.shape[1], dtype=bool)
    if len(columns) < MIN_CORRELATED_ROWS:
        return same
    scores = (columns - columns.mean(axis=0)) / (columns.std(axis=0, dtype=np.float64) + 1e-30)
    return same | (np.abs(scores.T @ scores) > REPEAT_CORRELATION * len(scores))


def repeat_weights(columns: np.ndarray) -> np.ndarray:
    """Return 1 / √m for each column, where m columns say what it says. Together they then count as one."""
    if columns.shape[1] > MAX_CORRELATED:
        return np.ones(columns.shape[1])
    starts = [block.start for block in one_hot_blocks(columns)]  # A category's "yes" and "no" are one column.
    return np.logical_or.reduceat(repeats(columns), starts, axis=1).sum(axis=1) ** -0.5
