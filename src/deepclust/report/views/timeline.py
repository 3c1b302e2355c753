"""Recordings against time, with the stretches that each cluster covers."""

from typing import Any

import numpy as np

from deepclust.describing.measures import Measure, figures
from deepclust.kinds.series.measuring import curves_of
from deepclust.report.timeline import MAX_PANELS, channel_trace, recordings_of, telling_channels
from deepclust.results.result import Result

N_BUCKETS, HEIGHT = 600, 100
MAX_STRETCHES = 3_000
View = dict[str, Any]


def has_timeline(result: Result) -> bool:
    """Say whether the rows are parts of recordings."""
    return result.data.spans is not None and result.data.times is not None


def timeline_view(result: Result) -> View:
    """Return the first recordings, each with its most telling channels, and its stretches at every level."""
    recordings = recordings_of(result)
    channels = telling_channels(result)
    views = [_recording(result, name, rows, channels) for name, rows in list(recordings.items())[:MAX_PANELS]]
    return {"recordings": views, "nRecordings": len(recordings), "timeName": result.data.time_name}


def _recording(result: Result, name: str, rows: np.ndarray, channels: list[int]) -> View:
    data = result.data
    assert data.times is not None
    curves = curves_of(data)
    times = data.times[rows]
    edges = np.linspace(times.min(), times.max(), N_BUCKETS + 1)
    clock = Measure("", edges, curves.scale)
    bands = []
    for channel in channels:
        band = _band(*channel_trace(data, rows, channel), edges)
        bands.append({"name": curves.label(channel, width=None), **band})
    stretches = {
        count: _stretches(result, rows, labels[rows])
        for count, labels in zip(result.model.levels_, result.batch.level_labels.T, strict=True)
    }
    return {"name": name, "times": list(map(clock.spelt, edges)), "channels": bands, "stretches": stretches}


def _band(times: np.ndarray, values: np.ndarray, edges: np.ndarray) -> View:
    """Return the lowest and highest value in each bucket of time, from 0 to 100, or None in a pause."""
    is_read = np.isfinite(values)
    if not is_read.any():
        return {"lows": [], "highs": [], "range": []}
    bottom, top = values[is_read].min(), values[is_read].max()
    extremes = np.tile(np.interp(edges[:-1], times[is_read], values[is_read]), (2, 1))
    buckets = np.digitize(times[is_read], edges[1:-1])
    np.minimum.at(extremes[0], buckets, values[is_read])
    np.maximum.at(extremes[1], buckets, values[is_read])
    before_gap = np.flatnonzero(~is_read[1:][is_read[:-1]])  # Among the readings, those that a gap follows.
    for start, end in zip(buckets[before_gap], np.r_[buckets, N_BUCKETS][before_gap + 1], strict=True):
        extremes[:, start + 1 : end] = np.nan
    heights = HEIGHT * (extremes - bottom) / (top - bottom or 1)
    lows, highs = ([None if np.isnan(each) else round(each) for each in line] for line in heights)
    return {"lows": lows, "highs": highs, "range": [figures(bottom), figures(top)]}


def _stretches(result: Result, rows: np.ndarray, labels: np.ndarray) -> list[View]:
    """Return the runs of rows in one cluster. Where windows overlap, two runs meet in the middle."""
    spans, all_times = result.data.spans, result.data.times
    assert spans is not None and all_times is not None
    times = all_times[rows]
    follows_pause = times[1:, 0] - times[:-1, 1] > np.diff(times[:-1])[:, 0] / 2
    joints = (times[1:, 0] + times[:-1, 1]) / 2
    starts = np.r_[times[0, 0], np.where(follows_pause, times[1:, 0], joints)]
    ends = np.r_[np.where(follows_pause, times[:-1, 1], joints), times[-1, 1]]
    firsts = np.flatnonzero(np.r_[True, (np.diff(labels) != 0) | follows_pause])
    lasts = np.r_[firsts[1:], len(rows)] - 1
    origin, duration = times.min(), np.ptp(times) or 1
    written_starts, written_ends = (spans[name].to_numpy()[rows] for name in ("start", "end"))
    return [
        {
            "cluster": int(labels[first]),
            "start": str(written_starts[first]).removesuffix(".0"),
            "end": str(written_ends[last]).removesuffix(".0"),
            "left": round((starts[first] - origin) / duration, 5),
            "right": round((ends[last] - origin) / duration, 5),
        }
        for first, last in zip(firsts[:MAX_STRETCHES], lasts, strict=False)
    ]
