"""The one way from a file in any format to a table, with its ID, labels and other columns set apart."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.arrays import ArrayReader
from deepclust.io.cells.column import Cells, first_spellings
from deepclust.io.cells.words import cell_text, column_key, find_column
from deepclust.io.dataset import Dataset
from deepclust.io.formats import table_format
from deepclust.io.options import ColumnName, ReadOptions
from deepclust.io.parquet import ParquetReader, ParquetTable
from deepclust.io.parts import ColumnRequest, Part, TableReader
from deepclust.io.records import RecordReader, json_objects
from deepclust.io.sheets.reading import DelimitedReader, WorkbookReader
from deepclust.memo import built_once


@built_once
def open_table(options: ReadOptions, path: Path) -> TableReader:
    """Look through a file once. The reader is kept for as long as the options are, for every later pass."""
    file_format = table_format(path)
    if options.sheet and not options.new and file_format != "workbook":
        raise InputError(f"{path.name} is no workbook, so it has no sheet {options.sheet!r}.")
    match file_format:
        case "delimited":
            return DelimitedReader(path, options)
        case "workbook":
            return WorkbookReader(path, options)
        case "json":
            return RecordReader(lambda: (record for record, _ in json_objects(path)), options.locale)
        case "npy":
            return ArrayReader(path, options.locale)
        case "parquet":
            table = ParquetTable(path)
            return (
                RecordReader(table.records, options.locale)
                if table.has_maps
                else ParquetReader(table, options.locale)
            )


def table_parts(path: Path, options: ReadOptions, request: ColumnRequest | None = None) -> Iterator[Dataset]:
    """Yield a file's table in parts. Its rows keep the column of times, if there is one."""
    request = request or ColumnRequest()
    named = [name for name in (options.id, options.time, options.labels, options.known) if name is not None]
    request = replace(request, verbatim=request.verbatim | set(map(column_key, named)))
    is_empty = True
    for part in open_table(options, path).parts(request):
        if not part.frame.shape[1]:
            break
        is_empty = is_empty and part.frame.empty
        _refuse_defects(part, options, request)
        yield set_apart(part, path.name, options)
    if is_empty:
        raise InputError(f"{path.name} has no rows of data.")


def _refuse_defects(part: Part, options: ReadOptions, request: ColumnRequest) -> None:
    """Refuse a column that cannot be read, unless it will not be used."""
    ignored = set(map(column_key, options.ignore))
    named = request.verbatim | set(map(column_key, options.describe))
    for name, defect in part.defects.items():
        is_used = request.needed is None or column_key(name) in request.needed | named
        if is_used and column_key(name) not in ignored:
            raise InputError(f"Column {name!r} {defect}, or leave the column out with --ignore.")


def set_apart(part: Part, name: str, options: ReadOptions) -> Dataset:
    """Return a table's rows with only the columns to cluster by, and the others in their places."""
    table = part.frame
    notes = list(part.notes)

    def column_named(wanted: ColumnName | None) -> str | None:
        """Return the column. A model's new file may lack one, unless the user has just named it."""
        if wanted is None:
            return None
        try:
            return find_column(wanted, table.columns)
        except InputError:
            names_series = wanted == options.id and options.time is not None and not options.window
            if options.new and wanted not in options.required and not names_series:
                return None
            raise

    id_column, label_column = column_named(options.id), column_named(options.labels)
    known_column = column_named(options.known)
    described = [column for column in map(column_named, options.describe) if column is not None]
    ignored: list[str | None] = []
    for each in options.ignore:
        if fields := _fields_of(each, table):
            ignored.extend(fields)
        else:
            ignored.append(column_named(each))
    features = table.drop(
        columns=list({id_column, label_column, known_column, *described, *ignored} - {None})
    )
    if len(features.columns) <= (0 if options.time is None else 1):
        raise InputError(f"{name} has no column left to cluster by.")
    if options.id is not None and id_column is None:
        notes.append(f"{name} has no column {options.id!r}, so rows are numbered from 0.")
    return Dataset(
        name=name,
        rows=features,
        labels=None if label_column is None else first_spellings(Cells(table[label_column])),
        known=None if known_column is None else first_spellings(Cells(table[known_column])),
        ids=table.index.to_numpy() if id_column is None else ids_in(table[id_column]),
        extras=table[list(dict.fromkeys(described))] if described else None,
        ignored=table[[name for name in table if name in ignored]] if options.keeps_ignored else None,
        lines=part.lines,
        left_out=part.left_out,
        notes=notes,
    )


def _fields_of(name: ColumnName, table: pd.DataFrame) -> list[str]:
    """Return the columns of an inner object, such as address.city for "address"."""
    prefix = f"{column_key(name)}."
    fields = [column for column in table.columns if "." in column and column_key(column).startswith(prefix)]
    if all(column.rpartition(".")[2].isdecimal() for column in fields):  # score.1 is a repeated name.
        return []
    return fields + [column for column in table.columns if column_key(column) == column_key(name)]


def ids_in(column: pd.Series) -> np.ndarray:
    """Return each row's ID as text, spelt without regard to the other rows."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("").to_numpy(object)
    texts = ["" if pd.isna(cell) is True else cell_text(cell).removesuffix(" 00:00:00") for cell in column]
    return np.array(texts, dtype=object)
