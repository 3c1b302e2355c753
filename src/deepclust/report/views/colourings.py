"""Ways to colour the map. Each puts every row in one of a few groups."""

from typing import Any

import numpy as np
import pandas as pd

from deepclust.describing.measures import MAX_TITLE, Measure
from deepclust.drawing import PALETTE, colour, short
from deepclust.report.views.packing import packed
from deepclust.results.result import Result

RAMP = ("#e9c832", "#8fc653", "#35b17c", "#21918c", "#2f6f9f", "#4a4aa5", "#7a2f9c")
"""From low to high. It is like viridis, without the ends that vanish on a white or a black page."""
MUTED, ALERT = "#9aa3ad", "#d55e00"
CONFIDENCE_BOUNDS = (0.5, 0.7, 0.8, 0.9, 0.95)
Colouring = dict[str, Any]


def _colouring(groups: np.ndarray, legend: list[tuple[str, str]]) -> Colouring:
    return {
        "groups": packed(groups, "int16"),
        "legend": [{"label": text, "colour": ink} for text, ink in legend],
    }


def _ramp(count: int) -> list[str]:
    return [RAMP[round(place)] for place in np.linspace(0, len(RAMP) - 1, count)]


def by_confidence(result: Result, shown: np.ndarray) -> Colouring:
    """Colour by the chance that a row would keep its cluster."""
    bounds = [f"{bound:.0%}" for bound in CONFIDENCE_BOUNDS]
    labels = [f"under {bounds[0]}", *map("{} to {}".format, bounds, bounds[1:]), f"over {bounds[-1]}"]
    groups = np.digitize(result.batch.confidence[shown], CONFIDENCE_BOUNDS)
    return _colouring(groups, list(zip(labels, _ramp(len(labels)), strict=True)))


def by_outlier(result: Result, shown: np.ndarray) -> Colouring:
    """Set the outliers off from the other rows."""
    return _colouring(result.batch.outliers[shown], [("usual", MUTED), ("outlier", ALERT)])


def by_plain_kmeans(result: Result, shown: np.ndarray) -> Colouring:
    """Colour by k-means' clusters, each like the cluster that it overlaps most."""
    numbers, groups = np.unique(result.baseline.labels[shown], return_inverse=True)
    return _colouring(groups, [(f"k-means {number}", colour(number)) for number in numbers.tolist()])


FIXED = {"Confidence": by_confidence, "Outlier": by_outlier, "Plain k-means": by_plain_kmeans}


def by_measure(measure: Measure) -> Colouring:
    """Colour by a column's commonest values, or by stretches of it that have about equally many rows."""
    groups, legend = _by_category(measure) if measure.scale == "category" else _by_quantile(measure)
    if not measure.known.all():
        groups = np.where(measure.known, groups, len(legend))
        legend.append(("blank", MUTED))
    return _colouring(groups, legend)


def _by_category(measure: Measure) -> tuple[np.ndarray, list[tuple[str, str]]]:
    counts = pd.Series(measure.values[measure.known]).value_counts()
    common = counts.index[: len(PALETTE) - 1]
    groups = common.get_indexer(measure.values)
    legend = [(short(value, MAX_TITLE), ink) for value, ink in zip(common, PALETTE, strict=False)]
    if len(counts) > len(common):
        legend.append((f"{len(counts) - len(common):,} other values", PALETTE[-1]))
    return np.where(groups < 0, len(common), groups), legend


def _by_quantile(measure: Measure) -> tuple[np.ndarray, list[tuple[str, str]]]:
    values = measure.values[measure.known]
    highs = np.unique(values)
    if len(highs) > len(RAMP):
        highs = np.unique(np.quantile(values, np.arange(1, len(RAMP) + 1) / len(RAMP), method="lower"))
    groups = np.searchsorted(highs, measure.values)
    lows = [measure.values[groups == group].min() for group in range(len(highs))]
    labels = [" to ".join(dict.fromkeys(map(measure.spelt, ends))) for ends in zip(lows, highs, strict=True)]
    return groups, list(zip(labels, _ramp(len(labels)), strict=True))
