"""The ways in which a cluster stands out from the other rows."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from deepclust.describing.measures import MAX_TITLE, Measure
from deepclust.describing.places import circle_around, spelt_circle, unit_vectors
from deepclust.drawing import short
from deepclust.rows import MIN_SHARED, evenly

BINS, REGIONS = 32, 16
MIN_SIDE_SHARE = 0.15
"""With this share of the other rows on either side of it, a cluster is neither low nor high."""
HIGH_RATIO, LOW_RATIO = 2, 0.36
"""Beyond these, a difference is put as "3 times the rest" or "1/3 of the rest"."""
MIN_PRESENCE = 0.7
"""A value that the cluster has is named, and not one that it lacks, if its lead is at least this part as
large.
"""
DIRECTIONS = {"date": ("early", "late"), "duration": ("short", "long")}


@dataclass(frozen=True)
class Trait:
    """One measure, as a `phrase`, and as its values `here` and `elsewhere`.

    It `is_shareable` unless the phrase has a value, or a figure, of fewer than five rows.
    """

    column: str
    phrase: str
    here: str
    elsewhere: str
    is_shareable: bool


def strengths(measure: Measure, labels: np.ndarray, count: int) -> np.ndarray:
    """Return how far the measure sets each cluster apart, from 0 to 1.

    That is the largest difference between the cluster's share and the other rows' share in one category, or
    in one stretch of values (Kuiper's statistic). So a cluster between two others stands out too. For places
    it is the largest difference in any set of regions.
    """
    if measure.scale == "category":
        bins = pd.factorize(measure.words)[0]
    elif measure.places is not None:
        labels = labels[measure.known]
        bins = _regions(measure.places[measure.known])
    else:
        labels = labels[measure.known]
        ranks = rankdata(measure.values[measure.known])
        bins = (BINS * (ranks - 1) / max(len(ranks), 1)).astype(int)
    width = bins.max(initial=0) + 1
    counts = np.bincount((labels + 1) * width + bins, minlength=(count + 1) * width).reshape(-1, width)
    inside = counts[1:]  # (clusters, bins). The first line has the rows that are in no cluster.
    outside = counts.sum(axis=0) - inside
    lead = _shares(inside) - _shares(outside)
    if measure.places is not None:
        found = lead.clip(0).sum(axis=1)
    else:
        found = (
            np.abs(lead).max(axis=1) if measure.scale == "category" else np.ptp(lead.cumsum(axis=1), axis=1)
        )
    return np.where(inside.any(axis=1) & outside.any(axis=1), found, 0)


def _regions(places: np.ndarray) -> np.ndarray:
    """Return for each place the nearest of a few of them."""
    points = unit_vectors(places)
    return (
        (points @ points[evenly(len(points), REGIONS)].T).argmax(axis=1) if len(points) else np.zeros(0, int)
    )


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True).clip(1)


def most_telling(lead: pd.Series) -> str:
    """Return the category whose share differs most, given each one's lead over its share elsewhere."""
    return lead.idxmax() if lead.max() >= -MIN_PRESENCE * lead.min() else lead.idxmin()


def compare(measure: Measure, inside: np.ndarray) -> Trait:
    """Return how the rows `inside` differ from the rest. Both must have a value."""
    if measure.places is not None:
        return _compare_places(measure, measure.places, inside)
    if measure.scale == "category" or measure.is_flag:
        return _compare_categories(measure, inside)
    ours, theirs = measure.around_middle(inside), measure.around_middle(~inside)
    phrase = f"{measure.title} {_wording(measure.resolving(inside), ours, theirs)}"
    return Trait(
        measure.name,
        phrase,
        measure.middle_half(inside),
        measure.middle_half(~inside),
        min(len(ours), len(theirs)) >= MIN_SHARED,
    )


def _compare_places(measure: Measure, places: np.ndarray, inside: np.ndarray) -> Trait:
    ours, theirs = places[inside & measure.known], places[~inside & measure.known]
    here, elsewhere = (spelt_circle(*circle_around(each)) for each in (ours, theirs))
    return Trait(measure.name, f"mostly {here}", here, elsewhere, len(ours) >= MIN_SHARED)


def _wording(measure: Measure, ours: np.ndarray, theirs: np.ndarray) -> str:
    method: Literal["nearest", "linear"] = "nearest" if measure.answers else "linear"
    low, middle, high = np.quantile(ours, [0.1, 0.5, 0.9], method=method)
    below, above = (theirs < low).mean(), (theirs > high).mean()
    lower, higher = DIRECTIONS.get(measure.scale, ("low", "high"))
    mostly = "mostly " + " to ".join(dict.fromkeys(map(measure.spelt, (low, high))))
    if measure.scale == "clock":
        return mostly
    if not (below or above):
        return f"widely spread ({mostly})"
    if min(below, above) > MIN_SIDE_SHARE:
        if abs(below - above) < MIN_SIDE_SHARE:
            return f"in the middle ({mostly})"
        return f"fairly {higher if below > above else lower} ({mostly})"
    rest = np.quantile(theirs, 0.5, method=method)
    average = ""
    if measure.spelt(middle) == measure.spelt(rest):
        middle, rest = ours.mean(), theirs.mean()
        average = "mean "
    # A ratio needs a true zero, which dates, temperatures and ratings lack.
    has_zero = measure.scale != "date" and "°" not in measure.unit and min(ours.min(), theirs.min()) >= 0
    if has_zero and not measure.has_points and middle > 0 and rest > 0 and (ratio := _ratio(middle / rest)):
        return f"{ratio} the rest ({average}{measure.spelt(middle)})"
    word = higher if middle > rest else lower
    coarser = replace(measure, resolution=max(abs(middle - rest), measure.resolution))
    return f"{word} ({average}{measure.spelt(middle)} against {coarser.spelt(rest)})"


def _ratio(ratio: float) -> str | None:
    if ratio >= HIGH_RATIO:
        return f"{ratio:.2g} times" if ratio < 10 else f"{ratio:,.0f} times"
    return f"1/{1 / ratio:,.0f} of" if ratio < LOW_RATIO else None


def _compare_categories(measure: Measure, inside: np.ndarray) -> Trait:
    here, elsewhere = (
        pd.Series(measure.words[rows]).value_counts(normalize=True) for rows in (inside, ~inside)
    )
    here, elsewhere = here.align(elsewhere, fill_value=0)
    lead = here - elsewhere
    value = most_telling(lead)
    share = here[value]
    shown = short(value, MAX_TITLE)
    if lead[value] < 0:
        words = f"never {shown}" if not share else f"less often {shown} ({share:.0%})"
    elif share > 0.5:
        words = f"always {shown}" if share == 1 else f"mostly {shown}"
    else:
        words = f"more often {shown} ({share:.0%})"
    is_shareable = bool((measure.words == value).sum() >= MIN_SHARED)
    return Trait(
        measure.name,
        f"{measure.title} {words}",
        f"{shown}: {share:.0%}",
        f"{elsewhere[value]:.0%}",
        is_shareable,
    )
