"""Figures that show rows themselves: typical members, reconstructions, a walk, and DTC's heatmap."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from deepclust.drawing import grid, short
from deepclust.kinds.curves import MAX_CHANNELS
from deepclust.kinds.series.measuring import curves_of
from deepclust.results.result import Result
from deepclust.rows import sample
from deepclust.stages.base import DECODER

MAX_PANELS, MAX_TIME_TICKS = 12, 4
WALK_STEPS, WALK_SAMPLE = 9, 500


def typical(result: Result) -> Figure | None:
    """Each cluster's most typical members."""
    rows = {cluster: result.typical[cluster] for cluster in result.drawn}
    titles = list(map(result.title, range(len(result.names))))
    if not rows:
        return None
    return result.kind.draw_clusters(result.data, result.batch.prepared, result.members, rows, titles)


def reconstructions(result: Result) -> Figure | None:
    """Typical rows, and what the decoder makes of their codes."""
    encoder = _autoencoder(result)
    if encoder is None:
        return None
    rows = [typical[0] for typical in result.typical.values()][:MAX_PANELS]
    inputs, device = result.batch.prepared[rows], result.model.device
    return result.kind.draw_rows(
        {"input": inputs, "decoded": encoder.decode(encoder.transform(inputs, device), device)}
    )


def walk(result: Result) -> Figure | None:
    """A straight walk between two clusters' centres: decoded from the codes, and in the input itself."""
    encoder = _autoencoder(result)
    if encoder is None or len(result.members) < 2:
        return None
    ends = [
        result.batch.prepared[rows[sample(len(rows), WALK_SAMPLE, seed=0)]]
        for rows in list(result.members.values())[:2]
    ]

    def between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return np.linspace(
            np.asarray(start).mean(axis=0), np.asarray(end).mean(axis=0), WALK_STEPS, dtype=np.float32
        )

    device = result.model.device
    decoded = encoder.decode(between(*(encoder.transform(end, device) for end in ends)), device)
    return result.kind.draw_rows({"in the input": between(*ends), "in the codes": decoded})


def _autoencoder(result: Result) -> Any:
    """Return the encoder and a decoder that matches it, if there are such."""
    stages = result.model.stages_
    before: Any = getattr(result.model, "pretrained_", None)
    after: Any = stages.encoder
    if after is None or DECODER not in after.gives or stages.metric == "cosine" or not result.members:
        return None
    if before is None:  # A loaded model cannot tell whether fine-tuning left its decoder behind.
        return None if stages.finetune else after
    left_behind = all(np.array_equal(before.weights_[1][name], w) for name, w in after.weights_[1].items())
    return before if left_behind else after


def heatmap(result: Result) -> Figure | None:
    """Typical series over their heatmaps: the darker a stretch, the more it decided the cluster."""
    if result.heatmap is None:
        return None
    clusters = list(result.typical.items())[:MAX_PANELS]
    figure, axes = grid(len(clusters), 3, 11, 0.3 + 1.6 * len(clusters))
    for line, (cluster, rows) in zip(axes, clusters, strict=True):
        for axis, row in zip(line, rows, strict=False):
            series = result.data.rows[row][:MAX_CHANNELS]
            curves = curves_of(result.data)
            first, last = (0, series.shape[1] - 1) if curves.times is None else curves.ends(row)
            times = np.linspace(first, last, series.shape[1])
            axis.plot(times, series.T, linewidth=0.9, color="black" if len(series) == 1 else None)
            extent = axis.get_ylim()
            half = np.ptp(times) / max(len(times) - 1, 1) / 2 or 0.5
            heat = result.heatmap[row, None, : series.shape[1]]
            axis.imshow(
                heat,
                cmap="Oranges",
                vmin=0,
                vmax=1.3,
                aspect="auto",
                extent=(times[0] - half, times[-1] + half, *extent),
            )
            axis.set_title(f"{short(result.title(cluster))}: {short(result.dataset.row_ids[row])}")
            axis.locator_params(axis="x", nbins=MAX_TIME_TICKS)
            curves.mark_times(axis.xaxis)
        for axis in line[len(rows) :]:
            axis.set_visible(False)
    return figure
