"""A sweep's tables: at its end, or at any time from its folder."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from deepclust.cli.terminal import console, plain, show_grid
from deepclust.errors import DeepclustError, InputError, suggest
from deepclust.experiments.statistics import paired, ranking, row_named
from deepclust.experiments.sweeps import cells, per_run_scores, read_runs, with_titles
from deepclust.report.comparisons import comparisons, critical_difference
from deepclust.report.latex import document
from deepclust.report.tables import chart, grids, legend, write_tables
from deepclust.results.records import is_finished


def tabulate(
    folder: Path, against: str | None = None, metric: str | None = None, *, seeds: bool = False
) -> pd.DataFrame:
    """Print the tables of the runs under `folder`, write them there, and return their cells."""
    scores = per_run_scores(read_runs(folder))
    table = cells(scores)
    known = table["metric"].unique().tolist()
    metric = (metric or known[0]).lower()
    if metric not in known:
        raise InputError(f"These runs have no {metric!r}. {suggest(metric, known)}")
    if against:
        against = row_named(scores, against)
        if scores["setting"].nunique() < 2:
            raise InputError(f"The sweep has no other row to hold against {against}.")
    runs = scores[["setting", "data", "seed", "status", *dict.fromkeys(["seconds", *known])]]
    frames = {"table.csv": table, "seeds.csv": runs}
    figures = {"table.png": partial(chart, table, scores)}
    if against:
        frames["differences.csv"] = paired(scores, metric, against)
    if ranks := ranking(scores, metric, against):
        figures["ranks.png"] = partial(critical_difference, ranks)
    sections = [(title, lines, legend(table)) for title, lines in grids(table).items()]
    sections += comparisons(scores, metric, against, seeds=seeds)
    write_tables(
        sections, _for_a_paper(scores, metric, against, folder.resolve().name, seeds), frames, figures, folder
    )
    for (title, lines, note), following in zip(sections, [*sections[1:], None], strict=True):
        console.print()
        show_grid(lines, title=plain(title))
        if not following or following[2] != note:
            console.print(f"\n{note}")
    console.print(f"Saved in {folder}: table.md, table.tex, {', '.join([*frames, *figures])}")
    return table


def _for_a_paper(scores: pd.DataFrame, metric: str, against: str | None, name: str, seeds: bool) -> str:
    """Return the same tables in LaTeX, with the proper names of the methods and the data sets."""
    titled = with_titles(scores)
    against = against and titled.loc[scores["setting"] == against, "setting"].iloc[0]
    return document(cells(titled), comparisons(titled, metric, against, seeds=seeds), name)


def finish(folder: Path, logger: dict[str, Any], *, since: float) -> None:
    """Tabulate a sweep, record the table in W&B, and fail if any job started `since` then has failed."""
    from deepclust.cli.config import build
    from deepclust.cli.tracking import tracking

    if not any(folder.glob("*/result.json")):
        return
    table = tabulate(folder)
    with tracking(build(logger), folder, {}, group=folder.name) as tracker:
        tracker.finish({}, [folder / "table.png"], table)
    failed = [run for run in read_runs(folder) if not is_finished(run) and run["finished"] >= since]
    if failed:
        raise DeepclustError(
            f"{len(failed)} job(s) did not finish; each has the cause in its result.json and run.log. "
            f"The first {failed[0]['status'].replace('unfinished', 'was killed.')}"
        )
