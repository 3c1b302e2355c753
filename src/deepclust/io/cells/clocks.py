"""Durations, and times of day. Both are read as seconds."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from deepclust.describing.measures import DAY
from deepclust.io.cells.column import Cells
from deepclust.io.cells.parser import MIN_PARSED_SHARE, ColumnParser
from deepclust.io.cells.words import MAX_VALUE_LENGTH

_CLOCK = re.compile(
    r"(?P<hours>\d\d?)(?::(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?|uhr|z)?",
    re.IGNORECASE,
)
_PAIR = r"-?\d+:[0-5]\d(\.\d+)?"  # 45:30
_TRIPLE = r"-?\d+:[0-5]\d:[0-5]\d(\.\d+)?"  # 26:30:00
_WITH_DAYS = rf"(-?\d+ days?,? )?\+?{_TRIPLE}"  # 2 days 03:00:00
_ISO = r"P[\dT][\dA-Z.]+"  # PT90M
_WORDED = r"(\d+ ?[a-z]+,? ?){2,4}"  # 1h 30m
_DURATION = re.compile("|".join([_PAIR, _WITH_DAYS, _ISO, _WORDED]))


def is_duration(text: str) -> bool:
    """Say whether a cell is spelt as a length of time in several units."""
    return len(text) <= MAX_VALUE_LENGTH and bool(_DURATION.fullmatch(text))


def _time_of_day(text: str) -> float:
    """Return the seconds since midnight, or NaN for a cell that is no time of day."""
    match = _CLOCK.fullmatch(text)
    if not match or not (match["minutes"] or match["half"]):
        return np.nan
    hours, minutes, seconds = (float(match[name] or 0) for name in ("hours", "minutes", "seconds"))
    if match["half"]:
        hours = hours % 12 + (12 if match["half"].lower() == "p" else 0)
    total = 3_600 * hours + 60 * minutes + seconds
    return total if total <= DAY else np.nan


@dataclass(frozen=True)
class ClockParser(ColumnParser):
    """Times of day, such as 20:30 or 8:30 PM."""

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        is_time = np.isfinite([_time_of_day(text) for text in cells.texts])
        if cells.share(is_time) < MIN_PARSED_SHARE:
            return None
        others = [text for text, fits in zip(cells.texts, is_time, strict=True) if not fits]
        return None if any(map(is_duration, others)) else cls()

    def read(self, cells: Cells) -> np.ndarray:
        if pd.api.types.is_timedelta64_dtype(cells.column):
            return DurationParser().read(cells)
        # A time of day may be held as the duration since midnight.
        return cells.by_row(_time_of_day(text.removeprefix("0 days ")) for text in cells.texts)


@dataclass(frozen=True)
class DurationParser(ColumnParser):
    """Lengths of time, such as 26:30:00, 1h 30m or PT90M. With `minutes_first`, 45:30 is under an hour."""

    minutes_first: bool = False

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        if pd.api.types.is_timedelta64_dtype(cells.column):
            return cls()
        if not any(map(is_duration, cells.texts)):
            return None
        parser = cls(minutes_first=any(re.fullmatch(_TRIPLE, text) for text in cells.texts))
        seconds = parser.read(cells)[cells.filled]
        return parser if len(seconds) and np.isfinite(seconds).mean() >= MIN_PARSED_SHARE else None

    def read(self, cells: Cells) -> np.ndarray:
        if pd.api.types.is_timedelta64_dtype(cells.column):
            return cells.column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
        texts = pd.Series([self._for_pandas(text) for text in cells.texts], dtype=object)
        return cells.by_row(pd.to_timedelta(texts, errors="coerce").dt.total_seconds())

    def _for_pandas(self, text: str) -> str | None:
        """Return a cell in a spelling that `pandas.to_timedelta` reads rightly, or None if there is none."""
        if len(text) > MAX_VALUE_LENGTH:
            return None
        if re.fullmatch(_PAIR, text):
            first, second = text.split(":")
            has_seconds = self.minutes_first or "." in second
            return f"{first}min {second}s" if has_seconds else f"{first}h {second}min"
        if re.fullmatch(_TRIPLE, text):
            return "{}h {}min {}s".format(*text.split(":"))
        if not re.search(r"[A-Za-z]", text):  # pandas would take a bare number for nanoseconds.
            return "0s" if text == "0" else None
        if text.startswith("P"):
            return text
        singular = re.sub(r"\b(hr|min|sec)s\b", r"\1", text.lower())
        return re.sub(r"(?<=\d)( ?)d\b", r"\1D", singular)
