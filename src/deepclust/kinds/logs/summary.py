"""What is derived from a log's columns for each customer, or whatever else has events."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.epochs import EpochParser
from deepclust.io.cells.parser import ColumnParser
from deepclust.io.cells.words import find_column
from deepclust.kinds.logs.names import (
    names_code,
    names_non_additive,
    names_quantity,
    names_time,
    names_unit_price,
)
from deepclust.kinds.tables.roles import FREE_TEXT, MAX_CATEGORIES, Finding, infer_role

Statistic = Literal["count", "recency", "span", "sum", "median", "distinct", "share", "commonest"]
SPENT = "spent"


@dataclass(frozen=True, eq=False)
class Field:
    """One of a log's columns, and how it is read. With no parser, it is words.

    Attributes
    ----------
    use
        "time", "category", "amount" (which adds up), "number" (which does not), or "code" (which names a
        thing).
    """

    name: str
    use: Literal["time", "amount", "number", "category", "code"]
    parser: ColumnParser | None = None


@dataclass(frozen=True)
class Derived:
    """One column of the summary: a `statistic` of a `field`, and for a share, the `value` that is counted."""

    name: str
    statistic: Statistic
    field: str = ""
    value: str = ""

    @property
    def meaning(self) -> str:
        """How it is derived, in words."""
        return {
            "count": "the number of its lines",
            "recency": f"from its last {self.field} to the log's last",
            "span": f"from its first {self.field} to its last",
            "sum": f"the sum of {self.field}",
            "median": f"the median of {self.field}",
            "distinct": f"how many values of {self.field} it has",
            "share": f"the share of its lines with that {self.field}",
            "commonest": f"its own {self.field}",
        }[self.statistic]


@dataclass(frozen=True, eq=False)
class Summary:
    """How a log is summed up. It is learned once, so that every later log gives the same columns.

    Attributes
    ----------
    per
        The column that says whose each line is.
    product
        The quantity and the unit price whose product is the field "spent", if there are such.
    derived
        Empty until a log has been grouped, as that shows which columns are worth having.
    """

    per: str
    fields: list[Field]
    product: tuple[str, str] | None
    derived: list[Derived]

    @classmethod
    def learn(cls, lines: pd.DataFrame, per: str, time: str | None) -> Self:
        """Return how to read a log, given a sample of its lines with only the columns to use."""
        time = time and find_column(time, lines.columns)
        found = (_field(Cells(lines[name]), is_the_time=name == time) for name in lines if name != per)
        fields = [each for each in found if each]
        dates = [each.name for each in fields if each.use == "time"]
        if time is None and len(dates) > 1:
            raise InputError(
                f"The log has several dates: {', '.join(dates)}. Name the events' own with --time."
            )
        if time is not None and time not in dates:
            raise InputError(f"Column {time!r} has no dates, so it cannot be the log's --time.")
        fields = [each for each in fields if each.use != "time" or each.name == (time or dates[0])]
        numbers = [each.name for each in fields if each.use in ("amount", "number")]
        quantity = next(filter(names_quantity, numbers), None)
        price = next((name for name in numbers if names_unit_price(name) and name != quantity), None)
        if quantity is None or price is None:  # A price with no quantity is what the line cost, and adds up.
            return cls(per, fields, None, [])
        fields = [replace(each, use="number") if each.name == price else each for each in fields]
        return cls(per, fields, (quantity, price), [])

    def candidates(self) -> Iterator[Derived]:
        """Yield what may be derived, apart from the shares, whose values only the whole log shows."""
        yield Derived("events", "count")
        for field in sorted(self.fields, key=lambda each: each.use != "time"):
            if field.use == "time":
                yield Derived("days since last", "recency", field.name)
                yield Derived("days active", "span", field.name)
            elif field.use == "code":
                yield Derived(f"distinct {field.name}", "distinct", field.name)
            elif field.use != "category":
                if field.use == "amount":
                    yield Derived(f"total {field.name}", "sum", field.name)
                yield Derived(f"median {field.name}", "median", field.name)
        if self.product:
            spent = " × ".join(self.product)
            yield Derived(f"total {SPENT}", "sum", spent)
            yield Derived(f"median {SPENT}", "median", spent)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies a frame's attributes for every column that is taken from it.


def carried_field(cells: Cells, *, is_described: bool) -> Field:
    """Return how to read a column that is not clustered on. Only one to describe by can be a number."""
    field = _field(cells) if is_described else None
    return field if field and field.use in ("amount", "number") else Field(cells.name, "category")


def _field(cells: Cells, *, is_the_time: bool = False) -> Field | None:
    """Return a column's use, or None if it has none."""
    found = infer_role(cells)
    if found.role == "date":
        return Field(cells.name, "time", found.parser)
    if (is_the_time or names_time(cells.name)) and EpochParser.learn(cells):
        return Field(cells.name, "time", EpochParser())
    if _holds_codes(cells, found):
        return Field(cells.name, "code" if len(cells.values) > MAX_CATEGORIES else "category")
    if found.role == "category":
        return Field(cells.name, "category")
    if found.role in ("ignore", "clock"):
        return None
    return Field(cells.name, "amount" if _adds_up(cells, found) else "number", found.parser)


def _holds_codes(cells: Cells, found: Finding) -> bool:
    """Say whether a column has the numbers or the codes of invoices, products or the like."""
    if not names_code(cells.name) or found.reason == FREE_TEXT or found.role == "ordinal":
        return False
    if found.parser:
        return not np.nan_to_num(found.parser.read(cells) % 1).any()
    if found.role == "category":  # Names such as "Toys" get shares, however many they are.
        return any(character.isdigit() for character in "".join(cells.filled_texts))
    return len(cells.values) > MAX_CATEGORIES


def _adds_up(cells: Cells, found: Finding) -> bool:
    """Say whether a column's sum means something. That of ratings or of fractions does not."""
    assert found.parser is not None
    unit = getattr(found.parser, "unit", "") or ""
    if names_non_additive(cells.name) or found.role == "ordinal" or "%" in unit or "°" in unit:
        return False
    values = np.nan_to_num(found.parser.read(cells))
    are_fractions = values.min() >= 0 and values.max() <= 1 and (values % 1).any()
    return not are_fractions
