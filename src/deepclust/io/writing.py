"""Writing millions of lines of CSV. Arrow spells the cells, which is many times quicker than pandas."""

from collections.abc import Mapping
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.io.decoding import valid_text
from deepclust.io.escaping import for_spreadsheet


def write_csv(file: BinaryIO, table: pd.DataFrame, separator: str = ",") -> None:
    """Add a table's lines to a file, after a header if that is empty. No text will run as a formula."""
    write_cells(file, {name: spelt(table[name]) for name in table}, separator)


def spelt(column: pd.Series) -> pa.Array:
    """Return a column's cells as text, as pandas would spell them. Each distinct value is spelt once."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        return pc.cast(pa.array(column.to_numpy()), pa.string())
    codes, values = pd.factorize(column)
    cells = for_spreadsheet(values.tolist()) if values.dtype.kind == "O" else values.astype(str).tolist()
    return pa.array([*(valid_text(str(each)) for each in cells), ""], pa.string()).take(
        codes % (len(cells) + 1)
    )


def write_cells(file: BinaryIO, columns: Mapping[str, pa.Array], separator: str = ",") -> None:
    """Add lines of cells that are spelt already, under plain names.

    Only the cells that need quotes have them. Arrow's own writer would quote every text.
    """
    if not file.tell():
        file.write(f"{separator.join(columns)}\n".encode())
    lines = pc.binary_join_element_wise(*(_quoted(each, separator) for each in columns.values()), separator)
    if len(lines):
        all_lines = pa.ListArray.from_arrays([0, len(lines)], lines)
        file.write(pc.binary_join(all_lines, "\n")[0].as_buffer())
        file.write(b"\n")


def _quoted(cells: pa.Array, separator: str) -> pa.Array:
    text = bytes(cells.buffers()[2] or b"")
    if not any(mark.encode() in text for mark in f'"\r\n{separator}'):
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, f'["\r\n{separator}]'), quoted, cells)
