"""Ways to compare the windows of a recording, which is (readings, channels) and standardised."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.signal import fftconvolve, find_peaks

from deepclust.rows import evenly

WIDTHS = (8, 16, 32, 64, 128, 256, 512, 2_048)
LEVEL_WIDTHS = (8, 16, 32, 64, 256)
MIN_WINDOWS = 16
"""A width is tried if the recording is this many times as long."""
SHAPE_POINTS = 16
FEW_CHANNELS, MAX_CHANNELS = 4, 32
"""Past the first, each channel's own shape is looked at for every other width. Past the second, for none."""
SPREAD_FLOOR = 0.01
SCALING_WINDOWS, MIN_SCALE = 2_000, 0.05
MAX_CYCLE, MIN_CYCLES, CYCLE_READINGS = 1_000, 5, 50_000
CYCLE_PROMINENCE, NEARLY_AS_PROMINENT = 0.5, 0.8


def _sums(values: np.ndarray) -> np.ndarray:
    return np.pad(values.cumsum(axis=0), ((1, 0), (0, 0)))


class RunningSums:
    """The sums of a recording's values, squares and steps, from which any window's means follow at once."""

    def __init__(self, readings: np.ndarray) -> None:
        self.values = _sums(readings)
        self.squares = _sums(np.square(readings))
        self.steps = _sums(np.abs(np.diff(readings, axis=0, prepend=readings[:1])))

    def __len__(self) -> int:
        return len(self.values) - 1


@dataclass(frozen=True, eq=False)
class WindowFeatures:
    """Windows of one width, as points.

    Attributes
    ----------
    channels
        Those whose shape is compared. With none, every channel's level, spread and roughness are.
    scales
        What each feature is divided by.
    """

    width: int
    channels: tuple[int, ...] = ()
    scales: np.ndarray | float = 1.0

    def at(self, sums: RunningSums, middles: np.ndarray) -> np.ndarray:
        """Return a point for the window around each of these readings, or the nearest that is whole."""
        width = min(self.width, len(sums))
        starts = (middles - width // 2).clip(0, len(sums) - width)
        features = self._shapes(sums, starts, width) if self.channels else _levels(sums, starts, width)
        return (features / self.scales).astype(np.float32)

    def _shapes(self, sums: RunningSums, starts: np.ndarray, width: int) -> np.ndarray:
        """Return each window averaged down to a few points, and z-normalised."""
        edges = np.linspace(0, width, min(self.width, SHAPE_POINTS) + 1).astype(int)
        totals = sums.values[(starts[:, None] + edges)[..., None], list(self.channels)]
        points = np.diff(totals, axis=1) / np.diff(edges).clip(1)[:, None]  # (windows, points, channels)
        points -= points.mean(axis=1, keepdims=True)
        return (points / (points.std(axis=1, keepdims=True) + 1e-6)).reshape(len(starts), -1)

    def scaled_for(self, sums: RunningSums) -> Self:
        """Return it with each feature in units of its usual change from a window to the next but one."""
        middles = evenly(len(sums) - 2 * self.width, SCALING_WINDOWS)
        before, after = self.at(sums, middles), self.at(sums, middles + 2 * self.width)
        usual_change = np.quantile(np.abs(after - before), 0.75, axis=0)
        return replace(self, scales=np.maximum(usual_change, MIN_SCALE * before.std(axis=0) + 1e-6))


def _levels(sums: RunningSums, starts: np.ndarray, width: int) -> np.ndarray:
    level, square, step = ((each[starts + width] - each[starts]) / width for each in vars(sums).values())
    spread = np.sqrt((square - np.square(level)).clip(0))
    return np.hstack([level, np.log(spread + SPREAD_FLOOR), np.log(step.clip(0) + SPREAD_FLOOR)])


def candidate_features(sums: RunningSums) -> Iterator[WindowFeatures]:
    """Yield every way to compare this recording's windows that is worth a try."""
    channels = tuple(range(sums.values.shape[1]))
    for position, width in enumerate(WIDTHS):
        if width * MIN_WINDOWS > len(sums):
            return
        yield WindowFeatures(width, channels[:MAX_CHANNELS])
        is_tried_alone = len(channels) <= FEW_CHANNELS or (position % 2 and len(channels) <= MAX_CHANNELS)
        if len(channels) > 1 and is_tried_alone:
            yield from (WindowFeatures(width, (channel,)) for channel in channels)
        if width in LEVEL_WIDTHS:
            yield WindowFeatures(width).scaled_for(sums)


def cycle_length(channel: np.ndarray) -> int:
    """Return the lag of the first of the most prominent peaks in the autocorrelation, or 0 if it has none."""
    values = channel[:CYCLE_READINGS] - channel[:CYCLE_READINGS].mean()
    lagged = fftconvolve(values, values[::-1])[len(values) - 1 :][: min(len(values) // MIN_CYCLES, MAX_CYCLE)]
    lags, peaks = find_peaks(lagged / (lagged[0] + 1e-30), prominence=CYCLE_PROMINENCE)
    if not len(lags):
        return 0
    return int(lags[peaks["prominences"] >= NEARLY_AS_PROMINENT * peaks["prominences"].max()][0])
