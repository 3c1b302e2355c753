"""A Parquet file, or a folder of parts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from deepclust.errors import InputError
from deepclust.io.cells.locale import Locale, set_locale
from deepclust.io.cells.vectors import as_cells
from deepclust.io.cells.words import unique_names
from deepclust.io.decoding import printable_name
from deepclust.io.evidence import Evidence
from deepclust.io.formats import parquet_files, refuse_versioned_table
from deepclust.io.nesting import Record
from deepclust.io.parts import MAX_EXACT_INTEGER, ColumnRequest, Part, block_rows, numbered_part, typed_frame
from deepclust.rows import check_columns

MIN_BLOCK_ROWS = 200
"""Arrow's cost for each column of each block would outweigh the reading of fewer rows."""
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")


@dataclass(frozen=True)
class _File:
    """One part, with the values that its folders' names give, as in region=north."""

    path: Path
    schema: pa.Schema
    values_per_row: int
    partition: dict[str, str | None]

    @property
    def range_indexes(self) -> list[dict[str, int | str]]:
        """The named indexes of which pandas saved only the start and the step."""
        indexes = (self.schema.pandas_metadata or {}).get("index_columns", [])
        return [each for each in indexes if isinstance(each, dict) and each["name"]]


class ParquetTable:
    """The parts as one table, in which each column has a type that holds every part's values."""

    def __init__(self, path: Path) -> None:
        if path.is_dir():
            refuse_versioned_table(path)
        self._files = [_open(part, path) for part in parquet_files(path)]
        first = self._files[0]
        for file in self._files:
            differing = {*file.schema.names, *file.partition} ^ {*first.schema.names, *first.partition}
            if differing:
                raise InputError(
                    f"{file.path.name} differs from the first part in column {min(differing)!r}."
                )
        fields = [self._common_field(name) for name in first.schema.names]
        fields += [self._partition_field(name) for name in first.partition]
        is_alike = all(file.schema == first.schema for file in self._files)
        self.schema = pa.schema(fields, first.schema.metadata if is_alike else None)
        self.indexes = [
            str(each["name"]) for each in first.range_indexes if each["name"] not in self.schema.names
        ]

    @property
    def n_files(self) -> int:
        """How many parts there are."""
        return len(self._files)

    def _common_field(self, name: str) -> pa.Field:
        fields = [file.schema.field(name) for file in self._files]
        try:
            return pa.unify_schemas([pa.schema([each]) for each in fields], promote_options="permissive")[0]
        except pa.ArrowException:  # Such as numbers in one part and text in another.
            return pa.field(name, pa.large_string())

    def _partition_field(self, name: str) -> pa.Field:
        values = {file.partition[name] for file in self._files}
        is_integer = all(_INTEGER.fullmatch(value) for value in values if value is not None)
        return pa.field(name, pa.int64() if is_integer else pa.string())

    def blocks(self) -> Iterator[pa.Table]:
        """Yield the rows in order, in the columns of the `schema` and then the `indexes`."""
        for file in self._files:
            start = 0
            with file.path.open("rb") as stream:
                part = pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
                for batch in part.iter_batches(max(block_rows(file.values_per_row), MIN_BLOCK_ROWS)):
                    yield self._block(file, batch, start)
                    start += len(batch)

    def _block(self, file: _File, batch: pa.RecordBatch, start: int) -> pa.Table:
        columns = []
        for field in self.schema:
            if field.name in file.partition:
                column = pa.repeat(pa.scalar(file.partition[field.name], pa.string()), len(batch))
            else:
                column = batch[field.name]
            columns.append(column if column.type == field.type else column.cast(field.type))
        block = pa.table(columns, schema=self.schema)
        ranges = {each["name"]: each for each in file.range_indexes}
        for name in self.indexes:
            own = ranges.get(name)
            positions = start + np.arange(len(batch))
            values = (
                int(own["start"]) + int(own["step"]) * positions if own else pa.nulls(len(batch), pa.int64())
            )
            block = block.append_column(name, pa.array(values))
        return block

    @property
    def has_maps(self) -> bool:
        """Whether a column has keys that differ from row to row, so that the rows are records."""
        return any(map(pa.types.is_map, _flattened(self.schema.empty_table()).schema.types))

    def records(self) -> Iterator[Record]:
        """Yield each row as a record."""
        for block in self.blocks():
            yield from block.to_pylist(maps_as_pydicts="lossy")


def _open(part: Path, root: Path) -> _File:
    with part.open("rb") as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        schema, metadata = file.schema_arrow, file.metadata
    values_per_row = len(schema)
    if metadata.num_row_groups and any(map(pa.types.is_nested, schema.types)):
        group = metadata.row_group(0)
        values_per_row = sum(group.column(n).num_values for n in range(group.num_columns)) // max(
            group.num_rows, 1
        )
    partition: dict[str, str | None] = {}
    for folder in part.relative_to(root).parts[:-1] if root.is_dir() else ():
        name, equals, value = unquote(printable_name(folder)).partition("=")
        if equals and name not in schema.names:
            partition[name] = None if value == _NULL_PARTITION else value
    return _File(part, schema, values_per_row, partition)


class ParquetReader:
    """A Parquet table's columns, with the types that the same table would have in any other format."""

    def __init__(self, table: ParquetTable, stated: Locale) -> None:
        self._table = table
        self._long_integers: set[str] = set()
        self._list_lengths: dict[str, set[int]] = defaultdict(set)
        evidence = Evidence()
        names: list[str] = []
        worded: set[str] = set()
        for block in map(_flattened, table.blocks()):
            names = block.column_names
            check_columns(len(names))
            for number, (name, column) in enumerate(zip(names, block.columns, strict=True)):
                if _is_text(column.type):
                    evidence.add(_texts(column), np.full(len(column), number))
                    worded.add(name)
                elif pa.types.is_floating(column.type) and np.isinf(column.to_numpy()).any():
                    evidence.add_infinity(number)
                else:
                    self._survey(name, column)
        self._types = evidence.conclude(dict(enumerate(names)), stated)
        self._types.numbers.intersection_update(worded)

    def _survey(self, name: str, column: pa.ChunkedArray) -> None:
        """Note whole numbers that a float cannot hold, and the lengths of lists of numbers."""
        if _is_whole(column.type):
            ends = pc.min_max(column).as_py().values()
            if any(abs(end or 0) >= MAX_EXACT_INTEGER for end in ends):
                self._long_integers.add(name)
        elif _is_list_of_numbers(column.type):
            self._list_lengths[name].update(filter(None, pc.unique(pc.list_value_length(column)).to_pylist()))

    def parts(self, request: ColumnRequest) -> Iterator[Part]:
        """Yield the rows in order, a block at a time."""
        types = request.narrowed(self._types)
        start = 0
        for block in map(_flattened, self._table.blocks()):
            columns = dict(zip(block.column_names, block.columns, strict=True))
            converted = {name: self._typed(name, column, request) for name, column in columns.items()}
            typed = {name: column for name, column in converted.items() if column is not None}
            frame = pd.DataFrame(typed)
            if worded := [name for name in columns if name not in typed]:
                texts = pa.concat_arrays([_texts(columns[name]) for name in worded])
                frame = pd.concat([frame, typed_frame(texts, worded, len(block), types)], axis=1)[
                    list(columns)
                ]
            set_locale(frame, types.locale)
            yield numbered_part(frame, start, types)
            start += len(block)

    def _typed(
        self, name: str, column: pa.ChunkedArray, request: ColumnRequest
    ) -> pd.Series | np.ndarray | None:
        """Return a column that is not to be text, or else None."""
        dtype = column.type
        if _is_whole(dtype) and (name in self._long_integers or request.is_verbatim(name)):
            return None
        if pa.types.is_floating(dtype):
            return column.to_numpy()
        if pa.types.is_integer(dtype):
            return column.cast(pa.float64()).to_numpy()
        if pa.types.is_decimal(dtype):
            return (
                column.cast(pa.string()).cast(pa.float64()).to_numpy()
            )  # Through text, it rounds as a CSV does.
        if pa.types.is_boolean(dtype):
            return column.to_pandas(types_mapper={dtype: pd.BooleanDtype()}.get)
        if pa.types.is_date(dtype) or pa.types.is_timestamp(dtype) or pa.types.is_duration(dtype):
            return column.to_pandas(date_as_object=False)
        if pa.types.is_dictionary(dtype):
            return column.to_pandas()
        if len(self._list_lengths.get(name, ())) == 1 and request.may_convert(name, "."):
            lists = column.combine_chunks()
            cells = as_cells(lists)
            cells[pc.list_value_length(lists).fill_null(0).to_numpy() == 0] = None
            return pd.Series(cells, dtype=object)
        return None


def _flattened(block: pa.Table) -> pa.Table:
    """Return a table with a column for each field of a struct, such as address.city."""
    while any(map(pa.types.is_struct, block.schema.types)):
        block = block.flatten()
    return block.rename_columns(unique_names(block.column_names))


def _is_text(dtype: pa.DataType) -> bool:
    if pa.types.is_dictionary(dtype):
        return _is_text(dtype.value_type)
    is_string = pa.types.is_string(dtype) or pa.types.is_large_string(dtype) or pa.types.is_string_view(dtype)
    return bool(is_string or pa.types.is_null(dtype))


def _is_whole(dtype: pa.DataType) -> bool:
    return bool(pa.types.is_integer(dtype) or (pa.types.is_decimal(dtype) and dtype.scale == 0))


def _is_list_of_numbers(dtype: pa.DataType) -> bool:
    is_list = pa.types.is_list(dtype) or pa.types.is_large_list(dtype) or pa.types.is_fixed_size_list(dtype)
    return bool(is_list and (pa.types.is_floating(dtype.value_type) or pa.types.is_integer(dtype.value_type)))


def _texts(column: pa.ChunkedArray) -> pa.Array:
    """Return a column as text, with "" for a null."""
    if _is_text(column.type) or _is_whole(column.type):
        return column.cast(pa.large_string()).fill_null("").combine_chunks()
    cells = ("" if cell is None else cell for cell in column.to_pylist())
    texts = [
        cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell) for cell in cells
    ]
    return pa.array(texts, pa.large_string())
