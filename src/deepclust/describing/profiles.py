"""What each cluster is: a short description, a rule, and the traits behind them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from deepclust.describing.measures import MAX_TITLE, Measure
from deepclust.describing.rules import Rule, best_rule, conditions_on
from deepclust.describing.traits import Trait, compare, most_telling, strengths
from deepclust.drawing import short
from deepclust.rows import MIN_SHARED, evenly

N_CANDIDATES = 12
"""A cluster's rule and traits are chosen among the measures that set it apart most."""
MIN_STRENGTH = 0.3
"""A trait other than the first must be this strong, beyond the 1 / sqrt(size) that chance gives."""
MIN_DESCRIBING, MAX_TRAITS = 2, 5
MAX_SHARES, MAX_SHARES_IN_TEXT = 8, 3
MAX_CATEGORY_NUMBERS = 5
"""A number with no more values than this is summed up as a category is."""
MAX_SHOWN_ID = 60
SAME_FACT, COMPARED_ROWS = 0.95, 1_000
"""Two columns state one fact if their rank correlation is this high, among so many rows."""


@dataclass(frozen=True)
class Profile:
    """What is said of one cluster.

    The `shareable_description` has no value that fewer than five rows have. It `is_telling` if some measure
    sets the cluster apart by more than chance.
    """

    description: str = ""
    rule: Rule | None = None
    traits: list[Trait] = field(default_factory=list)
    shareable_description: str = ""
    is_telling: bool = False


def profiles(measures: Sequence[Measure], labels: np.ndarray, clusters: Iterable[int]) -> dict[int, Profile]:
    """Return the profile of each of these clusters that some measure sets apart."""
    count = labels.max() + 1
    by_cluster = np.reshape([strengths(each, labels, count) for each in measures], (-1, count)).T
    return {
        cluster: _profile(measures, by_cluster[cluster], labels == cluster)
        for cluster in clusters
        if cluster < count and by_cluster[cluster].any()
    }


def _profile(measures: Sequence[Measure], strength: np.ndarray, inside: np.ndarray) -> Profile:
    rule = best_rule(
        [each for n in _strongest(strength) for each in conditions_on(measures[n], inside)], inside
    )
    telling = notable(strength, inside)
    places = [n for n, each in enumerate(measures) if each.places is not None and strength[n]]
    # The rule's columns tell it from the clusters that are most like it, and so come first.
    in_rule = [n for n in telling if rule and measures[n].name in rule.columns]
    order = distinct_facts(measures, [*places, *in_rule, *telling], inside)
    traits = [compare(measures[n], inside) for n in order]
    n_told = max(len({*places, *in_rule} & {*order}), MIN_DESCRIBING)
    is_telling = bool(strength.max() >= MIN_STRENGTH + 1 / np.sqrt(inside.sum()))
    return replace(_described_by(traits[:n_told]), rule=rule, traits=traits, is_telling=is_telling)


def distinct_facts(
    measures: Sequence[Measure], positions: Sequence[int], inside: np.ndarray, most: int = MAX_TRAITS
) -> list[int]:
    """Return the positions of the measures that add to what the earlier ones say of the rows `inside`."""
    kept: list[int] = []
    for position in dict.fromkeys(positions):
        if len(kept) < most and not any(repeats(measures[position], measures[n], inside) for n in kept):
            kept.append(position)
    return kept


def repeats(first: Measure, second: Measure, inside: np.ndarray | None = None) -> bool:
    """Say whether two measures state one fact: their ranks agree, or their telling values' rows do."""
    if first.places is not None or second.places is not None:
        return False
    rows = evenly(len(first.values), COMPARED_ROWS)
    marks = np.array(
        [_marks(each.at(rows), None if inside is None else inside[rows]) for each in (first, second)]
    )
    ranks = rankdata(marks[:, ~np.isnan(marks).any(axis=0)], axis=1)
    return bool(ranks.size and np.ptp(ranks, axis=1).all() and abs(np.corrcoef(ranks)[0, 1]) >= SAME_FACT)


def _marks(measure: Measure, inside: np.ndarray | None) -> np.ndarray:
    if measure.scale != "category":
        return measure.values
    codes = pd.factorize(measure.words)[0]
    lead = np.bincount(codes) / len(codes)
    if inside is not None and inside.any():
        lead = np.bincount(codes[inside], minlength=len(lead)) / inside.sum() - lead
    return (codes == most_telling(pd.Series(lead))).astype(float)


def contrasts(measures: Sequence[Measure], labels: np.ndarray) -> dict[int, Profile]:
    """Return a description, with no rule, of how each cluster differs from the others.

    Rows of -1 take no part.
    """
    rows = np.flatnonzero(labels >= 0)
    clusters, labels = np.unique(labels[rows], return_inverse=True)
    if len(clusters) < 2 or not measures:
        return {}
    measures = [each.at(rows) for each in measures]
    by_cluster = np.transpose([strengths(each, labels, len(clusters)) for each in measures])
    found = {}
    for position, cluster in enumerate(clusters.tolist()):
        inside = labels == position
        telling = distinct_facts(measures, notable(by_cluster[position], inside), inside, MIN_DESCRIBING)
        traits = [compare(measures[n], inside) for n in telling]
        found[cluster] = _described_by(traits)
    return found


def notable(strength: np.ndarray, inside: np.ndarray) -> list[int]:
    """Return the strongest measure, and those of the next that are strong enough."""
    strongest = _strongest(strength)
    chance = 1 / np.sqrt(inside.sum())
    return strongest[:1] + [n for n in strongest[1:] if strength[n] >= MIN_STRENGTH + chance]


def _strongest(strength: np.ndarray) -> list[int]:
    return [n for n in np.argsort(-strength, kind="stable")[:N_CANDIDATES] if strength[n] > 0]


def _described_by(traits: list[Trait]) -> Profile:
    return Profile(
        description="; ".join(trait.phrase for trait in traits),
        shareable_description="; ".join(trait.phrase for trait in traits if trait.is_shareable),
    )


def told_apart(descriptions: dict[int, str], examples: dict[int, str]) -> dict[int, str]:
    """Return descriptions that all differ.

    One that is empty or shared gains its example row's name, or its number.
    """
    like_rows = {cluster: f"like {short(row, MAX_SHOWN_ID)}" for cluster, row in examples.items()}
    return _extended(_extended(descriptions, like_rows), {})


def _extended(descriptions: dict[int, str], additions: dict[int, str]) -> dict[int, str]:
    uses = Counter(descriptions.values())
    extended = dict(descriptions)
    for cluster, text in descriptions.items():
        if not text or uses[text] > 1:
            addition = additions.get(cluster, f"cluster {cluster}")
            extended[cluster] = f"{text}; {addition}" if text else addition
    return extended


def summary(measure: Measure, rows: np.ndarray) -> dict[str, Any]:
    """Return what a measure is in some rows: as "text", and as "shares" or as a "median" and a "mean"."""
    if _has_few_values(measure):
        common = pd.Series(measure.words).value_counts().index[:MAX_SHARES]
        own = pd.Series(measure.words[rows]).value_counts(normalize=True)
        text = ", ".join(
            f"{short(value, MAX_TITLE)} ({share:.0%})"
            for value, share in own.head(MAX_SHARES_IN_TEXT).items()
        )
        return {"text": text, "shares": {value: float(own.get(value, 0)) for value in common}}
    values = measure.values[rows & measure.known]
    text = measure.middle_half(rows)
    if measure.scale != "number" or not len(values):
        return {"text": text}
    mean = float(values.mean())
    return {"text": f"{text}, mean {measure.spelt(mean)}", "median": float(np.median(values)), "mean": mean}


def shareable_summary(measure: Measure, rows: np.ndarray) -> dict[str, Any]:
    """Return the `summary` with no value, and no figure, of fewer than five rows."""
    if _has_few_values(measure):
        words = np.where(measure.is_rare & measure.known, "(rare)", measure.words)
        return summary(Measure(measure.name, words, "category"), rows)
    if 0 < (rows & measure.known).sum() < MIN_SHARED:
        return {"text": f"under {MIN_SHARED} values"}
    return summary(measure, rows)


def _has_few_values(measure: Measure) -> bool:
    return (
        measure.scale == "category"
        or measure.answers is not None
        or (measure.scale == "number" and len(pd.unique(measure.values)) <= MAX_CATEGORY_NUMBERS)
    )
