"""A sweep's cells as grids of text and a chart, and the files that hold them."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from deepclust.drawing import colour, grid, short, styled
from deepclust.errors import InputError
from deepclust.experiments.sweeps import METRICS, mean_cells
from deepclust.experiments.titles import OWN_START
from deepclust.io.escaping import for_markdown, for_spreadsheets
from deepclust.storage.files import replacing

Grid = list[list[str]]
Section = tuple[str, Grid, str]
"""A title, a grid, and a note under it."""
LEGEND = "Cells: mean ± standard deviation (seeds) [published]."
OWN_START_NOTE = (
    "The centres start from deepclust's own layout of the codes, which is not the paper's start, and which "
    "accounts for much of the score."
)
MAX_COLUMNS = 6
RUNS_OFFSET = 0.3


def number(value: float, metric: str) -> str:
    """Return a score to three decimals, or seconds to one."""
    return f"{value:.1f}" if metric == "seconds" else f"{value:.3f}"


def cell_text(cell: Any) -> str:
    """Return one cell, such as "0.957 ± 0.002 (3) [0.958]"."""
    parts = []
    if cell.seeds:
        spread = f" ± {number(cell.std, cell.metric)}" if cell.seeds > 1 else ""
        parts.append(f"{number(cell.mean, cell.metric)}{spread} ({cell.seeds})")
    if cell.failed:
        parts.append(f"{cell.failed} failed")
    if cell.with_empty_cluster:
        parts.append(f"{cell.with_empty_cluster} with an empty cluster")
    return (", ".join(parts) or "n/a") + ("" if pd.isna(cell.published) else f" [{cell.published:.3f}]")


def grids(cells: pd.DataFrame) -> dict[str, Grid]:
    """Return a grid of text for each metric, its header first. Many data sets go down the side."""
    result = {}
    for metric, part in cells.groupby("metric", sort=False):
        texts = {(cell.setting, cell.data): cell_text(cell) for cell in part.itertuples()}
        settings, sets = list(part["setting"].unique()), list(part["data"].unique())
        lines = [
            ["", *sets],
            *([name, *(texts.get((name, data), "not run") for data in sets)] for name in settings),
        ]
        if len(sets) > MAX_COLUMNS:
            means = map(_mean_text, mean_cells(part).itertuples())
            lines = [*map(list, zip(*lines, strict=True)), ["mean", *means]]
        result[str(metric).upper() if metric in METRICS else str(metric)] = lines
    return result


def _mean_text(cell: Any) -> str:
    text = number(cell.mean, cell.metric) if cell.seeds else "incomplete"
    return text + ("" if pd.isna(cell.published) else f" [{cell.published:.3f}]")


def legend(cells: pd.DataFrame) -> str:
    """Return how to read a cell, whose the published figures are, and what differs from the papers."""
    sentences = [LEGEND]
    if sources := sorted(set(cells["source"]) - {""}):
        sentences.append(f"Published: {'; '.join(sources)}.")
    if cells["setting"].str.contains(OWN_START, regex=False).any():
        sentences.append(f"{OWN_START}: {OWN_START_NOTE}")
    return " ".join([*sentences, *protocol_notes(cells)])


def protocol_notes(cells: pd.DataFrame) -> list[str]:
    """Return a sentence for each way in which the runs were not made on all rows, from the start."""
    notes = []
    if (cells["split"] == "test").all():
        notes.append("Each model is fitted on the training part, and scored on the test part.")
    if cells["one_encoder"].any():
        notes.append("The seeds share one pretrained encoder, and vary only the stages after it.")
    return notes


def markdown(lines: Grid) -> str:
    """Return a grid as a Markdown table."""
    header, *body = ("| " + " | ".join(map(for_markdown, line)) + " |" for line in lines)
    return "\n".join([header, "|" + "---|" * len(lines[0]), *body]) + "\n"


def chart(cells: pd.DataFrame, scores: pd.DataFrame) -> Figure:
    """Draw the first metric: a panel for each data set, with each run, their mean and what is published."""
    metric = cells["metric"].iloc[0]
    cells = cells[cells["metric"] == metric]
    settings, sets = list(cells["setting"].unique()), list(cells["data"].unique())
    columns = min(len(sets), 4)
    rows = math.ceil(len(sets) / columns)
    figure, axes = grid(
        rows, columns, 3 + 2.2 * columns, 0.5 + rows * (0.7 + 0.34 * len(settings)), sharex=True, sharey=True
    )
    for axis, data in zip(axes.flat, sets, strict=False):
        part = cells[cells["data"] == data].set_index("setting").reindex(settings)
        places = np.arange(len(settings))
        runs = scores[scores["data"] == data]
        below = runs["setting"].map(settings.index) + RUNS_OFFSET
        axis.plot(runs[metric].astype(float), below, "|", color=colour(0), alpha=0.6, label="each run")
        axis.errorbar(
            part["mean"],
            places,
            xerr=part["std"].fillna(0),
            fmt="o",
            color=colour(0),
            label="mean ± standard deviation",
        )
        if cells["published"].notna().any():
            axis.plot(part["published"], places, "x", color=colour(1), label="published", zorder=3)
        axis.set_yticks(places, [short(setting, 50) for setting in settings])
        axis.set(title=short(data, 30), ylim=(len(settings) - 0.5, -0.5))
        axis.tick_params(labelbottom=True)
        axis.grid(alpha=0.25)
    for axis in axes.flat[len(sets) :]:
        axis.set_visible(False)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.suptitle(metric.upper())
    return figure


def write_tables(
    sections: list[Section],
    latex: str,
    frames: dict[str, pd.DataFrame],
    figures: Mapping[str, Callable[[], Figure]],
    folder: Path,
) -> None:
    """Write the sections as table.md, `latex` as table.tex, and each frame and figure under its name."""
    texts = {
        name: for_spreadsheets(frame).to_csv(index=False, float_format="%.6g", lineterminator="\n")
        for name, frame in frames.items()
    }
    texts |= {
        "table.md": "\n".join(
            f"## {for_markdown(title)}\n\n{markdown(lines)}\n{note}\n" for title, lines, note in sections
        ),
        "table.tex": latex,
    }
    _check_replaceable(folder, [*texts, *figures])
    for name, text in texts.items():
        with replacing(folder / name) as temporary:
            temporary.write_text(text, encoding="utf-8")
    for name, draw in figures.items():
        with styled(), replacing(folder / name) as temporary:
            draw().savefig(temporary)


def _check_replaceable(folder: Path, names: list[str]) -> None:
    """Refuse to replace files, unless the folder has an earlier table's CSV, which is written first."""
    taken = [name for name in names if (folder / name).exists()]
    if taken and not any(_is_table_of_runs(folder / name) for name in taken if name.endswith(".csv")):
        raise InputError(
            f"{folder} holds a {taken[0]} that is not from a sweep. Move it, and run `deepclust table`."
        )


def _is_table_of_runs(path: Path) -> bool:
    try:
        return {"setting", "data"} <= set(pd.read_csv(path, nrows=0))
    except (OSError, ValueError):
        return False
