"""Series in their own units: as measures, and as the reasons for outliers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from deepclust.describing.measures import DAY, MAX_TITLE, Measure, figures, short_names, with_unit
from deepclust.drawing import short
from deepclust.io.dataset import Dataset
from deepclust.io.series.resampling import FLAT, aligned, moments, valid_span
from deepclust.kinds.curves import MAX_CHANNELS, Curves
from deepclust.rows import power_of_two_scale

PADDING = 4
"""The spectrum is taken with zeros up to this many times the length, for a finer choice of periods."""
ROUNDING = 1e-3
"""A level under this share of the spread is 0. Series that came normalised differ by rounding alone."""
OF_THE_PHASE = ("rise", "peak position")
"""These measures depend on where a window happens to start."""
MIN_LOCAL_SHARE = 0.4
"""A stretch is named if it has more than this share of an outlier's squared difference."""


def curves_of(data: Dataset, *, levels: bool = True) -> Curves:
    """Return the series with their channels' names and units, and their times."""
    count = len(data.rows[0])
    names = data.channels or [f"channel {n}" if count > 1 else "" for n in range(count)]
    units = [getattr(data.parsers.get(name), "unit", "") or "" for name in names]
    return Curves(data.rows, names, units, data.times, data.time_name, data.time_scale, levels)


def measures(curves: Curves, length: int) -> Iterator[Measure]:
    """Yield each channel's level, spread, rise, period, roughness, and where it peaks."""
    values = aligned([series[:MAX_CHANNELS] for series in curves.rows], length)
    durations = np.array([np.ptp(curves.ends(row)) for row in range(len(values))]) * length / (length - 1)
    shortened = short_names(curves.names)
    for series, name, unit in zip(values.transpose(1, 0, 2), curves.names, curves.units, strict=False):
        for measure in _channel_measures(series, unit, durations, curves):
            short_name = f"{shortened.get(name, short(name, MAX_TITLE))} {measure.name}".strip()
            yield replace(measure, name=f"{name} {measure.name}".strip(), short_name=short_name)


def _channel_measures(
    series: np.ndarray, unit: str, durations: np.ndarray, curves: Curves
) -> Iterator[Measure]:
    """Yield the measures of one channel's (rows, time) readings.

    A flat series has no period, roughness or peak.
    """
    length = series.shape[1]
    scale = power_of_two_scale(series)
    level = series.mean(axis=1)
    spread = (series / scale).std(axis=1) * scale
    unless_flat = np.where(spread > FLAT * np.abs(level), 1, np.nan)

    is_centred = np.abs(level) < ROUNDING * np.nan_to_num(spread)
    is_normalised = is_centred.all() & (np.abs(spread - 1) < 1 / length)
    yield Measure("level", np.where(is_centred, 0, level), unit=unit)
    yield Measure("spread", np.where(is_normalised, 1, spread), unit=unit)
    third = max(length // 3, 1)
    yield Measure("rise", series[:, -third:].mean(axis=1) - series[:, :third].mean(axis=1), unit=unit)

    # The strongest frequency of at least one cycle in the series.
    spectrum = np.abs(np.fft.rfft(series - level[:, None], PADDING * length))[:, PADDING:]
    period = unless_flat * durations * PADDING / (PADDING + spectrum.argmax(axis=1))
    if curves.scale == "number":
        yield Measure("period", period, unit="steps" if curves.clock == "step" else "")
    else:
        yield Measure("period", period * DAY if curves.scale == "date" else period, "duration")
    yield Measure("roughness", np.diff(series / scale).std(axis=1) / (unless_flat * spread / scale))
    yield Measure("peak position", unless_flat * 100 * series.argmax(axis=1) / (length - 1), unit="%")


def reason(
    curves: Curves, row: int, values: np.ndarray, nearest: np.ndarray, scale: np.ndarray | None
) -> str:
    """Return where a prepared series is farthest from the `nearest` usual one.

    `scale` is the channels' means and deviations, or None where each series was scaled by its own.
    """
    series = curves.rows[row][:, valid_span(curves.rows[row])]
    mean, deviation = moments([series]) if scale is None else scale
    differences = np.ma.filled(values - nearest, 0)
    channel = int(np.square(differences).sum(axis=1).argmax())
    stretch = _worst_stretch(differences[channel])
    if stretch is None:
        stretch = slice(None)
        where = "throughout"
    else:
        times = np.linspace(*curves.ends(row), differences.shape[1])
        clock = Measure("", times, curves.scale)
        where = f"at {curves.clock} {_from_to(clock.spelt(time) for time in times[stretch][[0, -1]])}"
    own, usual = (each[channel, stretch] * deviation[channel] + mean[channel] for each in (values, nearest))
    name = curves.names[channel] or "the series"
    unit = curves.units[channel]

    def extremes(readings: np.ndarray) -> str:
        return _from_to(with_unit(figures(each), unit) for each in (readings.min(), readings.max()))

    off = with_unit(figures(float(np.sqrt(np.square(own - usual).mean())), 2), unit)
    return f"{name} is {off} off {where}: {extremes(own)}, where series like it have {extremes(usual)}"


def _worst_stretch(differences: np.ndarray) -> slice | None:
    """Return the stretch where the differences are concentrated, or None if they are spread out or an offset.

    It has the largest sum of squares in excess of twice their mean: the maximum subarray, by Kadane's method.
    """
    squares = np.square(differences)
    excess = np.r_[0, (squares - 2 * squares.mean()).cumsum()]
    end = int((excess - np.minimum.accumulate(excess)).argmax())
    stretch = slice(int(excess[: end + 1].argmin()), end)
    is_local = squares[stretch].sum() > MIN_LOCAL_SHARE * squares.sum()
    return stretch if is_local and abs(differences.mean()) < differences.std() else None


def _from_to(ends: Iterable[str]) -> str:
    return " to ".join(dict.fromkeys(ends))
