"""How a new batch differs from the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact, kstwobign, norm

from deepclust.describing.measures import MAX_TITLE, Measure, magnitude
from deepclust.describing.traits import most_telling
from deepclust.drawing import short
from deepclust.rows import MIN_SHARED

MIN_ROWS = 20
"""A smaller batch is not judged."""
MAX_CUTS = 19
"""A number is kept as its quantiles at 5%, 10% and so on."""
QUARTILES = [4, 9, 14]
"""Where the quartiles are among those."""
MAX_DISCRETE_CUTS = 5
MAX_CATEGORIES = 50
SIGNIFICANCE = 0.005
"""How often, over all columns, chance alone may give a change that is reported."""
MIN_SHIFT = 0.1
"""A column's change must also take this share of the rows along."""
MIN_RELATIVE_CHANGE, SURE_CHANGE = 0.2, 0.05
"""A cluster's share must change by a fifth of itself, or by five points."""
USUAL_EXTRA_OUTLIERS = 0.02
"""New rows of the same sort have up to this share more outliers than the training rows."""
NEARLY_AS_LARGE = 0.8
"""A simpler account of a category's change is given if it covers this much of it."""
MAX_LISTED = 10


@dataclass(frozen=True, eq=False)
class DriftReference:
    """How the training rows were spread over each measure. It holds no row, and no extreme value.

    Attributes
    ----------
    counts
        For each measure, how many rows had it.
    cuts, shares
        For each number, rounded quantiles, and the share of the rows up to each.
    categories
        For the measure at each position that is a category, the share of its common values.
    """

    counts: np.ndarray
    cuts: np.ndarray
    shares: np.ndarray
    categories: list[dict[str, float] | None]

    @classmethod
    def of(cls, measures: Sequence[Measure]) -> Self:
        """Sum up the training rows."""
        cuts, shares = np.full((2, len(measures), MAX_CUTS), np.nan)
        categories: list[dict[str, float] | None] = [None] * len(measures)
        counts = np.array([len(m.values) if m.scale == "category" else m.known.sum() for m in measures], int)
        for n, measure in enumerate(measures):
            if measure.scale == "category":
                found = pd.Series(_folded(measure.words)).value_counts()
                categories[n] = (found[found >= MIN_SHARED].head(MAX_CATEGORIES) / counts[n]).to_dict()
            elif counts[n] >= MIN_ROWS:
                values = np.sort(measure.values[measure.known])
                places = np.linspace(0, len(values) - 1, MAX_CUTS + 2)[1:-1].astype(int)
                edges = values[places.clip(MIN_SHARED, len(values) - 1 - MIN_SHARED)]
                cuts[n] = edges.round(_decimals(edges))
                shares[n] = _up_to(values, cuts[n])
        return cls(counts, cuts, shares, categories)

    def moved(self, measures: Sequence[Measure]) -> pd.DataFrame:
        """Return the measures that moved: the `shift`, which is a share of the rows, and the `change`.

        The test is Kolmogorov and Smirnov's for two samples, with Bonferroni's correction over the measures.
        """
        critical = kstwobign.isf(SIGNIFICANCE / max(len(measures), 1))
        found = {}
        for n, measure in enumerate(measures):
            count = len(measure.values) if measure.scale == "category" else measure.known.sum()
            if min(count, self.counts[n]) >= MIN_ROWS:
                shift_of = self._number_shift if self.categories[n] is None else self._category_shift
                shift, change = shift_of(n, measure)
                if shift >= max(MIN_SHIFT, critical * np.sqrt(1 / count + 1 / self.counts[n])):
                    found[measure.name] = shift, change
        table = pd.DataFrame.from_dict(found, orient="index", columns=["shift", "change"])
        return table.sort_values("shift", ascending=False, kind="stable").rename_axis("column")

    def _number_shift(self, n: int, measure: Measure) -> tuple[float, str]:
        """Return the largest difference between the two shares up to any cut, and that change in words."""
        values = np.sort(measure.values[measure.known])
        cuts, before = self.cuts[n], self.shares[n]
        now = _up_to(values, cuts)
        # Rows that fall below a value which many share, such as 0, change no share up to a cut.
        below = (values < cuts[0] - _slack(cuts)).mean() - min(
            before[0], max(1 / (MAX_CUTS + 1), MIN_SHARED / self.counts[n])
        )
        shift = max(np.abs(now - before).max(), below)
        if len(np.unique(cuts)) <= MAX_DISCRETE_CUTS and shift > below:
            at = np.abs(now - before).argmax()
            return (
                shift,
                f"{1 - now[at]:.0%} are over {measure.spelt(cuts[at])}, against {1 - before[at]:.0%}",
            )
        was = measure.bracketed(cuts[QUARTILES])
        return shift, f"median {measure.middle_half(measure.known)}, against {was}"

    def _category_shift(self, n: int, measure: Measure) -> tuple[float, str]:
        """Return the largest move: of one value, of all values that training lacked, or of all together."""
        words = _folded(measure.words)
        known = pd.Series(self.categories[n], dtype=float)
        now, before = pd.Series(words).value_counts(normalize=True).align(known, fill_value=0)
        lead = now - before
        value = most_telling(lead)
        shown = short(next(iter(measure.words[words == value]), value), MAX_TITLE)
        example = f"{shown} {now[value]:.0%}, against {before[value]:.0%}"
        others_now, others_before = max(1 - now[known.index].sum(), 0), max(1 - known.sum(), 0)
        bias = _selection_bias(known.to_numpy(), self.counts[n])
        others_lead = others_now - others_before - bias
        shares = np.array([[*known, others_before], [*now[known.index], others_now]])
        moved = _moved_share(shares, np.array([self.counts[n], len(words)])) - bias
        if abs(lead[value]) >= NEARLY_AS_LARGE * max(others_lead, moved):
            return abs(lead[value]), example
        if others_lead >= NEARLY_AS_LARGE * moved:
            return (
                others_lead,
                f"values that were rare or absent are {others_now:.0%}, against {others_before:.0%}",
            )
        return moved, f"about {moved:.0%} of the rows have other values, such as {example}"


def _selection_bias(shares: np.ndarray, count: int) -> float:
    """Return about how much the commonest values of a sample lose in another, for having been picked as such.

    Each is overrated by up to its standard error, and by less where few rows had other values.
    """
    return float(np.sqrt(shares / count).sum() * np.clip(3 * (1 - shares.sum()), 0, 1))


def _moved_share(shares: np.ndarray, counts: np.ndarray) -> float:
    """Return the total variation distance between two rows of shares, less what chance alone would give.

    Between two samples of one population, a share p differs by sqrt(2 p (1 - p) (1/n + 1/m) / π) on average.
    """
    pooled = (counts @ shares / counts.sum()).clip(0, 1)
    by_chance = np.sqrt(2 / np.pi * pooled * (1 - pooled) * (1 / counts).sum())
    return float((np.abs(shares[1] - shares[0]) - by_chance).sum() / 2)


def _folded(words: np.ndarray) -> np.ndarray:
    codes, values = pd.factorize(words)
    return np.array([" ".join(value.casefold().split()) for value in values], dtype=object)[codes]


def _slack(cuts: np.ndarray) -> float:
    """Return what rounding may have taken off a cut."""
    return 10.0 ** -_decimals(cuts)


def _decimals(cuts: np.ndarray) -> int:
    """Return how many decimals give three digits of the spread between the quartiles."""
    return 2 - magnitude(np.ptp(cuts[QUARTILES]) or np.ptp(cuts) or cuts[0])


def _up_to(ordered: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return np.searchsorted(ordered, cuts + _slack(cuts), side="right") / len(ordered)


@dataclass(frozen=True, eq=False)
class Drift:
    """How a batch differs from the training rows. Printing it gives sentences.

    Attributes
    ----------
    clusters
        Each cluster's `name`, its share in `training` and `now`, and whether it `changed`.
    outliers
        The share of flagged rows in `training` and `now`, and whether it `changed`.
    columns
        Those that moved, most first, with the `shift` and the `change` in words.
    n_rows
        The size of the batch.
    """

    clusters: pd.DataFrame
    outliers: dict[str, Any]
    columns: pd.DataFrame
    n_rows: int

    @property
    def is_judged(self) -> bool:
        """Whether the batch is large enough to be held against the training data."""
        return self.n_rows >= MIN_ROWS

    @property
    def changes(self) -> list[str]:
        """A sentence for each change that is more than chance."""
        sentences = [
            f"The share of {row.name} is {row.now:.1%}, against {row.training:.1%}."
            for row in self.clusters[self.clusters["changed"]].itertuples()
        ]
        if self.outliers["changed"]:
            sentences.append(
                "Outliers are {now:.1%} of the rows, against {training:.1%}.".format(**self.outliers)
            )
        sentences += [
            f"{name} has moved: {text}." for name, text in self.columns["change"].head(MAX_LISTED).items()
        ]
        if len(self.columns) > MAX_LISTED:
            sentences.append(f"So have {len(self.columns) - MAX_LISTED:,} more columns.")
        return sentences

    def __str__(self) -> str:
        if not self.is_judged:
            return "The batch is too small to be held against the training data."
        return "\n".join(self.changes) or "The batch is like the training data, within chance."


def shares_differ(before: np.ndarray, now: np.ndarray) -> np.ndarray:
    """Return True for each cluster whose share has changed by enough to matter, and by more than chance.

    The test is the z-test of two proportions, with a continuity correction and Bonferroni's.
    """
    n_before, n_now = before.sum(), now.sum()
    old_shares = before / n_before
    pooled = (before + now) / (n_before + n_now)
    standard_error = np.sqrt(pooled * (1 - pooled) * (1 / n_before + 1 / n_now))
    difference = np.abs(now / n_now - old_shares) - 0.5 / min(n_before, n_now)
    is_significant = difference > norm.isf(SIGNIFICANCE / 2 / len(now)) * standard_error
    return is_significant & (difference > np.minimum(MIN_RELATIVE_CHANGE * old_shares, SURE_CHANGE))


def more_outliers(before: int, of_before: int, now: int, of_now: int) -> bool:
    """Say whether a batch has more outliers than new rows of the same sort would, by Fisher's exact test."""
    allowed = min(round(before + USUAL_EXTRA_OUTLIERS * of_before), of_before)
    counts = [[now, of_now - now], [allowed, of_before - allowed]]
    return bool(fisher_exact(counts, alternative="greater").pvalue < SIGNIFICANCE)
