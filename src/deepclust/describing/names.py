"""Short names for the clusters of a table, such as "high spend, low age"."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from deepclust.describing.measures import Measure
from deepclust.describing.places import circle_around, spelt_place
from deepclust.describing.profiles import distinct_facts, notable
from deepclust.describing.traits import DIRECTIONS, MIN_SIDE_SHARE, most_telling, strengths
from deepclust.drawing import short
from deepclust.rows import MIN_SHARED

USUAL_PARTS, MAX_PARTS = 2, 3
CHANCE, SURE = 2.5, 0.8
"""By chance, Kuiper's statistic seldom passes CHANCE / √rows. Past SURE it counts however few the rows."""
MAX_VALUE, MAX_NAME = 24, 44
_YES, _NO = re.compile(r"(?i)yes|true|1"), re.compile(r"(?i)no|false|0")


def names_for(
    measures: Sequence[Measure], labels: np.ndarray, clusters: Collection[int], taken: Collection[str] = ()
) -> dict[int, str]:
    """Return a different name for each of these clusters that can have one. None is among those `taken`.

    A name has no value that fewer than five rows have, as a saved model holds it.
    """
    count = labels.max() + 1
    by_cluster = np.reshape([strengths(each, labels, count) for each in measures], (-1, count)).T
    options = {
        cluster: _options(measures, by_cluster[cluster], labels == cluster)
        for cluster in clusters
        if cluster < count and _stands_out(by_cluster[cluster], labels == cluster)
    }
    names: dict[int, str] = {}
    for cluster, own in options.items():
        others = {name for other, theirs in options.items() if other != cluster for name in theirs}
        free = [name for name in own if name not in taken and name not in names.values()]
        if free:
            names[cluster] = next((name for name in free if name not in others), free[-1])
    return names


def _stands_out(strength: np.ndarray, inside: np.ndarray) -> bool:
    """Say whether a cluster has enough rows, and some measure that sets it apart by more than chance."""
    fewest = min(inside.sum(), (~inside).sum())
    return bool(fewest >= MIN_SHARED and strength.max(initial=0) >= min(CHANCE / np.sqrt(fewest), SURE))


def _options(measures: Sequence[Measure], strength: np.ndarray, inside: np.ndarray) -> list[str]:
    """Return names from the shortest to the most exact."""
    telling = distinct_facts(measures, notable(strength, inside), inside, MAX_PARTS)
    parts = [part for position in telling if (part := _part(measures[position], inside))]
    if not parts:
        return []
    n_usual = USUAL_PARTS if len(", ".join(parts[:USUAL_PARTS])) <= MAX_NAME else 1
    names = [", ".join(parts[:count]) for count in range(min(n_usual, len(parts)), len(parts) + 1)]
    return [*names, *_with_value(names[0], measures[telling[0]], inside)]


def _with_value(name: str, measure: Measure, inside: np.ndarray) -> Iterator[str]:
    values = measure.around_middle(inside) if measure.scale != "category" else ()
    if len(values) >= MIN_SHARED and measure.places is None:
        yield f"{name} ({measure.title} about {measure.resolving(inside).spelt(np.median(values))})"


def _part(measure: Measure, inside: np.ndarray) -> str | None:
    if (inside & measure.known).sum() < MIN_SHARED:
        return None
    if measure.places is not None:
        return f"near {spelt_place(*circle_around(measure.places[inside & measure.known]))}"
    if measure.scale == "category" or measure.is_flag:
        return _category_part(measure, inside)
    ours, theirs = measure.around_middle(inside), measure.around_middle(~inside)
    if measure.scale == "clock":
        return f"around {measure.spelt(np.median(ours))}"
    low, high = np.quantile(ours, [0.25, 0.75])
    below, above = (theirs < low).mean(), (theirs > high).mean()
    lower, higher = DIRECTIONS.get(measure.scale, ("low", "high"))
    word = "mid" if min(below, above) > 2 * MIN_SIDE_SHARE else higher if below > above else lower
    return f"{word} {measure.title}"


def _category_part(measure: Measure, inside: np.ndarray) -> str | None:
    here, elsewhere = (
        pd.Series(measure.words[rows]).value_counts(normalize=True) for rows in (inside, ~inside)
    )
    lead = here.sub(elsewhere, fill_value=0)
    value = most_telling(lead)
    if (measure.words == value).sum() < MIN_SHARED:
        return None
    has_it = lead[value] > 0
    is_flag = len(lead) == 2 and (_YES.fullmatch(value) or _NO.fullmatch(value))
    if is_flag or value.lower() in ("no", "none"):
        return measure.title if has_it == bool(_YES.fullmatch(value)) else f"no {measure.title}"
    return f"{measure.title} {'' if has_it else 'not '}{short(value, MAX_VALUE)}"
