"""Figures that show rows themselves: typical members, reconstructions, a walk, and DTC's heatmap."""

import numpy as np
from matplotlib.figure import Figure

from deepclust.report.findings import Findings
from deepclust.report.style import colour, grid, short
from deepclust.rows import sample
from deepclust.stages.encoders import Autoencoder

MOST_CHANNELS, MOST_PANELS = 12, 12


def _strips(strips: dict[str, np.ndarray], kind: str) -> Figure:
    """Draw a labelled line of rows for each entry: images as they are, anything else as curves."""
    width = max(map(len, strips.values()))
    low, high = (extreme(next(iter(strips.values()))) for extreme in (np.min, np.max))
    if kind != "images":
        figure, axes = grid(len(strips), width, 1 + 1.05 * width, 0.3 + 0.9 * len(strips), sharey=True)
        for line, (name, rows) in zip(axes, strips.items(), strict=True):
            for axis, row in zip(line, rows, strict=False):
                axis.plot(np.atleast_2d(row)[:MOST_CHANNELS].T, linewidth=0.8)
                axis.set(xticks=[], yticks=[])
            line[0].set_ylabel(name, rotation=0, ha="right")
        return figure
    figure, axes = grid(len(strips), 1, 1.2 + 0.7 * width, 0.75 * len(strips))
    for [axis], (name, rows) in zip(axes, strips.items(), strict=True):
        pixels = np.clip((np.asarray(rows) - low) / (high - low or 1), 0, 1)
        pixels = pixels[:, :3] if pixels.shape[1] >= 3 else pixels[:, :1].repeat(3, axis=1)
        pixels = np.pad(pixels, ((0, width - len(rows)), (0, 0), (0, 0), (0, 1)), constant_values=1)
        axis.imshow(np.hstack(list(pixels.transpose(0, 2, 3, 1))))
        axis.set(xticks=[], yticks=[], frame_on=False)
        axis.set_ylabel(name, rotation=0, ha="right", va="center")
    return figure


def typical(findings: Findings) -> Figure:
    """Each cluster's most typical members. A band around curves holds the middle 80% of the cluster."""
    if findings.model.kind_ == "images":
        return _strips(
            {f"cluster {c}": findings.values[rows] for c, rows in findings.typical.items()}, "images"
        )
    values = np.asarray(findings.values)
    values = values if values.ndim == 3 else values[:, None]
    channels, clusters = min(values.shape[1], MOST_CHANNELS), len(findings.typical)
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
    for cluster, rows in findings.typical.items():
        members = findings.members[cluster]
        band = np.quantile(values[members[sample(len(members), 2_000, seed=0)]], [0.1, 0.9], axis=0)
        for channel in range(channels):
            axis = next(panels)
            axis.fill_between(
                range(values.shape[2]), *band[:, channel], color=colour(cluster), alpha=0.2, linewidth=0
            )
            axis.plot(values[rows[:3], channel].T, color=colour(cluster), linewidth=0.9)
            name = findings.dataset.channels[channel] if findings.dataset.channels else f"channel {channel}"
            axis.set_title(f"cluster {cluster}" + f", {short(name, 14)}" * (channels > 1), fontsize=8)
    for axis in panels:
        axis.set_visible(False)
    figure.supxlabel("time step" if findings.model.kind_ == "series" else "feature", fontsize=9)
    figure.supylabel("as scaled for the model", fontsize=9)
    return figure


def reconstructions(findings: Findings) -> Figure | None:
    """Typical rows, and what the decoder makes of their codes."""
    if (encoder := _autoencoder(findings)) is None:
        return None
    rows = [typical[0] for typical in findings.typical.values()][:MOST_PANELS]
    decoded = encoder.decode(encoder.transform(findings.values[rows]))
    return _strips({"input": findings.values[rows], "decoded": decoded}, findings.model.kind_)


def walk(findings: Findings) -> Figure | None:
    """A straight walk between two clusters' centres: decoded from the codes, and in the input itself."""
    if (encoder := _autoencoder(findings)) is None or len(findings.members) < 2:
        return None
    ends = [
        findings.values[rows[sample(len(rows), 500, seed=0)]] for rows in list(findings.members.values())[:2]
    ]

    def between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return np.linspace(np.asarray(start).mean(axis=0), np.asarray(end).mean(axis=0), 9, dtype=np.float32)

    decoded = encoder.decode(between(*(encoder.transform(end) for end in ends)))
    return _strips({"in the input": between(*ends), "in the codes": decoded}, findings.model.kind_)


def _autoencoder(findings: Findings) -> Autoencoder | None:
    """Return the encoder and a decoder that matches it, if there are such."""
    stages = findings.model.stages_
    decoder_left_behind = stages.finetune and not stages.finetune.reconstruction_weight
    encoder = findings.model.pretrained_ if decoder_left_behind else stages.encoder
    return encoder if isinstance(encoder, Autoencoder) else None


def heatmap(findings: Findings) -> Figure | None:
    """Typical series over their heatmaps: the darker a stretch, the more it decided the cluster."""
    if findings.heatmap is None:
        return None
    clusters = list(findings.typical.items())[:MOST_PANELS]
    figure, axes = grid(len(clusters), 3, 11, 0.3 + 1.6 * len(clusters))
    for line, (cluster, rows) in zip(axes, clusters, strict=True):
        for axis, row in zip(line, rows, strict=False):
            series = np.atleast_2d(findings.dataset.rows[row])[:MOST_CHANNELS]
            axis.plot(series.T, linewidth=0.9, color="black" if len(series) == 1 else None)
            extent, steps = (-0.5, series.shape[1] - 0.5, *axis.get_ylim()), axis.get_xlim()
            heat = findings.heatmap[row, None, : series.shape[1]]
            axis.imshow(heat, cmap="Oranges", vmin=0, vmax=1.3, aspect="auto", extent=extent)
            axis.set(title=f"cluster {cluster}: {short(findings.dataset.row_ids[row])}", xlim=steps)
        for axis in line[len(rows) :]:
            axis.set_visible(False)
    return figure
