"""What the ways of writing numbers, dates and times have in common."""

from typing import Self

import numpy as np

from deepclust.kinds.cells.words import Cells

ENOUGH = 0.8
"""The share of a column's filled cells that must be spelt in one way for the column to be."""


class Spelling:
    """How a column writes its values. It is saved with a model, so that no new batch is guessed at."""

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        """Return how the column is spelt, or None if it is not of this sort."""
        raise NotImplementedError

    def read(self, cells: Cells) -> np.ndarray:
        """Return a number for each row, with NaN for a blank and for a cell that is not so spelt."""
        raise NotImplementedError

    def check(self, cells: Cells) -> None:
        """Raise `InputError` if a new batch shows that `read` would misread it."""

    @property
    def remark(self) -> str:
        """What the user should know of how the column is read."""
        return ""
