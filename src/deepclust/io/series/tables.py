"""Series from long and wide tables."""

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
from deepclust.io.series.windows import cut, window_advice
from deepclust.io.tables import table_parts

STEPS = ""
"""The name under which the one spelling of a wide table's steps is kept."""


def read_table_of_series(path: Path, options: ReadOptions) -> Dataset:
    """Read a long table if the layout names its times or a window, or else a table of one series a row."""
    if options.time is not None and options.series_rows:
        raise InputError("--time reads a long table of series, and excludes --series-rows.")
    wide = options.series_rows or (options.time is None and options.window is None)
    known = dict(options.parsers or {})
    marks = {each.decimal for each in known.values() if isinstance(each, NumberParser)}
    if wide != options.series_rows:
        options = ReadOptions(**options.get_params(deep=False) | {"series_rows": wide})
    request = ColumnRequest(
        needed=frozenset(map(column_key, options.channels)) or None,
        may_convert=lambda _, mark: marks <= {mark or "."} or bool(options.decimal),
    )
    table = whole(table_parts(path, options, request))
    found = _from_wide(table, known) if wide else from_long(table, options, known)
    check_series(found.rows, len(found.rows[0]), [repr(each) for each in found.row_ids.tolist()])
    return found


def _readings(cells: Cells, known: dict[str, ColumnParser], where: pd.Series) -> np.ndarray:
    """Return numbers, refusing a cell that is neither one nor blank. A new spelling is added to `known`."""
    if cells.name in known:
        known[cells.name].check(cells)
    numbers = (
        known.get(cells.name) or known.setdefault(cells.name, NumberParser.learn(cells) or NumberParser())
    ).read(cells)
    if (words := np.isnan(numbers) & cells.filled).any():
        column, cell = where.iloc[words.argmax() % len(where)], cells.column.iloc[words.argmax()]
        raise InputError(
            f"Column {column!r} holds {cell!r}, which is not a reading. Correct it, or --ignore it."
        )
    return numbers


def _has_readings(cells: Cells) -> bool:
    return bool(cells.filled.any() if cells.typed else cells.share(map(parse, cells.values)) > 0.1)


def _from_wide(table: Dataset, known: dict[str, ColumnParser]) -> Dataset:
    steps = pd.Series(table.rows.to_numpy().ravel(), name=STEPS)
    steps.attrs = table.rows.attrs
    numbers = _readings(Cells(steps), known, pd.Series(table.rows.columns))
    return replace(table, rows=list(numbers.reshape(len(table.rows), 1, -1)), parsers=known)


def rising_times(cells: Cells) -> bool:
    """Say whether a column's times nearly always rise, and mostly by the same step."""
    try:
        steps = np.diff(learn_times(first := Cells(cells.column.head(2_000))).read(first))
    except InputError:
        return False
    return bool(
        len(steps) > 5
        and (steps > 0).mean() > 0.9
        and np.isclose(steps, np.median(steps), 0.3, 0).mean() > 0.8
    )


def from_long(table: Dataset, options: ReadOptions, known: dict[str, ColumnParser]) -> Dataset:
    """Return a long table's series or windows. They are sorted by ID, so its order changes nothing."""
    frame, lines = table.rows, np.asarray(table.lines)
    named = options.id is not None and table.row_ids.dtype == object
    ids = table.row_ids if named else np.full(len(frame), table.name, dtype=object)
    time, times, notes = _times(frame, options, known)
    for row in np.flatnonzero(np.isnan(times) | (ids == ""))[:1]:
        what = (
            f"no {options.id!r}" if ids[row] == "" else f"{time.column.iloc[row]!r} in column {time.name!r}"
        )
        raise InputError(
            f"Line {lines[row]} has {what}, which is needed to place it in a series and in time."
        )
    channels = list(options.channels) or [name for name in frame if _is_channel(Cells(frame[name]), options)]
    channels = channels or list(frame)
    if not options.new:
        notes += [f"Left out column {name!r}: it has no readings." for name in frame if name not in channels]
    columns = (frame[find_column(name, frame.columns)].rename(name) for name in channels)
    values = np.array([_readings(Cells(each), known, pd.Series([each.name])) for each in columns])

    series_of, merged = _series_of(ids, times, lines)
    groups = np.split(
        order := np.argsort(series_of, kind="stable"), np.flatnonzero(np.diff(series_of[order])) + 1
    )
    parser = known.get(time.name, NumberParser())
    for group, steps in zip(groups, in_steps(times, groups, parser), strict=True):
        times[group] = steps if time.name in known else np.arange(len(group))
        group[:] = group[np.argsort(times[group], kind="stable")]
        for twice in np.flatnonzero(np.diff(times[group]) == 0)[:1]:
            raise InputError(
                f"Series {ids[group[0]]!r} has two rows for {time.name} {time.column.iloc[group[twice]]}, "
                f"on lines {lines[group[twice]]} and {lines[group[twice + 1]]}."
                + " If there are several series, name their column with --id."
                * (not named)
            )
    table = replace(
        table,
        rows=values.T,
        ids=ids if named else None,
        channels=channels,
        parsers=known,
        time_name=time.name,
        time_scale=scale_of(parser),
        notes=table.notes + notes + merged,
    )
    readings = Readings(
        table, groups, times, time.column if time.name in known else pd.Series(times, dtype=int)
    )
    if options.window is not None:
        return cut(readings, options.window, options.stride)
    if 1 < len(groups) < 10 and len(times) > 1_000 * len(groups) and not options.new:
        table.notes.append(f"There are just {len(groups)} long series. {window_advice(len(times))}")
    return readings.whole()


def _times(
    frame: pd.DataFrame, options: ReadOptions, known: dict[str, ColumnParser]
) -> tuple[Cells, np.ndarray, list[str]]:
    """Take the column of times out of the frame. With none, the lines are the steps."""
    name, notes = options.time, []
    if name is None:
        others = [each for each in frame if each not in options.channels and frame.shape[1] > 1]
        if (name := next((each for each in others if rising_times(Cells(frame[each]))), None)) is None:
            return Cells(pd.Series(name="step", dtype=float)), np.arange(len(frame), dtype=float), []
        notes = [f"Took the times from column {name!r}. --time names another."]
    time = Cells(frame.pop(find_column(name, frame.columns)).rename(name))
    if time.name in known:
        known[time.name].check(time)
    return (
        time,
        np.array((known.get(time.name) or known.setdefault(time.name, learn_times(time))).read(time)),
        notes,
    )


def _is_channel(cells: Cells, options: ReadOptions) -> bool:
    """Say whether a column has readings. A recording's count of its lines is none."""
    counting = options.window and cells.typed and (cells.column.diff() == 1).mean() > 0.95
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
