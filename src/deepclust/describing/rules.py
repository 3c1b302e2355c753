"""A rule of at most three conditions that picks out a cluster."""

import json
import keyword
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from deepclust.describing.measures import DAY, MINUTE, Measure, magnitude, moment
from deepclust.describing.places import circle_around, decimals_for, kilometres, spelt_circle
from deepclust.rows import MIN_SHARED, sample

MAX_CONDITIONS = 3
BEAM_WIDTH = 4
MIN_GAIN = 0.01
"""A further condition must raise the F1 score by this much."""
SEARCHED_ROWS = 3_000
"""The search sees so many of the cluster's rows, and as many of the others."""
MAX_CATEGORIES = 5
QUARTER_HOUR = 900
MAX_DIGITS = 15
TAILS = (0, 0.01, 0.03, 0.07, 0.15, 0.3, 0.5)
"""The shares of a cluster that a bound may cut off."""
STEPS = {"date": (1, 1 / 24, 1 / 1_440, 1 / DAY), "duration": (DAY, 3_600, 600, 60, 10, 1, 0.1, 0.01, 0.001)}
"""The round steps of dates, in days, and of durations, in seconds."""


@dataclass(frozen=True, eq=False)
class Condition:
    """What is asked of a `column`, as `text`, and the rows that it `holds` for."""

    column: str
    text: str
    holds: np.ndarray


@dataclass(frozen=True)
class Rule:
    """A few conditions, as `text`, on some `columns`.

    Attributes
    ----------
    precision, recall
        The share of the rows that it picks which are the cluster's, and of the cluster's which it picks.
    is_shareable
        False if one of its conditions sets fewer than five rows apart.
    """

    text: str
    columns: tuple[str, ...]
    precision: float
    recall: float
    is_shareable: bool


def best_rule(
    conditions: Sequence[Condition], inside: np.ndarray, join: Literal["and", "or"] = "and"
) -> Rule | None:
    """Return the few conditions with the best F1 score for the rows `inside`, by beam search."""
    if not conditions or inside.all() or not inside.any():
        return None
    combine = np.logical_and if join == "and" else np.logical_or
    chosen = [conditions[position] for position in _beam_search(conditions, inside, combine)]
    if not chosen:
        return None
    picked = combine.reduce([each.holds for each in chosen])
    return Rule(
        text=f" {join} ".join(each.text for each in chosen),
        columns=tuple(dict.fromkeys(each.column for each in chosen)),
        precision=float(inside[picked].mean()),
        recall=float(picked[inside].mean()),
        is_shareable=all(min(each.holds.sum(), (~each.holds).sum()) >= MIN_SHARED for each in chosen),
    )


def _beam_search(conditions: Sequence[Condition], inside: np.ndarray, combine: np.ufunc) -> tuple[int, ...]:
    """Return the positions of the best conditions, by F1 = 2 TP / (TP + FP + size of the cluster)."""
    members, others = np.flatnonzero(inside), np.flatnonzero(~inside)
    some_members = members[sample(len(members), SEARCHED_ROWS, seed=0)]
    some_others = others[sample(len(others), SEARCHED_ROWS, seed=0)]
    holds = np.array([each.holds[np.r_[some_members, some_others]] for each in conditions])

    def f1(picked: np.ndarray) -> np.ndarray:
        true_positives = picked[:, : len(some_members)].mean(axis=1) * len(members)
        false_positives = picked[:, len(some_members) :].mean(axis=1) * len(others)
        return 2 * true_positives / (true_positives + false_positives + len(members))

    beam: list[tuple[int, ...]] = [()]
    best: tuple[int, ...] = ()
    score_to_beat = 0.0
    for _ in range(MAX_CONDITIONS):
        scores = np.array(
            [f1(combine(holds, combine.reduce(holds[list(rule)]))) for rule in beam]
        )  # (beam, conditions)
        parents, additions = np.unravel_index(
            np.argsort(-scores, axis=None, kind="stable")[:BEAM_WIDTH], scores.shape
        )
        beam = [(*beam[parent], int(addition)) for parent, addition in zip(parents, additions, strict=True)]
        if scores.max() > score_to_beat:
            best = beam[0]
            score_to_beat = scores.max() + MIN_GAIN
    return best


def conditions_on(measure: Measure, inside: np.ndarray) -> Iterator[Condition]:
    """Yield conditions that hold for much of a cluster. Most are written as `DataFrame.query` takes them."""
    name = measure.name
    shown = name if name.isidentifier() and not keyword.iskeyword(name) else f"`{name}`"
    if measure.scale == "category":
        for sign, rows in (("==", inside), ("!=", ~inside)):
            for value in pd.Series(measure.values[rows]).value_counts().index[:MAX_CATEGORIES]:
                text = f"{shown} {sign} {json.dumps(value, ensure_ascii=False)}"
                yield Condition(name, text, (measure.values == value) == (sign == "=="))
    elif measure.places is not None:
        for tail in TAILS[1:-1]:
            centre, radius = circle_around(measure.places[inside & measure.known], 1 - tail)
            radius = float(f"{radius:.2g}")
            centre = complex(np.round(centre, decimals_for(radius)))
            yield Condition(name, spelt_circle(centre, radius), kilometres(measure.places, centre) <= radius)
    elif measure.answers:
        for point, answer in measure.answers.items():
            spelling = json.dumps(answer, ensure_ascii=False)
            yield Condition(name, f"{shown} >= {spelling}", measure.values >= point)
            yield Condition(name, f"{shown} <= {spelling}", measure.values <= point)
    elif measure.scale == "clock":
        for tail in TAILS[:-1]:
            low, high = np.quantile(measure.around_middle(inside), [tail, 1 - tail]) / QUARTER_HOUR
            start, end = QUARTER_HOUR * np.floor(low), QUARTER_HOUR * np.ceil(high)
            text = f"{shown} from {measure.spelt(start)} to {measure.spelt(end)}"
            yield Condition(name, text, (measure.values - start) % DAY <= end - start)
    else:
        for way, sign in ((1, ">="), (-1, "<=")):
            values = way * measure.values
            for bound in _bounds(values, inside & measure.known, measure.scale):
                yield Condition(name, f"{shown} {sign} {_exactly(way * bound, measure)}", values >= bound)


def _bounds(values: np.ndarray, inside: np.ndarray, scale: str) -> list[float]:
    """Return round lower bounds: one in the gap below the cluster, and some that cut off its tail."""
    edges = np.quantile(values[inside], TAILS, method="lower")
    under = [values[values < edge].max(initial=-np.inf) for edge in edges]
    lows = np.minimum(under, np.r_[np.inf, edges[:-1]])
    lows = np.where(lows < edges, lows, under)
    found = (roundest(low, high, scale) for low, high in zip(lows, edges, strict=True) if low > -np.inf)
    return list(dict.fromkeys(found))


def roundest(low: float, high: float, scale: str = "number") -> float:
    """Return a number of few digits that is above `low` and no more than `high`, and near their middle."""
    first = magnitude(max(abs(low), abs(high)))
    for step in (*STEPS.get(scale, ()), *(10.0 ** (first - digits) for digits in range(MAX_DIGITS))):
        middle = round((low + high) / 2 / step)
        for count in (middle, middle + 1):
            value = float(f"{count * step:.15g}")  # Without the product's rounding error.
            if low < value <= high:
                return value
    return high


def _exactly(value: float, measure: Measure) -> str:
    if measure.scale == "date":
        return '"{}"'.format(str(np.datetime_as_string(moment(value), unit="auto")).replace("T", " "))
    if measure.scale == "duration":
        return f'"{value:.15g} s"' if value < MINUTE or value % 1 else f'"{measure.spelt(value)}"'
    return f"{value + 0:.15g} {measure.unit}".strip()
