"""Saying what each cluster of a table is, in the columns' own units."""

from collections.abc import Iterable
from datetime import timedelta

import numpy as np
import pandas as pd

from deepclust.kinds.base import Trait
from deepclust.kinds.cells.clocks import DAY
from deepclust.kinds.cells.words import Cells, first_spellings
from deepclust.kinds.tables.columns import CategoryColumn, ClockColumn, Column, NumberColumn, on_dial

MOST_TRAITS, NOTABLE = 5, 0.3


def in_full(value: float) -> str:
    """Return a number as its file had it, near enough."""
    return f"{value:.0f}" if value % 1 == 0 and abs(value) < 1e15 else f"{value:.7g}"


def spelt(value: float, role: str = "number") -> str:
    """Return a number or a time as one would write it."""
    if role == "date":
        return str(np.datetime64(round(value), "D"))
    if role == "clock":
        return "{:02}:{:02}".format(*divmod(round(value / 60) % 1_440, 60))
    if role == "duration":
        return str(timedelta(seconds=round(value))) if value >= 60 else f"{value:.4g} s"
    if abs(value) < 1_000:
        return f"{value:.4g}"
    return f"{value:.0f}" if abs(value) < 100_000 else f"{value:,.0f}"


def traits(
    columns: Iterable[tuple[Column, Cells]], labels: np.ndarray, clusters: Iterable[int]
) -> dict[int, list[Trait]]:
    """Return, for each cluster, the columns that best set it apart from the other rows."""
    numbers: list[tuple[Column, np.ndarray]] = []
    others: list[tuple[Column, np.ndarray]] = []
    for column, cells in columns:
        values = first_spellings(cells) if isinstance(column, CategoryColumn) else column.read(cells)
        (numbers if isinstance(column, NumberColumn) else others).append((column, values))
    ranks = pd.DataFrame(np.reshape([values for _, values in numbers], (-1, len(labels))).T).rank(pct=True)
    found = {}
    for cluster in clusters:
        inside = labels == cluster
        leads = (ranks[inside].mean() - ranks[~inside].mean()).abs().nlargest(MOST_TRAITS)
        candidates = [*(numbers[position] for position in leads.index), *others]
        own = sorted(
            filter(None, (_compare(c, values, inside) for c, values in candidates)), key=lambda t: -t.strength
        )
        found[cluster] = own[:1] + [trait for trait in own[1:MOST_TRAITS] if trait.strength >= NOTABLE]
    return found


def _compare(column: Column, values: np.ndarray, inside: np.ndarray) -> Trait | None:
    if isinstance(column, CategoryColumn):
        values = np.where(pd.isna(values), "(blank)", values)
    values, inside = values[pd.notna(values)], inside[pd.notna(values)]
    if inside.all() or not inside.any():
        return None
    if isinstance(column, CategoryColumn):
        return _compare_categories(column, values, inside)
    return (_compare_clocks if isinstance(column, ClockColumn) else _compare_numbers)(column, values, inside)


def _lead(values: np.ndarray, inside: np.ndarray) -> float:
    """Return Cliff's delta: from -1 if the cluster has all the lowest values, to 1."""
    ranks = pd.Series(values).rank().to_numpy()
    return float(2 * (ranks[inside].mean() - ranks[~inside].mean()) / len(values))


def _quartiles(values: np.ndarray, role: str) -> str:
    return "{1} ({0} to {2})".format(*(spelt(each, role) for each in np.quantile(values, [0.25, 0.5, 0.75])))


def _compare_numbers(column: Column, values: np.ndarray, inside: np.ndarray) -> Trait:
    lead = _lead(values, inside)
    words = {"date": ("earlier", "later"), "duration": ("shorter", "longer")}.get(
        column.role, ("lower", "higher")
    )
    here = f"{words[int(lead > 0)]}: {_quartiles(values[inside], column.role)}"
    return Trait(column.name, here, spelt(np.median(values[~inside]), column.role), abs(lead))


def _compare_clocks(column: Column, seconds: np.ndarray, inside: np.ndarray) -> Trait:
    def around_middle(times: np.ndarray) -> np.ndarray:
        middle = np.arctan2(*on_dial(times).mean(axis=0)[::-1]) * DAY / (2 * np.pi)
        return (times - middle + DAY / 2) % DAY + middle - DAY / 2

    points = on_dial(seconds)
    lead = _lead(points @ (points[inside].mean(axis=0) - points[~inside].mean(axis=0)), inside)
    elsewhere = spelt(np.median(around_middle(seconds[~inside])), "clock")
    return Trait(column.name, _quartiles(around_middle(seconds[inside]), "clock"), elsewhere, abs(lead))


def _compare_categories(column: Column, values: np.ndarray, inside: np.ndarray) -> Trait:
    here, elsewhere = (pd.Series(values[rows]).value_counts(normalize=True) for rows in (inside, ~inside))
    lead = here - elsewhere.reindex(here.index, fill_value=0)
    value = lead.idxmax()
    return Trait(column.name, f"{value}: {here[value]:.0%}", f"{elsewhere.get(value, 0):.0%}", lead[value])
