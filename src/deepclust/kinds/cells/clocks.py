"""Durations, and times of day. Both are read as seconds."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from deepclust.kinds.cells.spelling import ENOUGH, Spelling
from deepclust.kinds.cells.words import Cells

DAY = 86_400
_CLOCK = re.compile(
    r"(\d\d?)(?::([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)? ?(?:([ap])\.?m\.?|uhr|z)?", re.IGNORECASE
)
_PAIR, _TRIPLE = r"-?\d+:[0-5]\d(\.\d+)?", r"-?\d+:[0-5]\d:[0-5]\d(\.\d+)?"
_COMPOUND = re.compile(rf"{_PAIR}|(-?\d+ days?,? )?\+?{_TRIPLE}|P[\dT][\dA-Z.]+|(\d+ ?[a-z]+,? ?){{2,4}}")


def _time_of_day(text: str) -> float:
    if not (found := _CLOCK.fullmatch(text)) or not (found[2] or found[4]):
        return np.nan
    hours, minutes, seconds = (float(part or 0) for part in found.groups()[:3])
    hours = hours % 12 + 12 * (found[4].lower() == "p") if found[4] else hours
    return total if (total := 3_600 * hours + 60 * minutes + seconds) <= DAY else np.nan


@dataclass(frozen=True)
class Clock(Spelling):
    """Times of day, such as 20:30 or 8:30 PM."""

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        times = np.isfinite([_time_of_day(text) for text in cells.texts])
        longer = any(_COMPOUND.fullmatch(text) for text in np.array(cells.texts, object)[~times])
        return cls() if cells.share(times) >= ENOUGH and not longer else None

    def read(self, cells: Cells) -> np.ndarray:
        if pd.api.types.is_timedelta64_dtype(cells.column):
            return Durations().read(cells)
        return cells.by_row(map(_time_of_day, cells.texts))


@dataclass(frozen=True)
class Durations(Spelling):
    """Lengths of time, such as 26:30:00, 1h 30m or PT90M. With `minutes_first`, 45:30 is under an hour."""

    minutes_first: bool = False

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        if pd.api.types.is_timedelta64_dtype(cells.column):
            return cls()
        if not any(map(_COMPOUND.fullmatch, cells.texts)):
            return None
        learned = cls(minutes_first=any(re.fullmatch(_TRIPLE, text) for text in cells.texts))
        return learned if np.isfinite(learned.read(cells)[cells.filled]).mean() >= ENOUGH else None

    def read(self, cells: Cells) -> np.ndarray:
        if pd.api.types.is_timedelta64_dtype(cells.column):
            return cells.column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
        spans = pd.to_timedelta(pd.Series(map(self._for_pandas, cells.texts), dtype=object), errors="coerce")
        return cells.by_row(spans.dt.total_seconds())

    def _for_pandas(self, text: str) -> str | None:
        if re.fullmatch(_PAIR, text):
            first, second = text.split(":")
            return f"{first}min {second}s" if self.minutes_first or "." in second else f"{first}h {second}min"
        if re.fullmatch(_TRIPLE, text):
            return "{}h {}min {}s".format(*text.split(":"))
        if not re.search(r"[A-Za-z]", text):  # pandas would take a bare number for nanoseconds.
            return "0s" if text == "0" else None
        words = re.sub(r"(?<=\d)( ?)d\b", r"\1D", re.sub(r"\b(hr|min|sec)s\b", r"\1", text.lower()))
        return text if text.startswith("P") else words
