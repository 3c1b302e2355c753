"""Labels beside the records of a JSON or a Parquet file."""

import itertools
import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from deepclust.io.joins.naming import beside
from deepclust.io.parquet import ParquetTable
from deepclust.io.parts import BLOCK_ROWS
from deepclust.io.records import is_json_list, json_objects


def write_json(source: Path, labels: pd.DataFrame, path: Path) -> None:
    """Add keys to each object's own text, so that its numbers and escapes stay as they were."""
    labels = beside(labels, {key for record, _ in json_objects(source) for key in record})
    opening, gap, closing = ("[\n", ",\n", "\n]\n") if is_json_list(source) else ("", "\n", "\n")
    objects = json_objects(source)
    n_done = 0
    with path.open("w", encoding="utf-8") as file:
        file.write(opening)
        while block := list(itertools.islice(objects, BLOCK_ROWS)):
            own = labels.reindex(range(n_done + 1, n_done + 1 + len(block)))
            for (record, text), added in zip(block, json.loads(own.to_json(orient="records")), strict=True):
                comma = ", " if record else ""
                joined = f"{text[:-1].rstrip()}{comma}{json.dumps(added, ensure_ascii=False)[1:]}"
                file.write(f"{gap}{joined}" if n_done else joined)
                n_done += 1
        file.write(closing)


def write_parquet(source: Path, labels: pd.DataFrame, path: Path) -> None:
    """Write all parts as one file, in which each column keeps its type."""
    table = ParquetTable(source)
    # pandas' notes can restore one file's index of counted rows. Those of several files must become a column.
    indexes = table.indexes if table.n_files > 1 else []
    own_fields = [*table.schema, *(pa.field(name, pa.int64()) for name in indexes)]
    labels = beside(labels, [*table.schema.names, *table.indexes])
    added = pa.Schema.from_pandas(labels, preserve_index=False)
    schema = pa.schema([*own_fields, *added], None if indexes else table.schema.metadata)
    n_done = 0
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for block in table.blocks():
            own = labels.reindex(range(n_done + 1, n_done + 1 + len(block)))
            columns = pa.Table.from_pandas(own, added, preserve_index=False).columns
            writer.write_table(pa.table([*block.columns[: len(own_fields)], *columns], schema=schema))
            n_done += len(block)
