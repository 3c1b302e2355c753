"""Recordings against time, on the colours of their windows' clusters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from deepclust.describing.traits import strengths
from deepclust.drawing import colour, grid, short
from deepclust.io.dataset import Dataset
from deepclust.io.series.surroundings import Surroundings
from deepclust.kinds.curves import MAX_CHANNELS as MEASURED_CHANNELS
from deepclust.kinds.series.measuring import curves_of
from deepclust.results.result import Result

MAX_PANELS, MAX_CHANNELS, MAX_KEYS = 8, 4, 18
MAX_NAME = 60
MAX_POINTS = 30_000
BAND_PIXELS, BAND_OPACITY = 2_400, 0.55


def timeline(result: Result) -> Figure | None:
    """Which cluster each stretch of a recording is in. A black mark is an outlier."""
    data = result.data
    if data.spans is None or data.times is None:
        return None
    curves = curves_of(data)
    recordings = recordings_of(result)
    shown = list(recordings.items())[:MAX_PANELS]
    channels = telling_channels(result)[: MAX_PANELS // len(shown)]
    n_channels = len(channels)
    n_panels = len(shown) * n_channels
    figure, axes = grid(n_panels, 1, 11, 1 + 1.4 * n_panels)
    for (name, windows), panels in zip(shown, axes.reshape(-1, n_channels), strict=True):
        times = data.times[windows]
        band = _band(times, result.batch.labels[windows])
        for channel, axis in zip(channels, panels, strict=True):
            _draw_channel(axis, channel_trace(data, windows, channel), times, band)
            axis.set_title(curves.label(channel, MAX_NAME), loc="right")
            axis.xaxis.set_visible(axis is panels[-1])
        curves.mark_times(panels[-1].xaxis)
        _mark_outliers(panels[0], times[result.batch.outliers[windows]].mean(axis=1))
        panels[0].set_title("" if data.ids is None else short(name, MAX_NAME), loc="left")
    hidden = (
        f" (the first {len(shown)} of {len(recordings):,} recordings)" if len(recordings) > len(shown) else ""
    )
    axes[-1, 0].set_xlabel(data.time_name + hidden)
    keys = [
        Patch(color=colour(cluster), alpha=BAND_OPACITY, label=short(result.title(cluster), 28))
        for cluster in result.drawn[:MAX_KEYS]
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=6)
    return figure


def recordings_of(result: Result) -> dict[str, np.ndarray]:
    """Return each recording's rows in order of time, by its name. A lone recording has none."""
    ids = np.full(result.counts.n_rows, "") if result.data.ids is None else result.data.ids
    assert result.data.times is not None
    starts = result.data.times[:, 0]
    recordings = pd.Series(ids).groupby(ids, sort=False).indices
    return {str(name): rows[starts[rows].argsort(kind="stable")] for name, rows in recordings.items()}


def telling_channels(result: Result) -> list[int]:
    """Return the channels whose measures set the clusters apart most, in that order."""
    n_channels = min(len(curves_of(result.data).names), MEASURED_CHANNELS)
    labels = result.batch.labels[result.kind.measured(result.counts.n_rows)]
    measures = result.kind.sampled_measures(result.data)
    telling = np.array([strengths(each, labels, max(labels.max() + 1, 1)).mean() for each in measures])
    by_channel = telling.reshape(n_channels, -1).max(axis=1)
    return np.argsort(-by_channel, kind="stable")[:MAX_CHANNELS].tolist()


def _draw_channel(
    axis: Axes, line: tuple[np.ndarray, np.ndarray], times: np.ndarray, band: np.ndarray
) -> None:
    ends = times.min(), times.max()
    axis.plot(*line, color="#222", linewidth=0.4)
    axis.imshow(band, aspect="auto", extent=(*ends, *axis.get_ylim()), interpolation="nearest")
    axis.set_xlim(ends)


def _mark_outliers(axis: Axes, times: np.ndarray) -> None:
    axis.plot(times, np.ones(len(times)), "kv", ms=4, clip_on=False, transform=axis.get_xaxis_transform())


def _band(times: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return a line of pixels, each in the colour of the nearest window. A pause is clear."""
    pixels, pixel_width = np.linspace(times.min(), times.max(), BAND_PIXELS, retstep=True)
    middles = times.mean(axis=1)
    nearest = np.searchsorted((middles[1:] + middles[:-1]) / 2, pixels)
    reach = 0.6 * np.ptp(times[nearest], axis=1) + pixel_width / 2
    is_covered = np.abs(pixels - middles[nearest]) <= reach
    return to_rgba_array([colour(label) for label in labels[nearest].tolist()], BAND_OPACITY * is_covered)[
        None
    ]


def channel_trace(data: Dataset, rows: np.ndarray, channel: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the times and values of one channel, over rows that are windows or single readings."""
    assert data.times is not None
    times = data.times[rows]
    if not isinstance(data.rows, Surroundings):
        return _trace([data.rows[row][channel] for row in rows], times)
    after_pause = np.flatnonzero(~np.isclose(times[1:, 0], times[:-1, 1], rtol=1e-12)) + 1
    cuts = np.union1d(after_pause, np.arange(0, len(rows), len(rows) // BAND_PIXELS + 2)[1:])
    pieces = np.split(data.rows.readings[data.rows.ranks[rows], channel], cuts)
    return _trace(pieces, np.c_[times[np.r_[0, cuts], 0], times[np.r_[cuts, len(rows)] - 1, 1]])


def _trace(windows: list[np.ndarray], times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the times and values of one line, broken at pauses. Many windows give just their extremes."""
    only_extremes = sum(map(len, windows)) > MAX_POINTS
    pieces = []
    previous_end = drawn_until = -np.inf
    for values, (start, end) in zip(windows, times, strict=True):
        if start - previous_end > (end - start) / 2:
            pieces.append(np.full((2, 1), np.nan))
        if only_extremes:
            points = np.array([[(start + end) / 2] * 2, [np.fmin.reduce(values), np.fmax.reduce(values)]])
        else:
            points = np.array([np.linspace(start, end, len(values)), values])
        pieces.append(points[:, points[0] >= drawn_until])
        previous_end = end
        drawn_until = points[0, -1]
    steps, values = np.hstack(pieces)
    return steps, values
