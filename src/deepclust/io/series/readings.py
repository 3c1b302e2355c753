"""Readings, each with its time, and gathering them into series."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from deepclust.io.cells.column import Cells, first_spellings
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.dataset import Dataset
from deepclust.io.series.resampling import check_series, valid_span
from deepclust.io.series.timing import on_grid
from deepclust.rows import Rows

MAX_CATEGORY_NUMBERS = 10
"""A column of numbers with no more values than this is summed up by its commonest."""


@dataclass(frozen=True)
class Readings:
    """A long table, once it is read.

    Attributes
    ----------
    table
        Its `rows` are (readings, channels) numbers. It has `ids` if it has several series.
    groups
        Each series' readings, in order of time.
    times, written
        Each reading's time, as a number and as the input had it.
    """

    table: Dataset
    groups: list[np.ndarray]
    times: np.ndarray
    written: pd.Series

    @classmethod
    def of(cls, series: Dataset, *, trims: bool = True) -> Self:
        """Return the readings of series that count their time in steps. `trims` leaves out their padding."""
        check_series(series.rows, len(series.rows[0]), series.row_ids.tolist())
        steps = [np.arange(each.shape[1])[valid_span(each) if trims else slice(None)] for each in series.rows]
        owners = np.repeat(np.arange(len(steps)), list(map(len, steps)))
        times = np.concatenate(steps)
        without_values = replace(series, rows=np.arange(len(steps)))  # Or each reading would copy its series.
        table = replace(
            without_values.at(owners),
            rows=np.concatenate([each.T[own] for each, own in zip(series.rows, steps, strict=True)]),
            ids=series.row_ids[owners] if len(steps) > 1 else None,
            lines=None,
        )
        groups = np.split(np.arange(len(times)), np.flatnonzero(np.diff(owners)) + 1)
        return cls(table, groups, times.astype(float), pd.Series(times))

    def whole(self) -> Dataset:
        """Return each series in one piece."""
        series = [on_grid(self.table.rows[group].T, self.times[group]) for group in self.groups]
        owners = np.empty(len(self.times), int)
        owners[np.concatenate(self.groups)] = np.repeat(np.arange(len(series)), list(map(len, self.groups)))
        return self.gathered(series, self.groups, owners)

    def gathered(self, series: Rows, members: Sequence[np.ndarray], owners: np.ndarray) -> Dataset:
        """Return series with what is known of their `members`. A reading with no owner has -1."""
        table = self.table
        first, last = np.array([(each[0], each[-1]) for each in members]).T
        extras = None
        if table.extras is not None:
            extras = pd.DataFrame(
                {name: _summed_up(column, members) for name, column in table.extras.items()}
            )
        return replace(
            table,
            rows=series,
            ids=None if table.ids is None else table.ids[first],
            labels=None if table.labels is None else _commonest(table.labels, members),
            known=None if table.known is None else _commonest(table.known, members),
            extras=extras,
            ignored=None,
            times=np.c_[self.times[first], self.times[last]],
            places=np.array([each.min() for each in members]),
            lines=None if table.lines is None else table.lines[first],
            owners=None if table.lines is None else pd.Series(owners, table.lines)[owners >= 0],
        )


def _commonest(values: np.ndarray, members: Sequence[np.ndarray]) -> np.ndarray:
    codes, names = pd.factorize(values)
    counts = (np.bincount(codes[each] + 1, minlength=2)[1:] for each in members)
    return np.array([names[each.argmax()] if each.any() else None for each in counts], dtype=object)


def _summed_up(column: pd.Series, members: Sequence[np.ndarray]) -> np.ndarray:
    """Return a column's mean in each series, or its commonest value if it has few, or words."""
    cells = Cells(column)
    parser = NumberParser.learn(cells) if len(cells.values) > MAX_CATEGORY_NUMBERS else None
    if parser is None:
        return _commonest(first_spellings(cells), members)
    numbers = parser.read(cells)
    known = (numbers[each][~np.isnan(numbers[each])] for each in members)
    return np.array([each.mean() if len(each) else np.nan for each in known])
