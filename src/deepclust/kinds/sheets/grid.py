"""A stretch of a file as rows of text cells, before anything is known about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Grid:
    """Trimmed `cells`, row after row. A row has `widths` of them, and starts on one of the file's `lines`."""

    cells: pa.Array
    widths: np.ndarray
    lines: np.ndarray

    @classmethod
    def of(cls, rows: Any, lines: Sequence[int]) -> Self:
        """Make one from lists of text."""
        rows = rows if isinstance(rows, pa.Array) else pa.array(rows, pa.list_(pa.large_string()))
        widths = rows.value_lengths().to_numpy().astype(np.int64)
        return cls(pc.utf8_trim_whitespace(rows.flatten()), widths, np.asarray(lines))

    def __len__(self) -> int:
        return len(self.widths)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.concatenate([[0], self.widths.cumsum()])

    @cached_property
    def _filled_before(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(pc.binary_length(self.cells).to_numpy() > 0)])

    def filled(self, start: int = 0, stop: int = 10**9) -> np.ndarray:
        """Return how many of each row's cells are filled, between these columns."""
        first, last = (self._starts[:-1] + np.minimum(end, self.widths) for end in (start, stop))
        return self._filled_before[last] - self._filled_before[first]

    def padded(self) -> "Grid":
        """Return the grid with all rows as wide as the widest, and no empty rows at its end."""
        rows, width = np.arange(np.flatnonzero(self.filled()).max(initial=-1) + 1), self.widths.max(initial=0)
        by_row = np.arange(len(rows) * width).reshape(width, len(rows)).T.ravel()
        return Grid(self.take(rows, range(width)).take(by_row), np.full(len(rows), width), self.lines[rows])

    def row(self, position: int) -> list[str]:
        """Return one row's cells."""
        return self.cells[self._starts[position] : self._starts[position + 1]].to_pylist()

    def take(self, rows: Any, columns: Any) -> pa.Array:
        """Return these rows' cells, column after column, with "" past a row's end."""
        rows, columns = np.asarray(rows, int), np.asarray(columns, int)[:, None]
        places = pa.array((self._starts[rows] + columns).ravel(), mask=(columns >= self.widths[rows]).ravel())
        return self.cells.take(places).fill_null("")

    def table(self, rows: Any, columns: Any) -> np.ndarray:
        """Return a few rows' cells as a (rows, columns) array."""
        return self.take(rows, columns).to_numpy(zero_copy_only=False).reshape(len(columns), len(rows)).T
