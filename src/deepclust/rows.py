"""Arrays of rows: taking them in, how many we accept, and finding copies and samples among them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from deepclust.errors import InputError

Rows = Any
"""A sequence in whatever form its kind of data takes, such as a DataFrame, or a list of series."""

MAX_VALUES = 1_000_000_000
"""The most numbers that a data set may hold once prepared: 4 GB as float32."""
MAX_COLUMNS = 100_000
SMALL_IMAGE_SIDE = 64
"""Images with no longer side are glyphs or icons, and not photos."""
GOLDEN_RATIO = (1 + 5**0.5) / 2
MIN_SHARED = 5
"""A saved model and result.json hold no value that fewer rows have, as it could point to a person."""


def from_tensor(data: Any) -> Any:
    """Return a torch tensor, or a list of them, as NumPy's, and any other data as it is."""
    if isinstance(data, list | tuple) and data and hasattr(data[0], "detach"):
        return [from_tensor(each) for each in data]
    if not hasattr(data, "detach"):
        return data
    tensor = data.detach().cpu().to_dense()
    is_half = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy has no bfloat16.
    return (tensor.float() if is_half else tensor).numpy()


def power_of_two_scale(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Return the power of two nearest under the largest magnitude.

    Dividing by it is exact, and keeps squares from overflowing or vanishing whatever the unit.
    """
    keepdims: Any = axis is not None
    highest = np.fmax.reduce(values, axis, keepdims=keepdims).astype(np.float64)
    lowest = np.fmin.reduce(values, axis, keepdims=keepdims).astype(np.float64)
    largest = np.nan_to_num(np.fmax(highest, -lowest))
    return np.ldexp(1.0, np.frexp(largest)[1] - 1)


def deviation(values: np.ndarray) -> float:
    """Return the standard deviation of values of any magnitude."""
    scale = power_of_two_scale(values)
    return float((values / scale).std() * scale)


def dimensions(data: Any) -> int:
    """Return how many axes the data has. A list is judged by its first item, as the others may be longer."""
    if isinstance(data, list | tuple):
        return 1 + dimensions(data[0]) if data else 1
    return data.ndim if hasattr(data, "ndim") else np.asarray(data).ndim


def as_numbers(data: Any, axes: tuple[int, ...], what: str) -> np.ndarray:
    """Return the data as an array of numbers, refusing it unless it has one of these numbers of axes."""
    data = from_tensor(data)
    if np.ma.is_masked(data):
        data = data.astype(float).filled(np.nan)
    try:
        array = check_array(data, ensure_all_finite=False, allow_nd=True, ensure_2d=1 not in axes)
    except ValueError as error:
        raise InputError(" ".join(str(error).split())) from None
    check_size(array.size)
    if array.ndim not in axes or array.size == 0:
        raise InputError(f"An array of shape {array.shape} is not {what}.")
    return array.astype(np.float32) if array.dtype == bool else array


def finite(array: np.ndarray, advice: str = "") -> np.ndarray:
    """Return the array, refusing it by the first row that holds NaN or infinity."""
    if not np.isfinite([array.min(), array.max()]).all():
        row = int(np.argmin(np.isfinite(flat(array)).all(axis=1)))
        raise InputError(f"Row {row} (counting from 0) holds NaN or infinity. {advice}".strip())
    return array


def check_size(values: int, advice: str = "Cluster a sample, then predict the rest in parts.") -> None:
    """Refuse a data set that would not fit in a laptop's memory."""
    if values > MAX_VALUES:
        raise InputError(f"The data holds {values:,} values, and the limit is {MAX_VALUES:,}. {advice}")


def check_columns(count: int) -> None:
    """Refuse a table that is too wide."""
    if count > MAX_COLUMNS:
        raise InputError(f"The table has {count:,} columns, and the limit is {MAX_COLUMNS:,}.")


def check_bytes(path: Path, limit: int) -> None:
    """Refuse a file that would have to be read whole, and could not be within a laptop's memory."""
    size = path.stat().st_size
    if size > limit:
        raise InputError(
            f"{path.name} is {size / 1e6:,.0f} MB, and the limit for such a file is {limit / 1e6:,.0f} MB. "
            "Cluster a sample, then predict the rest in parts."
        )


def flat(values: np.ndarray) -> np.ndarray:
    """Return a plain (rows, features) view."""
    return np.asarray(values).reshape(len(values), -1)


def joined(parts: Sequence[Rows]) -> Rows:
    """Return frames, arrays or lists end to end."""
    parts = [part for part in parts if len(part)] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    if isinstance(parts[0], pd.DataFrame | pd.Series):
        return _joined_frames(parts)
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    return [row for part in parts for row in part]


def _joined_frames(parts: Sequence[Any]) -> Any:
    """Return frames end to end. A categorical column stays one, though each part has its own categories."""
    table = pd.concat(parts)
    if isinstance(table, pd.Series):
        return table
    declared = [name for name, dtype in parts[0].dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    return table.astype(dict.fromkeys(declared, "category")) if declared else table


def taken(rows: Rows, positions: np.ndarray) -> Rows:
    """Return a copy of some rows of a frame, an array or a list."""
    if isinstance(rows, pd.DataFrame | pd.Series):
        return rows.iloc[positions]
    return rows[positions] if isinstance(rows, np.ndarray) else [rows[position] for position in positions]


def hashes(values: np.ndarray) -> np.ndarray:
    """Return a number for each row that its copies share, within this process."""
    return np.fromiter((hash((row + 0.0).tobytes()) for row in flat(values)), np.int64, len(values))


def distinct(values: np.ndarray) -> np.ndarray:
    """Return the position of each distinct row's first appearance, in order."""
    return np.sort(np.unique(hashes(values), return_index=True)[1])


def count_distinct(values: np.ndarray, enough: int) -> int:
    """Return how many distinct rows there are, or any number from `enough` up once so many are found."""
    count = len(distinct(values[: 10 * enough]))
    return count if count >= enough else len(distinct(values))


def sample(count: int, size: int, seed: int | None, weights: np.ndarray | None = None) -> np.ndarray:
    """Return `size` of `count` positions at random, in order; all of them where there are no more."""
    if count <= size:
        return np.arange(count)
    chances = None if weights is None or not np.ptp(weights) else weights / weights.sum()
    return np.sort(np.random.default_rng(seed).choice(count, size, replace=False, p=chances))


def evenly(count: int, size: int) -> np.ndarray:
    """Return `size` of `count` positions, spread evenly and in order; all of them where there are no more.

    They are those with the least fractional part of i / φ. Equal steps would fall in with rows that take
    turns.
    """
    if count <= size:
        return np.arange(count)
    return np.sort((np.arange(count) / GOLDEN_RATIO % 1).argpartition(size)[:size])
