"""Series from long and wide tables."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.kinds.cells.numbers import Numbers, take_apart
from deepclust.kinds.cells.spelling import Spelling
from deepclust.kinds.cells.words import Cells, find_column, key
from deepclust.kinds.dataset import Dataset, Layout, whole
from deepclust.kinds.series.resampling import check_series
from deepclust.kinds.series.timing import in_steps, learn_times, on_grid
from deepclust.kinds.tables.layout import table_parts

STEPS = ""
"""The name under which the one spelling of a wide table's steps is kept."""


def read_table_of_series(path: Path, layout: Layout) -> Dataset:
    """Read a long table if the layout names its times, or else a table of one series a row."""
    if layout.time is not None and (layout.id is None or layout.series_rows):
        raise InputError("--time reads a long table of series: it needs --id, and excludes --series-rows.")
    known = dict(layout.spellings or {})
    marks = {each.decimal for each in known.values() if isinstance(each, Numbers)}
    layout = Layout(**layout.get_params() | {"series_rows": layout.time is None})
    table = whole(table_parts(path, layout, lambda _, mark: marks <= {mark or "."} or bool(layout.decimal)))
    found = _from_wide(table, known) if layout.time is None else _from_long(table, layout, known)
    check_series(found.rows, len(found.rows[0]), [repr(each) for each in found.row_ids.tolist()])
    return found


def _readings(cells: Cells, known: dict[str, Spelling], where: pd.Series) -> np.ndarray:
    """Return numbers, refusing a cell that is neither one nor blank. A new spelling is added to `known`."""
    if cells.name in known:
        known[cells.name].check(cells)
    numbers = (known.get(cells.name) or known.setdefault(cells.name, Numbers.learn(cells) or Numbers())).read(
        cells
    )
    if (words := np.isnan(numbers) & cells.filled).any():
        column, cell = where.iloc[words.argmax() % len(where)], cells.column.iloc[words.argmax()]
        raise InputError(
            f"Column {column!r} holds {cell!r}, which is not a reading. Correct it, or --ignore it."
        )
    return numbers


def _has_readings(cells: Cells) -> bool:
    return bool(cells.filled.any() if cells.typed else cells.share(map(take_apart, cells.values)) > 0.1)


def _from_wide(table: Dataset, known: dict[str, Spelling]) -> Dataset:
    steps = pd.Series(table.rows.to_numpy().ravel(), name=STEPS)
    steps.attrs = table.rows.attrs
    numbers = _readings(Cells(steps), known, pd.Series(table.rows.columns))
    return replace(table, rows=list(numbers.reshape(len(table.rows), 1, -1)), spellings=known)


def _from_long(table: Dataset, layout: Layout, known: dict[str, Spelling]) -> Dataset:
    """Series are sorted by ID, so that the order of the table's rows cannot change the clusters."""
    frame, lines, ids = table.rows, np.asarray(table.lines), table.row_ids
    time = Cells(frame.pop(find_column(layout.time, frame.columns)).rename(layout.time))
    if time.name in known:
        known[time.name].check(time)
    times = (known.get(time.name) or known.setdefault(time.name, learn_times(time))).read(time)
    for row in np.flatnonzero(np.isnan(times) | (ids == ""))[:1]:
        what = f"no {layout.id!r}" if ids[row] == "" else f"{time.column.iloc[row]!r} in column {time.name!r}"
        raise InputError(
            f"Line {lines[row]} has {what}, which is needed to place it in a series and in time."
        )
    channels = list(layout.channels) or [name for name in frame if _has_readings(Cells(frame[name]))]
    channels = channels or list(frame)
    unused = [f"Left out column {name!r}: it has no readings." for name in frame if name not in channels]
    columns = (frame[find_column(name, frame.columns)].rename(name) for name in channels)
    values = np.array([_readings(Cells(each), known, pd.Series([each.name])) for each in columns])

    series_of, notes = _series_of(ids, times)
    groups = np.split(
        order := np.argsort(series_of, kind="stable"), np.flatnonzero(np.diff(series_of[order])) + 1
    )
    rows = []
    for group, steps in zip(groups, in_steps(times, groups, known[time.name]), strict=True):
        group, steps = group[order := np.argsort(steps, kind="stable")], steps[order]
        for twice in np.flatnonzero(np.diff(steps) == 0)[:1]:
            raise InputError(
                f"Series {ids[group[0]]!r} has two rows for {time.name} {time.column.iloc[group[twice]]}, "
                f"on lines {lines[group[twice]]} and {lines[group[twice + 1]]}."
            )
        rows.append(on_grid(values[:, group], steps))
    first, labels = np.array([group[0] for group in groups]), table.labels
    labels = labels if labels is None else pd.Series(labels).groupby(series_of).first().to_numpy(object)
    return replace(
        table,
        rows=rows,
        labels=labels,
        ids=ids[first],
        lines=lines[first],
        places=first,
        channels=channels,
        spellings=known,
        notes=table.notes + notes + unused * (not layout.new),
    )


def _series_of(ids: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Number each row's series. IDs that differ in letter case alone are one, unless they share a time."""
    exact, names = pd.factorize(pd.Series(ids).str.strip(), sort=True)
    merged = pd.factorize(np.array([key(name) for name in names], object), sort=True)[0]
    if merged.max() + 1 == len(names):
        return merged[exact], []
    spellings = " and ".join(map(repr, names[merged == np.bincount(merged).argmax()]))
    rows = pd.DataFrame({"exact": exact, "merged": merged[exact], "time": times}).drop_duplicates()
    if rows.duplicated(["merged", "time"]).any():
        return exact, [f"IDs such as {spellings} have rows for the same times, so they are different series."]
    return merged[exact], [f"IDs such as {spellings} are read as one series."]
