"""What every reader of a table gives, and the step from text to typed columns that they share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.io.cells.vectors import as_cells, parse_vectors
from deepclust.io.cells.words import column_key
from deepclust.io.evidence import TextTypes

BLOCK_VALUES, BLOCK_ROWS = 1_000_000, 20_000
"""A block of records has about this many values, and at most this many rows."""
MAX_EXACT_INTEGER = 10**15
"""A column with a whole number this large stays text, as a float could lose its last digits."""


@dataclass(frozen=True)
class Part:
    """Some rows of a table, indexed by their position under the header.

    Attributes
    ----------
    lines
        Where each row starts in the file, from 1.
    left_out
        Why each other line is no row, by its number.
    defects
        Why each of these columns cannot be used, as the end of a sentence.
    """

    frame: pd.DataFrame
    lines: np.ndarray
    left_out: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    defects: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ColumnRequest:
    """What a kind of data asks of a reader. Columns are named by their `column_key`.

    Attributes
    ----------
    verbatim
        The columns that keep their digits as text, as IDs must.
    needed
        The columns that will be used, where that is known.
    may_convert
        Says whether the text of a column may become numbers, given its name and the file's decimal mark.
    """

    verbatim: frozenset[str] = frozenset()
    needed: frozenset[str] | None = None
    may_convert: Callable[[str, str | None], bool] = lambda name, mark: True

    def is_verbatim(self, name: str) -> bool:
        """Say whether a column keeps its digits as text."""
        return column_key(name) in self.verbatim

    def narrowed(self, types: TextTypes) -> TextTypes:
        """Return the types without the conversions that this request rules out."""
        mark = types.locale.mark
        typed = types.numbers | types.vectors
        allowed = {name for name in typed if not self.is_verbatim(name) and self.may_convert(name, mark)}
        return TextTypes(
            locale=types.locale,
            numbers=types.numbers & allowed,
            vectors=types.vectors & allowed,
            defects=types.defects,
        )


class TableReader(Protocol):
    """A file that has been looked through once, so that each of its columns has one type."""

    def parts(self, request: ColumnRequest) -> Iterator[Part]:
        """Yield its rows in order, a block at a time."""


def block_rows(values_per_row: int) -> int:
    """Return how many records make a block."""
    return int(np.clip(BLOCK_VALUES // max(values_per_row, 1), 1, BLOCK_ROWS))


def numbered_part(frame: pd.DataFrame, start: int, types: TextTypes) -> Part:
    """Return a block of records, of which the first is at position `start` in its file."""
    positions = start + np.arange(len(frame))
    return Part(frame.set_axis(positions), positions + 1, defects=types.defects)


def typed_frame(cells: pa.Array, names: Sequence[str], n_rows: int, types: TextTypes) -> pd.DataFrame:
    """Return a frame of cells that are given column after column. All numbers are converted at once."""
    is_number = np.array([name in types.numbers for name in names], bool)
    digits = cells if is_number.all() else cells.filter(pa.array(np.repeat(is_number, n_rows)))
    values = _numbers(digits, types.locale.mark).reshape(is_number.sum(), n_rows)
    numeric = pd.DataFrame(values.T, columns=[name for name in names if name in types.numbers])
    if is_number.all():
        return numeric
    others = {}
    for position in np.flatnonzero(~is_number).tolist():
        own = cells.take(position * n_rows + np.arange(n_rows))  # A slice would keep the whole block alive.
        name = names[position]
        if name in types.vectors:
            others[name] = pd.Series(as_cells(parse_vectors(own)), dtype=object)
        else:
            others[name] = pd.Series(pd.array(own, "str"))
    return pd.concat([numeric, pd.DataFrame(others)], axis=1)[list(names)]


def _numbers(digits: pa.Array, mark: str | None) -> np.ndarray:
    """Return bare numbers as floats. A cell that is empty, or starts with a letter, is a blank."""
    if mark == ",":
        digits = pc.replace_substring(digits, ",", ".")
    is_blank = pc.or_(pc.equal(digits, ""), pc.greater_equal(digits, "A"))
    return pc.if_else(is_blank, None, digits).cast(pa.float64()).to_numpy(zero_copy_only=False)
