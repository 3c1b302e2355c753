"""Where a table starts within a file, and whether its first line names the columns."""

import re
from dataclasses import dataclass

import numpy as np

from deepclust.errors import InputError
from deepclust.io.cells import dates, numbers
from deepclust.io.cells.words import BLANKS
from deepclust.io.evidence import NUMERIC_SHARE
from deepclust.io.sheets.grid import Grid

HEAD_ROWS, COMPARED_ROWS, COMPARED_COLUMNS = 200, 50, 64
"""The header is sought in the first rows, and held against so many rows and columns under it."""
MAX_UNIT_LENGTH = 4
"""A number with a longer word after it, such as "3 Main Street", is text."""
MIN_HEADER_SHARE = 0.6
"""A header fills more than this share of the cells that a row does. A title fills far less."""

_TIME = re.compile(r"(-?\d+ days \+?)?\d+:\d\d.{0,10}")
_REMARK = re.compile(r"(?i)#\s|```|sep=")

MIN_FAR_AXIS, MIN_EVEN_AXIS = 4, 6
"""So many rising numbers are a header if they are far from those below them, or rise by even steps."""
FIRST_YEAR, LAST_YEAR = 1900, 2100


@dataclass(frozen=True, kw_only=True)
class Header:
    """The top of a table.

    Attributes
    ----------
    cells
        The header's fields, or none if the table has no header.
    line, first_data_line
        The line of the header, or else of the first row; and the first line that can be a row.
    width
        How many fields a row has.
    """

    cells: list[str]
    line: int
    first_data_line: int
    width: int


def rough_values(table: np.ndarray) -> np.ndarray:
    """Return a rough value for each cell that is a number, 0 for a date or a time, and NaN for the rest."""

    def value(text: str) -> float:
        parsed = numbers.parse(text)
        if parsed:
            return min(parsed.values.values(), key=abs) if len(parsed.unit) <= MAX_UNIT_LENGTH else np.nan
        return 0 if dates.parse(text) or _TIME.fullmatch(text) else np.nan

    return np.vectorize(value, otypes=[float])(table)


def is_filled(table: np.ndarray) -> np.ndarray:
    """Return True for each cell that is not a blank."""
    return np.vectorize(lambda text: text.lower() not in BLANKS, otypes=[bool])(table)


def numeric_columns(table: np.ndarray) -> np.ndarray:
    """Return True for each column whose filled cells are mostly numbers or dates."""
    return np.isfinite(rough_values(table)).sum(axis=0) > NUMERIC_SHARE * is_filled(table).sum(axis=0)


def find_header(grid: Grid, name: str, *, has_header: bool | None, ragged: bool) -> Header:
    """Find the top of the table in a file's first rows. `ragged` rows may differ in length."""
    rows = np.flatnonzero(grid.filled())[:HEAD_ROWS]
    if not len(rows):
        raise InputError(f"{name} has no rows of data.")
    rows = rows[_count_titles(grid, rows, ragged=ragged) :]
    top = int(rows[0])
    body = rows[1:]
    cells = grid.row(top)
    if len(body) and _rows_start_with_names(grid, cells, body):
        cells = ["", *cells]
        has_header = has_header is not False
    if has_header is None:
        columns = np.arange(min(grid.widths[top], COMPARED_COLUMNS))
        first = grid.table([top], columns)[0]
        below = grid.table(body[:COMPARED_ROWS], columns)
        has_header = not len(body) or _is_header(first, below, name)
    line = int(grid.lines[top])
    if has_header:
        return Header(cells=cells, line=line, first_data_line=line + 1, width=len(cells))
    return Header(cells=[], line=line, first_data_line=line, width=int(np.median(grid.widths[rows])))


def _count_titles(grid: Grid, rows: np.ndarray, *, ragged: bool) -> int:
    """Return how many of these filled rows are above the header."""
    counts = grid.filled()[rows]
    table = grid.table(rows, np.arange(min(grid.widths[rows].max(), COMPARED_COLUMNS)))
    usual = np.quantile(counts, 0.1) if ragged else np.median(counts)
    is_remark = [bool(_REMARK.match(cell)) for cell in table[:, 0]]
    only_index_is_unnamed = (usual < 3) & (counts >= usual - 1) & (table[:, 0] == "")
    top = int(((counts > MIN_HEADER_SHARE * usual) | only_index_is_unnamed).argmax())

    def is_title(row: int) -> bool:
        if is_remark[row] and (counts[row] < usual or usual == 1 or is_remark[row + 1]):
            return True
        may_be_title = is_remark[row] or counts[row] < counts[row + 1]
        return may_be_title and _is_words_above_numbers(table[row + 1], counts[row + 1], table[row + 2])

    while top + 2 < len(rows) and is_title(top):
        top += 1
    return top


def _is_words_above_numbers(row: np.ndarray, n_filled: int, below: np.ndarray) -> bool:
    is_word = np.isnan(rough_values(row)) & is_filled(row)
    return bool(is_word.sum() == min(n_filled, len(row)) and np.isfinite(rough_values(below)).any())


def _rows_start_with_names(grid: Grid, header: list[str], body: np.ndarray) -> bool:
    """Say whether the header is a field short because the rows start with a name, as R writes them."""
    if (grid.widths[body] != len(header) + 1).any() or grid.filled(len(header))[body].mean() <= 0.5:
        return False
    names = grid.table(body, [0])[:, 0]
    return len(set(names)) == len(names) and not re.search(r"\d\.\d", " ".join(names))


def _is_header(row: np.ndarray, body: np.ndarray, name: str) -> bool:
    """Say whether a first row is unlike the rows below it."""
    numeric = numeric_columns(body)
    if not numeric.any():
        return not (body == row).any(axis=0).all()
    values = rough_values(row)
    is_word = np.isnan(values) & is_filled(row)
    if is_word[numeric].any() or not is_filled(row)[numeric].any():
        return True
    compared = numeric & np.isfinite(values)
    values, below = values[compared], rough_values(body)[:, compared]
    is_date = np.array([bool(dates.parse(cell)) for cell in row[compared]], bool)
    has_dates_below = ~np.nan_to_num(below).any(axis=0)
    if (is_date & ((values == 0) != has_dates_below)).any() or _is_axis(values, below):
        return True
    counts_columns = len(values) > 1 and values[0] in (0, 1) and (np.diff(values) == 1).all()
    if counts_columns and row[0] != "":
        raise InputError(
            f"The first line of {name} could be a header or a row of data. Say which with --header or "
            "--no-header (in a config: data.header)."
        )
    return bool(counts_columns)


def _is_axis(values: np.ndarray, below: np.ndarray) -> bool:
    """Say whether a row of numbers names its columns, as years, wavelengths or 0, 1, 2 do."""
    steps = np.diff(values)
    if (steps <= 0).any():
        return False
    is_whole = (values % 1 == 0).all()
    if is_whole and _are_years(values) and not _are_years(below):
        return True
    is_even = len(steps) > 0 and is_whole and (steps == steps[0]).all()
    low = np.nanmin(below, axis=0)
    high = np.nanmax(below, axis=0)
    margin = high - low + 1
    is_far = ((values < low - margin) | (values > high + margin)).mean() > 0.5
    if is_far and (is_even or len(values) >= MIN_FAR_AXIS):
        return True
    has_fractions_below = (np.nan_to_num(below) % 1 != 0).any(axis=0).all()
    return bool(is_even and (len(values) >= MIN_EVEN_AXIS or (steps[0] == 1 and has_fractions_below)))


def _are_years(values: np.ndarray) -> bool:
    return bool(((values > FIRST_YEAR) & (values < LAST_YEAR)).all())
