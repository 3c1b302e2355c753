"""A sheet of an Excel workbook, as the user sees it. Time and memory follow its filled cells."""

import datetime as dt
import itertools
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from xml.etree.ElementTree import Element

import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.numbers import unambiguous_text
from deepclust.io.cells.words import key
from deepclust.io.evidence import UNSAVED_FORMULA
from deepclust.io.sheets.grid import Grid
from deepclust.io.sheets.header import Header
from deepclust.io.sheets.junk import SUMMARY

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet


class MergedRange(NamedTuple):
    """The first and the last row and column of a merged cell, from 0."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass
class Sheet:
    """One sheet.

    Attributes
    ----------
    member
        The name of its XML file within the workbook.
    rows
        Each row's cells as text, up to its last filled one. A merged cell has its text at its top left.
    n_columns
        How far content, formulas and merged cells reach.
    """

    member: str
    rows: list[list[str]] = field(default_factory=list)
    merged: list[MergedRange] = field(default_factory=list)
    n_columns: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def n_filled(self) -> int:
        """How many cells are filled."""
        return sum(len(row) - row.count("") for row in self.rows)

    def grid(self, header: Header | None = None) -> Grid:
        """Return the cells, with a merged cell's text in every row that it spans.

        Under a known `header`, it also counts for every named column that it spans.
        """
        rows = [list(row) for row in self.rows] if self.merged else self.rows
        texts = {each: self._text_at(each.top, each.left) for each in self.merged}
        texts = {merged: text for merged, text in texts.items() if text}
        for merged, text in texts.items():
            for row in rows[merged.top : merged.bottom + 1]:
                _put(row, merged.left, text)
        for merged, text in texts.items():
            columns = _other_columns(merged, rows[merged.top], header) if header else []
            for row, column in itertools.product(rows[merged.top : merged.bottom + 1], columns):
                _put(row, column, text)
        return Grid.of(rows, range(1, len(rows) + 1), sheet_width=max(map(len, rows), default=0))

    def _text_at(self, row: int, column: int) -> str:
        return self.rows[row][column] if row < len(self.rows) and column < len(self.rows[row]) else ""


def _other_columns(merged: MergedRange, row: list[str], header: Header) -> list[int]:
    """Return the further columns for which a merged cell is the value. A heading or "Total" is no value."""
    is_heading = len(row) - row.count("") == 1 or SUMMARY.match(row[merged.left])
    if merged.top + 1 < header.first_data_line or is_heading:
        return []
    others = range(merged.left + 1, min(merged.right + 1, len(header.cells)))
    return [column for column in others if header.cells[column]]


def _put(row: list[str], column: int, text: str) -> None:
    row.extend([""] * (column + 1 - len(row)))
    row[column] = text


def read_sheet(path: Path, name: str | int | None) -> Sheet:
    """Return the named sheet, or else the largest that is not hidden."""
    import openpyxl

    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        if name:
            wanted = [sheet for sheet in book.worksheets if key(sheet.title) == key(name)]
        else:
            wanted = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if not wanted:
            titles = ", ".join(repr(sheet.title) for sheet in book.worksheets)
            raise InputError(f"{path.name} has no sheet {name!r}. Choose from {titles} with --sheet.")
        uncalculated = _was_never_calculated(book._archive)
        sheets = {each.title: _parse(each, uncalculated=uncalculated) for each in wanted}
    title = max(sheets, key=lambda title: sheets[title].n_filled)
    if sum(sheet.n_filled > 0 for sheet in sheets.values()) > 1:
        sheets[title].notes.append(f"Read the largest sheet, {title!r}. --sheet chooses another.")
    return sheets[title]


def _was_never_calculated(archive: zipfile.ZipFile) -> bool:
    """Say whether a program wrote the workbook and left its formulas to the spreadsheet that opens it."""
    if "xl/workbook.xml" not in archive.namelist():
        return False
    return bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))


def _parse(source: "ReadOnlyWorksheet", *, uncalculated: bool) -> Sheet:
    """Read a sheet with openpyxl's own parser, which alone shows merged cells without holding every cell."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Element) -> dict[str, Any]:
            cell = super().parse_cell(element)
            cell["is_formula"] = element.find(FORMULA_TAG) is not None
            cell["is_text"] = element.get("t") == "str"
            return cell

    book = source.parent
    sheet = Sheet(source._worksheet_path)
    formats: dict[int, str] = {}
    formulas: dict[tuple[int, int], object] = {}
    with source._get_source() as xml:
        parser = Parser(
            xml,
            source._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for _, cells in parser.parse():
            for cell in cells:
                value, style = cell["value"], cell["style_id"]
                row, column = cell["row"] - 1, cell["column"] - 1
                if cell["is_formula"]:
                    formulas[row, column] = "" if value is None and cell["is_text"] else value
                if value is None or value == "":
                    continue
                if style not in formats:
                    formats[style] = ReadOnlyCell(source, 1, 1, None, style_id=style).number_format
                _set_cell(sheet, row, column, _text(value, formats[style]))
    for row, column in _unsaved(formulas, uncalculated=uncalculated):
        _set_cell(sheet, row, column, UNSAVED_FORMULA)
    for each in parser.merged_cells.mergeCell if parser.merged_cells else ():
        sheet.merged.append(
            MergedRange(each.min_row - 1, each.max_row - 1, each.min_col - 1, each.max_col - 1)
        )
    ends = [*map(len, sheet.rows), *(column + 1 for _, column in formulas)]
    sheet.n_columns = max([*ends, *(merged.right + 1 for merged in sheet.merged)], default=0)
    return sheet


def _set_cell(sheet: Sheet, row: int, column: int, text: str) -> None:
    while len(sheet.rows) <= row:
        sheet.rows.append([])
    _put(sheet.rows[row], column, text)


def _unsaved(formulas: dict[tuple[int, int], object], *, uncalculated: bool) -> Iterable[tuple[int, int]]:
    """Return the places of the formulas that have no value. Some programs write 0 for every one."""
    if uncalculated and all(value in (0, None) for value in formulas.values()):
        return formulas
    return [place for place, value in formulas.items() if value is None]


def _text(value: object, number_format: str) -> str:
    """Return a cell as text that says what the spreadsheet shows, with all its digits."""
    if isinstance(value, str):
        return _unescaped(value)
    if isinstance(value, bool):
        return str(value)
    codes = re.sub(r'"[^"]*"|\\.', "", number_format).lower()
    if isinstance(value, int | float):
        if re.fullmatch(r"0{2,}", number_format) and value == int(value):
            return f"{int(value):0{len(number_format)}}"
        return f"{unambiguous_text(f'{100 * value:.13g}')}%" if "%" in codes else unambiguous_text(value)
    if isinstance(value, dt.time) and "h" not in codes:  # A lap time, shown as mm:ss.
        value = dt.datetime.combine(dt.date.min, value) - dt.datetime.min
    if isinstance(value, dt.timedelta):
        return str(pd.Timedelta(value))
    if isinstance(value, dt.datetime) and "h" not in codes:
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _unescaped(text: str) -> str:
    """Return a text with the control characters that Excel writes as _x000D_, and plain line breaks."""
    if "_x00" in text:
        text = re.sub(r"_x(00[01][0-9A-Fa-f])_", lambda code: chr(int(code[1], 16)), text)
    return text.replace("\r\n", "\n").replace("\r", "\n")
