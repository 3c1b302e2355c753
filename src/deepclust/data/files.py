"""A user's own file or folder, as a `Dataset`."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from deepclust.data.dataset import Dataset
from deepclust.data.images import read_images
from deepclust.data.series import from_long_table, parse_ts, readings
from deepclust.data.tables import MAX_BYTES, check_bytes, read_table
from deepclust.data.text import read_text
from deepclust.errors import InputError, suggest
from deepclust.rows import check_size
from deepclust.settings import Settings
from deepclust.stages.prepare import cells
from deepclust.stages.prepare.series import check_series

ColumnName = str | int


class Layout(Settings):
    """How to read a file. A saved model keeps it, so that new files are read the same way.

    Parameters
    ----------
    id : the column that names each row, or with `time`, each series.
    time : makes the table a long one: a row for each series and time, and a column for each channel.
    labels : a column of true classes, which only scores.
    series_rows : each row is one series, and each column a time step.
    decimal, dayfirst : settle spellings that the file itself leaves open.
    """

    id: ColumnName | None = None
    time: ColumnName | None = None
    labels: ColumnName | None = None
    ignore: Sequence[ColumnName] = ()
    series_rows: bool = False
    decimal: Literal[".", ","] | None = None
    dayfirst: bool | None = None


def load_file(path: str, **layout: object) -> Dataset:
    """Read a file or an image folder. The keywords are `Layout`'s."""
    return read(Path(str(path)).expanduser(), Layout(**layout))  # type: ignore[arg-type]


def read(
    path: Path,
    layout: Layout,
    *,
    image_shape: tuple[int, ...] | None = None,
    channels: Sequence[str] | None = None,
    new: bool = False,
) -> Dataset:
    """Read a file or an image folder.

    With `new`, the data is for a fitted model: it may lack columns that the model does not use, and it is
    brought to the model's `image_shape` or `channels`.
    """
    layout.check()
    if not path.exists():
        beside = [each.name for each in path.parent.glob("*")]
        raise InputError(
            f"There is no file or folder {str(path)!r}. {suggest(path.name, beside) if beside else ''}"
        )
    try:
        found = _read(path, layout, image_shape)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} could not be read: {error}") from error
    if isinstance(found, Dataset):
        if not new and (layout.id or layout.time or layout.labels or layout.ignore):
            raise InputError(
                f"{path.name} has no columns to name. Its labels, if any, are read by themselves."
            )
        return found
    return _from_table(*found, path.name, layout, channels, new=new)


def _read(
    path: Path, layout: Layout, image_shape: tuple[int, ...] | None
) -> Dataset | tuple[pd.DataFrame, list[str]]:
    suffix = path.suffix.lower()
    if path.is_dir():
        return read_images(path, image_shape)
    if suffix == ".ts":
        check_bytes(path, MAX_BYTES["text"])
        rows, labels = parse_ts(read_text(path), path.name)
        return Dataset(name=path.name, rows=rows, labels=np.array(labels, dtype=object) if labels else None)
    if suffix == ".npy":
        array = np.load(path, mmap_mode="r", allow_pickle=False)
        check_size(array.size)
        if array.ndim > 2:
            return Dataset(name=path.name, rows=np.array(array))
        return pd.DataFrame(np.array(array), copy=False).rename(columns=str), []
    if suffix in (".xls", ".ods", ".json", ".jsonl", ".npz", ".zip", ".gz", ".png", ".jpg", ".jpeg"):
        raise InputError(
            f"{path.name}: deepclust reads CSV, TSV, xlsx, Parquet, npy, ts, or a folder of images."
        )
    return read_table(path, decimal=layout.decimal, dayfirst=layout.dayfirst)


def _from_table(
    table: pd.DataFrame,
    notes: list[str],
    name: str,
    layout: Layout,
    channels: Sequence[str] | None,
    *,
    new: bool,
) -> Dataset:
    def take(column: ColumnName | None, *, optional: bool) -> pd.Series | None:
        try:
            return None if column is None else table[cells.find_column(column, table.columns)]
        except InputError:
            if optional:
                return None
            raise

    if layout.time is not None and (layout.id is None or layout.series_rows):
        raise InputError("--time reads a long table of series: it needs --id, and excludes --series-rows.")
    ids, time = take(layout.id, optional=new and layout.time is None), take(layout.time, optional=False)
    classes = take(layout.labels, optional=new)
    aside = [ids, time, classes, *(take(column, optional=new) for column in layout.ignore)]
    features = table.drop(columns=list({column.name for column in aside if column is not None}))
    if features.columns.empty:
        raise InputError(f"{name} has no column left to cluster by.")
    if new and layout.id is not None and ids is None:
        notes.append(f"{name} has no column {layout.id!r}, so rows are numbered from 0.")
    names = None if ids is None else ids.astype("str").fillna("").to_numpy(object)
    labels = None if classes is None else cells.first_spellings(classes).to_numpy(object, na_value=None)
    if time is None and not layout.series_rows:
        return Dataset(name=name, rows=features, labels=labels, ids=names, notes=notes)

    first = None
    if time is None:
        rows, channels = (
            list(np.stack([readings(features[step]) for step in features], axis=1)[:, None]),
            None,
        )
    else:
        assert ids is not None and names is not None
        features = features[[cells.find_column(c, features.columns) for c in channels or features.columns]]
        rows, first = from_long_table(features, ids, time)
        if labels is not None:
            labels = pd.Series(labels).groupby(names).first().loc[names[first]].to_numpy(object)
        names, channels = names[first], [str(column) for column in features.columns]
    check_series(rows, len(rows[0]), range(len(rows)) if names is None else [repr(each) for each in names])
    return Dataset(
        name=name,
        rows=rows,
        labels=labels,
        ids=names,
        channels=list(channels or []),
        places=first,
        notes=notes,
    )
