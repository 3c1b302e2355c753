"""Lines under a header that are not rows of data, and rows that are broken."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.errors import InputError
from deepclust.kinds.cells.words import key
from deepclust.kinds.sheets.grid import Grid
from deepclust.kinds.sheets.header import COLUMNS_SEEN, Outline, is_filled, of_numbers, values_of

_PLAIN = (
    r"(grand |sub-?)?tota[al]l?[se]?|sums?|(gesamt|zwischen)?summe|gesamt(ergebnis)?|somme|suma"
    r"|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio"
)
_OTHER = r"m(in|ax)(imum)?|count|n|sd|std\.?( ?dev\.?)?|stdev|overall|all"
_SUMMARY = rf"(?i)^(?:{_PLAIN}|{_OTHER}):?\s*(?:\(.*\)|(?:of |for |- )?(?:all\b|\d+ ).*)?:?$"
_RULE = re.compile(r"[-=_:+*–— ]+")


class Strays:
    """Tells the rows of one block apart from its other lines."""

    def __init__(self, grid: Grid, outline: Outline, start: int) -> None:
        self.grid, self.outline = grid, outline
        self.counts = grid.filled(outline.columns[0], outline.columns[-1] + 1)
        self.rows = start + np.flatnonzero(self.counts[start:])
        self.seen = outline.columns[:COLUMNS_SEEN]
        self.start, self.usual = start, grid.table(self.rows[1:-1][:50], self.seen)
        self.numeric = of_numbers(self.usual)

    def cells(self, row: int) -> np.ndarray:
        """Return a row's first cells."""
        return self.grid.table([row], self.seen)[0]

    def find(self, *, first: bool, last: bool) -> dict[int, str]:
        """Return why each line that is no row is left out, by its place in the block."""
        found = dict.fromkeys((self.start + np.flatnonzero(self.counts[self.start :] == 0)).tolist(), "empty")
        leads, header = self.grid.take(self.rows, self.seen[:1]), self.outline.header
        for row in {*self.rows[:1].tolist(), *self._matching(leads, f"^{_RULE.pattern}$")}:
            cells = self.cells(row)
            under_header = first and row == self.rows[0]
            if all(_RULE.fullmatch(cell or "-") for cell in cells) and (
                under_header or max(map(len, cells)) > 2
            ):
                found[row] = "a rule of dashes"
        if len(self.seen) > 2:
            lone = self.rows[self.grid.widths[self.rows] == 1].tolist()
            found = dict.fromkeys(lone, "a lone cell, such as a heading or a remark") | found
        if len(self.seen) > 1:
            found |= {row: "a comment" for row in self._matching(leads, "^#") if self.grid.widths[row] == 1}
        names = [header[column] for column in self.seen] if header else []
        for row in self._where(pc.equal(leads, names[0])) if names else ():
            if self.cells(row).tolist() == names:
                found[row] = "the header again"
        rows = [row for row in self.rows.tolist() if row not in found]
        if first and header and len(rows) > 2 and self._is_units(self.cells(rows[0])):
            found[rows[0]] = "units"
        for row in self._matching(leads, r"(?i)(total|summe)\s*(\(.*\))?:?$") if len(self.seen) > 1 else ():
            if self._lacks_words(self.cells(row)) and not self._is_usual(self.cells(row)[0], share=0.3):
                found[row] = f"a total ({self.cells(row)[0]})"
        return found | (self._footer([row for row in rows if row not in found]) if last else {})

    def _where(self, marks: pa.Array) -> list[int]:
        return self.rows[marks.to_numpy(zero_copy_only=False)].tolist()

    def _matching(self, leads: pa.Array, pattern: str) -> list[int]:
        return self._where(pc.match_substring_regex(leads, pattern))

    def _is_usual(self, text: str, share: float) -> bool:
        return sum(key(cell) == key(text) for cell in self.usual[:, 0]) > max(share * len(self.usual), 1)

    def _lacks_words(self, row: np.ndarray) -> bool:
        """Say whether a row has a word for its number, or none of the words that all the other rows have."""
        always = ~self.numeric & (is_filled(self.usual).mean(axis=0) > 0.8 if len(self.usual) else False)
        return bool(self.numeric[0] or (always[1:].any() and not is_filled(row)[1:][always[1:]].any()))

    def _is_units(self, row: np.ndarray) -> bool:
        """Say whether a row has no number, words over columns of numbers, and nothing to name it by."""
        worded, bracketed = is_filled(row), np.array([cell[:1] in "([" for cell in row])
        names = worded & ~self.numeric & ~bracketed
        return bool(np.isnan(values_of(row)).all() and worded[self.numeric].any() and not names.any())

    def _footer(self, rows: list[int]) -> dict[int, str]:
        """Return the closing lines that are a summary or a remark, such as a source."""
        found, doubtful = dict[int, str](), dict[int, str]()
        while len(rows) > 2:
            cells = self.cells(row := rows.pop())
            lead = next((cell for cell in cells if cell), "")
            named = is_filled(cells)[1:][~self.numeric[1:]]
            if lead == "```" or (len(cells) > 1 and self.counts[row] == 1 and self._is_remark(lead, row)):
                found[row] = f"a remark ({lead[:60]})"
            elif len(cells) == 1 or self._is_usual(lead, share=0.1) or (len(named) and named.all()):
                break
            elif not re.match(_SUMMARY, lead):
                if len(rows) > 9 and self._is_sum(cells, rows):
                    found[row] = "a total"
                break
            else:  # Max is also a name, so it counts only beside a plain summary, or where it has no words.
                doubtful[row] = f"a summary ({lead})"
                if re.match(rf"(?i)(?:{_PLAIN})\b", lead) or self._lacks_words(cells):
                    found |= doubtful
        return found

    def _is_remark(self, text: str, row: int) -> bool:
        spaces = max((cell.count(" ") for cell in self.usual[:20, 0]), default=0)
        if spaces > 4 and self.grid.widths[row] > 1:  # A column of free text.
            return False
        wordy = (" " in text and re.search(r"[^\d]:|^\(", text)) or text.count(" ") > spaces + 1
        return bool(wordy or (self.counts[row - 1] == 0 and self.grid.widths[row] == 1))

    def _is_sum(self, cells: np.ndarray, rows: list[int]) -> bool:
        columns = np.flatnonzero(self.numeric & is_filled(cells))[:3]
        rows = rows if len(rows) < 5_000 or not cells[0] else []  # Adding up is slow, and such a row rare.
        above = np.nan_to_num(values_of(self.grid.table(rows, self.seen[columns])))
        sums = above.sum(axis=0)
        is_many = sums > 2 * above.max(axis=0, initial=0)
        equal = np.isclose(sums, values_of(cells[columns]), rtol=1e-4) & is_many
        return bool(equal.sum() >= 1 + bool(cells[0]))

    def beside(self) -> list[str]:
        """Return a note on each column of remarks beside the table."""
        notes = []
        for column in np.setdiff1d(np.arange(self.outline.width), self.outline.columns):
            rows = np.flatnonzero(self.grid.filled(column, column + 1))
            if len(rows := rows[rows >= self.start - 1]):
                where = f"column {column + 1}, line {self.grid.lines[rows[0]]}"
                notes.append(f"Left out {len(rows)} cell(s) beside the table, from {where}.")
        return notes

    def refuse_broken(self, rows: np.ndarray, name: str, *, ragged: bool) -> None:
        """Refuse a row with a field too many or too few, as its values would fall into other columns."""
        grid, end = self.grid, self.outline.columns[-1] + 1
        for row in rows[(grid.widths[rows] > self.outline.width) & (grid.filled(end)[rows] > 0)]:
            raise InputError(f"{name} is malformed: line {grid.lines[row]} has more fields than the header.")
        for row in () if ragged else rows[grid.widths[rows] < end]:
            if not self._ends_early(grid.row(row)):
                raise InputError(
                    f"{name} is malformed: line {grid.lines[row]} has {grid.widths[row]} field(s) where the "
                    f"table has {end}, and there is no telling which is missing."
                )

    def _ends_early(self, cells: list[str]) -> bool:
        """Say whether a short row's last cell fits no later column, so that only blanks can be missing."""
        later = self.numeric[self.seen >= len(cells) - 1]
        if len(self.seen) < len(self.outline.columns) or len(later) < 2 or not cells[-1]:
            return False
        fits = later == np.isfinite(values_of(np.array(cells[-1:], object)))
        return bool(fits[0] and not fits[1:].any())
