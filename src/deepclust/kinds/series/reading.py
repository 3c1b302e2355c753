"""Series from `.ts` and `.tsv` files, and from long and wide tables."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.kinds.dataset import Dataset, Layout
from deepclust.kinds.decoding import read_text
from deepclust.kinds.series.resampling import check_series
from deepclust.kinds.tables import cells
from deepclust.kinds.tables.layout import read_columns
from deepclust.kinds.tables.reading import MAX_BYTES, check_bytes

Labelled = tuple[list[np.ndarray], list[str] | None]


def read_series(path: Path, layout: Layout) -> Dataset:
    """Read a `.ts` file, a long table if the layout names its times, or else a table of one series a row."""
    if path.suffix.lower() == ".ts":
        layout.refuse_columns(path)
        check_bytes(path, MAX_BYTES["text"])
        rows, labels = parse_ts(read_text(path), path.name)
        return Dataset(name=path.name, rows=rows, labels=np.array(labels, dtype=object) if labels else None)
    if layout.time is not None and (layout.id is None or layout.series_rows):
        raise InputError("--time reads a long table of series: it needs --id, and excludes --series-rows.")
    table = read_columns(path, layout)
    if layout.time is None:
        steps = np.stack([readings(table.rows[step]) for step in table.rows], axis=1)
        found = replace(table, rows=list(steps[:, None]))
    else:
        found = _from_long(table, layout)
    check_series(found.rows, len(found.rows[0]), [repr(each) for each in found.row_ids.tolist()])
    return found


def _from_long(table: Dataset, layout: Layout) -> Dataset:
    time = table.rows.pop(cells.find_column(layout.time, table.rows.columns))
    channels = [cells.find_column(name, table.rows.columns) for name in layout.channels or table.rows.columns]
    rows, first = from_long_table(table.rows[channels], pd.Series(table.ids, name=layout.id), time)
    ids, labels = table.row_ids[first], table.labels
    if labels is not None:
        labels = pd.Series(labels).groupby(table.ids).first().loc[ids].to_numpy(object)
    return replace(table, rows=rows, labels=labels, ids=ids, channels=list(map(str, channels)), places=first)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip() and not line.lstrip().startswith(("#", "%")):
            yield number, line.strip()


def _readings(fields: Iterable[str], where: str) -> np.ndarray:
    try:
        return np.array([np.nan if field.strip() in ("?", "") else float(field) for field in fields])
    except ValueError as error:
        raise InputError(f"{where}: {error}.") from None


def _checked(series: np.ndarray, earlier: list[np.ndarray], where: str) -> np.ndarray:
    if np.isnan(series).all() or np.isinf(series).any():
        raise InputError(f"{where}: the series is all NaN, or holds infinity.")
    if earlier and len(series) != len(earlier[0]):
        raise InputError(
            f"{where}: {len(series)} channel(s), where the series before have {len(earlier[0])}."
        )
    return series


def parse_tsv(text: str, name: str) -> Labelled:
    """Parse the UCR archive's format: a series a line, its label first."""
    rows: list[np.ndarray] = []
    labels = []
    for number, line in _lines(text):
        label, *fields = line.split("\t")
        where = f"{name}, line {number}"
        rows.append(_checked(_readings(fields, where)[None], rows, where))
        labels.append(label)
    if not rows:
        raise InputError(f"{name} holds no series.")
    return rows, labels


def parse_ts(text: str, name: str) -> Labelled:
    """Parse the `.ts` format: @ headers, then a series a line, its channels and label split by colons."""
    header: dict[str, list[str]] = {}
    rows: list[np.ndarray] = []
    labels = []
    for number, line in _lines(text):
        where = f"{name}, line {number}"
        if "@data" not in header:
            if not line.startswith("@"):
                raise InputError(f"{where}: expected a header that starts with @, up to @data.")
            tag, *values = line.lower().split()
            header[tag] = values
            continue
        if header.get("@timestamps") == ["true"]:
            raise InputError(f"{name} has time stamps. Save it as a long table, and use --id and --time.")
        parts = line.split(":")
        if ["true"] in (header.get(tag, [])[:1] for tag in ("@classlabel", "@targetlabel")):
            labels.append(parts.pop().strip())
        if not parts:
            raise InputError(f"{where}: expected readings, a colon and a label.")
        channels = [_readings(part.split(","), where) for part in parts]
        longest = max(map(len, channels))
        series = np.array([np.pad(c, (0, longest - len(c)), constant_values=np.nan) for c in channels])
        rows.append(_checked(series, rows, where))
    if not rows:
        raise InputError(f"{name} holds no series.")
    return rows, labels if header.get("@classlabel", [])[:1] == ["true"] else None


def readings(column: pd.Series) -> np.ndarray:
    """Return a column of a series table as numbers, refusing a cell that is neither a number nor blank."""
    numbers = cells.to_numbers(column)
    if (words := np.isnan(numbers) & cells.to_text(column).notna().to_numpy()).any():
        raise InputError(
            f"Column {column.name!r} holds {column.iloc[words.argmax()]!r}, which is not a reading. "
            "Correct it, or leave the column out with --ignore."
        )
    return numbers


def from_long_table(
    table: pd.DataFrame, ids: pd.Series, time: pd.Series
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return each ID's series, and the position of each ID's first row. A step with no row is a gap.

    Series are sorted by ID, so that the order of the table's rows cannot change the clusters.
    """
    times = _times(time)
    if (blank := np.isnan(times) | (ids.isna() | (ids.astype("str").str.strip() == "")).to_numpy()).any():
        raise InputError(f"Data row {blank.argmax() + 1} has no readable {ids.name!r} or {time.name!r}.")
    values = np.array([readings(table[column]) for column in table])
    series_of, names = pd.factorize(ids.astype("str"), sort=True)
    order = np.lexsort((times, series_of))
    groups = np.split(order, np.flatnonzero(np.diff(series_of[order])) + 1)
    for name, group in zip(names, groups, strict=True):
        if (twice := np.diff(times[group]) == 0).any():
            raise InputError(
                f"Series {name!r} has two rows for {time.name} {time.iloc[group[twice.argmax()]]}."
            )
    return [_on_grid(values[:, group], times[group]) for group in groups], np.array([g.min() for g in groups])


def _times(time: pd.Series) -> np.ndarray:
    if cells.looks_like_dates(time):
        return cells.to_days(time)
    text = cells.to_text(time)
    if text.str.fullmatch(r"\d+:\d\d(:\d\d(\.\d+)?)?").any():
        clock = text.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
        return pd.to_timedelta(clock, errors="coerce").dt.total_seconds().to_numpy()
    return cells.to_numbers(time)


def _on_grid(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Lay readings out at their usual interval, with NaN where a step is missing."""
    if len(times) < 3:
        return values
    intervals = np.diff(times)
    steps = np.maximum(np.round(intervals / np.quantile(intervals, 0.4, method="lower")), 1)
    # Long pauses are cut short, so that one stray time stamp cannot fill memory or swamp the readings.
    steps = np.minimum(steps, len(times)) if steps.sum() <= 10 * len(times) else np.ones_like(steps)
    positions = np.concatenate([[0], steps.cumsum()]).astype(int)
    series = np.full((len(values), positions[-1] + 1), np.nan)
    series[:, positions] = values
    return series
