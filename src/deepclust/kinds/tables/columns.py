"""How each column of a table becomes features of comparable weight."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.judging.prototypes import SIZE
from deepclust.kinds.cells.clocks import DAY, Clock
from deepclust.kinds.cells.spelling import Spelling
from deepclust.kinds.cells.words import TRUTH, Cells, categories
from deepclust.kinds.tables.roles import MAX_CATEGORIES, Finding, is_skewed
from deepclust.settings import Settings
from deepclust.stages.prepare import Role

CATEGORY_WEIGHT = 0.5
"""Two rows in different categories lie 0.7 apart: half of what two random rows differ by in a number."""
FEW_VALUES = 5
SQUASH_BEYOND = 10.0


class NumberColumn(Settings):
    """A number, an amount, a date or a duration: one feature, with blanks at the median."""

    name: str
    role: Role = "number"

    def spelt(self, spelling: Spelling) -> Self:
        """Keep how the column's cells are to be read."""
        self.spelling_ = spelling
        return self

    def read(self, cells: Cells) -> np.ndarray:
        """Return the values in their own units, with NaN for blanks."""
        if np.isinf(numbers := self.spelling_.read(cells)).any():
            raise InputError(f"Column {self.name!r} holds infinity, in row {np.isinf(numbers).argmax() + 1}.")
        return numbers

    def fit(self, numbers: np.ndarray) -> Self:
        numbers = numbers[~np.isnan(numbers)] if not np.isnan(numbers).all() else np.zeros(1)
        self.median_ = float(np.median(numbers))
        sizes = np.abs(numbers[numbers != 0])
        skewed = self.role == "amount" or (self.role == "duration" and is_skewed(numbers))
        self.knee_ = float(np.median(sizes)) / 4 if skewed and len(sizes) else 0.0
        numbers = unskewed(numbers, self.knee_)
        # Strays are pulled in before the spread is taken, or they would shrink everything else.
        low, high = np.quantile(numbers, [0.02, 0.98])
        bulk = numbers.clip(low - (high - low) / 2, high + (high - low) / 2) if high > low else numbers
        self.centre_ = float(bulk.mean())
        # A few steps, such as yes and no, weigh like a category. Standardised, they would split the data.
        self.discrete_ = stepped = bool(
            high == low or len(np.unique(numbers)) <= min(FEW_VALUES, len(numbers) / 4)
        )
        self.spread_ = float(np.ptp(bulk) / (CATEGORY_WEIGHT * 2**0.5) if stepped else bulk.std()) or 1.0
        return self

    def use_scale(self, centre: float, spread: float) -> None:
        """Replace the column's own scale with one that it shares with the others."""
        self.centre_, self.spread_, self.knee_, self.discrete_ = centre, spread, 0.0, False

    def features(self, numbers: np.ndarray) -> np.ndarray:
        """Return (rows, 1) scaled values."""
        return scaled(numbers[:, None], [self])

    width = 1


class ClockColumn(Settings):
    """A time of day, as a point on a dial, so that 23:59 is beside 00:01. It weighs as one number does."""

    name: str
    role: Role = "clock"

    spelling_, width, discrete_ = Clock(), 2, False

    def read(self, cells: Cells) -> np.ndarray:
        """Return the seconds since midnight, with NaN for blanks."""
        return self.spelling_.read(cells)

    def fit(self, seconds: np.ndarray) -> Self:
        points = on_dial(seconds[~np.isnan(seconds)])
        self.centre_ = points.mean(axis=0)
        self.spread_ = float(points.var(axis=0).sum() ** 0.5) or 1.0
        return self

    def features(self, seconds: np.ndarray) -> np.ndarray:
        """Return (rows, 2) scaled points."""
        return np.nan_to_num(on_dial(seconds) - self.centre_) / self.spread_


def on_dial(seconds: np.ndarray) -> np.ndarray:
    """Return (rows, 2) points on a circle of one day."""
    return np.stack([turn(2 * np.pi * seconds / DAY) for turn in (np.cos, np.sin)], axis=1)


class CategoryColumn(Settings):
    """One feature for each of the commonest values. Blank, rare and unseen values get none.

    A value that fewer than five rows have could point to a person, so a model never holds it.
    """

    name: str
    role: Role = "category"

    @property
    def is_flag(self) -> bool:
        """Whether its values are a word for true and one for false."""
        return sorted(TRUTH.get(value, 2) for value in self.categories_) == [False, True]

    def read(self, cells: Cells) -> np.ndarray:
        """Return the values in one spelling, with "" for blanks. Once fitted, a flag may be spelt anyhow."""
        values = categories(cells)
        if hasattr(self, "categories_") and all(value in TRUTH for value in self.categories_):
            own = {TRUTH[value]: value for value in self.categories_}
            for word in (set(values) & TRUTH.keys()) - {*self.categories_}:
                values[values == word] = own.get(TRUTH[word], word)
        return values

    def fit(self, values: np.ndarray) -> Self:
        counts = (
            pd.Series(values[values != ""])
            .value_counts(sort=False)
            .sort_values(ascending=False, kind="stable")
        )
        self.discrete_ = True
        self.categories_ = [str(value) for value in counts[counts >= SIZE].index[:MAX_CATEGORIES]]
        return self

    def features(self, values: np.ndarray) -> np.ndarray:
        """Return (rows, categories) indicators."""
        codes = pd.Index(self.categories_, dtype=object).get_indexer(values)
        return np.float32(CATEGORY_WEIGHT) * (codes[:, None] == np.arange(self.width))

    @property
    def width(self) -> int:
        return len(self.categories_)


Column = NumberColumn | ClockColumn | CategoryColumn


def column_for(name: str, finding: Finding) -> Column:
    """Return the unfitted column for a role that is in use."""
    if finding.role == "clock":
        return ClockColumn(name=name)
    if finding.spelling is None:
        return CategoryColumn(name=name)
    return NumberColumn(name=name, role=finding.role).spelt(finding.spelling)


def unskewed(numbers: np.ndarray, knees: Any) -> np.ndarray:
    """Return numbers on a scale that turns logarithmic past each column's knee. A knee of 0 is none."""
    bent = np.broadcast_to(np.not_equal(knees, 0), numbers.shape)
    return np.arcsinh(numbers / np.where(knees, knees, 1), out=numbers.astype(np.float64), where=bent)


def scaled(numbers: np.ndarray, columns: Sequence[Any]) -> np.ndarray:
    """Return (rows, columns) numbers as the features of these `NumberColumn`s."""
    median, knee, centre, spread = np.array([(c.median_, c.knee_, c.centre_, c.spread_) for c in columns]).T
    return (unskewed(np.where(np.isnan(numbers), median, numbers), knee) - centre) / spread


def squash(features: np.ndarray) -> np.ndarray:
    """Let values beyond `SQUASH_BEYOND` grow as a logarithm: still far, but unable to derail training."""
    excess = np.maximum(np.abs(features) - SQUASH_BEYOND, 0)
    return features.clip(-SQUASH_BEYOND, SQUASH_BEYOND) + np.sign(features) * np.log1p(excess)
