"""A table's columns in their own units: as measures, and as the reasons for outliers."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from deepclust.describing.measures import DAY, MAX_TITLE, Measure, figures, moment, short_names
from deepclust.describing.places import kilometres
from deepclust.drawing import short
from deepclust.io.cells.column import Cells, first_spellings
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.cells.units import currency
from deepclust.kinds.tables.columns import CategoryColumn, ClockColumn, Column, NumberColumn, column_for
from deepclust.kinds.tables.identifiers import CODE_DIGITS
from deepclust.kinds.tables.places import PlaceColumn
from deepclust.kinds.tables.roles import AN_ID, Finding, infer_role

SATURDAY = 5
_MONEY = re.compile(r"(?i)spen[dt]|revenue|sales|amount|income|total|profit|cost|charges|umsatz")
_RATE = re.compile(
    r"(?i)(?<![a-z])(rate|ratio|mean|avg|average|median|per|pct|prc|percent|share|score|age|days)(?![a-z])|freq"
)
ROUNDING = 1e-5
"""What is left of a zero, as a share of the spread, after it has been scaled to float32 and back."""
SECOND_REASON = 0.6
"""An outlier's second farthest column is named too, if it is at least this part as far as the first."""


def of_column(column: Column, cells: Cells) -> Measure:
    """Return a column's measure."""
    if isinstance(column, CategoryColumn):
        return Measure(column.name, first_spellings(cells), "category")
    if isinstance(column, PlaceColumn):
        places = column.read(cells)
        return Measure(
            column.name, kilometres(places, column.centre), unit="km from the centre", places=places
        )
    if column.role in ("date", "clock", "duration"):
        return Measure(column.name, column.read(cells), column.role)
    if column.role == "ordinal":
        return Measure(column.name, column.read(cells), answers=getattr(column.parser_, "answers", {}))
    unit = getattr(column.parser_, "unit", "") or ""
    return Measure(column.name, column.read(cells), unit=unit, adds_up=adds_up(column))


def adds_up(column: Column) -> bool:
    """Say whether a column is an amount: skewed, or by its unit or its name money, and no rate or average."""
    if not isinstance(column, NumberColumn) or column.role not in ("number", "amount"):
        return False
    unit = getattr(column.parser_, "unit", "") or ""
    is_amount = column.role == "amount" or currency(unit) or _MONEY.search(column.name)
    return bool(is_amount and unit != "%" and not _RATE.search(column.name))


def with_short_names(measures: list[Measure]) -> list[Measure]:
    """Return the measures of one table, with names that stay apart when they are cut short."""
    names = short_names([each.name for each in measures])
    return [replace(each, short_name=names[each.name]) if each.name in names else each for each in measures]


def of_frame(frame: pd.DataFrame) -> list[Measure]:
    """Return measures for columns that were not clustered by. A date also gives the part of the week."""
    measures = []
    for name in frame:
        cells = Cells(frame[name])
        found = infer_role(cells)
        if found.role == "ignore":
            parser = NumberParser.learn(cells) if cells.filled.any() else None
            if parser and found.reason == AN_ID and np.nanmax(parser.read(cells)) >= 10 ** (CODE_DIGITS - 1):
                parser = None  # The median of some phone numbers would be one person's.
            found = Finding("number", "", parser) if parser else Finding("category")
        measure = of_column(column_for(str(name), found), cells)
        measures.append(measure)
        if found.role == "date":
            days = np.where(
                pd.DatetimeIndex(moment(measure.values)).dayofweek >= SATURDAY, "weekend", "weekday"
            )
            measures.append(
                Measure(f"{name} (day)", np.where(measure.known, days, np.array(None)), "category")
            )
    return with_short_names(measures)


def reasons(
    columns: Sequence[tuple[Column, Cells]], gaps: np.ndarray, nearest: np.ndarray, *, standardised: bool
) -> list[str]:
    """Return the one or two columns in which each row is farthest from the `nearest` usual features."""
    ends = np.cumsum([column.width for column, _ in columns])[:-1]
    far = np.array([np.linalg.norm(block, axis=1) for block in np.split(gaps, ends, axis=1)]).T
    worst = np.argsort(-far, axis=1, kind="stable")[:, :2]
    named = np.take_along_axis(far, worst, axis=1) >= SECOND_REASON * far.max(axis=1, keepdims=True)
    blocks = np.split(nearest, ends, axis=1)
    names = short_names([column.name for column, _ in columns])
    texts = np.full(worst.shape, "", dtype=object)
    for position in np.unique(worst[named]):
        rows, ranks = np.nonzero(named & (worst == position))
        column, cells = columns[position]
        own = Cells(cells.column.iloc[rows])
        measure = replace(of_column(column, own), short_name=names.get(column.name, ""))
        texts[rows, ranks] = _contrasts(column, measure, blocks[position][rows], standardised=standardised)
    return ["; ".join(filter(None, row)) for row in texts]


def _contrasts(column: Column, measure: Measure, usual: np.ndarray, *, standardised: bool) -> list[str]:
    if isinstance(column, PlaceColumn) and measure.places is not None:
        gaps = (
            kilometres(own, column.place_at(other)) for own, other in zip(measure.places, usual, strict=True)
        )
        return [
            f"it has no {column.name}"
            if np.isnan(gap)
            else f"it lies {figures(float(gap), 2)} km from rows like it"
            for gap in gaps
        ]
    distances = [""] * len(usual)
    if isinstance(column, CategoryColumn):
        own = [short(word, MAX_TITLE) for word in measure.words]
        others = [column.categories_[row.argmax()] if row.any() else "none" for row in usual]
    else:
        own = ["blank" if np.isnan(value) else measure.spelt(value) for value in measure.values]
        if isinstance(column, ClockColumn):
            values = np.arctan2(*(usual * column.spread_ + column.centre_).T[::-1]) * DAY / (2 * np.pi)
        else:
            assert isinstance(column, NumberColumn)
            values = usual[:, 0] * column.spread_ + column.centre_
            values = np.where(np.abs(values) < ROUNDING * column.spread_, 0, values)
            values = np.sinh(values) * column.knee_ if column.knee_ else values
            if standardised and not column.discrete_:
                scale = " on a log scale" if column.knee_ else ""
                apart = np.abs(column.features(measure.values) - usual)[:, 0]
                distances = [f" ({figures(each, 2)} standard deviations{scale})" for each in apart]
        others = [measure.spelt(value.round() if measure.answers else value) for value in values]
    return [
        f"{measure.title} is {value}, where rows like it have {other}{distance}"
        for value, other, distance in zip(own, others, distances, strict=True)
    ]
