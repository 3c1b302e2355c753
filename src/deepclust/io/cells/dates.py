"""Dates. Each spelling is put into ISO's order, and pandas reads that."""

import functools
import re
import time
import warnings
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, Self

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.parser import MIN_PARSED_SHARE, ColumnParser
from deepclust.io.cells.words import MAX_VALUE_LENGTH
from deepclust.rows import sample

Order = Literal["dmy", "mdy", "ymd"]
DateFields = dict[str, str]
"""What a cell spells out, by the names in `_FORMS`. "first" and "second" are a day and a month in some order,
and "either" is a day or a year."""

LANGUAGES = ("fi", "pl", "sv", "da", "nl", "pt", "it", "es", "fr", "de", "en")
"""Where two languages spell different months alike, the later one wins."""
MIN_PARSED_SHARE_OF_DIGITS = 0.99
"""Bare digits such as 202401 could as well be amounts, so nearly all must be valid dates."""
PROBED_CELLS = 30
"""If none of this many cells, drawn at random, is a date, the rest are not tried."""
MAX_YEAR_GAP, MAX_YEARS_AHEAD = 3, 45
"""Years of two digits may run on into the future with gaps this long, and this far."""
MONTHS, LONGEST_MONTH, SHORTEST_MONTH, DAYS_PER_YEAR = 12, 31, 28, 365.25

_TIME = r"(?P<time>(?:[ t_,]+(?:at )?\d\d?(?::\d|\.\d\d\.\d\d| ?[ap]m).*)?)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[,.]? )?"
_YEAR = r"(?P<year>\d{4})"
_RECENT = r"(?P<year>(?:19|20)\d\d)"
_NAME = r"(?P<name>[^\W\d_]{3,12})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_GAP = r"(?: de |[-/.,' ]*)"
_FORMS = [  # A pattern may name a group only once, so a second one ends in 2.
    re.compile(rf"{_WEEKDAY}(?:{form}){_TIME}")
    for form in (
        # 2024-01-31
        rf"{_YEAR}[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[日.]?",
        # 31/01/2024 and 1/31/24
        r"(?P<first>\d\d?)(?P<gap>[-/.]) ?(?P<second>\d\d?)[-/.] ?(?P<year>\d{4}|\d\d)",
        # 2024-01 and 2024M01
        rf"{_RECENT}(?:-?m|[-/年]|\.(?=\d\d))(?P<month>\d\d?)月?",
        # 01/2024 and 01.2024
        rf"(?P<month>\d\d?)[-/]{_RECENT}|(?P<month2>\d\d)\.(?P<year2>(?:19|20)\d\d)",
        # 202401, 20240131 and 20240131T0830
        rf"{_RECENT}(?P<month>\d\d)(?:(?P<day>\d\d)(?:[t_ ]?(?P<clock>(?:\d\d){{1,3}})z?)?)?",
        # 2024Q1 and Q1 24
        rf"(?:fy)?{_YEAR}{_GAP}q(?P<quarter>[1-4])|q(?P<quarter2>[1-4]){_GAP}(?P<year2>\d{{4}}|\d\d)",
        # 2024-W05
        rf"{_YEAR}{_GAP}k?w(?P<week>\d\d?)(?:-(?P<weekday>[1-7]))?",
        # KW 5/2024
        r"k?w ?(?P<week>\d\d?)[-/ ](?P<year>\d{4})",
        # 31 January 2024
        rf"{_DAY}{_GAP}{_NAME}{_GAP}(?P<year>\d{{4}}|\d\d)",
        # January 2024 and 2024 Jan 31
        rf"{_NAME}{_GAP}{_YEAR}|(?P<year2>\d{{4}}){_GAP}(?P<name2>[^\W\d_]{{3,12}})(?:{_GAP}{_DAY})?",
        # January 31, 2024
        rf"{_NAME}{_GAP}{_DAY}[-/., ]+(?P<year>\d{{4}}|\d\d)",
        # Jan 31 08:30:00 UTC 2024
        rf"{_NAME} +{_DAY} (?P<time2>\d\d:\d\d:\d\d) (?:[a-z]+ )?{_YEAR}",
        # Jan-20 and 20-Jan
        rf"{_NAME}{_GAP}(?P<either>\d\d?)|(?P<either2>\d\d?){_GAP}(?P<name2>[^\W\d_]{{3,12}})",
    )
]
_FIELD_NAMES = {"d": "day", "m": "month", "y": "year"}


@functools.cache
def _month_numbers() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()  # type: ignore[arg-type]
    } | {"sept": 9, "mär": 3, "mrz": 3}


def parse(text: str) -> DateFields | None:
    """Return the fields that a cell spells out, or None if it is no date."""
    if len(text) > MAX_VALUE_LENGTH:
        return None
    text = text.casefold().removesuffix(".0")
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if match is None:
        return None
    fields = {name.rstrip("2"): value for name, value in match.groupdict().items() if value}
    if "name" in fields:
        if fields["name"] not in _month_numbers():
            return None
        fields["month"] = str(_month_numbers()[fields["name"]])
    return fields


def proven_orders(parsed: list[DateFields | None]) -> set[Order]:
    """Return the orders that dates like 13/02/24 prove."""
    numeric = [fields for fields in parsed if fields and "first" in fields]
    if numeric and _year_comes_first(numeric):
        return {"ymd"}
    orders: set[Order] = set()
    for fields in numeric:
        first, second = int(fields["first"]), int(fields["second"])
        if min(first, second) <= MONTHS < max(first, second) <= LONGEST_MONTH:
            orders.add("dmy" if first > MONTHS else "mdy")
    return orders


def _year_comes_first(numeric: list[DateFields]) -> bool:
    """Say whether dates are like 24-01-31, where the year changes least and the day runs to a month's end."""
    firsts = {int(fields["first"]) for fields in numeric}
    lasts = {fields["year"] for fields in numeric}
    if not all(len(last) == 2 and 1 <= int(last) <= LONGEST_MONTH for last in lasts):
        return False
    lasts_are_days = int(max(lasts)) >= SHORTEST_MONTH and len(lasts) >= 10 and len(lasts) > 2 * len(firsts)
    return max(firsts) > LONGEST_MONTH or lasts_are_days


@dataclass(frozen=True)
class DateParser(ColumnParser):
    """How a column spells dates. It reads them as days since 1970.

    Attributes
    ----------
    order
        Of a date like 01/02/24, or None if training had no such dates.
    middle
        A year of two digits is the one nearest to this.
    yearless
        Jan-20 is the twentieth of January, not January 2020.
    """

    order: Order | None = None
    middle: int = 2000
    yearless: bool = False

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        parser = cls()
        if not pd.api.types.is_datetime64_any_dtype(cells.column):
            if not _may_have_dates(cells):
                return None
            parsed = [parse(text) for text in cells.texts]
            if cells.share(parsed) < MIN_PARSED_SHARE:
                return None
            parser = cls(_order(cells, parsed), _middle_year(parsed), _is_yearless(parsed))
        days = parser.read(cells)[cells.filled]
        only_digits = all(re.fullmatch(r"[0-9]*\.?[0-9]+", text) for text in cells.filled_texts)
        min_share = MIN_PARSED_SHARE_OF_DIGITS if only_digits else MIN_PARSED_SHARE
        if not len(days) or np.isfinite(days).mean() < min_share:
            return None
        middle_day = (np.nanmin(days) + np.nanmax(days)) / 2
        return replace(parser, middle=1970 + round(middle_day / DAYS_PER_YEAR))

    def read(self, cells: Cells) -> np.ndarray:
        if pd.api.types.is_datetime64_any_dtype(cells.column):
            return _days(pd.to_datetime(cells.column, utc=True))
        parsed = [parse(text) for text in cells.texts]
        order = self.order if self.order and cells.locale.dayfirst is None else _order(cells, parsed)
        texts = pd.Series([self._iso_text(each, order) if each else None for each in parsed], dtype="str")
        days = _days(pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True))
        has_other_time = np.isnan(days) & texts.str.contains(" ").to_numpy()  # Such as 8:30 PM.
        if has_other_time.any():
            with warnings.catch_warnings(action="ignore"):  # pandas remarks on each name of a time zone.
                times = pd.to_datetime(texts[has_other_time], format="mixed", errors="coerce", utc=True)
            days[has_other_time] = _days(times)
        return cells.by_row(days)

    def _iso_text(self, fields: DateFields, order: Order | None) -> str | None:
        """Return a date in ISO's order, followed by its time of day; or None if there is no such day."""
        try:
            day = self._date(fields, order)
        except ValueError:
            return None
        return f"{day} {_time_text(fields)}".strip()

    def _date(self, fields: DateFields, order: Order | None) -> date:
        fields = {"month": "1", "day": "1"} | fields
        if "first" in fields:
            names = [_FIELD_NAMES[letter] for letter in order or "dmy"]
            fields |= dict(zip(names, (fields["first"], fields["second"], fields["year"]), strict=True))
        if "either" in fields:
            leap_year = "2000"
            fields |= (
                {"day": fields["either"], "year": leap_year} if self.yearless else {"year": fields["either"]}
            )
        year = int(fields["year"])
        if year < 100:
            earliest = self.middle - 50
            year = earliest + (year - earliest) % 100
        if "week" in fields:
            return date.fromisocalendar(year, int(fields["week"]), int(fields.get("weekday", 1)))
        month = 3 * int(fields["quarter"]) - 2 if "quarter" in fields else int(fields["month"])
        return date(year, month, int(fields["day"]))

    def check(self, cells: Cells) -> None:
        if not self.order or cells.locale.dayfirst is not None:
            return
        others = proven_orders([parse(text) for text in cells.texts]) - {self.order, "ymd"}
        if others:
            raise InputError(
                f"Column {cells.name!r} had dates as {'/'.join(self.order)} in training, but here it has "
                f"{'/'.join(min(others))}. Say which is right with --day-first or --month-first."
            )

    @property
    def remark(self) -> str:
        return f"read as {'/'.join(self.order)}" if self.order else ""


def _may_have_dates(cells: Cells) -> bool:
    texts = cells.filled_texts
    return any(parse(texts[position]) for position in sample(len(texts), PROBED_CELLS, seed=0))


def _time_text(fields: DateFields) -> str:
    """Return a date's time of day with colons, and without the name of a time zone."""
    if "clock" in fields:
        return ":".join(re.findall("..", fields["clock"].ljust(4, "0")))
    text = re.sub(r"^\D+| (?![ap]m$)[a-z]{2,5}$|\[.*", "", fields.get("time", ""))
    text = re.sub(r"^(\d\d?)\.(\d\d)\.", r"\1:\2:", text)  # Oracle writes 08.30.00.
    return text.upper().replace(",", ".")


def _days(times: pd.Series) -> np.ndarray:
    elapsed = times - pd.Timestamp(0, tz="UTC").as_unit("s")
    return (elapsed / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan, copy=True)


def _order(cells: Cells, parsed: list[DateFields | None]) -> Order | None:
    """Return the order that the column proves, else the user's, else the file's. Refuse an open one."""
    proven = proven_orders(parsed)
    if len(proven) > 1:
        raise InputError(f"Column {cells.name!r} mixes day-first and month-first dates. Use one spelling.")
    if proven:
        return proven.pop()
    ambiguous = {
        text: fields
        for text, fields in zip(cells.texts, parsed, strict=True)
        if fields and "first" in fields and int(fields["first"]) != int(fields["second"])
    }
    if not ambiguous:
        return None
    dayfirst = cells.locale.dayfirst
    if dayfirst is None:
        is_dotted = all(fields["gap"] == "." for fields in ambiguous.values())
        dayfirst = True if is_dotted else cells.locale.proven_dayfirst
    if dayfirst is not None:
        return "dmy" if dayfirst else "mdy"
    if all(max(int(fields["first"]), int(fields["second"])) > MONTHS for fields in ambiguous.values()):
        return None  # No order can read them, so they are codes.
    raise InputError(
        f"In column {cells.name!r}, {next(iter(ambiguous))!r} could start with the day or the "
        "month. Say which with --day-first or --month-first (in a config: data.dayfirst)."
    )


def _middle_year(parsed: list[DateFields | None]) -> int:
    """Return the middle of a century that ends this year, or as much later as the years run on unbroken."""
    place = "first" if proven_orders(parsed) == {"ymd"} else "year"
    years = {int(fields.get(place) or fields.get("either", "0")) % 100 for fields in parsed if fields}
    this_year = time.localtime().tm_year
    last = this_year
    while later := [year for year in range(last + 1, last + 1 + MAX_YEAR_GAP) if year % 100 in years]:
        last = later[-1]
        if last > this_year + MAX_YEARS_AHEAD:  # Such a run is the last century's.
            return this_year - 49
    return last - 49


def _is_yearless(parsed: list[DateFields | None]) -> bool:
    """Say whether the number in cells like Jan-20 is a day: it has one digit, or runs to a month's end."""
    pairs = [fields for fields in parsed if fields and "either" in fields]
    numbers = {int(fields["either"]) for fields in pairs}
    if not pairs or not 1 <= min(numbers) <= max(numbers) <= LONGEST_MONTH:
        return False
    if any(len(fields["either"]) == 1 for fields in pairs):
        return True
    months = {fields["month"] for fields in pairs}
    return len(numbers) > len(months) and max(numbers) >= SHORTEST_MONTH
