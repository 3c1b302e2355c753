"""What sets any rows apart from any others, and all clusters side by side."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from deepclust.describing.measures import MAX_TITLE, Measure
from deepclust.describing.places import circle_around, spelt_circle
from deepclust.describing.profiles import Profile, profiles
from deepclust.describing.traits import strengths
from deepclust.drawing import short
from deepclust.errors import InputError
from deepclust.kinds.tables.measuring import of_frame
from deepclust.results.result import Result
from deepclust.rows import sample

CONTRASTED_ROWS = 2_500
"""So many rows of either side are looked at."""
TABULATED_ROWS, MAX_COLUMNS = 10_000, 40


def contrast(result: Result, rows: np.ndarray, others: np.ndarray | None = None) -> Profile:
    """Return what sets the rows at some positions apart from `others`, which by default are all the rest."""
    if others is None:
        others = np.delete(np.arange(result.counts.n_rows), rows)
    if not len(rows) or not len(others):
        raise InputError("There is nothing to compare: one of the two sides has no rows.")
    ours, theirs = (each[sample(len(each), CONTRASTED_ROWS, seed=0)] for each in (rows, others))
    data = result.data.at(np.r_[theirs, ours])
    sides = np.repeat([0, 1], [len(theirs), len(ours)])
    profile = result.kind.profiles(data, sides, [1]).get(1, Profile())
    if data.extras is not None:
        described = profiles(of_frame(data.extras), sides, [1]).get(1, Profile())
        profile = replace(profile, traits=profile.traits + described.traits)
    return replace(profile, rule=None)  # Its precision would be that of the two samples.


@dataclass(frozen=True)
class ColumnSummary:
    """One column in each cluster.

    Attributes
    ----------
    texts
        By cluster, its median, or its commonest value with that value's share.
    leads
        By cluster, from -1 to 1: how far it lies below or above all rows, or how much commoner that value is.
    """

    name: str
    is_category: bool
    is_clustered_on: bool
    texts: dict[int, str]
    leads: dict[int, float]


class Overview:
    """The columns that set a result's clusters apart most, summed up for any labels of its rows."""

    def __init__(self, result: Result) -> None:
        measured = result.kind.measured(result.counts.n_rows)
        self._rows = measured[sample(len(measured), TABULATED_ROWS, seed=0)]
        data = result.data.at(self._rows)
        first_keywords = list(dict.fromkeys(words[0] for words in result.keywords if words))
        own = result.kind.keyword_measures(data.rows, first_keywords) + result.kind.measures(data)
        labels = result.batch.labels[self._rows]
        count = max(labels.max() + 1, 1)
        self._own = sorted(own, key=lambda each: -strengths(each, labels, count).max())[:MAX_COLUMNS]
        self._described = [each.at(self._rows) for each in result.described]

    @property
    def names(self) -> list[str]:
        """The columns, of which the most telling come first."""
        return [each.name for each in (*self._own, *self._described)]

    def columns(self, labels: np.ndarray) -> list[ColumnSummary]:
        """Return each column's summary, given a label for each of the result's rows."""
        own = [_summary(each, labels[self._rows], is_clustered_on=True) for each in self._own]
        return own + [_summary(each, labels[self._rows], is_clustered_on=False) for each in self._described]


def _summary(measure: Measure, labels: np.ndarray, *, is_clustered_on: bool) -> ColumnSummary:
    is_category = measure.scale == "category"
    texts, leads = (_commonest if is_category else _middles)(measure, labels)
    if measure.places is not None:
        circles = {
            cluster: circle_around(measure.places[(labels == cluster) & measure.known]) for cluster in texts
        }
        texts, leads = {cluster: spelt_circle(*circle) for cluster, circle in circles.items()}, {}
    return ColumnSummary(measure.name, is_category, is_clustered_on, texts, leads)


def _commonest(measure: Measure, labels: np.ndarray) -> tuple[dict[int, str], dict[int, float]]:
    codes, words = pd.factorize(measure.words)
    overall = np.bincount(codes) / len(codes)
    texts, leads = {}, {}
    for cluster in np.unique(labels[labels >= 0]).tolist():
        counts = np.bincount(codes[labels == cluster])
        commonest, share = counts.argmax(), counts.max() / counts.sum()
        texts[cluster] = f"{short(words[commonest], MAX_TITLE)} ({share:.0%})"
        leads[cluster] = float(max(share - overall[commonest], 0))
    return texts, leads


def _middles(measure: Measure, labels: np.ndarray) -> tuple[dict[int, str], dict[int, float]]:
    """A lead is twice the mean percentile of the cluster's rows, less 1. A yes or no is given as a share."""
    ranks = pd.Series(measure.values).rank().to_numpy()
    percentiles = (ranks - 0.5) / max(measure.known.sum(), 1)
    is_yes_or_no = measure.scale == "number" and np.isin(measure.values[measure.known], (0, 1)).all()
    texts, leads = {}, {}
    for cluster in np.unique(labels[(labels >= 0) & measure.known]).tolist():
        is_member = (labels == cluster) & measure.known
        values = measure.around_middle(is_member)
        texts[cluster] = f"{values.mean():.0%}" if is_yes_or_no else measure.spelt(_middle(measure, values))
        leads[cluster] = float(2 * percentiles[is_member].mean() - 1)
    return texts, leads


def _middle(measure: Measure, values: np.ndarray) -> float:
    """A rating's median is one of its answers."""
    return float(np.quantile(values, 0.5, method="nearest") if measure.answers else np.median(values))
