"""Figures about the clustering as a whole."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deepclust.drawing import colour, grid, short
from deepclust.geometry.partitions import best_matching
from deepclust.results.result import MAX_DRAWN_CLUSTERS, Result


def confusion(result: Result) -> Figure | None:
    """How many rows of each true class fell in each cluster."""
    truth = result.truth
    if truth is None or not 1 < result.dataset.n_classes <= MAX_DRAWN_CLUSTERS:
        return None
    counts = pd.crosstab(truth, result.batch.labels)
    if counts.empty or counts.shape[1] > MAX_DRAWN_CLUSTERS:
        return None
    matched = [column for column in best_matching(counts) if column >= 0]
    counts = counts.iloc[:, matched + [column for column in range(counts.shape[1]) if column not in matched]]
    figure, [[axis]] = grid(1, 1, 2.5 + 0.45 * counts.shape[1], 1.2 + 0.4 * counts.shape[0])
    shares = counts.div(counts.sum(axis=1), axis=0).to_numpy()
    axis.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in zip(*np.nonzero(shares), strict=True):
        ink = "white" if shares[row, column] > 0.55 else "black"
        axis.text(column, row, counts.iloc[row, column], ha="center", va="center", color=ink, fontsize=8)
    axis.set_xticks(range(counts.shape[1]), counts.columns)
    axis.set_yticks(range(counts.shape[0]), [short(name) for name in counts.index])
    axis.set(xlabel="cluster", ylabel="true class")
    return figure


def losses(result: Result) -> Figure | None:
    """The loss in each phase of training."""
    curves = {phase: curve for phase, curve in result.model.curves_.items() if curve}
    if not curves:
        return None
    figure, axes = grid(1, len(curves), min(1.5 + 3.5 * len(curves), 14), 2.8)
    for axis, (phase, curve) in zip(axes[0], curves.items(), strict=True):
        points = pd.DataFrame(curve).set_index("step")
        for name in points:
            axis.plot(points[name], label=name, marker="." if len(points) < 10 else None)
        axis.set(
            title=phase, xlabel="step", ylabel="loss", yscale="log" if points.min(axis=None) > 0 else "linear"
        )
        # The usual labels of a log axis are formulas, which `styled` turns off.
        axis.yaxis.set_major_formatter("{x:g}")
        axis.yaxis.set_minor_formatter("{x:g}" if points.max(axis=None) < 10 * points.min(axis=None) else "")
        if len(points.columns) > 1:
            axis.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), ncols=3)
    return figure


def cluster_counts(result: Result) -> Figure | None:
    """How each number of clusters fared. The solid line is the choice, and the dotted ones the runners-up."""
    choice = result.model.choice_
    if choice is None or not choice["clearness"]:
        return None
    curves = {
        "How distinct the clusters are (silhouette score)": choice["clearness"],
        "Agreement with the most distinct groupings (ARI)": choice["agreement"],
    }
    figure, axes = grid(1, len(curves), 10, 2.6)
    for axis, (title, curve) in zip(axes[0], curves.items(), strict=True):
        axis.plot(choice["k"], curve, marker=".")
        for k in (choice["choice"], *choice["runners_up"]):
            axis.axvline(k, color=colour(1), linestyle="-" if k == choice["choice"] else ":")
        ticks = np.unique(np.geomspace(choice["k"][0], choice["k"][-1], 10).round().astype(int))
        axis.set(title=title, xlabel="clusters", xscale="log", xticks=ticks, xticklabels=ticks)
        axis.minorticks_off()
    return figure
