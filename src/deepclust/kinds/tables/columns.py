"""What each column of a table is, and how it becomes features of comparable weight."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.judging.prototypes import SIZE
from deepclust.kinds.tables import cells as read
from deepclust.settings import Settings
from deepclust.stages.prepare import Role

MAX_CATEGORIES = 20
CATEGORY_WEIGHT = 0.5
"""Two rows in different categories lie 0.7 apart: half of what two random rows differ by in a number."""
FEW_VALUES = 5
SQUASH_BEYOND = 10.0
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|nr|no|index|zip|postcode|plz|phone)\.?$|^id[\W_])|[a-z]I[dD]$"
)


def infer_role(cells: pd.Series) -> tuple[Role, str]:
    """Return a column's role, and the reason where it is not plain."""
    numeric = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)
    filled = (cells if numeric else read.to_text(cells)).dropna()
    if filled.empty:
        return "ignore", "empty"
    only_words = not numeric and not re.search(r"\d|inf", "".join(filled.unique()), re.IGNORECASE)
    if not (numeric or only_words) and read.looks_like_dates(cells):
        return ("date", "") if filled.nunique() > 1 else ("ignore", "constant")
    zero_padded = not (numeric or only_words) and filled.str.fullmatch(r"0\d+").any()
    if not (zero_padded or only_words or isinstance(cells.dtype, pd.CategoricalDtype)):
        numbers = read.to_numbers(filled)
        numbers = numbers[~np.isnan(numbers)]
        if len(numbers) >= 0.8 * len(filled):
            role, reason = _numeric_role(numbers, str(cells.name))
            words = len(filled) - len(numbers)
            return role, reason + (f" ({words} cells that are not numbers count as blank)" if words else "")
    counts = read.to_categories(filled).value_counts()
    if len(counts) == 1 and len(filled) > len(cells) / 2:
        return "ignore", "constant"
    wordy = filled.str.count(" ").mean() >= 3
    if len(counts) > max(len(filled) / 2, 3) or (wordy and len(counts) > max(len(filled) / 10, 5)):
        return "ignore", "free text" if wordy else "looks like an ID"
    if counts.head(MAX_CATEGORIES).sum() < len(filled) / 3:
        return "ignore", f"too many values ({len(counts):,})"
    if counts.max() < SIZE:
        return "ignore", f"no value has {SIZE} rows"
    return "category", ""


def _numeric_role(numbers: np.ndarray, name: str) -> tuple[Role, str]:
    numbers = numbers[np.isfinite(numbers)]
    values = np.unique(numbers)
    if len(values) <= 1:
        return ("ignore", "constant") if len(values) else ("number", "")
    if (values == values.round()).all() and len(values) > 10:
        counting = len(values) == len(numbers) and (np.diff(values) == 1).mean() >= 0.95
        long_code = (
            len(values) == len(numbers)
            and values[0] >= 1e9
            and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}")
        )
        runs_on = (np.diff(numbers) == 1).mean() >= 0.8
        if counting or long_code or runs_on or _ID_NAME.search(name):
            return "ignore", "looks like an ID"
    return ("amount", "") if is_skewed(numbers) else ("number", "")


def is_skewed(numbers: np.ndarray) -> bool:
    """Say whether the bulk of the values, not just a few strays, has a long right tail."""
    low, high = np.quantile(numbers, [0.02, 0.98])
    bulk = numbers[(numbers >= low) & (numbers <= high)]
    if low < 0 or len(np.unique(bulk)) <= 10:
        return False
    offsets = (bulk - bulk.mean()) / high
    return bool(np.mean(offsets**3) > offsets.std() ** 3 or bulk.mean() > 2 * np.median(bulk))


class NumberColumn(Settings):
    """A number, a skewed amount (taken on a log scale) or a date: one feature, with blanks at the median."""

    name: str
    role: Role = "number"

    def read(self, cells: pd.Series) -> np.ndarray:
        """Return the values in their own units, with NaN for blanks."""
        numbers = read.to_days(cells) if self.role == "date" else read.to_numbers(cells)
        if np.isinf(numbers).any():
            raise InputError(f"Column {self.name!r} holds infinity, in row {np.isinf(numbers).argmax() + 1}.")
        if np.isnan(numbers).all() and len(filled := read.to_text(cells).dropna()):
            raise InputError(f"Column {self.name!r} should hold a {self.role}, but has {filled.iloc[0]!r}.")
        return numbers

    def fit(self, numbers: np.ndarray) -> Self:
        numbers = numbers[~np.isnan(numbers)] if not np.isnan(numbers).all() else np.zeros(1)
        self.median_ = float(np.median(numbers))
        sizes = np.abs(numbers[numbers != 0])
        self.knee_ = float(np.median(sizes)) / 4 if self.role == "amount" and len(sizes) else 0.0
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


class CategoryColumn(Settings):
    """One feature for each of the commonest values. Blank, rare and unseen values get none.

    A value that fewer than five rows have could point to a person, so a model never holds it.
    """

    name: str
    role: Role = "category"

    def read(self, cells: pd.Series) -> np.ndarray:
        """Return the values in one spelling, with "" for blanks."""
        return read.to_categories(cells).to_numpy()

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


Column = NumberColumn | CategoryColumn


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
