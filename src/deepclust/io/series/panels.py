"""Whatever holds series in Python, as (channels, time) arrays."""

import re
from typing import Any

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.images import are_grey_images
from deepclust.io.series.timing import learn_times, on_grid
from deepclust.rows import Rows, as_numbers, dimensions, from_tensor, sample

MIN_STEPS = 8
COMPARED_SERIES, CHECKED_CELLS = 50, 20
SMOOTHER = 0.7
"""An axis is taken for time if the values travel less than this part as far along it as along the other."""
_NUMERIC_OBJECTS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")


def are_series(data: Any) -> bool:
    """Say whether data can only be meant as series."""
    if isinstance(data, pd.DataFrame):
        return _is_nested(data) or _is_panel(data)
    data = from_tensor(data)
    if _is_ragged(data):
        return all(np.asarray(each).dtype.kind in "fiu" for each in data)
    return dimensions(data) == 3 and not are_grey_images(data)


def as_series(data: Any) -> Rows:
    """Return arrays and lists as aeon has them, and sktime's nested, listed and indexed frames."""
    data = from_tensor(data)
    if isinstance(data, pd.DataFrame) and _is_nested(data, (pd.Series, np.ndarray, list)):
        return [padded([np.asarray(cell, float) for cell in row]) for row in data.itertuples(index=False)]
    if isinstance(data, pd.DataFrame) and data.index.nlevels > 1:
        outer_levels = list(range(data.index.nlevels - 1))
        instances = data.groupby(level=outer_levels, sort=False, observed=True)
        return [_from_frame(frame.droplevel(outer_levels)) for _, frame in instances]
    if _is_ragged(data) or (isinstance(data, list | tuple) and dimensions(data) in (2, 3)):
        return [_one(series) for series in data]
    array = as_numbers(data, (2, 3), "a set of series")
    return array.reshape(len(array), -1, array.shape[-1])


def padded(channels: list[np.ndarray]) -> np.ndarray:
    """Return one series, whose shorter channels end in NaN."""
    longest = max(map(len, channels))
    return np.array([np.pad(each, (0, longest - len(each)), constant_values=np.nan) for each in channels])


def refuse_channels_last(array: np.ndarray) -> None:
    """Refuse an array whose channels are many, and run as smoothly as time does."""
    _, n_channels, n_steps = array.shape
    if n_channels <= n_steps:
        return
    some = array[sample(len(array), COMPARED_SERIES, seed=0)].astype(float)
    is_smoother = _total_variation(some, axis=1) < SMOOTHER * _total_variation(some, axis=2)
    if is_smoother or n_steps < min(MIN_STEPS, n_channels / 3):
        raise InputError(
            f"Series of shape {array.shape} seem to have their channels last. Pass X.transpose(0, 2, 1). "
            f"If there really are {n_channels} channels, pass list(X)."
        )


def _total_variation(values: np.ndarray, axis: int) -> float:
    """Return the sum of the absolute steps along an axis, scaled as if there were as many steps as values."""
    length = values.shape[axis]
    return float(np.nansum(np.abs(np.diff(values, axis=axis))) / max(length - 1, 1) * length)


def _one(series: Any) -> np.ndarray:
    if isinstance(series, pd.DataFrame):
        return _from_frame(series)
    return np.atleast_2d(as_numbers(series, (1, 2), "a series"))


def _from_frame(frame: pd.DataFrame) -> np.ndarray:
    """Return a frame that has a column for each channel, and its times in the index or in a column."""
    frame = _indexed_by_time(frame)
    frame = frame.sort_index() if frame.index.dtype.kind in "fiuMm" or _has_dates(frame.index) else frame
    values = as_numbers(frame, (2,), "a series").T
    if frame.index.has_duplicates:
        raise InputError(f"A series has {frame.index[frame.index.duplicated()][0]!r} twice in its index.")
    if _has_dates(frame.index):
        return on_grid(values, frame.index.asi8)
    return on_grid(values, frame.index.to_numpy()) if frame.index.dtype.kind in "fiu" else values


def _indexed_by_time(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with its one column of times as the index. Refuse any other that holds no numbers."""
    others = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "fiub"]
    others = [name for name in others if pd.api.types.infer_dtype(frame[name]) not in _NUMERIC_OBJECTS]
    if not others:
        return frame
    column = frame[others[0]]
    cells = Cells(column.dt.to_timestamp() if isinstance(column.dtype, pd.PeriodDtype) else column)
    parser = learn_times(cells)
    times = parser.read(cells)
    if len(others) > 1 or isinstance(parser, NumberParser) or np.isnan(times).any():
        wrong = others[-1] if not np.isnan(times).any() else others[0]
        raise InputError(f"A series has the column {wrong!r}, which holds neither readings nor its times.")
    return frame.drop(columns=others).set_axis(times)


def _has_dates(index: pd.Index) -> bool:
    return isinstance(index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex)


def _is_ragged(data: Any) -> bool:
    listed = isinstance(data, list | tuple) or (
        isinstance(data, np.ndarray | pd.Series) and data.dtype == object and data.ndim == 1
    )
    sequences = listed and all(isinstance(each, list | tuple | np.ndarray | pd.Series) for each in data)
    return bool(sequences and len({len(each) for each in data}) > 1)


def _is_nested(frame: pd.DataFrame, cells: Any = pd.Series) -> bool:
    return not frame.empty and all(isinstance(cell, cells) for cell in frame.iloc[0, :CHECKED_CELLS])


def _is_panel(frame: pd.DataFrame) -> bool:
    """Say whether a frame of numbers is indexed by instance, and then by enough times to make a series."""
    if frame.index.nlevels < 2 or frame.empty or not all(dtype.kind in "fiu" for dtype in frame.dtypes):
        return False
    times = frame.index.levels[-1]
    counted = times.name is None and times.dtype.kind in "iu" and times.min() <= 1
    timed = counted or _has_dates(times) or re.match(r"(?i)time|step|t$", str(times.name))
    return bool(timed and len(frame) >= MIN_STEPS * frame.index.droplevel(-1).nunique())
