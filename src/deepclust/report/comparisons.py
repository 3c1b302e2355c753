"""A sweep's paired differences, ranks and single runs, as grids of text and a diagram."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deepclust.drawing import colour, grid, short
from deepclust.experiments.statistics import ALL, MIN_PAIRS, Ranking, paired, ranking
from deepclust.report.tables import MAX_COLUMNS, Grid, Section

DIFFERENCES = (
    "Cells: mean paired difference [interval] (pairs). The intervals hold together at 95%, by Bonferroni's "
    "correction, and * marks one without 0."
)


def comparisons(scores: pd.DataFrame, metric: str, against: str | None, *, seeds: bool) -> list[Section]:
    """Return the differences from one setting, the ranks and the single runs, as far as they apply."""
    name = metric.upper()
    sections = []
    if against:
        differences = differences_grid(paired(scores, metric, against))
        sections.append((f"{name} against {against}", differences, DIFFERENCES))
    if ranks := ranking(scores, metric, against):
        sections.append((f"Ranks by {name}", ranks_grid(ranks), ranks_note(ranks)))
    if seeds:
        sections.append((f"{name} of each run", seeds_grid(scores, metric), ""))
    return sections


def _difference_text(cell: Any) -> str:
    if cell.pairs < MIN_PAIRS:
        few = f"too few {'sets' if cell.data == ALL else 'seeds'} to test"
        return f"{cell.difference:+.3f}, {few} ({cell.pairs})" if cell.pairs else "no pairs"
    mark = " *" if cell.low > 0 or cell.high < 0 else ""
    return f"{cell.difference:+.3f} [{cell.low:+.3f}, {cell.high:+.3f}] ({cell.pairs}){mark}"


def differences_grid(differences: pd.DataFrame) -> Grid:
    """Return a line for each setting, or for each data set if there are many."""
    texts = {(cell.setting, cell.data): _difference_text(cell) for cell in differences.itertuples()}
    settings, sets = (differences[name].unique().tolist() for name in ("setting", "data"))
    lines = [["", *sets], *([name, *(texts[name, data] for data in sets)] for name in settings)]
    return lines if len(sets) <= MAX_COLUMNS else [*map(list, zip(*lines, strict=True))]


def ranks_grid(order: Ranking) -> Grid:
    """Return a line for each setting, best first."""
    lines = [["", "mean rank", f"wins, ties, losses against {order.against}"]]
    for row in order.table.itertuples():
        record = "" if row.Index == order.against else f"{row.wins}, {row.ties}, {row.losses}"
        lines.append([row.Index, f"{row.rank:.2f}", record])
    return lines


def ranks_note(order: Ranking) -> str:
    """Return what the ranks' tests say."""
    test = "Friedman's test" if len(order.table) > 2 else "The sign test"
    return (
        f"Over {order.n_sets} data sets. {test} gives p = {order.p:.2g}, and Nemenyi's critical "
        f"difference is {order.critical:.2f}."
    )


def seeds_grid(scores: pd.DataFrame, metric: str) -> Grid:
    """Return a line for each setting and data set, with a column for each seed."""
    seeds = sorted(scores["seed"].unique())
    lines = [["", "data", *(f"seed {seed}" for seed in seeds)]]
    for (setting, data), runs in scores.groupby(["setting", "data"], sort=False):
        texts = {
            seed: "failed" if not scored else "n/a" if pd.isna(value) else f"{value:.3f}"
            for seed, scored, value in zip(runs["seed"], runs["scored"], runs[metric], strict=True)
        }
        lines.append([setting, data, *(texts.get(seed, "not run") for seed in seeds)])
    return lines


def critical_difference(order: Ranking) -> Figure:
    """Draw the settings by mean rank. A bar joins those that Nemenyi's test cannot tell apart."""
    ranks = order.table["rank"].to_numpy()
    count = len(ranks)
    reach = np.searchsorted(ranks, ranks + order.critical) - 1
    bars = [(first, last) for first, last in enumerate(reach) if last > max([first, *reach[:first]])]
    top = 0.6 + 0.3 * len(bars)
    half = math.ceil(count / 2)
    figure, [[axis]] = grid(1, 1, 9, 1.1 + 0.28 * (top + half))
    for place, (name, rank) in enumerate(order.table["rank"].items()):
        left = place < half
        depth = top + (place if left else count - 1 - place)
        edge = 1 if left else count
        axis.plot([rank, rank, edge], [0, depth, depth], color=colour(0), linewidth=1, clip_on=False)
        side = {"xytext": (-5 if left else 5, 0), "ha": "right" if left else "left", "va": "center"}
        axis.annotate(f"{short(name, 45)} ({rank:.2f})", (edge, depth), textcoords="offset points", **side)
    for number, (first, last) in enumerate(bars, start=1):
        axis.plot(ranks[[first, last]], [0.3 * number] * 2, color="black", linewidth=3, clip_on=False)
    axis.set(xlim=(1, count), ylim=(top + half - 0.5, 0), xticks=range(1, count + 1), yticks=[])
    axis.set_title(f"Mean rank over {order.n_sets} sets; critical difference {order.critical:.2f}")
    axis.spines[["left", "bottom"]].set_visible(False)
    axis.spines["top"].set_visible(True)
    axis.xaxis.tick_top()
    return figure
