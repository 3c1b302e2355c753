"""Cells that hold a vector: as a list, an array or a tensor, or as the text that a CSV makes of those."""

from numbers import Number

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.rows import from_tensor

_NUMBER = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan)"
_GAP = r"(?:\s*[,;]\s*|\s+)"
_FORMS = (
    rf"\[\s*{_NUMBER}(?:{_GAP}{_NUMBER})*\s*\]",  # JSON, Python and NumPy
    rf"\{{{_NUMBER}(?:,{_NUMBER})+\}}",  # PostgreSQL
    rf"\({_NUMBER}(?:, {_NUMBER})+\)",  # A tuple. With no space, (1,250) is an accountant's negative.
    rf"-?\d\.\d+(?:e[-+]?\d+)?(?:{_GAP}{_NUMBER}){{7,}}",  # Eight or more fractions need no brackets.
)
_VECTOR = rf"(?i)^\s*(?:{'|'.join(_FORMS)})\s*$"
_WRAPPED = r"^(?:array|tensor)\(|^\[np\."
_WRAPPING = r"^(?:array|tensor)\(|np\.(?:float|int)\d+\(|(?:,\s*(?:dtype|device)=[^)]*)?\)"

MAY_BE_VECTOR = r"^\s*(?:[\[({]\s*[-+.\dn]|array\(|tensor\(|-?\d\.\d+(?:e[-+]?\d+)?[ ,;]+-?\d\.)"
"""A quick test of a cell's start."""
ABRIDGED = r"^(?:array\(|tensor\()?\[[-+.,\de\s]+\.\.\.[-+.,\de\s]+\]"
"""NumPy and torch print only the ends of a long vector."""


def parse_vectors(texts: pa.Array) -> pa.Array:
    """Return a list of numbers for each text that spells one, and null for any other."""
    is_wrapped = pc.match_substring_regex(texts, _WRAPPED)
    if pc.any(is_wrapped).as_py():
        texts = pc.if_else(is_wrapped, pc.replace_substring_regex(texts, _WRAPPING, ""), texts)
    texts = pc.if_else(pc.match_substring_regex(texts, _VECTOR), texts, None)
    for separator in ",;":
        texts = pc.replace_substring(texts, separator, " ")
    numbers = pc.ascii_split_whitespace(pc.ascii_trim(texts, "[](){} \t\r\n"))
    return numbers.cast(pa.large_list(pa.float64()))


def as_cells(vectors: pa.Array) -> np.ndarray:
    """Return Arrow's lists of numbers as an array that has an array, or None, for each row."""
    return vectors.to_numpy(zero_copy_only=False)


def is_vector(cell: object) -> bool:
    """Say whether a cell is a list, an array or a tensor of numbers."""
    cell = from_tensor(cell)
    if isinstance(cell, np.ndarray) and cell.ndim != 1:
        return False
    if not isinstance(cell, list | tuple | np.ndarray) or not len(cell):
        return False
    return isinstance(cell[0], Number)


def holds_vectors(column: pd.Series) -> bool:
    """Say whether every filled cell of a column is a vector. Their lengths may differ."""
    if column.dtype != object:
        return False
    cells = column.dropna()
    return len(cells) > 0 and all(map(is_vector, cells))


def stack_vectors(column: pd.Series, length: int | None = None) -> np.ndarray | None:
    """Return a column of vectors as (rows, length), with NaN for a missing one, or None if it is not that."""
    filled = column.notna().to_numpy()
    cells = [from_tensor(cell) for cell in column.to_numpy()[filled]]
    if not all(map(is_vector, cells)):
        return None
    lengths = {len(cell) for cell in cells} | ({length} if length else set())
    if len(lengths) != 1:
        return None
    stacked = np.array(cells) if cells else np.empty((0, *lengths), np.float32)
    values = np.full((len(column), *lengths), np.nan, np.float32 if stacked.dtype == np.float32 else float)
    try:
        values[filled] = stacked
    except (TypeError, ValueError):  # A list that starts with a number may go on with anything.
        return None
    return values
