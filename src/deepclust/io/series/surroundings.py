"""Recordings as rows: one for each reading, which stands for the window around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from deepclust.io.dataset import Dataset
from deepclust.io.series.readings import Readings
from deepclust.io.series.timing import usual_interval

PAUSE = 10
"""After so many intervals with no reading, the recording counts as paused."""


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A sequence with the (channels, width) window around each reading of some recordings.

    Attributes
    ----------
    readings
        (readings, channels), with the recordings end to end, and NaN for a gap.
    ends
        Where each recording ends.
    ranks
        Where each row is among the readings. Rows keep the input's order, and readings are in order of time.
    channels
        Their names, if they have any.
    """

    readings: np.ndarray
    ends: np.ndarray
    ranks: np.ndarray
    channels: Sequence[str] = ()
    width: int = 32

    def __len__(self) -> int:
        return len(self.readings)

    def __getitem__(self, row: int) -> np.ndarray:
        position = self.ranks[row]
        recording = np.searchsorted(self.ends, position, side="right")
        first = self.ends[recording - 1] if recording else 0
        start = max(min(position - self.width // 2, self.ends[recording] - self.width), first)
        return self.readings[start : min(start + self.width, self.ends[recording])].T

    @property
    def recordings(self) -> list[np.ndarray]:
        """Each recording's (readings, channels)."""
        return np.split(self.readings, self.ends[:-1])


def each_reading(readings: Readings) -> Dataset:
    """Return a row for each reading. It lasts until the next, unless a pause follows."""
    table = readings.table
    order = np.concatenate(readings.groups)
    ranks = order.argsort()
    ends = np.cumsum([len(group) for group in readings.groups])
    interval = usual_interval(readings.times[max(readings.groups, key=len)])
    gaps = np.diff(readings.times[order], append=np.inf)
    gaps[ends - 1] = np.inf
    durations = np.where(gaps > PAUSE * interval, interval, gaps)[ranks]
    written = readings.written.to_numpy()
    return replace(
        table,
        rows=Surroundings(table.rows[order], ends, ranks, table.channels),
        times=np.c_[readings.times, readings.times + durations],
        spans=pd.DataFrame({"start": written, "end": written}),
    )
