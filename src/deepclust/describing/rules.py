"""A rule of at most three conditions that picks out a cluster."""

import json
import keyword
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from deepclust.describing.measures import DAY, Measure, magnitude, moment
from deepclust.rows import MIN_SHARED, sample

MAX_CONDITIONS, BEAM, WORTH = 3, 4, 0.01
"""A further condition must raise the F1 score by `WORTH`."""
TAILS = (0, 0.01, 0.03, 0.07, 0.15, 0.3, 0.5)
STEPS = {"date": (1, 1 / 24, 1 / 1_440, 1 / DAY), "duration": (DAY, 3_600, 600, 60, 10, 1, 0.1, 0.01, 0.001)}


@dataclass(frozen=True, eq=False)
class Condition:
    """What is asked of a `column`, as `text`, and the rows that it `holds` for."""

    column: str
    text: str
    holds: np.ndarray


@dataclass(frozen=True)
class Rule:
    """The share of the rows that it picks which are the cluster's, and of the cluster's which it picks.

    It `is_shareable` unless one of its conditions sets fewer than five rows apart.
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
    sides = np.flatnonzero(inside), np.flatnonzero(~inside)
    ours, theirs = (rows[sample(len(rows), 3_000, seed=0)] for rows in sides)
    holds = np.array([each.holds[np.r_[ours, theirs]] for each in conditions])
    combine = np.logical_and if join == "and" else np.logical_or

    def f1(picked: np.ndarray) -> np.ndarray:
        right = picked[:, : len(ours)].mean(axis=1) * len(sides[0])
        return 2 * right / (right + picked[:, len(ours) :].mean(axis=1) * len(sides[1]) + len(sides[0]))

    beam, best, bar = [tuple[int, ...]()], tuple[int, ...](), 0.0
    for _ in range(MAX_CONDITIONS):
        scores = np.array([f1(combine(holds, combine.reduce(holds[list(each)]))) for each in beam])
        ranked = zip(
            *np.unravel_index(np.argsort(-scores, axis=None, kind="stable"), scores.shape), strict=True
        )
        beam = [(*beam[parent], int(new)) for parent, new in list(ranked)[:BEAM]]
        if scores.max() > bar:
            best, bar = beam[0], scores.max() + WORTH
    if not (chosen := [conditions[position] for position in best]):
        return None
    picked = combine.reduce([each.holds for each in chosen])
    return Rule(
        f" {join} ".join(each.text for each in chosen),
        tuple(dict.fromkeys(each.column for each in chosen)),
        float(inside[picked].mean()),
        float(picked[inside].mean()),
        all(min(each.holds.sum(), (~each.holds).sum()) >= MIN_SHARED for each in chosen),
    )


def conditions_on(measure: Measure, inside: np.ndarray) -> Iterator[Condition]:
    """Yield conditions that hold for much of a cluster. Most are written as `DataFrame.query` takes them."""
    name = measure.name
    shown = name if name.isidentifier() and not keyword.iskeyword(name) else f"`{name}`"
    if measure.scale == "category":
        for sign, rows in (("==", inside), ("!=", ~inside)):
            for value in pd.Series(measure.values[rows]).value_counts().index[:5]:
                text = f"{shown} {sign} {json.dumps(value, ensure_ascii=False)}"
                yield Condition(name, text, (measure.values == value) == (sign == "=="))
    elif measure.scale == "clock":
        for tail in TAILS[:-1]:
            low, high = np.quantile(measure.around_middle(inside), [tail, 1 - tail]) / 900
            start, end = 900 * np.floor(low), 900 * np.ceil(high)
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
    for step in (*STEPS.get(scale, ()), *(10.0 ** (first - digits) for digits in range(15))):
        middle = round((low + high) / 2 / step)
        for count in (middle, middle + 1):
            if low < (value := float(f"{count * step:.15g}")) <= high:
                return value
    return high


def _exactly(value: float, measure: Measure) -> str:
    if measure.scale == "date":
        return '"{}"'.format(str(np.datetime_as_string(moment(value), unit="auto")).replace("T", " "))
    if measure.scale == "duration":
        return f'"{value:.15g} s"' if value < 60 or value % 1 else f'"{measure.spelt(value)}"'
    return f"{value + 0:.15g} {measure.unit}".strip()
