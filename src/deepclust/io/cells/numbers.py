"""Numbers, with either decimal mark, thousands marks, signs, currencies and units."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import NamedTuple, Self

import numpy as np

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.parser import MIN_PARSED_SHARE, ColumnParser
from deepclust.io.cells.units import MULTIPLES, converted, currency
from deepclust.io.cells.words import MAX_VALUE_LENGTH, TRUTH

MARKS = (".", ",")

MAX_WORDS, MIN_DISTINCT_BESIDE_WORDS = 3, 14
"""A column of many different numbers stays one, however often a few words such as "unknown" stand in it."""
MAX_UNITS = 12
"""A column with more different endings, such as street names after house numbers, holds no quantities."""

_PLAIN = re.compile(r"[0-9]+(?P<decimals>\.(?:[0-9]{1,2}|[0-9]{4,}))?")
"""Digits that need no thought. With three decimals, the point could be a thousands mark."""
_CELL = re.compile(
    r"(?P<before>\D{0,10}?)"
    r"(?P<digits>(?:(?<![^\W\d])[.,])?\d(?:[\d.,'’ ]*\d)?(?:e[+-]?\d+|\.$)?)"
    r"(?P<after>\D{0,16}(?:(?<=m)[23]|(?<=[a-z]/)10+ ?[a-z]+)?)",  # A unit may end in digits: m2, l/100km.
    re.ASCII | re.IGNORECASE,
)
_ROUND_SUM = re.compile(r"[.,][-–—]+")  # As in "12,- EUR".
_SIGNS = re.compile(r"^(?:ca\.|approx\.)|[-−–()<>≤≥=~≈+'\"*]|(?<=\s)[cd]r$", re.IGNORECASE)
_MINUS_BEFORE = re.compile(r"[-−–(]|\scr$", re.IGNORECASE)
_MINUS_AFTER = re.compile(r"^\s*[-−]|[-−]$|\scr$", re.IGNORECASE)
_DASHES = "-–—"


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    """Return what digits look like under these marks. Groups of two allow for Indian numbering."""
    gap = f"[{thousands} '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}}"
    return re.compile(rf"(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE].*)?")


_DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


class ParsedNumber(NamedTuple):
    """A cell's value under each decimal mark that can read it, and its unit."""

    values: dict[str, float]
    unit: str = ""

    @property
    def is_ambiguous(self) -> bool:
        """Whether the mark decides its value, as it does for 1.250."""
        return len(set(self.values.values())) > 1

    @property
    def proven_mark(self) -> str | None:
        """The only mark that can read it, if there is just one."""
        return next(iter(self.values)) if len(self.values) == 1 else None

    def value(self, mark: str) -> float:
        """Return its value under this mark, or under the other if only that one can read it."""
        return self.values.get(mark, max(self.values.values()))


def parse(cell: object) -> ParsedNumber | None:
    """Return what a cell says as a number, or None if it is none. `<0.5` is read as its bound."""
    if isinstance(cell, Number):
        return ParsedNumber(dict.fromkeys(MARKS, float(cell)))  # type: ignore[arg-type]
    text = str(cell).strip()
    if len(text) > MAX_VALUE_LENGTH:
        return None
    plain = _PLAIN.fullmatch(text)  # A long recording's times are all different, so the cache cannot help.
    if plain:
        return ParsedNumber(dict.fromkeys("." if plain["decimals"] else MARKS, float(text)))
    return _parse_text(text)


@functools.lru_cache(2**16)
def _parse_text(text: str) -> ParsedNumber | None:
    text = unicodedata.normalize("NFKC", text).partition("±")[0].strip()
    if re.fullmatch(r"(?i)[+-]?inf(inity)?", text):
        return ParsedNumber(dict.fromkeys(MARKS, float(text)))
    match = _CELL.fullmatch(text)
    if not match:
        return None
    before, digits = match["before"], match["digits"]
    after = _ROUND_SUM.sub("", match["after"])
    scale_and_unit = _scale_and_unit(_SIGNS.sub("", before).strip(), digits, _SIGNS.sub("", after).strip())
    if scale_and_unit is None:
        return None
    scale, unit = scale_and_unit
    if _MINUS_BEFORE.search(before) or _MINUS_AFTER.search(after):
        scale = -scale
    values = {}
    for mark, pattern in _DIGITS.items():
        if pattern.fullmatch(digits):
            ungrouped = re.sub(rf"[^\deE+{mark}-]", "", digits)
            values[mark] = scale * float(ungrouped.replace(",", "."))
    return ParsedNumber(values, unit) if values else None


def _scale_and_unit(prefix: str, digits: str, suffix: str) -> tuple[float, str] | None:
    """Return what the words around the digits multiply them by, and their unit; or None for a code."""
    if not prefix:
        if len(suffix) > 1:
            suffix = currency(suffix) or suffix.removesuffix(".")
        return 1.0, suffix
    money = currency(prefix)
    is_code = len(prefix) == 1 and prefix.isalpha() and digits.isdigit()  # R12 is no sum in rand.
    if not money or is_code:
        return None
    if suffix and suffix.lower() not in MULTIPLES and not currency(suffix):
        return None
    return MULTIPLES.get(suffix.lower(), 1.0), money


def unambiguous_text(number: float | str) -> str:
    """Return a number as text that only one decimal mark can read: 1.125 gets a fourth decimal."""
    text = str(number)
    return f"{text}0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text


def majority_mark(votes: Mapping[str, int]) -> str | None:
    """Return the decimal mark that has more votes, or None on a tie."""
    if votes["."] == votes[","]:
        return None
    return "." if votes["."] > votes[","] else ","


def proven_mark(parsed: Iterable[ParsedNumber | None]) -> str | None:
    """Return the decimal mark that most cells prove, if any do."""
    return majority_mark(Counter(each.proven_mark or "" for each in parsed if each))


@dataclass(frozen=True)
class NumberParser(ColumnParser):
    """How a column spells numbers.

    Attributes
    ----------
    decimal
        The mark of a cell like 1.250. A cell that only the other mark can read is still that number. None
        leaves it to each batch.
    file_decimal
        The mark that the training file as a whole proved.
    unit
        What the values are in. Other units are converted into it. None takes only a currency or %,
        unconverted.
    dash_is_zero
        A lone dash is an accountant's zero, not a blank.
    is_flag
        The values are 0 and 1, so words for true and false can stand for them.
    """

    decimal: str | None = "."
    file_decimal: str | None = None
    unit: str | None = ""
    dash_is_zero: bool = False
    is_flag: bool = False

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        if cells.typed:
            is_flag = np.isin(cls().read(cells)[cells.filled], (0, 1)).all()
            return cls(cells.locale.mark or ".", is_flag=bool(is_flag))
        parsed = [parse(value) for value in cells.values]
        if not _mostly_numbers(cells, parsed):
            return None
        unit = _common_unit(cells, parsed)
        if unit is None:
            return None
        values = {value for each in parsed if each for value in each.values.values()}
        return cls(
            decimal=_decimal_mark(cells, parsed),
            file_decimal=cells.locale.proven_decimal,
            unit=unit,
            dash_is_zero=0 not in values and _is_accounting(cells, parsed, unit),
            is_flag=values <= {0, 1},
        )

    def read(self, cells: Cells) -> np.ndarray:
        if cells.typed:
            return cells.column.to_numpy(np.float64, na_value=np.nan)
        parsed = [parse(value) for value in cells.values]
        mark = cells.locale.decimal or self.decimal or _decimal_mark(cells, parsed)
        values = np.array([each.value(mark) if each else np.nan for each in parsed])
        units = np.array([each.unit if each else "" for each in parsed], dtype=object)
        for unit in set(units) - {""}:
            in_own_unit = self._in_own_unit(values[units == unit], unit, cells)
            values[units == unit] = np.nan if in_own_unit is None else in_own_unit
        for position in np.flatnonzero(np.isnan(values)):
            values[position] = self._word_value(cells.texts[position])
        return cells.by_row(values)

    def _in_own_unit(self, values: np.ndarray, unit: str, cells: Cells) -> np.ndarray | None:
        """Return values of `unit` in the column's unit, or None if there is no converting them."""
        if unit == "%" and self.unit != "%" and cells.locale.fractions:
            return values / 100
        if not self.unit and currency(unit):
            return values
        if self.unit is None:
            return values if unit == "%" else None
        if unit.lower() in MULTIPLES and (not self.unit or currency(self.unit)):
            return values * MULTIPLES[unit.lower()]
        return converted(values, unit, self.unit)

    def _word_value(self, text: str) -> float:
        """Return what a cell with no digits stands for. A dash beside a currency's sign is always zero."""
        beside_a_sign = len(text) > 2
        if _is_dash(text) and (self.dash_is_zero or beside_a_sign):
            return 0.0
        return TRUTH.get(text.casefold(), np.nan) if self.is_flag else np.nan

    def check(self, cells: Cells) -> None:
        parsed = [] if cells.typed else [parse(value) for value in cells.values]
        if self.unit == "%" and cells.filled.any() and not any(each and each.unit for each in parsed):
            raise InputError(
                f"Column {cells.name!r} had percent signs in training, and has none here. "
                "Add them, so that 0.12 cannot be taken for 12%."
            )
        mark = proven_mark(parsed)
        if mark is None and cells.locale.proven_decimal != self.file_decimal:
            mark = cells.locale.proven_decimal
        contradicts = self.decimal and mark and mark != self.decimal and not cells.locale.decimal
        ambiguous = _first_ambiguous(cells, parsed) if contradicts else None
        if ambiguous:
            raise InputError(
                f"Column {cells.name!r} had the decimal mark {self.decimal!r} in training, but here it "
                f"seems to be {mark!r}, so {ambiguous!r} is unclear. Name the mark with --decimal."
            )

    @property
    def remark(self) -> str:
        remarks = [f"in {self.unit}"] if self.unit else []
        if self.dash_is_zero:
            remarks.append("a dash is 0")
        return ", ".join(remarks)


def _mostly_numbers(cells: Cells, parsed: list[ParsedNumber | None]) -> bool:
    words = sum(1 for each, count in zip(parsed, cells.counts, strict=True) if count and not each)
    has_few_words = words <= MAX_WORDS and len(parsed) >= MIN_DISTINCT_BESIDE_WORDS
    return has_few_words or cells.share(parsed) >= MIN_PARSED_SHARE


def _first_ambiguous(cells: Cells, parsed: list[ParsedNumber | None]) -> str | None:
    return next((cells.texts[n] for n, each in enumerate(parsed) if each and each.is_ambiguous), None)


def _decimal_mark(cells: Cells, parsed: list[ParsedNumber | None]) -> str:
    """Return the user's mark, else the column's own, else the file's. Refuse a cell that none settles."""
    mark = cells.locale.decimal or proven_mark(parsed) or cells.locale.mark
    ambiguous = None if mark else _first_ambiguous(cells, parsed)
    if ambiguous:
        raise InputError(
            f"In column {cells.name!r}, {ambiguous!r} could be a decimal or a number in the thousands. "
            "Name the decimal mark with --decimal (in a config: data.decimal)."
        )
    return mark or "."


def _common_unit(cells: Cells, parsed: list[ParsedNumber | None]) -> str | None:
    """Return the unit that a column's cells can all be given in, or None if they are no quantities."""
    rows_by_unit = Counter[str]()
    for each, count in zip(parsed, cells.counts, strict=True):
        if each:
            rows_by_unit[each.unit] += int(count)
    bare_rows = rows_by_unit[""]
    units = sorted(filter(None, rows_by_unit), key=lambda unit: (-rows_by_unit[unit], unit))
    currencies = [unit for unit in units if currency(unit)]
    if len(currencies) > 1 and currencies == units:
        raise InputError(
            f"Column {cells.name!r} mixes {currencies[0]} and {currencies[1]}. Convert it, or --ignore it."
        )
    others = {unit.lower() for unit in units if unit not in currencies}
    # 950 beside 1.2k is a thousand, but 3 beside 12m is in metres, and 12 beside 12b is a house number.
    has_multiples = others & {"k", "mn", "bn"} and (bare_rows or len(others) > 1)
    if not units or (others <= MULTIPLES.keys() and (currencies or has_multiples)):
        return currencies[0] if currencies else ""
    if len(units) > MAX_UNITS:
        return None
    convertible = [unit for unit in units if converted(np.ones(1), unit, units[0]) is not None]
    convertible_rows = sum(rows_by_unit[unit] for unit in convertible)
    if convertible_rows < (1 - MIN_PARSED_SHARE) * bare_rows:
        return ""
    return units[0] if bare_rows + convertible_rows >= MIN_PARSED_SHARE * rows_by_unit.total() else None


def _is_dash(text: str) -> bool:
    """Say whether a cell is a dash, alone or beside a currency's sign."""
    sign = text.strip(f" {_DASHES}")
    return sign != text and (not sign or bool(currency(sign)))


def _is_accounting(cells: Cells, parsed: list[ParsedNumber | None], unit: str) -> bool:
    """Say whether a column is laid out as accounts are, in which a dash is zero."""
    if currency(unit):
        return True
    if not any(_is_dash(text) for text, count in zip(cells.texts, cells.counts, strict=True) if not count):
        return False
    texts = [text for text, each in zip(cells.texts, parsed, strict=True) if each]
    all_have_cents = all(re.search(r"[.,]\d\d\)?-?$", text) for text in texts)
    some_negative_or_grouped = any(re.search(r"^[(-]|\d[.,']\d{3}[.,]", text) for text in texts)
    return all_have_cents or some_negative_or_grouped
