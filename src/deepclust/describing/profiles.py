"""What each cluster is: a short description, a rule, and the traits behind them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from deepclust.describing.measures import Measure
from deepclust.describing.rules import Rule, best_rule, conditions_on
from deepclust.describing.traits import Trait, compare, strengths
from deepclust.drawing import short
from deepclust.rows import MIN_SHARED

MAX_TRAITS, CANDIDATES, NOTABLE, MAX_VALUES = 5, 12, 0.3, 8


@dataclass(frozen=True)
class Profile:
    """What is said of one cluster.

    The `shareable_description` has no value that fewer than five rows have.
    """

    description: str = ""
    rule: Rule | None = None
    traits: list[Trait] = field(default_factory=list)
    shareable_description: str = ""


def profiles(measures: Sequence[Measure], labels: np.ndarray, clusters: Iterable[int]) -> dict[int, Profile]:
    """Return the profile of each of these clusters that some measure sets apart."""
    count = labels.max() + 1
    table, found = np.reshape([strengths(each, labels, count) for each in measures], (-1, count)), {}
    for cluster in (each for each in clusters if each < count and table[:, each].any()):
        inside, own = labels == cluster, table[:, cluster]
        ranked = [n for n in np.argsort(-own, kind="stable")[:CANDIDATES] if own[n] > 0]
        rule = best_rule([each for n in ranked for each in conditions_on(measures[n], inside)], inside)
        chance = 1 / np.sqrt(inside.sum())
        notable = ranked[:1] + [n for n in ranked[1:] if own[n] >= NOTABLE + chance]
        # The rule's columns tell it from the clusters that are most like it, and so come first.
        ruled = [n for n in notable if rule and measures[n].name in rule.columns]
        order = list(dict.fromkeys([*ruled, *notable]))[:MAX_TRAITS]
        traits = [compare(measures[n], inside) for n in order]
        told = traits[: max(len(ruled), 2)]
        shareable = "; ".join(trait.phrase for trait in told if trait.is_shareable)
        found[cluster] = Profile("; ".join(trait.phrase for trait in told), rule, traits, shareable)
    return found


def told_apart(descriptions: dict[int, str], examples: dict[int, Any]) -> dict[int, str]:
    """Return descriptions that all differ. One that is empty or shared gains its cluster's example row."""
    for more in ({n: f"like row {short(row, 60)}" for n, row in examples.items()}, {}):
        uses = Counter(descriptions.values())
        descriptions = {
            n: text
            if text and uses[text] == 1
            else "; ".join(filter(None, [text, more.get(n, f"cluster {n}")]))
            for n, text in descriptions.items()
        }
    return descriptions


def summary(measure: Measure, rows: np.ndarray) -> dict[str, Any]:
    """Return what a measure is in some rows: as "text", and as "shares" or as a "median" and a "mean"."""
    if _has_few_values(measure):
        common = pd.Series(measure.words).value_counts().index[:MAX_VALUES]
        own = pd.Series(measure.words[rows]).value_counts(normalize=True)
        text = ", ".join(f"{short(value, 40)} ({share:.0%})" for value, share in own.head(3).items())
        return {"text": text, "shares": {value: float(own.get(value, 0)) for value in common}}
    values, text = measure.values[rows & measure.known], measure.middle_half(rows)
    if measure.scale != "number" or not len(values):
        return {"text": text}
    mean = float(values.mean())
    return {"text": f"{text}, mean {measure.spelt(mean)}", "median": float(np.median(values)), "mean": mean}


def shareable_summary(measure: Measure, rows: np.ndarray) -> dict[str, Any]:
    """Return the `summary` with values that fewer than five rows have as "(rare)", and no figure
    of so few.
    """
    if _has_few_values(measure):
        words = np.where(measure.is_rare & measure.known, "(rare)", measure.words)
        return summary(Measure(measure.name, words, "category"), rows)
    if 0 < (rows & measure.known).sum() < MIN_SHARED:
        return {"text": f"under {MIN_SHARED} values"}
    return summary(measure, rows)


def _has_few_values(measure: Measure) -> bool:
    return measure.scale == "category" or (measure.scale == "number" and len(pd.unique(measure.values)) <= 5)
