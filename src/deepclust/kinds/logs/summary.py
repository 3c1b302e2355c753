"""What is derived from a log's columns for each customer, or whatever else has events."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.parser import ColumnParser
from deepclust.io.cells.words import find_column
from deepclust.kinds.tables.identifiers import numbers_things
from deepclust.kinds.tables.roles import FREE_TEXT, MAX_CATEGORIES, infer_role

Statistic = Literal["count", "recency", "span", "sum", "median", "distinct", "share", "commonest"]
SPENT = "spent"
_QUANTITY = re.compile(r"(?i)quantity|qty|units\b|pieces|menge|anzahl|quantit|cantidad|^count$|items$")
_PRICE = re.compile(r"(?i)price|preis|prix|precio|unit.?cost")
_TOTAL = re.compile(r"(?i)total|gesamt|line")
_NOT_ADDITIVE = re.compile(
    r"(?i)rating|rate\b|score|stars|(?<![a-z])age\b|temp|percent|pct|ratio|lat|lon|year|balance"
)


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
        fields = [field for name in lines if name != per and (field := _field(Cells(lines[name])))]
        dates = [each.name for each in fields if each.use == "time"]
        if time is None and len(dates) > 1:
            raise InputError(
                f"The log has several dates: {', '.join(dates)}. Name the events' own with --time."
            )
        if time is not None and time not in dates:
            raise InputError(f"Column {time!r} has no dates, so it cannot be the log's --time.")
        fields = [each for each in fields if each.use != "time" or each.name == (time or dates[0])]
        numbers = [each.name for each in fields if each.use in ("amount", "number")]
        quantity = next(filter(_QUANTITY.search, numbers), None)
        price = next((name for name in numbers if _is_unit_price(name) and name != quantity), None)
        return cls(per, fields, (quantity, price) if quantity and price else None, [])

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


def _is_unit_price(name: str) -> bool:
    return bool(_PRICE.search(name)) and not _TOTAL.search(name)


def _field(cells: Cells) -> Field | None:
    """Return a column's use, or None if it has none."""
    found = infer_role(cells)
    if found.role == "date":
        return Field(cells.name, "time", found.parser)
    if found.role == "category":
        return Field(
            cells.name,
            "code" if numbers_things(cells.name) and len(cells.values) > MAX_CATEGORIES else "category",
        )
    if found.role == "ignore":
        names_things = numbers_things(cells.name) and found.reason != FREE_TEXT
        return Field(cells.name, "code") if names_things else None
    if found.role == "clock":
        return None
    unit = getattr(found.parser, "unit", "") or ""
    adds_up = not (
        _is_unit_price(cells.name) or _NOT_ADDITIVE.search(cells.name) or "%" in unit or "°" in unit
    )
    return Field(cells.name, "amount" if adds_up and found.role != "ordinal" else "number", found.parser)
