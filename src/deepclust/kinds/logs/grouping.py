"""Grouping a log of any size with DuckDB, which spills to the disk.

The queries name only columns of our own, f0, f1 and so on. A user's values are bound as parameters.
"""

import math
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells, categories
from deepclust.io.cells.words import find_column
from deepclust.io.tables import ids_in
from deepclust.kinds.logs.summary import Derived, Field, Summary
from deepclust.kinds.tables.batches import check_quantities
from deepclust.progress import watcher
from deepclust.rows import MIN_SHARED

MEMORY_LIMIT = "600MB"
VALUES_AT_ONCE = 10_000_000
"""A median holds all of its values, so the customers are grouped in buckets of about this many."""
PART_ROWS = 20_000
LINES_TO_JUDGE_BY = 1_000_000
MAX_SHARES, MIN_SHARE = 8, 0.02
OWN_VALUE_SHARE = 0.95
"""A column is about the customer, and not the event, if this share of customers have one value in it."""
DIGITS = "%.10g"
"""A sum's last digits depend on the order of the lines, so they are dropped."""
_AGGREGATES = {
    "count": "count(*)",
    "recency": "$end - max({})",
    "span": "max({0}) - min({0})",
    "sum": "coalesce(fsum({}), 0)",
    "median": "median({})",
    "distinct": "count(DISTINCT {})",
    "share": "avg(coalesce({} = ${value}, false)::INT)",
    "commonest": "list_mode(list({0} ORDER BY {0}) FILTER ({0} IS NOT NULL))",
}


class Events:
    """A log's lines as numbers and words in a database. A `with` block deletes that.

    Parameters
    ----------
    carried
        Columns that are not summed up, of which each customer keeps the median or the commonest value.

    Attributes
    ----------
    n_unowned
        How many lines have no customer.
    """

    def __init__(self, summary: Summary, carried: Sequence[Field] = ()) -> None:
        import duckdb

        self._summary = summary
        self._carried = carried
        self._stack = ExitStack()
        spill = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="deepclust-"))
        settings: Any = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": spill,
            "preserve_insertion_order": False,
        }
        settings |= {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        self._database = self._stack.enter_context(duckdb.connect(config=settings))
        self._database.execute("SET enable_progress_bar = false")
        names = [each.name for each in summary.fields] + [
            " × ".join(summary.product or ()),
            *(each.name for each in carried),
        ]
        self._columns = {name: f"f{position}" for position, name in enumerate(dict.fromkeys(names))}
        self._n_lines = 0
        self.n_unowned = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def add(self, lines: pd.DataFrame) -> None:
        """Add some lines."""
        summary = self._summary
        ids = pd.Series(ids_in(lines[find_column(summary.per, lines.columns)]), dtype="str").str.strip()
        values = {each.name: self._read(each, lines) for each in summary.fields}
        if summary.product:
            values[" × ".join(summary.product)] = np.multiply(*(values[name] for name in summary.product))
        for each in self._carried:
            values.setdefault(each.name, self._read(each, lines) if each.parser else ids_in(lines[each.name]))
        columns = {"id": pa.array(ids)} | {
            self._columns[name]: _with_nulls(each) for name, each in values.items()
        }
        is_owned = ~ids.str.lower().isin(["", "nan", "null", "n/a", "none", "na"]).to_numpy()
        self._database.register("part", pa.table(columns).filter(is_owned))
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS events AS FROM part LIMIT 0; INSERT INTO events FROM part"
        )
        self._n_lines += int(is_owned.sum())
        self.n_unowned += int((~is_owned).sum())
        watcher().advance(self._n_lines, 0)

    def _read(self, field: Field, lines: pd.DataFrame) -> np.ndarray:
        cells = Cells(lines[find_column(field.name, lines.columns)])
        if field.parser is None:
            return categories(cells)
        return check_quantities(field.parser, cells, "date" if field.use == "time" else "number")

    def _query(self, query: str, **parameters: object) -> list[tuple[Any, ...]]:
        return self._database.execute(query, parameters).fetchall()

    def learned(self) -> Summary:
        """Return the summary with what is worth deriving from these lines."""
        self._check_not_empty()
        fields = [each for each in self._summary.fields if each.use != "time"]
        own = [
            each.name
            for each in fields
            if each.name not in (self._summary.product or ()) and self._is_own(each)
        ]
        serial = [each.name for each in fields if each.use == "code" and self._never_repeats(each)]
        derived = [each for each in self._summary.candidates() if each.field not in (*own, *serial)]
        for field in fields:
            if field.name in own and field.use != "code":
                derived.append(_own_value(field))
            elif field.use == "category":
                derived += self._shares(field.name)
        return replace(self._summary, derived=derived)

    def _check_not_empty(self) -> None:
        if not self._n_lines:
            raise InputError(f"No line has a value in column {self._summary.per!r}.")

    def _is_own(self, field: Field) -> bool:
        column = self._columns[field.name]
        [(share,)] = self._query(
            f"SELECT avg(is_same::INT) FROM (SELECT min({column}) = max({column}) AS is_same FROM events "
            f"GROUP BY id HAVING count({column}) > 1)"
        )
        return share is not None and share >= OWN_VALUE_SHARE

    def _never_repeats(self, field: Field) -> bool:
        """Say whether a code only numbers the lines. In a large log, one bucket of customers is asked."""
        n_buckets = math.ceil(self._n_lines / LINES_TO_JUDGE_BY)
        [(is_serial,)] = self._query(
            f"SELECT count(DISTINCT {self._columns[field.name]}) = count(*) AND count(*) > 0 "
            f"FROM events WHERE hash(id) % {n_buckets} = 0"
        )
        return bool(is_serial)

    def _shares(self, name: str) -> list[Derived]:
        """Return a share for each common value. Of two values, one's share says it all."""
        column = self._columns[name]
        counts = self._query(
            f"SELECT {column}, sum(n), count(*) FROM (SELECT {column}, count(*) AS n FROM events "
            f"WHERE {column} IS NOT NULL GROUP BY id, {column}) "
            f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MAX_SHARES}"
        )
        common = [
            value
            for value, n_lines, n_ids in counts
            if n_lines >= MIN_SHARE * self._n_lines and n_ids >= MIN_SHARED
        ]
        return [
            Derived(f"{name} {value} share", "share", name, value)
            for value in common[: 1 if len(counts) == 2 else None]
        ]

    def grouped(self, derived: Sequence[Derived]) -> Iterator[pd.DataFrame]:
        """Yield a row for each customer, in the order of their IDs, which are the index."""
        self._check_not_empty()
        columns = [*derived, *map(_own_value, self._carried)]
        expressions, parameters = [], {}
        for position, each in enumerate(columns):
            expression = _AGGREGATES[each.statistic].format(
                self._columns.get(each.field), value=f"v{position}"
            )
            if each.statistic == "sum":
                expression = f"printf('{DIGITS}', {expression})::DOUBLE"
            elif each.statistic == "share":
                parameters[f"v{position}"] = each.value
            elif each.statistic == "recency":
                [(parameters["end"],)] = self._query(f"SELECT max({self._columns[each.field]}) FROM events")
            expressions.append(f"{expression} AS d{position}")
        n_buckets = math.ceil(self._n_lines * len(columns) / VALUES_AT_ONCE)
        for bucket in range(n_buckets):
            start = "INSERT INTO summary" if bucket else "CREATE TABLE summary AS"
            select = (
                f"SELECT id, {', '.join(expressions)} FROM events WHERE hash(id) % {n_buckets} = {bucket}"
            )
            self._database.execute(f"{start} {select} GROUP BY id", parameters)
        rows = self._database.sql("FROM summary ORDER BY try_cast(id AS DOUBLE), id")
        for batch in rows.to_arrow_reader(PART_ROWS):
            frame = batch.to_pandas().set_index("id").rename_axis(self._summary.per)
            yield frame.set_axis([each.name for each in columns], axis=1)


def _own_value(field: Field) -> Derived:
    return Derived(field.name, "median" if field.parser else "commonest", field.name)


def _with_nulls(values: np.ndarray) -> pa.Array:
    if values.dtype.kind == "f":
        return pa.array(values, from_pandas=True)
    return pa.array(values, pa.string(), mask=values == "")
