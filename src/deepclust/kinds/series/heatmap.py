"""Which time steps led to a series' cluster."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from deepclust.io.series.resampling import resample, valid_span
from deepclust.progress import Watcher, track, watching
from deepclust.rows import check_size

WINDOWS = 32


def occlusion_heatmap(
    values: np.ndarray, probabilities: Callable[[np.ndarray], np.ndarray], means: np.ndarray
) -> np.ndarray:
    """Return (rows, time) weights from 0 to 1 for prepared series.

    Each stretch in turn is replaced by the same stretch of the runner-up cluster's mean series. A step's
    weight is how much that lowers the log-odds of the series' own cluster against the runner-up. So it
    marks both what the series has and what it lacks.
    """
    values = np.asarray(values)
    length = values.shape[-1]
    start = probabilities(values)
    ranked = np.argsort(-start, axis=1, kind="stable")[:, [0, min(1, len(means) - 1)]]

    def log_odds(shares: np.ndarray) -> np.ndarray:
        own, rival = np.log(np.take_along_axis(shares, ranked, axis=1) + 1e-30).T
        return own - rival

    stride = math.ceil(length / WINDOWS)
    heat = np.zeros((len(values), length), np.float32)
    visits = np.zeros(length)
    for middle in track(range(0, length + stride, stride)):
        window = slice(max(middle - stride, 0), middle + stride)
        altered = values.copy()
        altered[..., window] = means[ranked[:, 1], :, window]
        with watching(Watcher()):
            heat[:, window] += (log_odds(start) - log_odds(probabilities(altered)))[:, None]
        visits[window] += 1
    heat = np.maximum(heat / visits, 0)
    return heat / np.maximum(heat.max(axis=1, keepdims=True), 1e-30)


def on_own_steps(heat: np.ndarray, rows: Sequence[np.ndarray]) -> np.ndarray:
    """Stretch each row of a heatmap over its series' valid span as given, leaving NaN on the padding."""
    longest = max(series.shape[1] for series in rows)
    check_size(len(rows) * longest)
    stretched = np.full((len(rows), longest), np.nan, np.float32)
    for out, weights, series in zip(stretched, heat, rows, strict=True):
        span = valid_span(series)
        out[span] = resample(weights[None], span.stop - span.start)[0].clip(0, 1)
    return stretched
