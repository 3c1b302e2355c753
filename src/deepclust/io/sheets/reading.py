"""The table in a CSV or a workbook.

The sheet is gone through three times: for its outline, for the types of its columns, and for its rows.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from deepclust.errors import InputError
from deepclust.io.cells.locale import Locale, set_locale
from deepclust.io.evidence import Evidence, TextTypes
from deepclust.io.options import ReadOptions
from deepclust.io.parts import ColumnRequest, Part, typed_frame
from deepclust.io.sheets import delimited
from deepclust.io.sheets.grid import Grid
from deepclust.io.sheets.header import Header, find_header
from deepclust.io.sheets.junk import JunkFinder, refuse_broken_rows
from deepclust.io.sheets.outline import find_outline
from deepclust.io.sheets.workbook import read_sheet
from deepclust.rows import check_bytes, check_columns

MAX_WORKBOOK_BYTES = 200_000_000
MAX_HELD_BYTES = 64_000_000
"""The cells of a file up to this size are split once and held. A larger one is split anew for each pass."""
NO_HEADER = "The first line is like the others, so it is read as data. Columns are named 0, 1, ..."


class SheetReader:
    """A table among rows of text cells, with whatever titles, totals and remarks stand around it.

    Attributes
    ----------
    left_out
        Why each line that is no row is left out, by its number.
    """

    def __init__(
        self,
        name: str,
        grids: Callable[[], Iterable[Grid]],
        header: Header,
        options: ReadOptions,
        stated: Locale,
        separator: str | None = None,
    ) -> None:
        self.name = name
        self.grids = grids
        self.ragged = options.series_rows
        self.outline = find_outline(grids(), header, ragged=self.ragged)
        if not len(self.outline.columns):
            raise InputError(f"{name} has no rows of data.")
        self.notes = self.outline.notes if header.cells else [NO_HEADER, *self.outline.notes]
        self.left_out: dict[int, str] = {}
        self.types = self._find_types(stated, separator)

    def _find_types(self, stated: Locale, separator: str | None) -> TextTypes:
        junk_finder = JunkFinder(self.outline, self.grids)
        evidence = Evidence()
        columns = self.outline.columns
        for grid in self.grids():
            self.left_out |= junk_finder.find(grid)
            rows = self.rows_in(grid)
            refuse_broken_rows(grid, rows, self.outline, self.name, ragged=self.ragged)
            evidence.add(grid.take(rows, columns), np.repeat(np.arange(len(columns)), len(rows)))
        return evidence.conclude(dict(enumerate(self.outline.names)), stated, separator)

    def rows_in(self, grid: Grid) -> np.ndarray:
        """Return the positions in a block of the table's rows."""
        is_junk = np.array([line in self.left_out for line in grid.lines.tolist()], bool)
        return np.flatnonzero((grid.lines >= self.outline.header.first_data_line) & ~is_junk)

    def parts(self, request: ColumnRequest) -> Iterator[Part]:
        """Yield the table's rows in order, a block at a time."""
        outline = self.outline
        types = request.narrowed(self.types)
        n_passed = 0
        for number, grid in enumerate(self.grids()):
            rows = self.rows_in(grid)
            frame = typed_frame(grid.take(rows, outline.columns), outline.names, len(rows), types)
            n_above = int(np.searchsorted(grid.lines, outline.header.first_data_line))
            frame.index = n_passed + rows - n_above
            set_locale(frame, types.locale)
            n_passed += len(grid) - n_above
            part = Part(frame, grid.lines[rows], defects=types.defects)
            yield replace(part, left_out=self.left_out, notes=self.notes) if number == 0 else part


class DelimitedReader(SheetReader):
    """The table in a CSV or one of its kin."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self.dialect = delimited.read_dialect(path)
        self._held: list[Grid] | None = None
        head = next(delimited.read_grids(path, self.dialect))
        check_columns(int(head.widths.max(initial=0)))
        header = find_header(head, path.name, has_header=options.header, ragged=options.series_rows)
        super().__init__(path.name, self._grids, header, options, options.locale, self.dialect.separator)

    def _grids(self) -> Iterator[Grid]:
        if self._held is not None:
            yield from self._held
            return
        held: list[Grid] = []
        size = 0
        for grid in delimited.read_grids(self.path, self.dialect):
            size += grid.cells.nbytes
            held = [*held, grid] if size <= MAX_HELD_BYTES else []
            yield grid
        self._held = held or None


class WorkbookReader(SheetReader):
    """The table on one sheet of a workbook."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        check_bytes(path, MAX_WORKBOOK_BYTES)
        self.sheet = read_sheet(path, options.sheet)
        header = find_header(
            self.sheet.grid(), path.name, has_header=options.header, ragged=options.series_rows
        )
        grid = self.sheet.grid(header)
        super().__init__(path.name, lambda: [grid], header, options, replace(options.locale, fractions=True))
        self.notes = [*self.sheet.notes, *self.notes]
