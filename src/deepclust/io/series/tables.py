"""Series from long and wide tables."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.numbers import NumberParser, parse
from deepclust.io.cells.parser import ColumnParser
from deepclust.io.cells.words import column_key, find_column, key
from deepclust.io.dataset import Dataset, whole
from deepclust.io.options import ReadOptions
from deepclust.io.parts import ColumnRequest
from deepclust.io.series.readings import Readings
from deepclust.io.series.resampling import check_series
from deepclust.io.series.timing import in_steps, learn_times, scale_of
from deepclust.io.series.windows import cut
from deepclust.io.tables import table_parts

STEPS = ""
"""The name under which the one spelling of a wide table's steps is kept."""
MIN_NUMBER_SHARE = 0.1
"""A column with fewer numbers is no channel. One with more is refused if it also has words."""
SURVEYED_ROWS, MIN_TIME_STEPS = 2_000, 6
RISING_SHARE, EVEN_SHARE, STEP_TOLERANCE = 0.9, 0.8, 0.3
"""A column is a clock if 90% of its steps rise, and 80% are within 30% of their median."""
COUNTER_SHARE = 0.95
FEW_SERIES, LONG_SERIES = 10, 1_000
"""So few series, each so long, are probably recordings to cut into windows."""


def read_table_of_series(path: Path, options: ReadOptions) -> Dataset:
    """Read a long table if the options name its times or a window, or else a table of one series a row."""
    if options.time is not None and options.series_rows:
        raise InputError("--time reads a long table of series, and excludes --series-rows.")
    wide = options.series_rows or (options.time is None and options.window is None)
    known = dict(options.parsers or {})
    if wide != options.series_rows:
        options = ReadOptions(**options.get_params(deep=False) | {"series_rows": wide})
    table = read_table(path, options)
    found = _from_wide(table, known) if wide else from_long(table, options, known)
    check_series(found.rows, len(found.rows[0]), [repr(each) for each in found.row_ids.tolist()])
    return found


def read_table(path: Path, options: ReadOptions) -> Dataset:
    """Read a whole table. Numbers that training spelt in another way stay text, for their own parser."""
    parsers = (options.parsers or {}).values()
    marks = {each.decimal for each in parsers if isinstance(each, NumberParser)}
    request = ColumnRequest(
        needed=frozenset(map(column_key, options.channels)) or None,
        may_convert=lambda _, mark: marks <= {mark or "."} or bool(options.decimal),
    )
    return whole(table_parts(path, options, request))


def _parser(
    cells: Cells, known: dict[str, ColumnParser], learn: Callable[[Cells], ColumnParser]
) -> ColumnParser:
    """Return a column's parser from training, once it is checked.

    Otherwise learn one, and add it to `known`.
    """
    if cells.name in known:
        known[cells.name].check(cells)
    else:
        known[cells.name] = learn(cells)
    return known[cells.name]


def _readings(cells: Cells, known: dict[str, ColumnParser], where: pd.Series) -> np.ndarray:
    """Return numbers, refusing a cell that is neither one nor blank. `where` names the columns."""
    numbers = _parser(cells, known, lambda each: NumberParser.learn(each) or NumberParser()).read(cells)
    is_word = np.isnan(numbers) & cells.filled
    if is_word.any():
        first = is_word.argmax()
        column, cell = where.iloc[first % len(where)], cells.column.iloc[first]
        raise InputError(
            f"Column {column!r} holds {cell!r}, which is not a reading. Correct it, or --ignore it."
        )
    return numbers


def _has_readings(cells: Cells) -> bool:
    return bool(
        cells.filled.any() if cells.typed else cells.share(map(parse, cells.values)) > MIN_NUMBER_SHARE
    )


def _from_wide(table: Dataset, known: dict[str, ColumnParser]) -> Dataset:
    steps = pd.Series(table.rows.to_numpy().ravel(), name=STEPS)
    steps.attrs = table.rows.attrs
    numbers = _readings(Cells(steps), known, pd.Series(table.rows.columns))
    return replace(table, rows=list(numbers.reshape(len(table.rows), 1, -1)), parsers=known)


def rising_times(cells: Cells) -> bool:
    """Say whether a column's times nearly always rise, and mostly by the same step."""
    first = Cells(cells.column.head(SURVEYED_ROWS))
    try:
        steps = np.diff(learn_times(first).read(first))
    except InputError:
        return False
    if len(steps) < MIN_TIME_STEPS:
        return False
    is_even = np.isclose(steps, np.median(steps), rtol=STEP_TOLERANCE, atol=0)
    return bool((steps > 0).mean() > RISING_SHARE and is_even.mean() > EVEN_SHARE)


def from_long(table: Dataset, options: ReadOptions, known: dict[str, ColumnParser]) -> Dataset:
    """Return a long table's series or windows. They are sorted by ID, so its order changes nothing."""
    readings = long_readings(table, options, known, is_recording=options.window is not None)
    if options.window is not None:
        return cut(readings, options.window, options.stride)
    n_series = len(readings.groups)
    if 1 < n_series < FEW_SERIES and len(readings.times) > LONG_SERIES * n_series and not options.new:
        readings.table.notes.append(
            f"There are just {n_series} long series. --kind recording finds the states in them."
        )
    return readings.whole()


def long_readings(
    table: Dataset, options: ReadOptions, known: dict[str, ColumnParser], *, is_recording: bool
) -> Readings:
    """Return a long table's readings, by series and in order of time. New parsers are added to `known`."""
    frame = table.rows
    lines = np.asarray(table.lines)
    has_ids = options.id is not None and table.row_ids.dtype == object
    ids = table.row_ids if has_ids else np.full(len(frame), table.name, dtype=object)
    time, times, time_notes = _times(frame, options, known)
    _refuse_unplaced(ids, time, times, lines, options)
    channels, values, channel_notes = _channels(frame, options, known, is_recording=is_recording)

    series_of, id_notes = _series_of(ids, times, lines)
    order = np.argsort(series_of, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(series_of[order])) + 1)
    has_times = time.name in known
    parser = known.get(time.name, NumberParser())
    for group, steps in zip(groups, in_steps(times, groups, parser), strict=True):
        times[group] = steps if has_times else np.arange(len(group))
        group[:] = group[np.argsort(times[group], kind="stable")]
        repeats = np.flatnonzero(np.diff(times[group]) == 0)
        if len(repeats):
            first, second = group[repeats[0]], group[repeats[0] + 1]
            advice = "" if has_ids else " If there are several series, name their column with --id."
            raise InputError(
                f"Series {ids[first]!r} has two rows for {time.name} {time.column.iloc[first]}, "
                f"on lines {lines[first]} and {lines[second]}.{advice}"
            )
    table = replace(
        table,
        rows=values.T,
        ids=ids if has_ids else None,
        channels=channels,
        parsers=known,
        time_name=time.name,
        time_scale=scale_of(parser),
        notes=[*table.notes, *time_notes, *channel_notes, *id_notes],
    )
    return Readings(table, groups, times, time.column if has_times else pd.Series(times, dtype=int))


def _refuse_unplaced(
    ids: np.ndarray, time: Cells, times: np.ndarray, lines: np.ndarray, options: ReadOptions
) -> None:
    """Refuse the first line that has no ID, or no time that can be read."""
    is_unplaced = np.isnan(times) | (ids == "")
    if is_unplaced.any():
        row = is_unplaced.argmax()
        what = (
            f"no {options.id!r}" if ids[row] == "" else f"{time.column.iloc[row]!r} in column {time.name!r}"
        )
        raise InputError(
            f"Line {lines[row]} has {what}, which is needed to place it in a series and in time."
        )


def _channels(
    frame: pd.DataFrame, options: ReadOptions, known: dict[str, ColumnParser], *, is_recording: bool
) -> tuple[list[str], np.ndarray, list[str]]:
    """Return the channels' names, their (channels, readings) values, and notes on the other columns."""
    names = list(options.channels) or [
        name for name in frame if _is_channel(Cells(frame[name]), is_recording)
    ]
    names = names or list(frame)
    others = [] if options.new else [name for name in frame if name not in names]
    columns = (frame[find_column(name, frame.columns)].rename(name) for name in names)
    values = np.array([_readings(Cells(column), known, pd.Series([column.name])) for column in columns])
    return names, values, [f"Left out column {name!r}: it has no readings." for name in others]


def _times(
    frame: pd.DataFrame, options: ReadOptions, known: dict[str, ColumnParser]
) -> tuple[Cells, np.ndarray, list[str]]:
    """Take the column of times out of the frame.

    Return it, its numbers and notes. With none, lines are steps.
    """
    name = options.time
    notes = []
    if name is None:
        others = [each for each in frame if each not in options.channels and frame.shape[1] > 1]
        name = next((each for each in others if rising_times(Cells(frame[each]))), None)
        if name is None:
            return Cells(pd.Series(name="step", dtype=float)), np.arange(len(frame), dtype=float), []
        notes.append(f"Took the times from column {name!r}. --time names another.")
    time = Cells(frame.pop(find_column(name, frame.columns)).rename(name))
    return time, np.array(_parser(time, known, learn_times).read(time)), notes


def _is_channel(cells: Cells, is_recording: bool) -> bool:
    """Say whether a column has readings. A recording's count of its lines is none."""
    counting = is_recording and cells.typed and (cells.column.diff() == 1).mean() > COUNTER_SHARE
    return _has_readings(cells) and not counting


def _series_of(ids: np.ndarray, times: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Number each row's series. IDs that differ in letter case alone are one, unless they share a time."""
    exact, names = pd.factorize(pd.Series(ids).str.strip(), sort=True)
    merged = pd.factorize(np.array([key(name) for name in names], object), sort=True)[0]
    if merged.max() + 1 == len(names):
        return merged[exact], []
    first, second = np.flatnonzero(merged == np.bincount(merged).argmax())[:2]
    example = f"as on lines {lines[exact == first][0]} and {lines[exact == second][0]}"
    rows = pd.DataFrame({"exact": exact, "merged": merged[exact], "time": times}).drop_duplicates()
    if rows.duplicated(["merged", "time"]).any():
        return exact, [
            f"IDs that differ only in letter case, {example}, share times, so they are different series."
        ]
    return merged[exact], [f"IDs that differ only in letter case, {example}, are read as one series."]
