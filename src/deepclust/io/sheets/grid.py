"""A stretch of a file as rows of text cells, before anything is known about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Grid:
    """Rows of trimmed cells.

    Attributes
    ----------
    cells
        All cells, row after row.
    lengths, lines
        How many cells each row has, and the line of the file on which it starts.
    sheet_width
        In a workbook, every row counts as this wide, though the empty cells at its end are not held.
    """

    cells: pa.Array
    lengths: np.ndarray
    lines: np.ndarray
    sheet_width: int | None = None

    @classmethod
    def of(
        cls, rows: Sequence[Sequence[str]] | pa.Array, lines: ArrayLike, sheet_width: int | None = None
    ) -> Self:
        """Make a grid of lists of text."""
        lists = rows if isinstance(rows, pa.Array) else pa.array(rows, pa.list_(pa.large_string()))
        lengths = lists.value_lengths().fill_null(0).to_numpy().astype(np.int64)
        return cls(pc.utf8_trim_whitespace(lists.flatten()), lengths, np.asarray(lines, int), sheet_width)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def widths(self) -> np.ndarray:
        """How many fields each row has."""
        return self.lengths if self.sheet_width is None else np.full(len(self), self.sheet_width)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.r_[0, self.lengths.cumsum()]

    @cached_property
    def _is_filled(self) -> np.ndarray:
        return pc.binary_length(self.cells).to_numpy() > 0

    @cached_property
    def _filled_before(self) -> np.ndarray:
        return np.r_[0, self._is_filled.cumsum(dtype=np.int32)]

    def filled(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """Return how many of each row's cells are filled, from column `start` up to column `stop`."""
        first = self._starts[:-1] + np.minimum(start, self.lengths)
        end = self._starts[1:] if stop is None else self._starts[:-1] + np.minimum(stop, self.lengths)
        return self._filled_before[end] - self._filled_before[first]

    def filled_cells(self, first_row: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the row and the column of each filled cell, from this row on."""
        rows = np.repeat(np.arange(len(self)), self.lengths)
        columns = np.arange(len(rows)) - self._starts[rows]
        chosen = self._is_filled & (rows >= first_row)
        return rows[chosen], columns[chosen]

    def row(self, position: int) -> list[str]:
        """Return one row's fields."""
        cells = self.cells[self._starts[position] : self._starts[position + 1]].to_pylist()
        return cells + [""] * (self.widths[position] - len(cells))

    def take(self, rows: ArrayLike, columns: ArrayLike) -> pa.Array:
        """Return these rows' cells, column after column, with "" past a row's end."""
        rows = np.asarray(rows, int)
        columns = np.asarray(columns, int)[:, None]
        is_past_end = columns >= self.lengths[rows]
        places = pa.array((self._starts[rows] + columns).ravel(), mask=is_past_end.ravel())
        return self.cells.take(places).fill_null("")

    def table(self, rows: ArrayLike, columns: ArrayLike) -> np.ndarray:
        """Return a few rows' cells as a (rows, columns) array."""
        cells = self.take(rows, columns).to_numpy(zero_copy_only=False)
        return cells.reshape(np.size(columns), np.size(rows)).T
