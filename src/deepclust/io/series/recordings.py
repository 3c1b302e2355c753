"""Recordings in Python, and knowing one when it comes as a table."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from deepclust.io.cells.column import Cells
from deepclust.io.dataset import Dataset
from deepclust.io.frames import flat_frame, named_frame
from deepclust.io.options import ReadOptions
from deepclust.io.parts import Part
from deepclust.io.series.panels import are_series, as_series
from deepclust.io.series.readings import MAX_CATEGORY_NUMBERS, Readings
from deepclust.io.series.tables import long_readings, rising_times
from deepclust.io.series.windows import cut
from deepclust.io.tables import set_apart
from deepclust.rows import as_numbers

MIN_HINTED_ROWS, MAX_HINTED_COLUMNS, SURVEYED_ROWS = 500, 100, 2_000
_CLOCK_NAME = re.compile(r"(?i)time|date|stamp|zeit|^(t|ts|secs?|seconds)\b")


def windows(
    recording: Any,
    window: int | str,
    stride: int | str | None = None,
    *,
    time: str | None = None,
    id: str | None = None,
    describe: list[str] | None = None,
) -> Dataset:
    """Cut one long recording, or several, into windows.

    Parameters
    ----------
    recording
        A frame with a row for each reading and a column for each channel; an array whose longer axis is time;
        or a list of (channels, time) arrays.
    window
        How many readings a window has, or how long it lasts, as "30s".
    stride
        The same, from one window's start to the next. By default they do not overlap.
    time
        The column of times. By default, an index of times, or else a column that always rises.
    id
        The column that tells recordings apart.
    describe
        Columns that are no channels, to profile the clusters by.

    Returns
    -------
    Dataset
        Fit a model on its `rows`. Give the whole of it to `explain`, for the times and the timeline.
    """
    options = ReadOptions(id=id, time=time, describe=describe or (), window=window, stride=stride).check()
    return cut(readings_in(recording, options), window, stride)


def readings_in(recording: Any, options: ReadOptions) -> Readings:
    """Return the readings of whatever `windows` takes. Only windows leave out blanks at either end."""
    frame = named_frame(recording)
    if frame is None:
        if not are_series(recording):
            values = np.atleast_2d(as_numbers(recording, (1, 2), "a recording"))
            recording = [values.T if len(values) > values.shape[1] else values]
        series = Dataset(name="recording", rows=as_series(recording))
        return Readings.of(series, trims=options.window is not None)
    if options.time is None and frame.index.dtype.kind in "Mm":
        frame = frame.reset_index()
        options.time = str(frame.columns[0])
    part = Part(flat_frame(frame).reset_index(drop=True), np.arange(len(frame)) + 1)
    return long_readings(set_apart(part, "recording", options), options, {}, is_recording=True)


def with_hint(table: Dataset) -> Dataset:
    """Return a table with a note on recordings, if it has a clock and numbers that move smoothly."""
    rows = table.rows
    if (
        not isinstance(rows, pd.DataFrame)
        or len(rows) < MIN_HINTED_ROWS
        or rows.shape[1] > MAX_HINTED_COLUMNS
    ):
        return table
    frame = rows.head(SURVEYED_ROWS)
    clock = next(
        (name for name in frame if _CLOCK_NAME.search(name) and rising_times(Cells(frame[name]))), None
    )
    if clock is None:
        return table
    numbers = frame.drop(columns=clock).select_dtypes("number")
    numbers = numbers.loc[:, numbers.nunique() > MAX_CATEGORY_NUMBERS]
    is_smooth = numbers.diff().var() < numbers.var()  # Independent lines would give twice the variance.
    if numbers.empty or is_smooth.mean() < 0.5:
        return table
    hint = f"This looks like a recording over {clock!r}, and each line is clustered by itself."
    return replace(table, notes=[*table.notes, f"{hint} --time {clock} finds its states."])
