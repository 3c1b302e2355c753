"""Drawing rows as curves: series, and any kind of data that has no better picture."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from deepclust.describing.measures import DAY, Measure, Scale, short_names
from deepclust.drawing import Figure, colour, grid, short
from deepclust.io.series.resampling import aligned, moments, valid_span
from deepclust.rows import Rows, sample

if TYPE_CHECKING:
    from matplotlib.axis import Axis

MAX_CHANNELS = 12
MAX_LABEL = 18
MAX_COLUMNS, N_DRAWN, BAND_ROWS, BAND_STEPS = 4, 3, 500, 1_000
SAME_START = 0.1
"""Series share an axis of time if their starts lie within this share of their length."""
MIN_TICKS, MAX_TICKS = 3, 7
TICK_SECONDS = (1, 5, 15, 60, 300, 900, 3_600, 10_800, 21_600, DAY)
UNITS = {"days": DAY, "hours": 3_600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True)
class Curves:
    """Series of (channels, time), with what it takes to draw them.

    Attributes
    ----------
    names, units
        Of the channels.
    times, clock, scale
        Each series' first and last time, if it has more than steps, and what times are.
    levels
        Whether their levels and sizes count, and not just their shapes.
    """

    rows: Rows
    names: list[str]
    units: list[str]
    times: np.ndarray | None = None
    clock: str = "step"
    scale: Scale = "number"
    levels: bool = True

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """Return prepared rows as curves."""
        rows = np.asarray(values).reshape(len(values), -1, values.shape[-1])
        names = [f"channel {n}" if rows.shape[1] > 1 else "" for n in range(rows.shape[1])]
        return cls(rows, names, ["as scaled"] * len(names), clock="feature")

    def ends(self, row: int) -> tuple[float, float]:
        """Return the times of a series' first and last reading."""
        if self.times is not None:
            return tuple(self.times[row])
        span = valid_span(self.rows[row])
        return span.start, span.stop - 1

    def label(self, channel: int, width: int | None = MAX_LABEL) -> str:
        """Return a channel's name and unit. A name longer than `width` keeps the part that is its own."""
        name = self.names[channel]
        if width:
            name = short(short_names(self.names, width).get(name, name), width)
        unit = self.units[channel]
        return f"{name} ({unit})" if name and unit else name or unit

    def mark_times(self, axis: "Axis") -> None:
        """Write an axis's numbers as the times that they are."""
        from matplotlib import dates, ticker

        if self.scale == "date":  # Matplotlib, too, counts days since 1970.
            locator = dates.AutoDateLocator(minticks=MIN_TICKS, maxticks=MAX_TICKS)
            axis.set_major_locator(locator)
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))
        elif self.scale != "number":
            width = np.ptp(axis.get_view_interval())
            step = next((each for each in TICK_SECONDS if MIN_TICKS - 1 < width / each < MAX_TICKS), None)
            if step:
                axis.set_major_locator(ticker.MultipleLocator(step))
            clock = Measure("", np.array(axis.get_view_interval()), self.scale)
            axis.set_major_formatter(lambda time, _: clock.spelt(time))


def strips(lines: dict[str, np.ndarray]) -> Figure:
    """Draw a labelled line of small curves for each entry."""
    width = max(map(len, lines.values()))
    figure, axes = grid(len(lines), width, 1 + 1.05 * width, 0.3 + 0.9 * len(lines), sharey=True)
    for line, (name, rows) in zip(axes, lines.items(), strict=True):
        for axis, row in zip(line, rows, strict=False):
            axis.plot(row.reshape(-1, row.shape[-1])[:MAX_CHANNELS].T, linewidth=0.8)
            axis.set(xticks=[], yticks=[])
        line[0].set_ylabel(name, rotation=0, ha="right")
    return figure


def bands(
    curves: Curves, members: Mapping[int, np.ndarray], typical: Mapping[int, np.ndarray], names: list[str]
) -> Figure:
    """Draw, channel by channel, each cluster's typical curves in a band that holds 80% of its members."""
    channels = min(len(curves.names), MAX_CHANNELS)
    columns = channels if channels > 1 else min(len(typical), MAX_COLUMNS)
    lines = math.ceil(len(typical) * channels / columns)
    shared = curves.levels and (True if channels == 1 else "col")
    figure, axes = grid(
        lines, columns, min(1 + 3 * columns, 16), 0.4 + 1.6 * lines, sharex=True, sharey=shared
    )
    ends = np.array([curves.ends(row) for rows in typical.values() for row in rows])
    together = np.ptp(ends[:, 0]) <= SAME_START * np.median(np.diff(ends))
    unit, caption = (1.0, curves.clock) if together else _elapsed(curves, np.median(np.diff(ends)))

    def times(row: int, count: int) -> np.ndarray:
        first, last = curves.ends(row)
        return (np.linspace(first, last, count) - (0 if together else first)) / unit

    panels = iter(axes.flat)
    for cluster, rows in typical.items():
        own = members[cluster][sample(len(members[cluster]), BAND_ROWS, seed=0)]
        shown = [curves.rows[row][:, valid_span(curves.rows[row])] for row in rows[:N_DRAWN]]
        band = aligned([curves.rows[row] for row in own], min(shown[0].shape[1], BAND_STEPS))
        if not curves.levels:
            band = np.array([_at_level_of(shown[0], each) for each in band])
            shown = shown[:1]
        lows, highs = np.quantile(band[:, :channels], [0.1, 0.9], axis=0)
        for channel, (low, high) in enumerate(zip(lows, highs, strict=True)):
            axis = next(panels)
            axis.fill_between(
                times(rows[0], len(low)), low, high, color=colour(cluster), alpha=0.2, linewidth=0
            )
            for row, series in zip(rows, shown, strict=False):
                axis.plot(times(row, series.shape[1]), series[channel], color=colour(cluster), linewidth=0.9)
            axis.set_title(short(names[cluster], 30), fontsize=8)
            axis.set_ylabel(curves.label(channel), fontsize=8)
    for axis in panels:
        axis.set_visible(False)
    if together:
        curves.mark_times(axes[0, 0].xaxis)
    figure.supxlabel(caption, fontsize=9)
    return figure


def _at_level_of(model: np.ndarray, series: np.ndarray) -> np.ndarray:
    (level, size), (own_level, own_size) = moments([model]), moments([series])
    return level + size * (series - own_level) / own_size


def _elapsed(curves: Curves, lasting: float) -> tuple[float, str]:
    """Return the unit in which to count from each series' start, and the axis's caption."""
    if curves.scale == "number":
        return 1.0, f"{curves.clock}, from the start"
    second = 1 / DAY if curves.scale == "date" else 1
    name = next((name for name, size in UNITS.items() if lasting >= 3 * size * second), "seconds")
    return UNITS[name] * second, f"{name} from the start"
