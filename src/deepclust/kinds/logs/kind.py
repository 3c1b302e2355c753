"""Logs as a kind of data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from deepclust.errors import InputError, counted
from deepclust.io.cells.column import Cells
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.cells.words import column_key, find_column
from deepclust.io.dataset import Dataset
from deepclust.io.frames import Tabular, as_table, with_locale
from deepclust.io.options import ReadOptions
from deepclust.io.parts import ColumnRequest, Part
from deepclust.io.sampling import draw_sample
from deepclust.io.tables import ids_in, set_apart, table_parts
from deepclust.kinds.logs.grouping import Events
from deepclust.kinds.logs.summary import Derived, Field, Summary, carried_field
from deepclust.kinds.tables.columns import Column
from deepclust.kinds.tables.kind import Table
from deepclust.kinds.tables.roles import Finding, infer_role, is_skewed
from deepclust.rows import sample
from deepclust.stages.prepare import Prepare

SURVEYED_LINES = 20_000
SUMMARY = "deepclust.summary"
"""The key in a frame's `attrs` that marks it as a log's rows, and says how they were derived."""


class Log(Table):
    """A log of events, such as purchases, as a table with one row for each value of a column.

    A model of this kind takes whole logs, and gives a label for each of those values, in their order.

    Parameters
    ----------
    per
        The column that says whose each line is.
    time
        The column of the events' dates. By default it is the only column of dates.
    ignore
        Columns of the log to leave out.
    summary
        In a refit, what the earlier model derived.

    Examples
    --------
    >>> import pandas as pd
    >>> orders = pd.DataFrame({"customer": ["a", "b", "a"], "amount": [5.0, 7.0, 20.0]})
    >>> Log(per="customer").rows(orders)["total amount"].to_dict()
    {'a': 25.0, 'b': 7.0}
    """

    per: str | None = None
    time: str | None = None
    ignore: Sequence[str] = ()
    summary: Summary | None = None

    @property
    def _summary(self) -> Summary | None:
        return getattr(self, "summary_", self.summary)

    def claims(self, path: Path, options: ReadOptions) -> bool:
        return options.per is not None

    def recognises(self, data: Any) -> bool:
        return isinstance(data, pd.DataFrame) and SUMMARY in data.attrs

    def parts(self, path: Path, options: ReadOptions) -> Iterator[Dataset]:
        per = _checked_per(options)
        spelling = options.for_spelling()
        as_spelt = ColumnRequest(may_convert=lambda *_: False) if self._summary else ColumnRequest()
        request = replace(as_spelt, verbatim=frozenset([column_key(per)]), needed=frozenset())
        survey = draw_sample(table_parts(path, spelling, request), 0, SURVEYED_LINES).dataset
        in_log = {column_key(name): name for name in survey.rows}
        named = [each for each in (options.labels, options.known, *options.describe) if each is not None]
        carried = [in_log[column_key(name)] for name in named if column_key(name) in in_log]
        ignored = [in_log[column_key(name)] for name in options.ignore if column_key(name) in in_log]
        lines = survey.rows.drop(columns=[*carried, *ignored])
        time = None if options.time is None else str(options.time)
        summary = self._summary or Summary.learn(lines, find_column(per, lines.columns), time)

        derived_ignored = [name for name in options.ignore if column_key(name) not in in_log]
        of_rows = ReadOptions(**options.get_params(deep=False) | {"time": None, "ignore": derived_ignored})
        described = set(map(column_key, options.describe))
        kept = [
            carried_field(Cells(survey.rows[name]), is_described=column_key(name) in described)
            for name in dict.fromkeys(carried)
        ]
        whole_log = (part.rows for part in table_parts(path, spelling, request))
        for frame, notes in _grouped(whole_log, summary, kept):
            found = set_apart(Part(frame, np.arange(len(frame)), notes=notes), path.name, of_rows)
            yield replace(
                found, ids=frame.index.to_numpy(object), lines=None, notes=survey.remarks + found.notes
            )

    def line_ids(self, path: Path, options: ReadOptions) -> pd.Series:
        per = _checked_per(options)
        request = ColumnRequest(verbatim=frozenset([column_key(per)]), needed=frozenset())
        return pd.concat(
            pd.Series(ids_in(part.rows[find_column(per, part.rows.columns)]), part.lines).str.strip()
            for part in table_parts(path, options.for_spelling(), request)
        )

    def dataset(self, data: Any) -> Dataset:
        rows = self.rows(data)
        return Dataset(name="the log", rows=rows, ids=rows.index.to_numpy(object))

    def rows(self, data: Any) -> pd.DataFrame:
        """Return the table that is derived from a log, indexed by the values of `per`."""
        if self.recognises(data):
            return data
        lines = as_table(data)
        if not isinstance(lines, pd.DataFrame) or not (self._summary or self.per):
            raise InputError(
                'A log is a frame with a column that says whose each line is: Log(per="customer").'
            )
        lines = with_locale(lines)
        summary = self._summary
        if summary is None:
            some = lines.iloc[sample(len(lines), SURVEYED_LINES, seed=0)]
            some = some.drop(columns=[find_column(name, lines.columns) for name in self.ignore])
            summary = Summary.learn(some, find_column(self.per, lines.columns), self.time)
        return pd.concat(frame for frame, _ in _grouped([lines], summary, []))

    def fit(self, table: Tabular, prepare: Prepare) -> Self:
        assert isinstance(table, pd.DataFrame)
        summary = table.attrs[SUMMARY]
        self.summary_ = replace(summary, derived=[each for each in summary.derived if each.name in table])
        return super().fit(table, prepare)

    def successor(self) -> Self:
        return super().successor().set_params(summary=self.summary_)

    def _derived(self, name: str) -> Derived:
        return next(each for each in self.summary_.derived if each.name == name)

    def _infer(self, cells: Cells) -> Finding:
        """What is counted or added up is a quantity, though it may look like an ID."""
        if not cells.typed or cells.column.nunique() < 2:
            return infer_role(cells)
        values = cells.column.dropna().abs().to_numpy()
        is_amount = self._derived(cells.name).statistic != "share" and is_skewed(values)
        return Finding("amount" if is_amount else "number", "", NumberParser())

    def _remarks(self, column: Column) -> list[str]:
        return (
            [self._derived(column.name).meaning, *super()._remarks(column)] if column.role != "place" else []
        )

    def adds_up(self, column: Column) -> bool:
        return column.role != "place" and self._derived(column.name).statistic in ("count", "sum")

    def check_batch(self, table: Tabular) -> None:
        """Its lines were checked as they were read."""


def _checked_per(options: ReadOptions) -> str:
    if options.per is None:
        raise InputError("A log needs --per, with the column that says whose each line is.")
    is_other_id = options.id is not None and column_key(options.id) != column_key(options.per)
    if is_other_id or options.text or options.series_rows:
        raise InputError(
            "--per names the rows and sums up their lines, so leave out --id, --text and --series-rows."
        )
    return str(options.per)


def _grouped(
    lines: Iterable[pd.DataFrame], summary: Summary, carried: list[Field]
) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """Yield a log's rows in parts, each with its notes. What to derive is learned, unless it is known."""
    with Events(summary, carried) as events:
        for part in lines:
            events.add(part)
        summary = summary if summary.derived else events.learned()
        notes = [f"Each row sums up the lines of one {summary.per}."]
        if events.n_unowned:
            notes.append(f"Left out {counted(events.n_unowned, 'line')} with no {summary.per}.")
        for frame in events.grouped(summary.derived):
            frame.attrs[SUMMARY] = summary
            yield frame, notes
