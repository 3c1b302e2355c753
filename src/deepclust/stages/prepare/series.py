"""Bringing series of any length, with padding and gaps, to one length and scale."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np

from deepclust.errors import InputError
from deepclust.rows import check_size
from deepclust.settings import Settings

Normalise = Literal["series", "channel", "none"]
NORMALISATIONS = {
    "series": "each series on its own, which erases differences of level and amplitude",
    "channel": "each channel over all series, which keeps differences of level and amplitude",
    "none": "left as they are",
}


def valid_span(series: np.ndarray) -> slice:
    """Return the steps from the first reading to the last. NaN outside them is padding; inside, a gap."""
    steps = np.flatnonzero(~np.isnan(series).all(axis=0))
    return slice(steps[0], steps[-1] + 1)


def fill_gaps(series: np.ndarray) -> np.ndarray:
    """Return (channels, time) with straight lines across the gaps. A channel with no reading stays NaN."""
    filled, steps = series.astype(np.float64), np.arange(series.shape[1])
    for channel, known in zip(filled, ~np.isnan(series), strict=True):
        if known.any() and not known.all():
            channel[:] = np.interp(steps, steps[known], channel[known])
    return filled


def resample(series: np.ndarray, length: int) -> np.ndarray:
    """Return (channels, length): averaged over equal stretches if shortened, interpolated if lengthened."""
    steps = series.shape[1]
    if steps == length:
        return series
    if steps < length:
        return np.array([np.interp(np.linspace(0, steps - 1, length), range(steps), c) for c in series])
    totals = np.pad(series.cumsum(axis=1), ((0, 0), (1, 0)))
    edges = np.linspace(0, steps, length + 1)
    return np.diff([np.interp(edges, np.arange(steps + 1), total) for total in totals]) * length / steps


class SeriesPreparer(Settings):
    """Resample each series' valid span to the median length, and normalise it.

    The result is a masked array if there were gaps: filled in for whoever reads the values, and masked
    for whoever should not count them.
    """

    normalise: Normalise = "series"
    max_length: int | None = 512

    def fit(self, rows: Sequence[np.ndarray]) -> Self:
        spans = _spans(rows, len(rows[0]))
        length = int(np.median([span.shape[1] for span in spans]))
        if length < 2:
            raise InputError("Most series have a single time step. Cluster them as a table instead.")
        self.shape_ = (len(rows[0]), min(length, self.max_length or length))
        self.mean_, self.deviation_ = np.zeros((len(rows[0]), 1)), np.ones((len(rows[0]), 1))
        if self.normalise == "channel":
            self.mean_, self.deviation_ = _moments(np.concatenate(spans, axis=1))
        return self

    def transform(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        channels, length = self.shape_
        check_size(len(rows) * channels * length)
        values = np.empty((len(rows), channels, length), np.float32)
        gaps = np.zeros(values.shape, bool)
        for index, span in enumerate(_spans(rows, channels)):
            series = resample(fill_gaps(span), length)
            if (missing := np.isnan(span)).any():
                unseen = resample(missing.astype(float), length) > 0.5
                gaps[index] = unseen if not unseen.all() else np.isnan(series)
            mean, deviation = self.mean_, self.deviation_
            if self.normalise == "series":
                mean, deviation = _moments(np.where(gaps[index], np.nan, series))
            values[index] = np.nan_to_num((series - mean) / deviation)
        return np.ma.MaskedArray(values, gaps) if gaps.any() else values

    def describe(self) -> list[tuple[str, ...]]:
        """Return what was done, as rows of a small table."""
        return [
            ("series", f"{self.shape_[0]} channel(s)", f"brought to {self.shape_[1]} steps"),
            ("normalised", self.normalise, NORMALISATIONS[self.normalise]),
        ]


def check_series(rows: Sequence[np.ndarray], channels: int, names: Sequence[object]) -> None:
    """Refuse the first series that cannot be used, by name."""
    for name, series in zip(names, rows, strict=True):
        if series.ndim != 2 or len(series) != channels:
            raise InputError(f"Series {name} has {len(series)} channel(s), where {channels} were expected.")
        if np.isinf(series).any():
            raise InputError(f"Series {name} holds infinity.")
        if np.isnan(series).all():
            raise InputError(f"Series {name} has no readings: it is all NaN or blank.")


def _spans(rows: Sequence[np.ndarray], channels: int) -> list[np.ndarray]:
    check_series(rows, channels, range(len(rows)))
    return [series[:, valid_span(series)] for series in rows]


def _moments(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each channel's mean and deviation over its readings. A flat channel's deviation counts as 1."""
    known = ~np.isnan(series)
    count = np.maximum(known.sum(axis=1, keepdims=True), 1)
    mean = series.sum(axis=1, keepdims=True, where=known, dtype=np.float64) / count
    deviation = np.sqrt(np.square(series - mean).sum(axis=1, keepdims=True, where=known) / count)
    return mean, np.where(deviation > 1e-10 * np.abs(mean), deviation, 1.0)
