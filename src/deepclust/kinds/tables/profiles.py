"""Saying what each cluster of a table is, in the columns' own units."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from deepclust.kinds.base import Trait
from deepclust.kinds.tables.cells import first_spellings
from deepclust.kinds.tables.columns import CategoryColumn, Column, NumberColumn

MOST_TRAITS, NOTABLE = 5, 0.3


def spelt(value: float, role: str = "number") -> str:
    """Return a number or a date as one would write it."""
    if role == "date":
        return str(np.datetime64(round(value), "D"))
    if abs(value) < 1_000:
        return f"{value:.4g}"
    return f"{value:.0f}" if abs(value) < 100_000 else f"{value:,.0f}"


def traits(
    table: pd.DataFrame,
    columns: Iterable[tuple[Column, np.ndarray]],
    labels: np.ndarray,
    clusters: Iterable[int],
) -> dict[int, list[Trait]]:
    """Return, for each cluster, the columns that best set it apart from the other rows."""
    found: dict[int, list[Trait]] = {cluster: [] for cluster in clusters}
    for column, values in columns:
        if isinstance(column, CategoryColumn):
            values = first_spellings(table[column.name]).fillna("(blank)").to_numpy(object)
        compare = _compare_categories if isinstance(column, CategoryColumn) else _compare_numbers
        known = pd.notna(values)
        for cluster, own in found.items():
            if (inside := labels[known] == cluster).any() and not inside.all():
                own.append(compare(column, values[known], inside))  # type: ignore[arg-type]
    ranked = {cluster: sorted(own, key=lambda trait: -trait.strength) for cluster, own in found.items()}
    return {
        c: own[:1] + [t for t in own[1:MOST_TRAITS] if t.strength >= NOTABLE] for c, own in ranked.items()
    }


def _compare_numbers(column: NumberColumn, values: np.ndarray, inside: np.ndarray) -> Trait:
    ranks = pd.Series(values).rank().to_numpy()
    lead = 2 * (ranks[inside].mean() - ranks[~inside].mean()) / len(values)  # Cliff's delta
    low, middle, high = (spelt(each, column.role) for each in np.quantile(values[inside], [0.25, 0.5, 0.75]))
    direction = ("earlier", "later") if column.role == "date" else ("lower", "higher")
    here = f"{direction[int(lead > 0)]}: {middle} ({low} to {high})"
    return Trait(column.name, here, spelt(np.median(values[~inside]), column.role), abs(lead))


def _compare_categories(column: CategoryColumn, values: np.ndarray, inside: np.ndarray) -> Trait:
    here, elsewhere = (pd.Series(values[rows]).value_counts(normalize=True) for rows in (inside, ~inside))
    lead = here - elsewhere.reindex(here.index, fill_value=0)
    value = lead.idxmax()
    return Trait(column.name, f"{value}: {here[value]:.0%}", f"{elsewhere.get(value, 0):.0%}", lead[value])
