"""Which of a table's columns are pure noise. The tests are ours."""

import numpy as np
from scipy.stats import chi2

from deepclust.geometry.columns import dithered, one_hot_blocks, ranks_of, repeats
from deepclust.rows import flat, sample

MAX_ROWS, MAX_COLUMNS, CHANCE = 3_000, 400, 0.01


def has_dependence(columns: np.ndarray) -> np.ndarray:
    """Return True for each column that is tied to another beyond chance, along a line or a curve."""
    ranks = ranks_of(columns) / len(columns) - 0.5
    bases = []
    for column in ranks.T:  # Orthonormal polynomials, as far as the column has values for.
        axes, triangle = np.linalg.qr(np.vander(column, 4, increasing=True))
        bases.append((axes * (np.abs(triangle.diagonal()) > 1e-6))[:, 1:])
    stacked = np.hstack(bases)
    width = columns.shape[1]
    squares = len(columns) * np.square(stacked.T @ stacked).reshape(width, 3, width, 3)
    degrees = np.array([basis.any(axis=0).sum() for basis in bases])
    chances = np.minimum(
        chi2.sf(squares[:, 0, :, 0], 1),
        chi2.sf(squares.sum(axis=(1, 3)), np.maximum(np.outer(degrees, degrees), 1)),
    )
    scores = (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-30)
    chances = np.minimum(chances, chi2.sf(np.square(scores.T @ scores) / len(columns), 1))
    for block in one_hot_blocks(columns):
        chances[block, block] = 1
    return chances.min(axis=1) < CHANCE / width


def is_multimodal(column: np.ndarray) -> bool:
    """Say whether a column has a stretch with far fewer values than there are on both sides of it."""
    low, high = np.quantile(column, [0.005, 0.995])
    for bins in (5, 8, 13, 21, 34, 55):
        counts = np.histogram(column, bins, (low, high))[0]
        sides = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        if ((sides - counts) / np.sqrt(sides + counts + 1e-9)).max() > 3 + np.log(bins) / 3:
            return True
    return False


def informative(columns: np.ndarray, seed: int) -> np.ndarray:
    """Return True for each column that has several peaks, or that is tied to another."""
    columns = flat(columns)[sample(len(columns), MAX_ROWS, seed)]
    if not 2 < columns.shape[1] <= MAX_COLUMNS or len(columns) < 10:  # Principal components deal with many.
        return columns.std(axis=0) > 0
    if not (found := has_dependence(columns)).all():
        found[~found] = [is_multimodal(column) for column in dithered(columns, seed).T[~found]]
    for block in one_hot_blocks(columns):
        found[block] = found[block].any()
    return found


def informative_but_for_repeats(columns: np.ndarray, seed: int) -> np.ndarray:
    """Return what `informative` would, if each fact stood in one column. A column's repeat is no tie."""
    if columns.shape[1] > MAX_COLUMNS:
        return informative(columns, seed)
    first_saying = repeats(columns).argmax(axis=1)
    is_first = np.zeros(columns.shape[1], bool)
    for block in one_hot_blocks(columns):
        is_first[block] = first_saying[block] >= block.start
    found = np.zeros(columns.shape[1], bool)
    found[is_first] = informative(columns[:, is_first], seed)
    return found[first_saying] | found
