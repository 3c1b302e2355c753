"""Which columns a sheet's table has, and what its usual rows look like, from all of its rows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from deepclust.io.cells.words import unique_names
from deepclust.io.sheets.grid import Grid
from deepclust.io.sheets.header import COMPARED_COLUMNS, Header, numeric_columns
from deepclust.rows import check_columns

USUAL_ROWS, CLOSING_ROWS = 100, 30
"""How many rows are drawn to stand for all, and how many of the last can be a footer."""
MIN_UNNAMED_SHARE = 0.5
"""A column with no name belongs to the table if more than this share of the rows fill it."""

_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Line(NamedTuple):
    """A filled line of a file.

    Attributes
    ----------
    number
        Where it is, from 1.
    width
        How many fields it has.
    cells
        Its first cells, or all of them for one of the closing lines.
    """

    number: int
    width: int
    cells: list[str]

    def at(self, columns: np.ndarray) -> np.ndarray:
        """Return its cells in these columns."""
        return np.array([self.cells[n] if n < len(self.cells) else "" for n in columns], dtype=object)


@dataclass(frozen=True, kw_only=True)
class Outline:
    """The table within a sheet.

    Attributes
    ----------
    columns, names
        Where its columns are, and what they are called.
    width, widest
        How many fields a row may fill, and how many the longest line has.
    n_lines
        How many filled lines there are under the header.
    first_line, closing_lines
        The first of those, and the last few.
    usual
        The `compared` cells of lines that were drawn evenly from the others.
    notes
        On cells beside the table.
    """

    header: Header
    columns: np.ndarray
    names: list[str]
    width: int
    widest: int
    n_lines: int
    first_line: int
    closing_lines: list[Line]
    usual: np.ndarray
    notes: list[str]

    @property
    def compared(self) -> np.ndarray:
        """The columns by which rows are told from other lines."""
        return self.columns[:COMPARED_COLUMNS]

    @cached_property
    def is_numeric(self) -> np.ndarray:
        """True for each `compared` column that holds numbers or dates."""
        return numeric_columns(self.usual)


def find_outline(grids: Iterable[Grid], header: Header, *, ragged: bool) -> Outline:
    """Look through a whole sheet. With `ragged` rows and no header, the longest row sets the width."""
    filled = Counter[int]()
    first_lines: dict[int, int] = {}
    drawn: list[Line] = []
    closing: list[Line] = []
    n_lines, widest = 0, 0
    for grid in grids:
        rows, columns = grid.filled_cells(int(np.searchsorted(grid.lines, header.first_data_line)))
        counts = np.bincount(columns)
        filled.update({column: int(counts[column]) for column in np.flatnonzero(counts).tolist()})
        for column in filled.keys() - first_lines.keys() - _named(header):
            first_lines[column] = int(grid.lines[rows[np.argmax(columns == column)]])
        rows = rows[np.diff(rows, prepend=-1) > 0]
        if not len(rows):
            continue
        if not n_lines:
            first_line = int(grid.lines[rows[0]])
        n_lines += len(rows)
        widest = max(widest, int(grid.widths[rows].max()))
        check_columns(widest)
        closing = [*closing, *(_line(grid, row) for row in rows[-CLOSING_ROWS:])][-CLOSING_ROWS:]
        drawn = _draw(drawn, grid, rows)

    first_line = first_line if n_lines else header.first_data_line
    width = widest if ragged and not header.cells else header.width
    shares = np.array([filled[column] for column in range(width)]) / max(n_lines, 1)
    columns = _table_columns(header, shares, keep_sparse=ragged or not header.cells)
    ends = {first_line, *(line.number for line in closing[-1:])}  # They may be units and a total.
    usual = [line.at(columns[:COMPARED_COLUMNS]) for line in drawn if line.number not in ends]
    beside = [column for column in np.setdiff1d(np.arange(width), columns).tolist() if filled[column]]
    return Outline(
        header=header,
        columns=columns,
        names=_names(header, columns),
        width=width,
        widest=widest,
        n_lines=n_lines,
        first_line=first_line,
        closing_lines=closing,
        usual=np.array(usual, dtype=object).reshape(len(usual), min(len(columns), COMPARED_COLUMNS)),
        notes=[
            f"Left out {filled[column]} cell(s) beside the table, from column {column + 1}, "
            f"line {first_lines.get(column, header.line)}."
            for column in beside
        ],
    )


def _named(header: Header) -> set[int]:
    """Return the columns that have a name, or all if there is no header."""
    if not header.cells:
        return set(range(header.width))
    return {column for column, cell in enumerate(header.cells) if cell}


def _line(grid: Grid, row: int) -> Line:
    return Line(int(grid.lines[row]), int(grid.widths[row]), grid.row(row))


def _draw(drawn: list[Line], grid: Grid, rows: np.ndarray) -> list[Line]:
    """Return the `USUAL_ROWS` lines with the lowest lots, among those drawn so far and these rows."""

    def lot(line_number: np.ndarray | int) -> np.ndarray | float:
        return line_number * _GOLDEN_RATIO % 1  # Evenly spread over any stretch of lines.

    bar = lot(drawn[-1].number) if len(drawn) == USUAL_ROWS else 1.0
    rows = rows[lot(grid.lines[rows]) < bar]
    rows = rows[np.argsort(lot(grid.lines[rows]))[:USUAL_ROWS]]
    cells = grid.table(rows, np.arange(min(grid.lengths.max(), 2 * COMPARED_COLUMNS))).tolist()
    new = [
        Line(int(grid.lines[row]), int(grid.widths[row]), own) for row, own in zip(rows, cells, strict=True)
    ]
    return sorted([*drawn, *new], key=lambda line: float(lot(line.number)))[:USUAL_ROWS]


def _table_columns(header: Header, shares: np.ndarray, *, keep_sparse: bool) -> np.ndarray:
    """Return the table's columns, given the share of the rows that fill each one of the sheet's.

    Past an empty column, a sparse one is a remark beside the table even if it has a heading.
    """
    is_named = np.zeros(len(shares), bool)
    is_named[: len(header.cells)] = [bool(cell) for cell in header.cells]
    is_gap = ~is_named & (shares == 0) & (np.cumsum(is_named) > 0)
    is_past_gap = np.cumsum(is_gap) > 0
    is_dense = shares > (0 if keep_sparse else MIN_UNNAMED_SHARE)
    return np.flatnonzero((is_named & ~is_past_gap) | is_dense)


def _names(header: Header, columns: np.ndarray) -> list[str]:
    if not header.cells:
        return [str(position) for position in range(len(columns))]
    return unique_names(header.cells[column] or f"column {n}" for n, column in enumerate(columns, start=1))
