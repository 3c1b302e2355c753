"""The docs' tables and charts. In a page, a table stands between `<!-- NAME -->` and `<!-- end -->`."""

import re
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import sweep_tables, tables
from benchmarks.cells import SET_TITLES, select
from benchmarks.records import ROOT, load
from benchmarks.tables import GUIDED_METHODS, GUIDED_SETS, guided_lines
from deepclust.drawing import colour, grid, styled

TABLES = tables.TABLES | sweep_tables.TABLES
PAGES = [ROOT / "README.md", ROOT / "docs" / "results.md", ROOT / "docs" / "large-data.md"]
CHART = ROOT / "docs" / "images" / "peers.png"
CURVES = ROOT / "docs" / "images" / "guided.png"
SPREAD = ROOT / "docs" / "images" / "n2d_seeds.png"
PANELS = {"usps": ("USPS", "acc", "accuracy"), "series": ("12 UCR sets", "ari", "mean ARI")}
OURS, THEIRS = colour(0), "dimgrey"


def markdown(lines: list[list[str]]) -> str:
    """Return a header and some lines as a Markdown table."""
    header, *body = ("| " + " | ".join(line) + " |" for line in lines)
    return "\n".join([header, "|" + "---|" * len(lines[0]), *body])


def filled(page: Path) -> str:
    """Return a page with each of its tables made anew."""

    def table(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->\n{markdown(TABLES[match[1]]())}\n<!-- end -->"

    return re.sub(r"<!-- (\w+) -->.*?<!-- end -->", table, page.read_text("utf-8"), flags=re.S)


def accuracy_against_time() -> Figure:
    """Draw each method of the `deep` suite."""
    runs = load("deep").pivot_table(index=["data", "method"], columns="metric", values="value")
    figure, [axes] = grid(1, len(PANELS), 10, 3.6)
    for axis, (name, (title, metric, caption)) in zip(axes, PANELS.items(), strict=True):
        for method, run in runs.loc[name].iterrows():
            ink = OURS if method.startswith("deepclust") else THEIRS
            place = run["seconds"], run[metric]
            axis.plot(*place, "o", color=ink)
            axis.annotate(method, place, color=ink, xytext=(5, -4), textcoords="offset points")
        axis.set(title=title, xscale="log", xlabel="seconds", ylabel=caption, xmargin=0.1)
        axis.xaxis.set_major_formatter("{x:g}")
        axis.xaxis.set_minor_formatter("")
        axis.set_xlim(right=5 * axis.get_xlim()[1])  # Room for the last name.
        axis.grid(alpha=0.25)
    return figure


def ari_against_answers() -> Figure:
    """Draw each method of the `guided` suite."""
    figure, [axes] = grid(1, len(GUIDED_SETS), 11, 3.4)
    for axis, (title, suites) in zip(axes, GUIDED_SETS.items(), strict=True):
        lines = guided_lines(suites, "ari")
        curves = lines.pivot_table(index=lines["variant"].astype(int), columns="method", values="value")
        for number, method in enumerate(GUIDED_METHODS):
            if method in curves:
                width = 1.2 if number else 2.5
                axis.plot(curves[method].dropna(), marker=".", color=colour(number), lw=width, label=method)
        axis.axhline(curves["Guide"][0], color=THEIRS, linestyle=":", label="unaided")
        axis.set(title=title, xlabel="answers", ylim=(0, 0.8))
        axis.grid(alpha=0.25)
    axes[0].set_ylabel("mean ARI")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure


def spread_of_n2d() -> Figure:
    """Draw each run of the `n2d_seeds` sweep, and the published figure among them."""
    lines = select("sweeps", variant="n2d_seeds")
    figure, [[axis]] = grid(1, 1, 7.5, 2.6)
    sets = [name for name in SET_TITLES if name in set(lines["data"])]
    for line, name in enumerate(sets):
        scores = lines[lines["data"] == name].pivot_table(index="seed", columns="metric", values="value")
        ours, published = scores["acc"], scores["published_acc"]
        heights = line + np.linspace(-0.25, 0.25, len(ours))  # Runs that agree would hide each other.
        axis.plot(ours, heights, "o", color=OURS, alpha=0.7, label=None if line else "a seed of ours")
        axis.vlines(
            published.mean(), line - 0.4, line + 0.4, colour(1), lw=2.5, label=None if line else "published"
        )
    axis.set_yticks(range(len(sets)), [SET_TITLES[name] for name in sets])
    axis.set(xlabel="accuracy")
    axis.invert_yaxis()
    axis.grid(axis="x", alpha=0.25)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def write() -> None:
    """Write every page and chart anew."""
    for page in PAGES:
        page.write_text(filled(page), "utf-8")
    with styled():
        accuracy_against_time().savefig(CHART)
        ari_against_answers().savefig(CURVES)
        spread_of_n2d().savefig(SPREAD)
