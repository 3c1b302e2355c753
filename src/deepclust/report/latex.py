"""A sweep's tables as floats that can be pasted into a paper."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from deepclust.experiments.statistics import clear_winner
from deepclust.experiments.sweeps import LOWER_IS_BETTER, mean_cells
from deepclust.experiments.titles import METRIC_TITLES, OWN_START_MARK
from deepclust.io.escaping import for_latex
from deepclust.report.tables import MAX_COLUMNS, OWN_START_NOTE, Grid, Section, number, protocol_notes

PREAMBLE = "% These tables need \\usepackage{booktabs}. With graphicx too, a wide one shrinks to the line.\n"
LINE_POINTS, GAP_POINTS = 345, 6
"""The width of the text in LaTeX's article class, and the room between two columns."""
EM_POINTS = {r"\small": 9.25, r"\footnotesize": 8.5, r"\scriptsize": 8.0}
SMALLEST = r"\scriptsize"
WIDE_EMS, USUAL_EMS, NARROW_EMS = 0.78, 0.53, 0.3
"""About how wide a capital or a sign is, a digit or a small letter, and a space or a stop."""
MAX_SHRINKING = 1.3
MAX_LINES = 42
"""A longer table goes on in another float, as does one that would have to shrink more than that."""


@dataclass(frozen=True)
class Entry:
    """One cell's text, the LaTeX command that sets it, if any, and a deviation to follow it."""

    text: str
    style: str = ""
    spread: str = ""

    @property
    def ems(self) -> float:
        """About how wide it is."""
        text = self.text + self.spread
        n_wide = sum(each.isupper() or each in "±+=mw" for each in text)
        n_narrow = sum(each in " .,()[]-ilt" for each in text)
        return WIDE_EMS * n_wide + NARROW_EMS * n_narrow + USUAL_EMS * (len(text) - n_wide - n_narrow)

    def __str__(self) -> str:
        escaped = re.sub(r"(?:^|(?<=[ }]))-(?=\d)", "$-$", for_latex(self.text))
        styled = f"{self.style}{{{escaped}}}" if self.style and self.text else escaped
        return styled + for_latex(self.spread)


Entries = list[list[Entry]]


def document(cells: pd.DataFrame, sections: list[Section], name: str) -> str:
    """Return a table for each metric of the `cells`, and one for each further section. `name` labels them."""
    tables = [score_table(part, name) for _, part in cells.groupby("metric", sort=False)]
    tables += [
        plain_table(lines, f"{title}. {note}".strip(), f"{name} {title}") for title, lines, note in sections
    ]
    return "\n".join([PREAMBLE, *tables])


def plain_table(lines: Grid, caption: str, name: str) -> str:
    """Return a grid of text as a table."""
    return _floats([[Entry(text) for text in line] for line in lines], caption, name)


def score_table(cells: pd.DataFrame, name: str) -> str:
    """Return one metric's table: a line for each method, or for each data set if there are many."""
    metric = cells["metric"].iloc[0]
    has_many_sets = cells["data"].nunique() > MAX_COLUMNS
    if has_many_sets:
        cells = pd.concat([cells, mean_cells(cells).assign(data="Mean")], ignore_index=True)
    winners = {
        data: clear_winner(part, lowest=metric in LOWER_IS_BETTER) for data, part in cells.groupby("data")
    }
    sets = list(cells["data"].unique())
    lines = [[Entry("Data set" if has_many_sets else "Method"), *map(Entry, sets)]]
    for setting, part in cells.groupby("setting", sort=False):
        own = {cell.data: cell for cell in part.itertuples()}
        lines.append([Entry(setting), *(_score(own.get(data), winners[data] == setting) for data in sets)])
        if part["published"].notna().any():
            published = part.set_index("data")["published"].reindex(sets)
            texts = ["published", *("" if pd.isna(each) else number(each, metric) for each in published)]
            lines.append([Entry(text, r"\textit") for text in texts])
    if has_many_sets:
        lines = [list(line) for line in zip(*lines, strict=True)]
    return _floats(lines, _caption(cells, has_winner=any(winners.values())), f"{name} {metric}")


def _score(cell: Any, is_best: bool) -> Entry:
    if cell is None or not cell.seeds:
        return Entry("failed" if cell and cell.failed else "–")
    spread = f"±{number(cell.std, cell.metric)}" if cell.seeds > 1 else ""
    return Entry(number(cell.mean, cell.metric), r"\textbf" if is_best else "", spread)


def _caption(cells: pd.DataFrame, *, has_winner: bool) -> str:
    """Return what the table measures, and a sentence for each mark that it has."""
    seeds = cells.loc[cells["seeds"] > 0, "seeds"]
    title = METRIC_TITLES[cells["metric"].iloc[0]]
    if seeds.empty or seeds.max() == 1:
        sentences = [f"{title}, from one run each."]
    else:
        count = seeds.max() if seeds.min() == seeds.max() else f"{seeds.min()} to {seeds.max()}"
        sentences = [f"{title}: mean ± standard deviation over {count} seeds."]
    if has_winner:
        sentences.append("The best is bold if it leads every other by Welch's test, at p < 0.05.")
    if sources := sorted(set(cells["source"]) - {""}):
        sentences.append(f"The figures in italics are published ({'; '.join(sources)}).")
    if (seeds_lost := cells.loc[cells["seeds"] > 0, "failed"].sum()) > 0:
        sentences.append(f"Runs that failed are left out ({seeds_lost} in all).")
    return " ".join([*sentences, *protocol_notes(cells)])


def _floats(lines: Entries, caption: str, name: str) -> str:
    if any(OWN_START_MARK in entry.text for line in lines for entry in line):
        caption += f" {OWN_START_MARK}{OWN_START_NOTE}"
    label = "tab:" + re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    first, *others = _pieces(lines)
    floats = [_float(first, for_latex(caption), label)]
    for count, piece in enumerate(others, start=2):
        floats.append(_float(piece, rf"Table~\ref{{{label}}}, continued.", f"{label}-{count}"))
    return "\n".join(floats)


def _pieces(lines: Entries) -> Iterator[Entries]:
    """Yield parts that each fit on a page, and repeat the header and the first column."""
    header, *body = lines
    groups: list[list[int]] = [[0]]
    for column in range(1, len(header)):
        widened = [[line[each] for each in (*groups[-1], column)] for line in lines]
        if len(groups[-1]) > 1 and _width(widened, SMALLEST) > MAX_SHRINKING * LINE_POINTS:
            groups.append([0])
        groups[-1].append(column)
    for columns in groups:
        for start in range(0, max(len(body), 1), MAX_LINES):
            yield [[line[each] for each in columns] for line in (header, *body[start : start + MAX_LINES])]


def _width(lines: Entries, size: str) -> float:
    """Return about how many points wide the lines are, in type of this size."""
    ems = sum(max(entry.ems for entry in column) for column in zip(*lines, strict=True))
    return ems * EM_POINTS[size] + GAP_POINTS * (len(lines[0]) - 1)


def _float(lines: Entries, caption: str, label: str) -> str:
    size = next((each for each in EM_POINTS if _width(lines, each) <= LINE_POINTS), SMALLEST)
    header, *body = (" & ".join(map(str, line)) + r" \\" for line in lines)
    if lines[-1][0].text == "Mean":
        body.insert(-1, r"\midrule")
    columns = "l" + "c" * (len(lines[0]) - 1)
    tabular = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule", header, r"\midrule", *body]
    tabular += [r"\bottomrule", r"\end{tabular}"]
    if _width(lines, size) > LINE_POINTS:
        tabular = [r"\providecommand{\resizebox}[3]{#3}\resizebox{\linewidth}{!}{%", *tabular, "}"]
    opening = [r"\begin{table}[htbp]", rf"\caption{{{caption}}}", rf"\label{{{label}}}"]
    style = rf"\smallskip\centering{size}\setlength{{\tabcolsep}}{{{GAP_POINTS // 2}pt}}"
    return "\n".join([*opening, style, *tabular, r"\end{table}", ""])
