"""What a whole table shows of how its cells are spelt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

_ATTRIBUTE = "deepclust.locale"


@dataclass(frozen=True, kw_only=True)
class Locale:
    """What settles a cell such as 1.250 or 01/02/2024, where the rows at hand leave it open.

    It is found once, from the whole table, and every sample and chunk of that table carries it.

    Attributes
    ----------
    decimal, dayfirst
        What the user has stated.
    proven_decimal, proven_dayfirst
        What the table's cells prove.
    usual_decimal
        What files of its format have, or None if there is no telling.
    blanks
        The words that stand for a blank in its columns of numbers.
    fractions
        Whether a percentage is only the way in which a fraction is shown, as in a workbook.
    witnesses
        For each column, one cell of each form that it has. A form that only one row in a million has, such as
        a decimal comma, then counts in a sample too.
    """

    decimal: str | None = None
    dayfirst: bool | None = None
    proven_decimal: str | None = None
    proven_dayfirst: bool | None = None
    usual_decimal: str | None = "."
    blanks: Sequence[str] = ()
    fractions: bool = False
    witnesses: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)

    @property
    def mark(self) -> str | None:
        """The decimal mark of a column that proves none of its own."""
        return self.decimal or self.proven_decimal or self.usual_decimal

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies a frame's attributes for every column that is taken from it.


def locale_of(table: pd.DataFrame | pd.Series) -> Locale | None:
    """Return the locale of the table that these rows are from, if it is known."""
    return table.attrs.get(_ATTRIBUTE)


def set_locale(table: pd.DataFrame | pd.Series, locale: Locale | None) -> None:
    """Let a frame, and every column or slice that is taken from it, carry a locale."""
    table.attrs[_ATTRIBUTE] = locale
