"""Whether the levels and sizes of series fall into groups, or are a nuisance. The test is ours."""

from typing import Self

import numpy as np

from deepclust.geometry.mixtures import lloyd
from deepclust.geometry.partitions import means
from deepclust.geometry.ward import WardTree
from deepclust.rows import sample
from deepclust.selection.structure import MAX_ROWS, find_structure
from deepclust.settings import Settings

SLIGHT = 0.04
"""A difference of this many deviations, or of this share of the size, is too slight to be a group."""
STEP_ROWS, STEP_COLUMNS, MAX_STEPS = 600, 32, 8


class SeriesLevels(Settings):
    """Each channel's level, and the logarithm of its size, in units of their spread within a group.

    Attributes
    ----------
    grouped_
        Whether they fall into separate groups.
    """

    def fit(self, series: np.ndarray) -> Self:
        """Learn from (rows, channels, time), with gaps masked."""
        series = series[sample(len(series), MAX_ROWS, seed=0)]
        level, size = moments_of(series)
        self.unit_ = np.maximum(np.median(size, axis=0), 1e-3 * np.hypot(level.std(0), size.std(0))) + 1e-30
        self.centre_ = np.zeros(1)
        self.spread_ = np.ones(1)
        # A series that lacks a tenth of its steps may have its level a tenth of its size off.
        slight = max(SLIGHT, np.quantile(np.ma.getmaskarray(series).mean(axis=(1, 2)), 0.9))
        points = self.transform(series)
        points += np.random.default_rng(0).normal(0, slight, points.shape)
        self.centre_ = points.mean(axis=0)
        self.spread_ = points.std(axis=0)
        scaled = (points - self.centre_) / self.spread_
        found = find_structure(scaled, 0, columns=True)
        self.grouped_ = found.verdict == "separate"
        if self.grouped_:
            groups = found.groups[found.nearest(scaled)]
            self.spread_ = (points - means(points, groups)[groups]).std(axis=0)
        for column in range(0 if self.grouped_ else min(points.shape[1], STEP_COLUMNS)):
            if spread := step_spread(points[sample(len(points), STEP_ROWS, seed=0), column]):
                self.grouped_ = True
                self.spread_[column] = spread
        self.spread_ = np.maximum(self.spread_, slight)
        return self

    def transform(self, series: np.ndarray) -> np.ndarray:
        """Return (rows, 2 x channels) features."""
        level, size = moments_of(series) / self.unit_
        return (np.c_[level, np.log(size + 0.01)] - self.centre_) / self.spread_


def step_spread(values: np.ndarray) -> float | None:
    """Return the spread within steps, if the values lie on a few steps.

    Cut an even spread anywhere, and the pieces' means are √12 of their deviations apart. Steps are farther.
    """
    points = values[:, None]
    found = None
    tree = WardTree(points)
    for count in range(2, min(MAX_STEPS, len(values) // 10) + 1):
        labels = lloyd(points, tree.cut(count))
        steps = sorted((values[labels == label] for label in np.unique(labels)), key=np.mean)
        sizes, centres, spreads = np.array([(len(each), each.mean(), each.std()) for each in steps]).T
        apart = np.diff(centres) / (np.maximum(spreads[1:], spreads[:-1]) + 1e-30)
        bar = 3.7 + 7 / np.sqrt(np.minimum(sizes[1:], sizes[:-1]))
        if len(steps) > 1 and sizes.min() >= max(5, 0.03 * len(values)) and (apart > bar).all():
            found = float(np.sqrt(np.average(spreads**2, weights=sizes)))
    return found


def moments_of(series: np.ndarray) -> np.ndarray:
    """Return the (2, rows, channels) means and deviations of series, without what is masked."""
    found = (series.mean(axis=-1, dtype=np.float64), series.std(axis=-1, dtype=np.float64))
    return np.array([np.ma.filled(each, 0) for each in found])
