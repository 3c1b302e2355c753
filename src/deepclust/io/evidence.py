"""What all the text cells of a table show, gathered block by block.

Every figure here is a sum, a set or a minimum over cells. So the order of the rows, and the places at which
blocks end, make no difference to it.

To stay quick, most questions are put to a cell's *shape*, which is the cell with its digits turned into
nines. A column of a million amounts has about a dozen shapes.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.io.cells import dates, numbers, vectors
from deepclust.io.cells.locale import Locale
from deepclust.io.cells.words import BLANKS, MAX_VALUE_LENGTH

UNSAVED_FORMULA = "\0formula"
"""Stands for a workbook's cell that has a formula and no value."""
NUMERIC_SHARE = 0.7
"""A column is one of numbers if more than this share of its filled cells look like numbers or dates."""
MAX_WITNESSES = 500
"""No column of numbers or dates has more forms. Of a column of names, the shortest forms are kept."""

_NOT_A_VECTOR = 0
_BLANK_WORDS = pa.array(sorted(BLANKS), pa.large_string())
_VALUE_LIKE = r"(?i)^\D{0,12}\d[\d\s.,'’:/+et-]*\D{0,18}(?:\d{1,3}\D{0,8})?$|^[-+]?inf(?:inity)?$"
_NUMBER_LIKE = r"^\D{0,4}\d[\d\s.,'’:/+eET-]*\D{0,4}$"
_NUMERIC_DATE = r"^(?:\D{3,10} )?(?P<d>\d\d?)[-/.] ?(?P<m>\d\d?)[-/.] ?(?P<y>\d{4}|\d\d)(?:\D|$)"
_WITNESSES = pa.schema({"column": pa.int64(), "form": pa.large_string(), "cell": pa.large_string()})
_DEFECTS = {
    f"^{UNSAVED_FORMULA}$": (
        "has formulas whose values were never saved. Open the workbook in a spreadsheet and save it"
    ),
    vectors.ABRIDGED: 'has vectors that were cut short with "..." when they were saved. Save them as lists',
}


def _plain_number(mark: str | None) -> str:
    """Return the pattern of a bare number or a blank. A leading zero, or over 15 digits, makes a code."""
    fraction = rf"(?:[{mark}]\d+)?" if mark else ""
    return rf"^(?:-?(?:0|[1-9]\d{{0,14}}){fraction}(?:[eE][+-]?\d+)?|(?i:|na|n/a|nan|null))$"


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def shapes_of(cells: pa.Array) -> pa.DictionaryArray:
    """Return the cells with each digit turned into 9, apart from a zero that starts a run of digits."""
    _, offset_buffer, text_buffer = cells.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[cells.offset : cells.offset + len(cells) + 1]
    characters = np.frombuffer(text_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    offsets = offsets - offsets[0]
    is_digit = (characters >= ord("0")) & (characters <= ord("9"))
    follows_digit = np.r_[False, is_digit]
    follows_digit[offsets] = False
    is_leading_zero = (characters == ord("0")) & ~follows_digit[:-1]
    masked = np.where(is_digit & ~is_leading_zero, np.uint8(ord("9")), characters)
    shapes = pa.LargeStringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(masked))
    return shapes.dictionary_encode()


@dataclass(frozen=True, kw_only=True)
class TextTypes:
    """How a table's columns of text are to be read.

    Attributes
    ----------
    numbers, vectors
        The columns in which every cell is a bare number, and a vector of one length.
    defects
        Why each of these columns cannot be used, as the end of a sentence.
    """

    locale: Locale
    numbers: set[str] = field(default_factory=set)
    vectors: set[str] = field(default_factory=set)
    defects: dict[str, str] = field(default_factory=dict)


class Evidence:
    """Gathers what the cells show. Columns are known by their numbers until `conclude` names them."""

    def __init__(self) -> None:
        self._filled = Counter[int]()
        self._number_like = Counter[int]()
        self._not_plain: dict[str | None, set[int]] = {mark: set() for mark in (*numbers.MARKS, None)}
        self._mark_votes = Counter[str]()
        self._ambiguous_marks: set[str] = set()
        self._vector_lengths: dict[int, set[int]] = defaultdict(set)
        self._vector_cells = Counter[int]()
        self._defects: dict[int, str] = {}
        self._witnesses = _WITNESSES.empty_table()

    def add(self, cells: pa.Array, columns: np.ndarray) -> None:
        """Take in some cells, given as large strings with no nulls, and the number of each one's column."""
        if not len(cells):
            return
        encoded = shapes_of(cells)
        shapes = encoded.dictionary
        shape_of_cell = encoded.indices.to_numpy()
        for mark, not_plain in self._not_plain.items():
            is_plain = _matches(shapes, _plain_number(mark))
            not_plain.update(_count(columns, ~is_plain[shape_of_cell]))

        # Only the start of a long cell is looked at, so that time does not grow with the length of texts.
        heads = pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(shapes, 0, MAX_VALUE_LENGTH))
        is_blank = pc.is_in(pc.utf8_lower(heads), _BLANK_WORDS).to_numpy(zero_copy_only=False)
        is_value = _matches(heads, _VALUE_LIKE)
        self._filled.update(_count(columns, ~is_blank[shape_of_cell]))
        self._number_like.update(_count(columns, _matches(heads, _NUMBER_LIKE)[shape_of_cell]))
        self._add_votes(heads, np.bincount(shape_of_cell) * is_value)

        chosen = np.flatnonzero((is_value | is_blank)[shape_of_cell])
        self._add_witnesses(columns[chosen], encoded.take(chosen), cells.take(chosen))
        chosen = np.flatnonzero(_matches(heads, _NUMERIC_DATE)[shape_of_cell])
        self._add_dates(cells.take(chosen), columns[chosen])
        chosen = np.flatnonzero(_matches(heads, vectors.MAY_BE_VECTOR)[shape_of_cell])
        self._add_vectors(cells.take(chosen), columns[chosen])
        for pattern, defect in _DEFECTS.items():
            self._defects |= dict.fromkeys(_count(columns, _matches(shapes, pattern)[shape_of_cell]), defect)

    def _add_votes(self, shapes: pa.Array, counts: np.ndarray) -> None:
        """Count the cells that only one decimal mark can read, and note the marks of those that both can."""
        for position in np.flatnonzero(_matches(shapes, r"[.,]\d") & (counts > 0)):
            shape = shapes[position].as_py()
            parsed = numbers.parse(shape)
            if parsed and parsed.proven_mark:
                self._mark_votes[parsed.proven_mark] += int(counts[position])
            elif parsed and parsed.is_ambiguous:
                self._ambiguous_marks.update(mark for mark in numbers.MARKS if mark in shape)

    def _add_dates(self, cells: pa.Array, columns: np.ndarray) -> None:
        """Keep a witness for each value of each of a date's three numbers, as those prove its order."""
        if len(cells):
            fields = pc.extract_regex(pc.utf8_trim_whitespace(cells), _NUMERIC_DATE)
            for name in "dmy":
                self._add_witnesses(columns, pc.utf8_replace_slice(fields.field(name), 0, 0, name), cells)

    def _add_vectors(self, cells: pa.Array, columns: np.ndarray) -> None:
        if len(cells):
            lengths = vectors.parse_vectors(cells).value_lengths().fill_null(_NOT_A_VECTOR).to_numpy()
            self._vector_cells.update(_count(columns, lengths != _NOT_A_VECTOR))
            for column, length in np.unique(np.c_[columns, lengths], axis=0).tolist():
                self._vector_lengths[column].add(length)

    def _add_witnesses(self, columns: np.ndarray, forms: pa.Array, cells: pa.Array) -> None:
        """Keep the least cell of each form in each column, and the shortest `MAX_WITNESSES` of those."""
        new = _least_cells(pa.table({"column": columns, "form": forms, "cell": cells}))
        kept = _least_cells(pa.concat_tables([self._witnesses, new.cast(_WITNESSES)]))
        kept = kept.append_column("length", pc.binary_length(kept["form"]))
        kept = kept.sort_by([(name, "ascending") for name in ("column", "length", "form")])
        sorted_columns = kept["column"].to_numpy()
        ranks = np.arange(len(kept)) - np.searchsorted(sorted_columns, sorted_columns)
        self._witnesses = kept.filter(ranks < MAX_WITNESSES).select(_WITNESSES.names)

    def add_infinity(self, column: int) -> None:
        """Note that a column of typed numbers holds infinity."""
        self._not_plain = {mark: columns | {column} for mark, columns in self._not_plain.items()}
        word = pa.array(["inf"], pa.large_string())
        self._add_witnesses(np.array([column]), word, word)

    def conclude(self, names: Mapping[int, str], stated: Locale, separator: str | None = None) -> TextTypes:
        """Return how to read the named columns, given what the user has `stated` and a CSV's `separator`."""
        witnesses = self._witnesses_by_column()
        locale = replace(
            stated,
            proven_decimal=numbers.majority_mark(self._mark_votes),
            proven_dayfirst=self._proven_dayfirst(witnesses),
            usual_decimal=self._usual_decimal(separator),
            blanks=self._blank_words(witnesses),
            witnesses={name: witnesses[column] for column, name in names.items() if column in witnesses},
        )
        not_plain = self._not_plain[locale.mark]
        return TextTypes(
            locale=locale,
            numbers={name for column, name in names.items() if column not in not_plain},
            vectors={name for column, name in names.items() if self._holds_vectors(column)},
            defects={names[column]: defect for column, defect in self._defects.items() if column in names},
        )

    def _witnesses_by_column(self) -> dict[int, list[str]]:
        witnesses: dict[int, set[str]] = defaultdict(set)
        cells = pc.utf8_trim_whitespace(self._witnesses["cell"]).to_pylist()
        for column, cell in zip(self._witnesses["column"].to_pylist(), cells, strict=True):
            witnesses[column].add(cell)
        return {column: sorted(cells) for column, cells in witnesses.items()}

    def _proven_dayfirst(self, witnesses: dict[int, list[str]]) -> bool | None:
        orders: set[dates.Order] = set()
        for column in witnesses.keys() & self._not_plain["."]:
            orders |= dates.proven_orders([dates.parse(cell) for cell in witnesses[column]])
        if orders in ({"dmy"}, {"mdy"}):
            return orders == {"dmy"}
        return None

    def _usual_decimal(self, separator: str | None) -> str | None:
        """Return the mark that goes with a separator, or None where the table's cells cast doubt on it."""
        if separator == ";":
            return None if self._ambiguous_marks == {"."} else ","
        if separator in (",", None) or "," not in self._ambiguous_marks:
            return "."
        return None

    def _blank_words(self, witnesses: dict[int, list[str]]) -> list[str]:
        numeric = [n for n in witnesses if self._number_like[n] > NUMERIC_SHARE * self._filled[n]]
        return sorted({cell.lower() for column in numeric for cell in witnesses[column]} & BLANKS)

    def _holds_vectors(self, column: int) -> bool:
        is_one_length = len(self._vector_lengths.get(column, ())) == 1
        return is_one_length and self._vector_cells[column] == self._filled[column]


def _count(columns: np.ndarray, chosen: np.ndarray) -> dict[int, int]:
    """Return how many chosen cells each column has, for the columns that have any."""
    counts = np.bincount(columns[chosen])
    present = np.flatnonzero(counts)
    return dict(zip(present.tolist(), counts[present].tolist(), strict=True))


def _least_cells(witnesses: pa.Table) -> pa.Table:
    least = witnesses.group_by(["column", "form"], use_threads=False).aggregate([("cell", "min")])
    return least.select(["column", "form", "cell_min"]).rename_columns(_WITNESSES.names)
