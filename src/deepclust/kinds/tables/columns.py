"""How each column of a table becomes features of comparable weight."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from deepclust.describing.measures import DAY
from deepclust.errors import InputError
from deepclust.io.cells.clocks import ClockParser
from deepclust.io.cells.column import Cells, categories
from deepclust.io.cells.parser import ColumnParser
from deepclust.io.cells.words import TRUTH
from deepclust.kinds.tables.places import PlaceColumn
from deepclust.kinds.tables.roles import FEW_VALUES, MAX_CATEGORIES, Finding, is_skewed
from deepclust.rows import MIN_SHARED, deviation
from deepclust.settings import Settings
from deepclust.stages.prepare import Role

CATEGORY_WEIGHT = 0.5
"""Two rows in different categories lie 0.7 apart: half of what two random rows differ by in a number."""
CATEGORY_DISTANCE = CATEGORY_WEIGHT * 2**0.5
BULK_QUANTILES = (0.02, 0.98)
KNEE_SHARE = 1 / 4
"""An amount's scale turns logarithmic at this share of its median size."""
SQUASH_BEYOND = 10.0


class NumberColumn(Settings):
    """A number, an amount, a rating, a date or a duration: one feature, with blanks at the median.

    The feature is (asinh(x / knee) - centre) / spread for a skewed column, and (x - centre) / spread
    otherwise.
    """

    name: str
    role: Role = "number"

    width = 1

    def with_parser(self, parser: ColumnParser) -> Self:
        """Keep how the column's cells are to be read."""
        self.parser_ = parser
        return self

    def read(self, cells: Cells) -> np.ndarray:
        """Return the values in their own units, with NaN for blanks."""
        numbers = self.parser_.read(cells)
        if np.isinf(numbers).any() or cells.has_infinity:
            rows = cells.column.index[np.isinf(numbers)]
            where = f", in row {rows[0]} (counting from 0)" if len(rows) and rows.dtype.kind == "i" else ""
            raise InputError(f"Column {self.name!r} holds infinity{where}.")
        return numbers

    def fit(self, numbers: np.ndarray) -> Self:
        """Learn the scale. Far values are pulled in first, or they would shrink everything else."""
        numbers = np.zeros(1) if np.isnan(numbers).all() else numbers[~np.isnan(numbers)]
        self.median_ = float(np.median(numbers))
        sizes = np.abs(numbers[numbers != 0])
        skewed = self.role == "amount" or (self.role == "duration" and is_skewed(numbers))
        self.knee_ = KNEE_SHARE * float(np.median(sizes)) if skewed and len(sizes) else 0.0
        numbers = unskewed(numbers, self.knee_)
        low, high = np.quantile(numbers, BULK_QUANTILES)
        margin = (high - low) / 2
        bulk = numbers.clip(low - margin, high + margin) if margin else numbers
        self.centre_ = float(bulk.mean())
        # A few steps, such as yes and no, weigh like a category. Standardised, they would split the data.
        self.discrete_ = bool(not margin or len(np.unique(numbers)) <= min(FEW_VALUES, len(numbers) / 4))
        spread = float(np.ptp(bulk)) / CATEGORY_DISTANCE if self.discrete_ else deviation(bulk)
        self.spread_ = spread or 1.0
        return self

    def use_scale(self, centre: float, spread: float) -> None:
        """Replace the column's own scale with one that it shares with the others."""
        self.centre_ = centre
        self.spread_ = spread
        self.knee_ = 0.0
        self.discrete_ = False

    def features(self, numbers: np.ndarray) -> np.ndarray:
        """Return (rows, 1) scaled values."""
        return scaled(numbers[:, None], [self])


class ClockColumn(Settings):
    """A time of day, as a point on a dial, so that 23:59 is beside 00:01. It weighs as one number does."""

    name: str
    role: Role = "clock"

    parser_ = ClockParser()
    width = 2
    discrete_ = False

    def read(self, cells: Cells) -> np.ndarray:
        """Return the seconds since midnight, with NaN for blanks."""
        return self.parser_.read(cells)

    def fit(self, seconds: np.ndarray) -> Self:
        """Learn the points' mean, and their root mean square distance from it."""
        points = on_dial(seconds[~np.isnan(seconds)])
        self.centre_ = points.mean(axis=0)
        self.spread_ = float(points.var(axis=0).sum() ** 0.5) or 1.0
        return self

    def features(self, seconds: np.ndarray) -> np.ndarray:
        """Return (rows, 2) scaled points."""
        return np.nan_to_num(on_dial(seconds) - self.centre_) / self.spread_


def on_dial(seconds: np.ndarray) -> np.ndarray:
    """Return (rows, 2) points on a circle of one day."""
    angles = 2 * np.pi * seconds / DAY
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


class CategoryColumn(Settings):
    """One feature for each of the commonest values. Blank, rare and unseen values get none.

    A value that fewer than five rows have could point to a person, so a model never holds it.
    """

    name: str
    role: Role = "category"

    @property
    def is_flag(self) -> bool:
        """Whether its values are a word for true and one for false."""
        return len(self.categories_) == 2 and {TRUTH.get(value) for value in self.categories_} == {
            True,
            False,
        }

    def read(self, cells: Cells) -> np.ndarray:
        """Return the values in one spelling, with "" for blanks. Once fitted, a flag may be spelt anyhow."""
        known = getattr(self, "categories_", [])
        values = categories(cells, known)
        if known and all(value in TRUTH for value in known):
            own_words = {TRUTH[value]: value for value in known}
            for word in (set(values) & TRUTH.keys()) - set(known):
                values[values == word] = own_words.get(TRUTH[word], word)
        return values

    def fit(self, values: np.ndarray) -> Self:
        """Learn the commonest values. Equally common ones go by the alphabet, and not by the rows' order."""
        counts = pd.Series(values[values != ""]).value_counts().sort_index()
        counts = counts[counts >= MIN_SHARED].sort_values(ascending=False, kind="stable")
        self.categories_ = [str(value) for value in counts.index[:MAX_CATEGORIES]]
        self.discrete_ = True
        return self

    def features(self, values: np.ndarray) -> np.ndarray:
        """Return (rows, categories) indicators."""
        codes = pd.Index(self.categories_, dtype=object).get_indexer(values)
        return np.float32(CATEGORY_WEIGHT) * (codes[:, None] == np.arange(self.width))

    @property
    def width(self) -> int:
        """How many features it has."""
        return len(self.categories_)


Column = NumberColumn | ClockColumn | CategoryColumn | PlaceColumn


def sources_of(column: Column) -> tuple[str, ...]:
    """Return the names of the table's columns that it is read from."""
    return column.sources if isinstance(column, PlaceColumn) else (column.name,)


def column_for(name: str, finding: Finding) -> Column:
    """Return the unfitted column for a role that is in use."""
    if finding.role == "clock":
        return ClockColumn(name=name)
    if finding.parser is None:
        return CategoryColumn(name=name)
    return NumberColumn(name=name, role=finding.role).with_parser(finding.parser)


def unskewed(numbers: np.ndarray, knees: ArrayLike) -> np.ndarray:
    """Return asinh(x / knee), which is linear near 0 and logarithmic past the knee. A knee of 0 leaves x."""
    is_skewed_column = np.broadcast_to(np.not_equal(knees, 0), numbers.shape)
    ratios = numbers / np.where(is_skewed_column, knees, 1)
    return np.arcsinh(ratios, out=numbers.astype(np.float64), where=is_skewed_column)


def scaled(numbers: np.ndarray, columns: Sequence[NumberColumn]) -> np.ndarray:
    """Return (rows, columns) numbers as the features of these columns."""
    median, knee, centre, spread = np.array([(c.median_, c.knee_, c.centre_, c.spread_) for c in columns]).T
    filled = np.where(np.isnan(numbers), median, numbers)
    return (unskewed(filled, knee) - centre) / spread


def squash(features: np.ndarray) -> np.ndarray:
    """Let values beyond `SQUASH_BEYOND` grow as a logarithm: still far, but unable to derail training."""
    excess = np.maximum(np.abs(features) - SQUASH_BEYOND, 0)
    return features.clip(-SQUASH_BEYOND, SQUASH_BEYOND) + np.sign(features) * np.log1p(excess)
