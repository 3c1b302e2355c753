"""Drawing prepared rows as curves, which suits any kind of data that has no better picture."""

from collections.abc import Mapping

import numpy as np

from deepclust.drawing import Figure, colour, grid, short
from deepclust.rows import sample

MOST_CHANNELS = 12


def strips(lines: dict[str, np.ndarray]) -> Figure:
    """Draw a labelled line of small curves for each entry."""
    width = max(map(len, lines.values()))
    figure, axes = grid(len(lines), width, 1 + 1.05 * width, 0.3 + 0.9 * len(lines), sharey=True)
    for line, (name, rows) in zip(axes, lines.items(), strict=True):
        for axis, row in zip(line, rows, strict=False):
            axis.plot(row.reshape(-1, row.shape[-1])[:MOST_CHANNELS].T, linewidth=0.8)
            axis.set(xticks=[], yticks=[])
        line[0].set_ylabel(name, rotation=0, ha="right")
    return figure


def bands(
    values: np.ndarray,
    members: Mapping[int, np.ndarray],
    typical: Mapping[int, np.ndarray],
    names: list[str],
    steps: str,
) -> Figure:
    """Draw, channel by channel, each cluster's typical curves in a band that holds 80% of its members."""
    values = np.asarray(values).reshape(len(values), -1, values.shape[-1])
    channels, clusters = min(values.shape[1], MOST_CHANNELS), len(typical)
    columns = channels if channels > 1 else min(clusters, 4)
    lines = -(-clusters * channels // columns)
    figure, axes = grid(
        lines,
        columns,
        min(1 + 3 * columns, 16),
        0.4 + 1.6 * lines,
        sharex=True,
        sharey=channels == 1 or "col",
    )
    panels = iter(axes.flat)
    for cluster, rows in typical.items():
        own = members[cluster]
        band = np.quantile(values[own[sample(len(own), 2_000, seed=0)]], [0.1, 0.9], axis=0)
        for channel in range(channels):
            axis = next(panels)
            axis.fill_between(
                range(values.shape[2]), *band[:, channel], color=colour(cluster), alpha=0.2, linewidth=0
            )
            axis.plot(values[rows[:3], channel].T, color=colour(cluster), linewidth=0.9)
            name = names[channel] if names else f"channel {channel}"
            axis.set_title(f"cluster {cluster}" + f", {short(name, 14)}" * (channels > 1), fontsize=8)
    for axis in panels:
        axis.set_visible(False)
    figure.supxlabel(steps, fontsize=9)
    figure.supylabel("as scaled for the model", fontsize=9)
    return figure
