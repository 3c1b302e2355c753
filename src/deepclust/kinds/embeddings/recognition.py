"""Whether data plainly holds a model's vectors. These rules are ours, and they look at every row."""

import numpy as np
import pandas as pd

from deepclust.io.cells.vectors import holds_vectors
from deepclust.io.frames import named_frame, with_parsed_vectors
from deepclust.kinds.tables.roles import roles_at_a_glance
from deepclust.rows import dimensions, from_tensor, power_of_two_scale

MIN_LENGTH, PLAIN_LENGTH = 8, 32
"""Shorter lists are coordinates and the like.

From `PLAIN_LENGTH` on, they outweigh any columns beside them.
"""
USUAL_LENGTHS = (384, 512, 768, 1024, 1536, 3072, 4096)
NEARLY_ALL = 0.9
"""So many of the vectors must have one number of values, or unit length. A few may be damaged."""
NEGATIVE_SHARE = (0.3, 0.7)
LENGTH_TOLERANCE = 0.01
MEAN_TOLERANCE, DEVIATION_TOLERANCE = 0.2, 0.1
"""Columns this near a mean of 0 and a deviation of 1 have been standardised."""
MIN_ROUGHNESS = 1.5
"""Neighbouring values differ with twice their variance if they have no order, and with far less
in a series.
"""
MIN_SPREAD_RATIO = 0.3
"""The columns are on one scale if the 5th percentile of their deviations is this share of the 95th."""
BLOCK_VALUES = 2_000_000


def as_frame(data: object) -> pd.DataFrame | None:
    """Return data that has named columns, or is one column of texts, with the vectors that its
    texts spell.
    """
    is_texts = isinstance(data, list | tuple) and data and isinstance(data[0], str)
    frame = named_frame(pd.Series(data) if is_texts else data)
    return None if frame is None else with_parsed_vectors(frame)


def are_embeddings(data: object) -> bool:
    """Say whether data is one column of long vectors, or numbers that look like a model's."""
    frame = as_frame(data)
    if frame is None:
        return _is_learned(_as_array(data))
    listed = vector_columns(frame)
    if frame.empty or len(listed) > 1:
        return False
    if not listed:
        is_wide = frame.shape[1] >= PLAIN_LENGTH
        return is_wide and _is_learned(frame[fractional_columns(frame)].to_numpy(na_value=np.nan))
    shares = frame[listed[0]].dropna().map(len).value_counts(normalize=True)
    length = shares.index[0]
    others = frame.drop(columns=listed)
    if shares.iloc[0] < NEARLY_ALL or length < MIN_LENGTH:
        return False
    if length >= PLAIN_LENGTH or others.empty:
        return True
    return all(finding.role == "ignore" for finding in roles_at_a_glance(others).values())


def vector_columns(frame: pd.DataFrame) -> list[str]:
    """Return the columns that hold a vector in each filled cell."""
    return [name for name, dtype in frame.dtypes.items() if dtype.kind == "O" and holds_vectors(frame[name])]


def fractional_columns(frame: pd.DataFrame) -> list[str]:
    """Return the columns that have fractions. Whole numbers beside them are an index or a class."""
    floats = frame.select_dtypes("float")
    has_fraction = np.zeros(floats.shape[1], bool)
    step = 1 + BLOCK_VALUES // max(floats.shape[1], 1)
    for start in range(0, len(floats), step):
        values = floats.iloc[start : start + step].to_numpy(float, na_value=0)
        has_fraction |= (values != values.round()).any(axis=0)
        if has_fraction.all():
            break
    return floats.columns[has_fraction].tolist()


def _as_array(data: object) -> np.ndarray:
    """Return rows of equally many numbers as an array, and anything else as an empty one."""
    data = from_tensor(data)
    if dimensions(data) == 2 and isinstance(data, list | tuple) and len({np.size(row) for row in data}) == 1:
        data = np.array(data)
    return data if isinstance(data, np.ndarray) and data.ndim == 2 else np.empty((0, 0))


def _is_learned(rows: np.ndarray) -> bool:
    """Say whether rows have unit length, or a model's usual size and values with no order or unit."""
    width = rows.shape[1]
    if rows.dtype.kind != "f" or width < PLAIN_LENGTH or len(rows) < 2:
        return False
    moments = _Moments(width, float(power_of_two_scale(rows)))
    step = 1 + BLOCK_VALUES // width
    for start in range(0, len(rows), step):
        block = np.asarray(rows[start : start + step], np.float64)
        block = block[~np.isnan(block).all(axis=1) & block.any(axis=1)]  # A vector may be missing.
        if not np.isfinite(block).all():
            return False
        moments.add(block)
    if (
        not moments.n_rows
        or not NEGATIVE_SHARE[0] < moments.n_negative / moments.n_rows / width < NEGATIVE_SHARE[1]
    ):
        return False
    return moments.n_unit_length >= NEARLY_ALL * moments.n_rows or (
        width in USUAL_LENGTHS and moments.have_no_unit
    )


class _Moments:
    """Sums over rows, which are the same in any order. Values are held as multiples of a `unit`."""

    def __init__(self, width: int, unit: float) -> None:
        self.unit = unit
        self.n_rows = 0
        self.n_negative = 0
        self.n_unit_length = 0
        self.sums = np.zeros(width)
        self.squares = np.zeros(width)
        self.neighbour_products = np.zeros(width - 1)

    def add(self, rows: np.ndarray) -> None:
        rows = rows / self.unit
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows)) * self.unit
        self.n_rows += len(rows)
        self.n_negative += int((rows < 0).sum())
        self.n_unit_length += int((np.abs(lengths - 1) <= LENGTH_TOLERANCE).sum())
        self.sums += rows.sum(axis=0)
        self.squares += np.einsum("ij,ij->j", rows, rows)
        self.neighbour_products += np.einsum("ij,ij->j", rows[:, 1:], rows[:, :-1])

    @property
    def have_no_unit(self) -> bool:
        """Whether the columns have no order and one scale, which does not come from standardising them."""
        means = self.sums / self.n_rows
        variances = np.maximum(self.squares / self.n_rows - means**2, 0)
        covariances = self.neighbour_products / self.n_rows - means[1:] * means[:-1]
        step_variance = (variances[1:] + variances[:-1] - 2 * covariances).mean()
        narrow, wide = np.quantile(np.sqrt(variances), [0.05, 0.95])
        has_unit_spread = abs(np.sqrt(variances).mean() * self.unit - 1) <= DEVIATION_TOLERANCE
        is_standardised = has_unit_spread and np.abs(means).mean() * self.unit < MEAN_TOLERANCE
        is_rough = step_variance > MIN_ROUGHNESS * variances.mean()
        return bool(is_rough and narrow > MIN_SPREAD_RATIO * wide and not is_standardised)
