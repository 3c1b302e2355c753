"""Figures that show rows themselves: typical members, reconstructions, a walk, and DTC's heatmap."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from deepclust.drawing import grid, short
from deepclust.kinds.curves import MOST_CHANNELS
from deepclust.report.findings import Findings
from deepclust.rows import sample
from deepclust.stages.base import DECODER

MOST_PANELS = 12


def typical(findings: Findings) -> Figure | None:
    """Each cluster's most typical members. A band around curves holds the middle 80% of the cluster."""
    return findings.kind.draw_clusters(
        findings.values, findings.members, findings.typical, findings.dataset.channels
    )


def reconstructions(findings: Findings) -> Figure | None:
    """Typical rows, and what the decoder makes of their codes."""
    if (encoder := _autoencoder(findings)) is None:
        return None
    rows = [typical[0] for typical in findings.typical.values()][:MOST_PANELS]
    decoded = encoder.decode(encoder.transform(findings.values[rows], findings.device), findings.device)
    return findings.kind.draw_rows({"input": findings.values[rows], "decoded": decoded})


def walk(findings: Findings) -> Figure | None:
    """A straight walk between two clusters' centres: decoded from the codes, and in the input itself."""
    if (encoder := _autoencoder(findings)) is None or len(findings.members) < 2:
        return None
    ends = [
        findings.values[rows[sample(len(rows), 500, seed=0)]] for rows in list(findings.members.values())[:2]
    ]

    def between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return np.linspace(np.asarray(start).mean(axis=0), np.asarray(end).mean(axis=0), 9, dtype=np.float32)

    decoded = encoder.decode(
        between(*(encoder.transform(end, findings.device) for end in ends)), findings.device
    )
    return findings.kind.draw_rows({"in the input": between(*ends), "in the codes": decoded})


def _autoencoder(findings: Findings) -> Any:
    """Return the encoder and a decoder that matches it, if there are such."""
    before, after = findings.model.pretrained_, findings.model.stages_.encoder
    if DECODER not in getattr(after, "gives", ()) or findings.kind.by_angle:
        return None
    left_behind = all(np.array_equal(before.weights_[1][name], w) for name, w in after.weights_[1].items())
    return before if left_behind else after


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
