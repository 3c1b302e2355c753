"""Tables as a kind of data: how they are read, and how their clusters are described."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepclust.describing.measures import Measure, in_full
from deepclust.describing.names import names_for
from deepclust.describing.restating import restated_columns
from deepclust.drawing import short
from deepclust.errors import InputError, counted
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.cells.words import column_key
from deepclust.io.dataset import Dataset
from deepclust.io.frames import Tabular, as_table
from deepclust.io.options import ReadOptions
from deepclust.io.parts import ColumnRequest
from deepclust.io.tables import table_parts
from deepclust.kinds.tables import measuring
from deepclust.kinds.tables.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    sources_of,
)
from deepclust.kinds.tables.places import PlaceColumn
from deepclust.kinds.tables.preparer import WIDE_COLUMNS, TablePreparer
from deepclust.rows import Rows, sample, taken
from deepclust.stages.prepare import Prepare
from deepclust.tags import tagged

MAX_SHOWN_COLUMNS, MAX_AMOUNTS = 14, 30
NAMING_ROWS = 3_000
ROLE_REMARKS = {
    "amount": "skewed, so taken on a log scale",
    "date": "as a point in time",
    "clock": "a time of day, which wraps at midnight",
}


class Table(TablePreparer):
    """A DataFrame or a 2-D array. `TablePreparer` has its parameters and attributes."""

    def claims(self, path: Path, options: ReadOptions) -> bool:
        return True

    def parts(self, path: Path, options: ReadOptions) -> Iterator[Dataset]:
        if options.text and not options.new:
            raise InputError(
                "--text clusters by a text alone, so it does not go with a table's model or kind."
            )
        if not hasattr(self, "columns_"):
            return table_parts(path, options)
        columns = {column_key(column.name): column for column in self.columns_}

        def may_convert(name: str, mark: str | None) -> bool:
            """Leave as text what training spelt in another way, for its own parser to read."""
            column = columns.get(column_key(name))
            if column is None:
                return True
            parser = getattr(column, "parser_", None)
            return isinstance(parser, NumberParser) and (options.decimal or parser.decimal) == (mark or ".")

        needed = frozenset({*map(column_key, self._sources), *self._vector_lengths()})
        return table_parts(path, options, ColumnRequest(needed=needed, may_convert=may_convert))

    def recognises(self, data: Any) -> bool:
        return True

    def rows(self, data: Any) -> Tabular:
        if not hasattr(self, "columns_"):
            return as_table(data)
        if isinstance(data, pd.Series) and self.named_ and self._sources[0] in data.index:
            data = data.to_dict()  # One row of a frame.
        return as_table(data, set(self._sources), self._vector_lengths())

    def for_fit(self, prepare: Prepare, fewest: int, most: int | None) -> "Table":
        has_text = type(self) is Table and "text" in (prepare.roles or {}).values()
        return tagged("part/table_with_text")(**self.get_params()) if has_text else self

    def _vector_lengths(self) -> dict[str, int]:
        """Return the length of each column of vectors that is in use, by its `column_key`."""
        places = [re.fullmatch(r"(.*)\[(\d+)\]", name) for name, *_ in self.roles_ if name.endswith("]")]
        lengths = {column_key(place[1]): int(place[2]) + 1 for place in places if place}
        used = {column_key(column.name.rpartition("[")[0]) for column in self.columns_} if lengths else set()
        return {name: length for name, length in lengths.items() if name in used}

    def details(self, rows: Tabular, positions: np.ndarray) -> list[dict[str, str]]:
        if not len(positions):
            return []
        frame = self._with_names(taken(rows, positions))
        names = [name for column in self.columns_[:MAX_SHOWN_COLUMNS] for name in sources_of(column)]
        shown = {name: list(map(_shown, self.source_cells(frame, name).column.tolist())) for name in names}
        return [dict(zip(shown, row, strict=True)) for row in zip(*shown.values(), strict=True)]

    def cells(self, rows: Tabular) -> pd.DataFrame:
        return self._with_names(rows)

    def draw_clusters(self, *_: Any) -> None:
        """Columns of different units make no curve, and the profiles say more."""

    def measures(self, data: Dataset) -> list[Measure]:
        measures = [measuring.of_column(column, cells) for column, cells in self.columns(data.rows)]
        return measuring.with_short_names(measures)

    def _described_rows(self, n_rows: int) -> np.ndarray | None:
        """Return the rows that names are found from. A very wide table's columns make no names."""
        return sample(n_rows, NAMING_ROWS, seed=0) if len(self.columns_) <= WIDE_COLUMNS else None

    def names(
        self, rows: Rows, labels: np.ndarray, clusters: list[list[int]], taken: list[list[str]]
    ) -> list[dict[int, str]]:
        some = self._described_rows(len(labels))
        if some is None:
            return super().names(rows, labels, clusters, taken)
        measures = self.measures(Dataset(name="", rows=rows).at(some))
        return [names_for(measures, *level) for level in zip(labels[some].T, clusters, taken, strict=True)]

    def restated_columns(self, data: Dataset, labels: np.ndarray) -> list[str]:
        some = self._described_rows(len(labels))
        return [] if some is None else restated_columns(self.measures(data.at(some)), labels[some])

    def adds_up(self, column: Column) -> bool:
        """Say whether a column's sum over rows means something."""
        return self.named_ and measuring.adds_up(column)

    def amounts(self, data: Dataset) -> list[Measure]:
        amounts = ((column, cells) for column, cells in self.columns(data.rows) if self.adds_up(column))
        return [measuring.of_column(*each) for each in itertools.islice(amounts, MAX_AMOUNTS)]

    def places(self, rows: Rows) -> np.ndarray | None:
        return next(
            (column.read(cells) for column, cells in self.columns(rows) if column.role == "place"), None
        )

    def reasons(self, data: Dataset, values: np.ndarray, nearest: np.ndarray) -> list[str]:
        scale = self.prepare_.gain * self._feature_weights()
        columns = list(self.columns(data.rows))
        return measuring.reasons(columns, values - nearest, nearest / scale, standardised=not self.shared_)

    def describe(self) -> list[tuple[str, ...]]:
        columns = {column.name: column for column in self.columns_}
        weights = self._weights
        lines: list[tuple[str, ...]] = []
        for name, role, reason in self.roles_:
            remarks = self._remarks(columns[name]) if name in columns else []
            if name in weights:
                remarks.append(f"weighted {weights[name]:g}")
            lines.append((name, role, ", ".join(filter(None, [*remarks, reason.strip()]))))
        return lines

    def _remarks(self, column: Column) -> list[str]:
        """Return how a column is read and scaled, and how many blanks it had."""
        if isinstance(column, CategoryColumn):
            remarks = [counted(column.width, "value")]
        elif isinstance(column, PlaceColumn):
            remarks = []
        elif column.discrete_:
            remarks = [column.parser_.remark, "few steps, so weighed like a category"]
        elif self.shared_:
            remarks = [column.parser_.remark, "on one scale with the others"]
        else:
            remarks = [column.parser_.remark, ROLE_REMARKS.get(column.role, "")]
        if share := self.blanks_.get(column.name):
            filling = " and set to the median" if isinstance(column, NumberColumn) else ""
            remarks.append(f"{share:.1%} blank{filling}")
        return remarks


def _shown(cell: object) -> str:
    if pd.isna(cell):
        return ""
    return short(in_full(cell) if isinstance(cell, float) else cell, 40)
