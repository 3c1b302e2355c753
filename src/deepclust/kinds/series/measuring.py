"""Series in their own units: as measures, and as the reasons for outliers."""

from collections.abc import Iterator

import numpy as np

from deepclust.describing.measures import DAY, Measure, figures, with_unit
from deepclust.io.dataset import Dataset
from deepclust.io.series.resampling import aligned, moments, valid_span
from deepclust.kinds.curves import MAX_CHANNELS, Curves
from deepclust.rows import power_of_two_scale


def curves_of(data: Dataset, *, levels: bool = True) -> Curves:
    """Return the series with their channels' names and units, and their times."""
    count = len(data.rows[0])
    names = data.channels or [f"channel {n}" if count > 1 else "" for n in range(count)]
    units = [getattr(data.parsers.get(name), "unit", "") or "" for name in names]
    return Curves(data.rows, names, units, data.times, data.time_name, data.time_scale, levels)


def measures(curves: Curves, length: int) -> Iterator[Measure]:
    """Yield each channel's level, spread, rise, period, roughness, and where it peaks."""
    values = aligned([series[:MAX_CHANNELS] for series in curves.rows], length)
    lasting = np.array([np.ptp(curves.ends(row)) for row in range(len(values))]) * length / (length - 1)
    third = max(length // 3, 1)
    for series, name, unit in zip(values.transpose(1, 0, 2), curves.names, curves.units, strict=False):
        unit_size = power_of_two_scale(series)
        level, spread = series.mean(axis=1), (series / unit_size).std(axis=1) * unit_size
        varied = np.where(spread > 1e-10 * np.abs(level), 1, np.nan)
        power = np.abs(np.fft.rfft(series - level[:, None], 4 * length))[:, 4:]
        period = varied * lasting * 4 / (4 + power.argmax(axis=1))
        slight = 1e-3 * np.nan_to_num(spread)  # Series that came normalised differ by rounding alone.
        yield Measure(f"{name} level".strip(), np.where(np.abs(level) < slight, 0, level), unit=unit)
        spreads = (
            np.where(np.abs(spread - 1) < 1 / length, 1, spread) if (np.abs(level) < slight).all() else spread
        )
        yield Measure(f"{name} spread".strip(), spreads, unit=unit)
        rise = series[:, -third:].mean(axis=1) - series[:, :third].mean(axis=1)
        yield Measure(f"{name} rise".strip(), rise, unit=unit)
        if curves.scale == "number":
            yield Measure(f"{name} period".strip(), period, unit="steps" * (curves.clock == "step"))
        else:
            yield Measure(
                f"{name} period".strip(), period * (DAY if curves.scale == "date" else 1), "duration"
            )
        yield Measure(
            f"{name} roughness".strip(),
            np.diff(series / unit_size).std(axis=1) / (varied * spread / unit_size),
        )
        yield Measure(
            f"{name} peak position".strip(), varied * 100 * series.argmax(axis=1) / (length - 1), unit="%"
        )


def reason(
    curves: Curves, row: int, values: np.ndarray, nearest: np.ndarray, scale: np.ndarray | None
) -> str:
    """Return where a prepared series is farthest from the `nearest` usual one.

    `scale` is the channels' means and deviations, or None where each series was scaled by its own.
    """
    series = curves.rows[row][:, valid_span(curves.rows[row])]
    mean, deviation = moments([series]) if scale is None else scale
    gaps = np.ma.filled(values - nearest, 0)
    channel = int(np.square(gaps).sum(axis=1).argmax())
    squares, length = np.square(gaps[channel]), gaps.shape[1]
    gained = np.r_[0, (squares - 2 * squares.mean()).cumsum()]
    end = int((gained - np.minimum.accumulate(gained)).argmax())
    stretch, where = slice(int(gained[: end + 1].argmin()), end), "throughout"
    if squares[stretch].sum() > 0.4 * squares.sum() and abs(gaps[channel].mean()) < gaps[channel].std():
        times = np.linspace(*curves.ends(row), length)
        clock = Measure("", times, curves.scale)
        ends = dict.fromkeys(clock.spelt(time) for time in times[stretch][[0, -1]])
        where = f"at {curves.clock} {' to '.join(ends)}"
    else:
        stretch = slice(None)
    own, usual = (each[channel, stretch] * deviation[channel] + mean[channel] for each in (values, nearest))
    name, unit = curves.names[channel] or "the series", curves.units[channel]

    def spelt(readings: np.ndarray) -> str:
        ends = dict.fromkeys(with_unit(figures(each), unit) for each in (readings.min(), readings.max()))
        return " to ".join(ends)

    off = with_unit(figures(float(np.sqrt(np.square(own - usual).mean())), 2), unit)
    return f"{name} is {off} off {where}: {spelt(own)}, where series like it have {spelt(usual)}"
