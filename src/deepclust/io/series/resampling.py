"""Bringing series of any length, with padding and gaps, to one length and scale."""

from collections.abc import Sequence

import numpy as np

from deepclust.errors import InputError
from deepclust.rows import power_of_two_scale

FLAT = 1e-10
"""A channel is flat if its deviation is no more than this share of its mean, which is rounding error."""


def valid_span(series: np.ndarray) -> slice:
    """Return the steps from the first reading to the last. NaN outside them is padding; inside, a gap."""
    steps = np.flatnonzero(~np.isnan(series).all(axis=0))
    return slice(steps[0], steps[-1] + 1)


def fill_gaps(series: np.ndarray) -> np.ndarray:
    """Return (channels, time) with straight lines across the gaps. A channel with no reading stays NaN."""
    filled = series.astype(np.float64)
    steps = np.arange(series.shape[1])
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


def check_series(rows: Sequence[np.ndarray], channels: int, names: Sequence[object]) -> None:
    """Refuse the first series that cannot be used, by name."""
    for name, series in zip(names, rows, strict=True):
        if series.ndim != 2 or len(series) != channels:
            raise InputError(f"Series {name} has {len(series)} channel(s), where {channels} were expected.")
        if np.isinf(series).any():
            raise InputError(f"Series {name} holds infinity.")
        if np.isnan(series).all():
            raise InputError(f"Series {name} has no readings: it is all NaN or blank.")


def spans(rows: Sequence[np.ndarray], channels: int) -> list[np.ndarray]:
    """Return each series without its padding."""
    check_series(rows, channels, range(len(rows)))
    return [series[:, valid_span(series)] for series in rows]


def moments(pieces: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return each channel's mean and deviation over all readings of some series, as (channels, 1) each.

    A flat channel's deviation counts as 1. The series are taken one at a time, as they may be overlapping
    views.
    """
    unit = np.max([power_of_two_scale(series, axis=1) for series in pieces], axis=0)
    count = np.maximum(sum((~np.isnan(series)).sum(axis=1, keepdims=True) for series in pieces), 1)
    mean = sum(np.nansum(series / unit, axis=1, keepdims=True) for series in pieces) / count
    squares = sum(np.nansum(np.square(series / unit - mean), axis=1, keepdims=True) for series in pieces)
    deviation = np.sqrt(squares / count)
    return mean * unit, np.where(deviation > FLAT * np.abs(mean), deviation * unit, 1.0)


def aligned(rows: Sequence[np.ndarray], length: int) -> np.ndarray:
    """Return (rows, channels, length) readings in their own units, without padding or gaps."""

    def one(series: np.ndarray) -> np.ndarray:
        missing = np.isnan(series)
        whole = fill_gaps(series[:, valid_span(series)]) if missing.any() and not missing.all() else series
        return resample(whole.astype(np.float64), length)

    return np.array([one(series) for series in rows])
