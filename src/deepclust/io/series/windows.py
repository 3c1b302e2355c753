"""Cutting long recordings into windows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from deepclust.describing.measures import DAY
from deepclust.errors import InputError
from deepclust.io.cells.clocks import DurationParser
from deepclust.io.cells.column import Cells
from deepclust.io.dataset import Dataset
from deepclust.io.images import are_grey_images
from deepclust.io.series.readings import Readings
from deepclust.io.series.timing import steady_stretches, usual_interval
from deepclust.rows import Rows, check_size

MIN_WINDOW = 2
MAX_COPIED_VALUES = 50_000_000
"""Windows with more values than this are a list of views of the recording, and take no memory of
their own.
"""
ADVISED_WINDOWS, ADVISED_SIZES = 40, (8, 128)


def window_advice(n_readings: int) -> str:
    """Return how to go on with one recording of so many readings."""
    size = int(np.clip(2 ** np.floor(np.log2(max(n_readings, 1) / ADVISED_WINDOWS)), *ADVISED_SIZES))
    return f"To find its states, give --kind recording, or cut it: --window {size} --stride {size // 2}."


@dataclass(frozen=True)
class _Length:
    """A window or a stride: a number of readings, or else a time in the unit of the recording's times."""

    n_readings: int | None = None
    time: float = 0.0

    def at(self, interval: float) -> int:
        """Return how many readings it has, where one follows another at this interval."""
        return round(self.time / interval) if self.n_readings is None else self.n_readings


@dataclass(frozen=True)
class _Stretch:
    """Readings at one rate with no long pause, and the windows in them that have most of their readings.

    Attributes
    ----------
    rows, steps
        The readings' positions in the table, and their steps from the first one.
    size, stride, starts
        In steps, a window's length, the way to the next, and where each starts.
    """

    rows: np.ndarray
    steps: np.ndarray
    size: int
    stride: int
    starts: np.ndarray

    def members(self) -> list[np.ndarray]:
        """Return each window's readings."""
        firsts, ends = np.searchsorted(self.steps, [self.starts, self.starts + self.size])
        return [self.rows[first:end] for first, end in zip(firsts, ends, strict=True)]

    def windows(self, readings: np.ndarray) -> list[np.ndarray]:
        """Return each window as (channels, size), with NaN for a missing reading."""
        grid = np.full((readings.shape[1], self.steps[-1] + 1), np.nan)
        grid[:, self.steps] = readings[self.rows].T
        return [grid[:, start : start + self.size] for start in self.starts]

    def owners(self) -> np.ndarray:
        """Return for each reading the window whose middle is nearest, or -1 if it is not within that one."""
        middles = self.starts + (self.size - 1) / 2
        nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, self.steps)
        is_within = (self.steps >= self.starts[nearest]) & (self.steps < self.starts[nearest] + self.size)
        return np.where(is_within, nearest, -1)


def cut(readings: Readings, window: int | str, stride: int | str | None) -> Dataset:
    """Return windows. None spans two recordings, a long pause or a change of rate."""
    table = readings.table
    size = _length(window, "window", table, minimum=MIN_WINDOW)
    step = size if stride is None else _length(stride, "stride", table, minimum=1)
    rates = [group[part] for group in readings.groups for part in steady_stretches(readings.times[group])]
    too_slow = [rows for rows in rates if size.at(usual_interval(readings.times[rows])) < MIN_WINDOW]
    if len(too_slow) == len(rates):
        raise InputError(
            f"A window of {window} has under {MIN_WINDOW} readings at this rate. Use a longer one."
        )
    stretches = [each for rows in rates for each in _stretches(readings, rows, size, step)]
    if not stretches:
        longest = max(map(len, readings.groups))
        raise InputError(
            f"No window of {_spelt(window)} fits: the longest recording has {longest:,} readings, pauses "
            "aside. "
            "Use a shorter window."
        )
    n_values = table.rows.shape[1] * sum(len(each.starts) * each.size for each in stretches)
    check_size(n_values, "Use a longer stride.")

    series: list[np.ndarray] = []
    members: list[np.ndarray] = []
    owners = np.full(len(readings.times), -1)
    for stretch in stretches:
        own = stretch.owners()
        owners[stretch.rows] = np.where(own >= 0, len(members) + own, -1)
        series += stretch.windows(table.rows)
        members += stretch.members()
    found = readings.gathered(_as_rows(series, n_values), members, owners)
    written = readings.written.to_numpy()
    spans = pd.DataFrame(
        {"start": written[[m[0] for m in members]], "end": written[[m[-1] for m in members]]}
    )
    recordings = np.zeros(len(members)) if found.ids is None else found.ids
    places = pd.Series(found.places).groupby(recordings).transform("min").to_numpy()  # Each in order of time.
    notes = _notes(stretches, window, n_unused=int((owners < 0).sum()), n_too_slow=sum(map(len, too_slow)))
    return replace(found, spans=spans, places=places, notes=found.notes + notes)


def _stretches(readings: Readings, rows: np.ndarray, window: _Length, stride: _Length) -> Iterator[_Stretch]:
    """Part readings of one rate where they pause for over half a window.

    Yield the parts that have a window.
    """
    interval = usual_interval(readings.times[rows])
    size = window.at(interval)
    step = max(stride.at(interval), 1)
    rows = rows[~np.isnan(readings.table.rows[rows]).all(axis=1)]
    if size < MIN_WINDOW or not len(rows):
        return
    jumps = np.maximum(np.round(np.diff(readings.times[rows]) / interval), 1)
    steps = np.r_[0, np.minimum(jumps, size).cumsum()].astype(int)
    pauses = np.flatnonzero(jumps > max(size / 2, 1)) + 1
    for own_rows, own_steps in zip(np.split(rows, pauses), np.split(steps, pauses), strict=True):
        own_steps = own_steps - own_steps[0]
        starts = np.arange(0, own_steps[-1] + 2 - size, step)
        firsts, ends = np.searchsorted(own_steps, [starts, starts + size])
        starts = starts[2 * (ends - firsts) > size]
        if len(starts):
            yield _Stretch(own_rows, own_steps, size, step, starts)


def _as_rows(series: list[np.ndarray], n_values: int) -> Rows:
    """Return the windows as one array, unless they are many, uneven, or could be taken for something else."""
    n_channels, size = series[0].shape
    if n_values > MAX_COPIED_VALUES or n_channels > size or any(each.shape[1] != size for each in series):
        return series
    values = np.stack(series)
    return series if are_grey_images(values) else values


def _notes(stretches: list[_Stretch], window: int | str, *, n_unused: int, n_too_slow: int) -> list[str]:
    n_windows = sum(len(each.starts) for each in stretches)
    sizes = {each.size for each in stretches}
    if len(sizes) == 1:
        notes = [f"Cut {n_windows:,} windows of {min(sizes):,} readings, one every {stretches[0].stride:,}."]
    else:
        notes = [
            f"Cut {n_windows:,} windows of {window}. They have {min(sizes):,} to {max(sizes):,} readings."
        ]
    if n_too_slow:
        notes.append(f"{n_too_slow:,} readings are in no window: they are too far apart to fill one.")
    if n_unused > n_too_slow and all(each.stride <= each.size for each in stretches):
        notes.append(
            f"{n_unused - n_too_slow:,} readings are in no window: they are at an end, or beside a pause or "
            "a "
            "change of rate."
        )
    return notes


def _is_count(length: int | str) -> bool:
    return not isinstance(length, str) or length.strip().isdecimal()


def _spelt(length: int | str) -> str:
    return f"{int(length):,} readings" if _is_count(length) else str(length)


def _length(length: int | str, what: str, table: Dataset, *, minimum: int) -> _Length:
    if _is_count(length):
        if int(length) < minimum:
            raise InputError(f"The {what} has {length} reading(s), and needs at least {minimum}.")
        return _Length(n_readings=int(length))
    [seconds] = DurationParser().read(Cells(pd.Series([length])))
    if not seconds > 0:
        raise InputError(f"The {what} is {length!r}. Give a number of readings, or a time such as 30s.")
    if table.time_scale == "number":
        raise InputError(f"The times have no unit, so give the {what} as a number of readings.")
    return _Length(time=seconds / DAY if table.time_scale == "date" else seconds)
