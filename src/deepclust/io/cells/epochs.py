"""Times that are counted from 1970, as servers write them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from deepclust.describing.measures import DAY
from deepclust.io.cells.column import Cells
from deepclust.io.cells.dates import DAYS_PER_YEAR
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.cells.parser import ColumnParser

TICKS_PER_SECOND = (1e0, 1e3, 1e6, 1e9)
FIRST_DAY, LAST_DAY = ((year - 1970) * DAYS_PER_YEAR for year in (1980, 2100))
"""These are less than a thousandfold apart, so at most one unit puts a time between them."""


@dataclass(frozen=True)
class EpochParser(ColumnParser):
    """Reads Unix times in seconds, milliseconds, microseconds or nanoseconds, as days since 1970."""

    @classmethod
    def learn(cls, cells: Cells) -> Self | None:
        days = cls().read(cells)[cells.filled]
        return cls() if len(days) and np.isfinite(days).all() else None

    def read(self, cells: Cells) -> np.ndarray:
        ticks = NumberParser().read(cells)
        readings = [ticks / (per_second * DAY) for per_second in TICKS_PER_SECOND]
        return np.select([(days >= FIRST_DAY) & (days <= LAST_DAY) for days in readings], readings, np.nan)

    @property
    def remark(self) -> str:
        return "Unix time"
