"""Something that every row has, in the user's own units, and how its values are written."""

import itertools
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from deepclust.drawing import short
from deepclust.rows import MIN_SHARED

MINUTE, DAY = 60, 86_400
MAX_TITLE = 40
MIN_DIGITS = 3
NEAREST_SHARE = 0.02
MAX_POINTS = 10
"""Whole numbers up to this are taken for the points of a scale, or for counts too small for a ratio."""
MAX_EXACT = 1e15
"""A float holds every whole number under this."""
MIN_WITH_COMMA = 10_000
DATE_UNITS = {"s": 0.02, "m": 3}
"""Dates are written to the second or to the minute if most of them lie within so many days."""
CLOCK_SECONDS = 10 * MINUTE
"""Times of day are written with their seconds if most of them lie within this."""
Scale = Literal["number", "date", "clock", "duration", "category"]


@dataclass(frozen=True, eq=False)
class Measure:
    """A table's column, or a fact about each series. Descriptions, rules and drift are all made of these.

    Parameters
    ----------
    name
        What the user calls it.
    values
        One for each row. Numbers have NaN for a blank, and categories None.
    scale
        A date counts days since 1970, a clock seconds since midnight, and a duration seconds.
    unit
        What is written after a number.
    short_name
        What stands for a long name in a phrase, if its start will not do.
    answers
        For a rating, how each of its points is spelt.
    places
        For a place, each row's latitude + i longitude. Its `values` are then the km from the data's centre.
    adds_up
        Whether it is an amount, whose sum over rows means something.
    resolution
        A difference that its values must show when they are spelt, if that is finer than usual.
    """

    name: str
    values: np.ndarray
    scale: Scale = "number"
    unit: str = ""
    short_name: str = ""
    answers: Mapping[float, str] | None = None
    places: np.ndarray | None = None
    adds_up: bool = False
    resolution: float = math.inf

    def at(self, rows: np.ndarray) -> "Measure":
        """Return the measure of some of the rows."""
        return replace(
            self, values=self.values[rows], places=None if self.places is None else self.places[rows]
        )

    def resolving(self, rows: np.ndarray) -> "Measure":
        """Return it spelt finely enough to tell these rows from the nearest others."""
        ours, theirs = self.values[rows & self.known], self.values[~rows & self.known]
        if self.scale == "category" or not len(ours) or not len(theirs):
            return self
        low, middle, high = np.quantile(ours, [0.1, 0.5, 0.9])
        gaps = np.abs(theirs - middle)
        return replace(self, resolution=max(high - low, np.quantile(gaps, NEAREST_SHARE)) or math.inf)

    @property
    def title(self) -> str:
        """Its name, to start a phrase with."""
        if self.name.isdecimal():
            return f"column {self.name}"
        return self.short_name or short(self.name, MAX_TITLE)

    @cached_property
    def known(self) -> np.ndarray:
        """True for each row that is not blank."""
        return pd.notna(self.values)

    @cached_property
    def is_flag(self) -> bool:
        """Whether it is a number with just two values, whose median would say little."""
        return self.scale == "number" and len(pd.unique(self.values[self.known])) <= 2

    @cached_property
    def has_points(self) -> bool:
        """Whether it is a rating, of which twice as much means nothing."""
        values = self.values[self.known]
        return self.answers is not None or bool(
            self.scale == "number" and not self.unit and np.isin(values, range(MAX_POINTS + 1)).all()
        )

    @cached_property
    def words(self) -> np.ndarray:
        """The values as categories."""
        if self.scale == "category":
            return np.where(self.known, self.values, "(blank)")
        codes, values = pd.factorize(self.values)
        return np.array([*map(self.spelt, values), "(blank)"], dtype=object)[codes]

    @cached_property
    def is_rare(self) -> np.ndarray:
        """True for each row whose value fewer than five rows have."""
        codes = pd.factorize(self.words)[0]
        return np.bincount(codes)[codes] < MIN_SHARED

    @cached_property
    def _spread(self) -> float:
        """The range of the middle 80% of the values, or all if that is 0, but at most the resolution."""
        known = self.values[self.known]
        spread = float(np.ptp(np.quantile(known, [0.1, 0.9])) or np.ptp(known)) if len(known) else 0.0
        return min(spread, self.resolution)

    def spelt(self, value: float) -> str:
        """Return a value as one would write it, with no more digits than tell the rows apart."""
        if self.answers and value in self.answers:
            return self.answers[value]
        if self.scale == "date":
            unit = next((unit for unit, days in DATE_UNITS.items() if 0 < self._spread <= days), "D")
            return str(moment(value).astype(f"datetime64[{unit}]")).replace("T", " ")
        if self.scale == "clock":
            has_seconds = 0 < self._spread < CLOCK_SECONDS
            seconds = round(value) if has_seconds else MINUTE * round(value / MINUTE)
            return time.strftime("%H:%M:%S" if has_seconds else "%H:%M", time.gmtime(seconds % DAY))
        if self.scale == "duration":
            return str(timedelta(seconds=round(value))) if value >= MINUTE else f"{value:.3g} s"
        digits = max(MIN_DIGITS, 2 + magnitude(value) - magnitude(self._spread or value))
        return with_unit(figures(value, digits), self.unit)

    def around_middle(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows' known values. Times of day run on past midnight, if that keeps them together."""
        values = self.values[rows & self.known]
        if self.scale != "clock" or not len(values):
            return values
        # The circular mean: the direction of the mean of the times as points on a dial.
        middle = np.angle(np.exp(2j * np.pi * values / DAY).mean()) * DAY / (2 * np.pi)
        return (values - middle + DAY / 2) % DAY + middle - DAY / 2

    def middle_half(self, rows: np.ndarray) -> str:
        """Return these rows' median, with their quartiles in brackets."""
        values = self.around_middle(rows)
        if not len(values):
            return "blank"
        method: Literal["nearest", "linear"] = "nearest" if self.answers else "linear"
        return self.resolving(rows).bracketed(np.quantile(values, [0.25, 0.5, 0.75], method=method))

    def bracketed(self, quartiles: np.ndarray) -> str:
        """Return the second of three quartiles, with the others in brackets."""
        return "{1} ({0} to {2})".format(*map(self.spelt, quartiles))


def short_names(names: Sequence[str], width: int = MAX_TITLE) -> dict[str, str]:
    """Return, for each long name that starts like another, a name that begins where the two differ."""
    ordered = sorted(name for name in names if len(name) > width / 2)
    shared = [_shared_start(*pair) for pair in itertools.pairwise(["", *ordered, ""])]
    found = {}
    for name, with_neighbours in zip(ordered, itertools.pairwise(shared), strict=True):
        start = name.rfind(" ", 0, max(with_neighbours) + 1) + 1 or max(with_neighbours) - width // 4
        if len(name) > width and max(with_neighbours) >= width / 2:
            found[name] = "…" + short(name[start:], width)
    return found


def _shared_start(first: str, second: str) -> int:
    differences = (place for place, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(first), len(second)))


def moment(days: np.ndarray | float) -> np.ndarray:
    """Return days since 1970 as times, to the millisecond."""
    return np.round(np.multiply(days, 1_000 * DAY)).astype("datetime64[ms]")


def magnitude(value: float) -> int:
    """Return the power of ten of a number's first digit."""
    return math.floor(math.log10(abs(value))) if value else 0


def figures(value: float, digits: int = MIN_DIGITS) -> str:
    """Return a number to so many digits, but a whole part in full. A year gets no comma."""
    if not 10 ** (digits - 1) <= abs(value) < MAX_EXACT:
        return f"{value + 0:.{digits}g}"
    return f"{value:.0f}" if abs(value) < MIN_WITH_COMMA else f"{value:,.0f}"


def in_full(value: float) -> str:
    """Return a number as its file had it, near enough."""
    return f"{value:.0f}" if value % 1 == 0 and abs(value) < MAX_EXACT else f"{value:.7g}"


def with_unit(number: str, unit: str) -> str:
    """Return a number and its unit."""
    if unit in ("$", "£"):
        return f"-{unit}{number[1:]}" if number.startswith("-") else unit + number
    return number + unit if unit in ("", "%") else f"{number} {unit}"
