"""The three kinds of input, how to tell them apart, and how much of them we accept."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from deepclust.errors import InputError

Kind = Literal["table", "series", "images"]
Rows = Any
"""A DataFrame or 2-D array (table), a sequence of (channels, time) arrays (series), a 4-D array (images)."""

MAX_VALUES = 1_000_000_000
"""The most numbers that a data set may hold once prepared: 4 GB as float32."""


def as_rows(data: Any, *, flat_is_series: bool = False) -> tuple[Kind, Rows]:
    """Return the data's kind and its rows in standard form, refusing what no stage could use."""
    if isinstance(data, pd.DataFrame) and not flat_is_series:
        if data.empty:
            raise InputError(f"The table is empty: it has {len(data)} rows and {data.shape[1]} columns.")
        return "table", data
    if isinstance(data, list | tuple) and len(data) and np.ndim(data[0]) in (2, 2 - flat_is_series):
        return "series", [np.atleast_2d(_numbers(series, ensure_2d=False)) for series in data]
    array = _numbers(data, ensure_2d=True)
    check_size(array.size)
    if array.ndim > 4 or array.size == 0:
        raise InputError(f"An array of shape {array.shape} is not a table, a set of series or of images.")
    if array.ndim == 3 or (array.ndim == 2 and flat_is_series):
        return "series", array.reshape(len(array), -1, array.shape[-1])
    if not np.isfinite([array.min(), array.max()]).all():
        row = int(np.argmin(np.isfinite(array).reshape(len(array), -1).all(axis=1)))
        advice = " Pass a DataFrame to have blanks filled in." if array.ndim == 2 else ""
        raise InputError(f"Row {row} (counting from 0) holds NaN or infinity.{advice}")
    return ("table" if array.ndim == 2 else "images"), array


def _numbers(data: Any, *, ensure_2d: bool) -> np.ndarray:
    try:
        array = check_array(data, ensure_all_finite=False, allow_nd=True, ensure_2d=ensure_2d)
    except ValueError as error:
        raise InputError(" ".join(str(error).split())) from None
    return array.astype(np.float32) if array.dtype == bool else array


def check_size(values: int, advice: str = "Cluster a sample, then predict the rest in parts.") -> None:
    """Refuse a data set that would not fit in a laptop's memory."""
    if values > MAX_VALUES:
        raise InputError(f"The data holds {values:,} values, and the limit is {MAX_VALUES:,}. {advice}")


def flat(values: np.ndarray) -> np.ndarray:
    """Return a plain (rows, features) view."""
    return np.asarray(values).reshape(len(values), -1)


def hashes(values: np.ndarray) -> np.ndarray:
    """Return a number for each row that its copies share, within this process."""
    return np.fromiter((hash((row + 0.0).tobytes()) for row in flat(values)), np.int64, len(values))


def distinct(values: np.ndarray) -> np.ndarray:
    """Return the position of each distinct row's first appearance, in order."""
    return np.sort(np.unique(hashes(values), return_index=True)[1])


def sample(count: int, size: int, seed: int | None) -> np.ndarray:
    """Return `size` of `count` positions at random, in order; all of them where there are no more."""
    if count <= size:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, size, replace=False))
