"""One scale for all of a table's numbers, where they are in one unit."""

from typing import NamedTuple

import numpy as np

from deepclust.rows import power_of_two_scale
from deepclust.stages.prepare import Prepare

MIN_COLUMNS = 10
RANGE_QUANTILES = (0.015, 0.985)
FULL, FULL_SHARE = 0.98, 1 / 4
"""At least `FULL_SHARE` of the columns must fill `FULL` of the common range."""
MEDIAN_FILL, NARROW = 0.5, 0.25
"""The median column must fill this much of it. One that fills under `NARROW` must rest on one of its ends."""
RESTING_SHARE = 0.25
"""A column rests on a value if this share of its rows have it, as a pixel near the border is mostly blank."""


class Scale(NamedTuple):
    """A value's feature is (value - centre) / spread."""

    centre: float
    spread: float


def shared_scale(columns: list[np.ndarray], prepare: Prepare, *, has_other_columns: bool) -> Scale | None:
    """Return the scale for all these columns of numbers, or None if each is to keep its own."""
    if not columns or prepare.scale == "columns":
        return None
    if prepare.scale == "none":
        return Scale(0.0, 1.0)
    if prepare.scale == "rms":
        unit = max(power_of_two_scale(values) for values in columns)
        mean_square = np.mean([np.square(values / unit).mean() for values in columns])
        return Scale(0.0, float(np.sqrt(mean_square) * unit) or 1.0)
    bounds: tuple[float, float] | None
    if prepare.scale == "shared":
        bounds = min(map(np.min, columns)), max(map(np.max, columns))
    else:
        bounds = None if has_other_columns else shared_range(columns)
    if bounds is None:
        return None
    return Scale(float(bounds[0]), float(bounds[1] - bounds[0]) or 1.0)


def shared_range(columns: list[np.ndarray]) -> tuple[float, float] | None:
    """Return the range of columns that are plainly in one unit, as pixels are; otherwise None.

    Standardising such columns one by one would blow up those that are nearly always blank. But a narrow
    column that varies in every row is in a unit of its own, and a shared scale would erase it.
    """
    bounds = np.array([np.quantile(values, RANGE_QUANTILES) for values in columns])
    varying = np.flatnonzero(bounds[:, 1] > bounds[:, 0])
    if len(varying) < MIN_COLUMNS:
        return None
    low = bounds[varying, 0].min()
    high = bounds[varying, 1].max()
    fills = np.ptp(bounds[varying], axis=1) / (high - low)
    if (fills > FULL).mean() < FULL_SHARE or np.median(fills) <= MEDIAN_FILL:
        return None
    for position in varying[fills < NARROW]:
        if np.isin(columns[position], (low, high)).mean() < RESTING_SHARE:
            return None
    return low, high
