"""Which rows count in finding clusters, and in what order. The rule for copies is ours."""

import numpy as np

from deepclust.rows import distinct, evenly, flat

FEW_VALUES, ROWS_PER_VALUE = 30, 4
"""A column of measurements has more than so many values, and more than one for every so many
distinct rows.
"""
MANY_COLUMNS = 10
"""So many columns of over `FEW_VALUES` leave no room for a copy by chance, however many rows there are."""
CHECKED_COLUMNS, CHECKED_ROWS = 200, 3_000


def counted_rows(points: np.ndarray, *, are_columns: bool) -> np.ndarray:
    """Return the positions of the rows that count.

    Copies of a text, a vector or a row of measurements count once, or they would pass for a dense cluster. In
    a table whose columns all have few values, copies come by chance, and their number is the density.
    """
    different = distinct(points)
    if len(different) == len(points) or not are_columns:
        return different
    checked = points[different[evenly(len(different), CHECKED_ROWS)]]
    n_values = np.array(
        [len(np.unique(each)) for each in checked.T[evenly(points.shape[1], CHECKED_COLUMNS)]]
    )
    has_measurement = n_values.max() > max(len(checked) / ROWS_PER_VALUE, FEW_VALUES)
    are_unlikely = has_measurement or (n_values > FEW_VALUES).sum() >= MANY_COLUMNS
    return different if are_unlikely else np.arange(len(points))


def content_order(points: np.ndarray) -> np.ndarray:
    """Return the rows' order along a fixed direction, so that their order in the input decides nothing."""
    direction = np.random.default_rng(0).standard_normal(points[0].size, np.float32)
    return np.einsum("ij,j->i", flat(points), direction).argsort(kind="stable")
