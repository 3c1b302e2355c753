"""Lines of a sheet that are not rows of its table, and rows that are broken.

A reason never quotes its line, as result.json lists the reasons.
"""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.errors import InputError
from deepclust.io.cells.words import key
from deepclust.io.sheets.grid import Grid
from deepclust.io.sheets.header import is_filled, rough_values
from deepclust.io.sheets.outline import Line, Outline

MIN_ROWS = 2
"""A table keeps at least so many rows, however much they look like units or a footer."""
MIN_SUMMED_ROWS, MAX_SUMMED_COLUMNS = 10, 3
"""A last line with no telling word is a total if it has the sums of so many rows, in its first
few columns.
"""
USUAL_TOTAL_SHARE, USUAL_SUMMARY_SHARE = 0.3, 0.1
"""A word such as "Total" is a value if it starts this share of the rows. In a footer, fewer are enough."""
NEARLY_ALL = 0.8
FREE_TEXT_SPACES = 5

_PLAIN_SUMMARY = (
    r"(grand |sub-?)?tota[al]l?[se]?|sums?|(gesamt|zwischen)?summe|gesamt(ergebnis)?|somme|suma"
    r"|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio"
)
_DOUBTFUL_SUMMARY = r"m(in|ax)(imum)?|count|n|sd|std\.?( ?dev\.?)?|stdev|overall|all"  # Max is also a name.
SUMMARY = re.compile(
    rf"(?i)^(?:{_PLAIN_SUMMARY}|{_DOUBTFUL_SUMMARY}):?\s*(?:\(.*\)|(?:of |for |- )?(?:all\b|\d+ ).*)?:?$"
)
_TOTAL = r"(?i)(total|summe)\s*(\(.*\))?:?$"
_RULE = r"[-=_:+*–— ]+"


class JunkFinder:
    """Tells the rows of a table from the other lines of its sheet."""

    def __init__(self, outline: Outline, grids: Callable[[], Iterable[Grid]]) -> None:
        self.outline = outline
        self._grids = grids
        self._footer = self._find_footer()

    def find(self, grid: Grid) -> dict[int, str]:
        """Return why each line of a block that is no row is left out, by its number."""
        outline = self.outline
        is_filled_line = grid.filled(outline.columns[0], outline.columns[-1] + 1) > 0
        if len(outline.columns) == 1 and grid.sheet_width is None:
            is_filled_line |= grid.lengths == 1  # A line of "" is a row whose only cell is empty.
        is_below = grid.lines >= outline.header.first_data_line
        titles = grid.lines[(grid.lines < outline.header.line) & (grid.filled() > 0)]
        junk = dict.fromkeys(titles.tolist(), "above the header")
        junk |= dict.fromkeys(grid.lines[is_below & ~is_filled_line].tolist(), "empty")
        for row in self._suspects(grid, np.flatnonzero(is_below & is_filled_line)):
            line = int(grid.lines[row])
            reason = self._reason(line, int(grid.widths[row]), grid.table([row], outline.compared)[0])
            if reason:
                junk[line] = reason
        in_block = {
            line: why for line, why in self._footer.items() if grid.lines[0] <= line <= grid.lines[-1]
        }
        return dict(sorted((junk | in_block).items()))

    def _suspects(self, grid: Grid, rows: np.ndarray) -> np.ndarray:
        """Return those of the rows that are worth a closer look."""
        outline = self.outline
        leads = grid.take(rows, outline.columns[:1])
        is_suspect = grid.lines[rows] == outline.first_line
        is_suspect |= _matches(leads, f"^{_RULE}$") & _matches(
            grid.take(rows, outline.columns[-1:]), r"^\D*$"
        )
        if outline.header.cells:
            heading = outline.header.cells[outline.columns[0]]
            is_suspect |= pc.equal(leads, heading).to_numpy(zero_copy_only=False)
        if len(outline.columns) > 1:
            is_suspect |= (grid.widths[rows] == 1) | _matches(leads, _TOTAL)
        return rows[is_suspect]

    def _reason(self, line: int, width: int, cells: np.ndarray) -> str | None:
        """Return why a line is no row, judged by itself and not by its place in a footer."""
        outline = self.outline
        header = outline.header.cells
        is_first = line == outline.first_line
        if len(cells) > 1 and re.search(_TOTAL, cells[0]) and self._is_total(cells):
            return "a total"
        if header and cells.tolist() == [header[column] for column in outline.compared]:
            return "the header again"
        if width == 1 and len(cells) > 1 and cells[0].startswith("#"):
            return "a comment"
        is_dashes = all(re.fullmatch(_RULE, cell or "-") for cell in cells)
        if is_dashes and any(cells) and (is_first or (cells[0] and max(map(len, cells)) > 2)):
            return "a rule of dashes"
        if width == 1 and len(cells) > 2:
            return "a lone cell, such as a heading or a remark"
        if is_first and header and outline.n_lines > MIN_ROWS and self._is_units(cells):
            return "units"
        return None

    def _is_total(self, cells: np.ndarray) -> bool:
        return self._lacks_words(cells) and not self._starts_many_rows(cells[0], USUAL_TOTAL_SHARE)

    def _starts_many_rows(self, text: str, share: float) -> bool:
        leads = self.outline.usual[:, 0]
        return sum(key(lead) == key(text) for lead in leads) > max(share * len(leads), 1)

    def _lacks_words(self, cells: np.ndarray) -> bool:
        """Say whether a line has a word for its first number, or none of the words that other rows have."""
        usual, is_numeric = self.outline.usual, self.outline.is_numeric
        if is_numeric[0]:
            return True
        if not len(usual):
            return False
        always_worded = (~is_numeric & (is_filled(usual).mean(axis=0) > NEARLY_ALL))[1:]
        return bool(always_worded.any() and not is_filled(cells)[1:][always_worded].any())

    def _is_units(self, cells: np.ndarray) -> bool:
        """Say whether a line has no number, words over columns of numbers, and nothing to name it by."""
        is_numeric = self.outline.is_numeric
        is_worded = is_filled(cells)
        is_bracketed = np.array([cell[:1] in "([" for cell in cells])
        has_name = (is_worded & ~is_numeric & ~is_bracketed).any()
        return bool(np.isnan(rough_values(cells)).all() and is_worded[is_numeric].any() and not has_name)

    def _find_footer(self) -> dict[int, str]:
        """Return the closing lines that are a summary or a remark, such as a source, from the last one up."""
        outline = self.outline
        lines = [
            line
            for line in outline.closing_lines
            if line.at(outline.columns).any()
            and not self._reason(line.number, line.width, line.at(outline.compared))
        ]
        n_rows = outline.n_lines - len(outline.closing_lines) + len(lines)
        footer: dict[int, str] = {}
        summaries: dict[int, str] = {}
        for n_above, line in zip(range(n_rows - 1, MIN_ROWS - 1, -1), reversed(lines), strict=False):
            cells = line.at(outline.compared)
            lead = next(filter(None, cells), "")
            has_word = is_filled(cells)[1:][~outline.is_numeric[1:]]
            has_every_word = len(has_word) and has_word.all()
            if lead == "```" or self._is_remark(line, lead):
                footer[line.number] = "a remark"
            elif len(cells) == 1 or has_every_word or self._starts_many_rows(lead, USUAL_SUMMARY_SHARE):
                break
            elif SUMMARY.match(lead):
                summaries[line.number] = "a summary"
                if re.match(rf"(?i)(?:{_PLAIN_SUMMARY})\b", lead) or self._lacks_words(cells):
                    footer |= summaries  # This one settles the doubtful ones below it too.
            else:
                if n_above >= MIN_SUMMED_ROWS and self._has_sums(line):
                    footer[line.number] = "a total"
                break
        return footer

    def _is_remark(self, line: Line, text: str) -> bool:
        """Say whether a closing line is one cell of prose, or one cell under an empty line."""
        outline = self.outline
        if len(outline.columns) == 1 or sum(map(bool, line.at(outline.columns))) != 1:
            return False
        usual_spaces = max((cell.count(" ") for cell in outline.usual[:, 0]), default=0)
        if usual_spaces >= FREE_TEXT_SPACES and line.width > 1:
            return False
        is_labelled = " " in text and re.search(r"[^\d]:|^\(", text)  # "Source: ..." or "(in thousands)"
        follows_gap = all(other.number != line.number - 1 for other in outline.closing_lines)
        return bool(is_labelled or text.count(" ") > usual_spaces + 1 or (follows_gap and line.width == 1))

    def _has_sums(self, line: Line) -> bool:
        """Say whether a line holds the sums of the rows above it: in one column, or two if it has a name."""
        outline = self.outline
        cells = line.at(outline.compared)
        summed = np.flatnonzero(outline.is_numeric & is_filled(cells))[:MAX_SUMMED_COLUMNS]
        stated = rough_values(cells[summed])
        needed = 2 if cells[0] else 1
        largest = np.nan_to_num(rough_values(outline.usual[:, summed])).max(axis=0, initial=0)
        if (stated > 2 * largest).sum() < needed:  # This spares nearly every file the adding up.
            return False
        sums = np.zeros(len(summed))
        for grid in self._grids():
            rows = np.flatnonzero((grid.lines >= outline.header.first_data_line) & (grid.lines < line.number))
            is_subtotal = _matches(grid.take(rows, outline.columns[:1]), _TOTAL)
            values = np.nan_to_num(rough_values(grid.table(rows[~is_subtotal], outline.compared[summed])))
            sums += values.sum(axis=0)
            largest = np.maximum(largest, values.max(axis=0, initial=0))
        return bool((np.isclose(sums, stated, rtol=1e-4) & (sums > 2 * largest)).sum() >= needed)


def refuse_broken_rows(grid: Grid, rows: np.ndarray, outline: Outline, name: str, *, ragged: bool) -> None:
    """Refuse a row with a field too many or too few, as its values would fall into other columns."""
    end = outline.columns[-1] + 1
    too_long = rows[(grid.widths[rows] > outline.width) & (grid.filled(end)[rows] > 0)]
    if len(too_long):
        raise InputError(
            f"{name} is malformed: line {grid.lines[too_long[0]]} has more fields than the header."
        )
    if ragged:
        return
    for row in rows[grid.widths[rows] < end]:
        if not _lacks_only_blanks(grid.row(row), outline):
            raise InputError(
                f"{name} is malformed: line {grid.lines[row]} has {grid.widths[row]} field(s) where the "
                f"table has {end}, and there is no telling which is missing."
            )


def _lacks_only_blanks(cells: list[str], outline: Outline) -> bool:
    """Say whether a short row's last cell fits its own column and no later one."""
    is_numeric = outline.is_numeric[outline.compared >= len(cells) - 1]
    if len(outline.compared) < len(outline.columns) or len(is_numeric) < 2 or not cells[-1]:
        return False
    fits = is_numeric == np.isfinite(rough_values(np.array(cells[-1:], object)))
    return bool(fits[0] and not fits[1:].any())


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
