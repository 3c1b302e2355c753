"""What the parsers of numbers, dates and times have in common."""

from typing import Self

import numpy as np

from deepclust.io.cells.column import Cells

MIN_PARSED_SHARE = 0.8
"""The share of a column's filled cells that a parser must be able to read for the column to be of
its type.
"""


class ColumnParser:
    """How a column spells its values. It is saved with a model, so that no new batch is guessed at."""

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        """Return the parser for this column, or None if the column is not of this type."""
        raise NotImplementedError

    def read(self, cells: Cells) -> np.ndarray:
        """Return a number for each row, with NaN for a blank and for a cell that cannot be read."""
        raise NotImplementedError

    def check(self, cells: Cells) -> None:
        """Raise `InputError` if a new batch shows that `read` would misread it."""

    @property
    def remark(self) -> str:
        """What the user should know of how the column is read."""
        return ""
