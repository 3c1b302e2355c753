"""Putting a long table's readings in order, at even steps."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from deepclust.describing.measures import DAY, Scale
from deepclust.io.cells.clocks import ClockParser, DurationParser
from deepclust.io.cells.column import Cells
from deepclust.io.cells.dates import DateParser
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.cells.parser import ColumnParser

RATE_WINDOW, JITTER, STEADY_SHARE = 15, 0.1, 0.7
"""An interval is held against the median of 15 around it, of which 70% must be within a tenth of theirs."""
RATE_CHANGE, MIN_STEADY_RUN = 1.2, 20
"""A rate has changed if it differs by this factor, for this many readings."""
USUAL_QUANTILE = 0.4
"""A little under the median, so that it is still one step where half of the readings follow a gap."""
MAX_GRID_GROWTH = 10
"""If gaps would make a series more than this many times as long, its readings are just put end to end."""
LONG_PAUSE = 1.5
"""Times of day start after a pause that is this many times the usual one, and otherwise at midnight."""
MIN_ORDERED = 5
LEAP_YEAR = 366


def learn_times(cells: Cells) -> ColumnParser:
    """Return how a column of times is spelt."""
    sorts: tuple[type[ColumnParser], ...] = (DateParser, ClockParser, DurationParser, NumberParser)
    return next(filter(None, (sort.learn(cells) for sort in sorts)), NumberParser())


def scale_of(parser: ColumnParser) -> Scale:
    """Return what the numbers that a parser reads stand for."""
    scales: dict[type, Scale] = {DateParser: "date", ClockParser: "clock", DurationParser: "duration"}
    return scales.get(type(parser), "number")


def usual_interval(times: np.ndarray) -> float:
    """Return the time from one reading to the next, where some readings may be missing."""
    intervals = np.diff(times)
    if not len(intervals):
        return 1.0
    rough = np.quantile(intervals, USUAL_QUANTILE, method="lower")
    return float(intervals[np.round(intervals / rough) == 1].mean())


def steady_stretches(times: np.ndarray) -> list[slice]:
    """Return the stretches of a recording between lasting changes of its rate.

    An interval is steady if it, and most of those around it, are close to their running median. The rate
    changes between two runs of steady intervals whose medians differ. Irregular readings have no such runs.
    """
    intervals = np.diff(times)
    if len(intervals) < 2 * MIN_STEADY_RUN:
        return [slice(0, len(times))]
    medians = median_filter(intervals, RATE_WINDOW, mode="nearest")
    is_close = np.abs(intervals - medians) < JITTER * medians
    is_steady = is_close & (uniform_filter1d(is_close.astype(float), RATE_WINDOW) > STEADY_SHARE)
    steady = np.flatnonzero(is_steady)
    runs = np.split(steady, np.flatnonzero(_differ(medians[steady[1:]], medians[steady[:-1]])) + 1)
    runs = [run for run in runs if len(run) >= MIN_STEADY_RUN]
    cuts = [
        int(after[0]) for before, after in pairwise(runs) if _differ(medians[before[-1]], medians[after[0]])
    ]
    return [slice(start, end) for start, end in pairwise([0, *cuts, len(times)])]


def _differ(intervals: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.maximum(intervals, others) > RATE_CHANGE * np.minimum(intervals, others)


def in_steps(times: np.ndarray, groups: list[np.ndarray], parser: ColumnParser) -> list[np.ndarray]:
    """Return each series' times. Those that name no day, or no year, run on past its end."""
    if isinstance(parser, ClockParser):
        period = DAY
    elif isinstance(parser, DateParser) and parser.yearless:
        period = LEAP_YEAR
    else:
        return [times[group] for group in groups]
    moments = np.unique(times)
    pauses = np.diff(moments, prepend=moments[-1] - period)
    start = (
        moments[pauses.argmax()]
        if pauses.max() > LONG_PAUSE * max(pauses[0], np.median(pauses))
        else moments[0]
    )

    def unwrapped(own: np.ndarray) -> np.ndarray:
        falls = (np.diff(own) < 0).sum()
        in_order = len(own) >= MIN_ORDERED and (falls == 0 or (falls == 1 and own[-1] < own[0]))
        return np.where(own < (own[0] if in_order else start), own + period, own)

    return [unwrapped(times[group]) for group in groups]


def on_grid(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Lay readings out at their usual interval, with NaN where a step is missing."""
    if len(times) < 3:
        return values
    intervals = np.diff(times)
    steps = np.maximum(np.round(intervals / np.quantile(intervals, USUAL_QUANTILE, method="lower")), 1)
    # Long pauses are cut short, so that one stray time stamp cannot fill memory or swamp the readings.
    steps = (
        np.minimum(steps, len(times)) if steps.sum() <= MAX_GRID_GROWTH * len(times) else np.ones_like(steps)
    )
    positions = np.concatenate([[0], steps.cumsum()]).astype(int)
    series = np.full((len(values), positions[-1] + 1), np.nan)
    series[:, positions] = values
    return series
