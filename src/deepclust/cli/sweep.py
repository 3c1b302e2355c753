"""A sweep's tables: at its end, or at any time from its folder."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from deepclust.cli.terminal import console, plain, show_grid
from deepclust.errors import DeepclustError, InputError, suggest
from deepclust.experiments.statistics import paired, ranking, row_named
from deepclust.experiments.sweeps import cells, per_run_scores, read_runs
from deepclust.report.comparisons import (
    DIFFERENCES,
    critical_difference,
    differences_grid,
    ranks_grid,
    ranks_note,
    seeds_grid,
)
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
    sections = [(title, lines, legend(table)) for title, lines in grids(table).items()]
    frames = {
        "table.csv": table,
        "seeds.csv": scores[["setting", "data", "seed", "status", "seconds", *known]],
    }
    figures = {"table.png": partial(chart, table)}
    if against:
        against = row_named(scores, against)
        if scores["setting"].nunique() < 2:
            raise InputError(f"The sweep has no other row to hold against {against}.")
        differences = paired(scores, metric, against)
        frames["differences.csv"] = differences
        sections.append((f"{metric.upper()} against {against}", differences_grid(differences), DIFFERENCES))
    if ranks := ranking(scores, metric, against):
        sections.append((f"Ranks by {metric.upper()}", ranks_grid(ranks), ranks_note(ranks)))
        figures["ranks.png"] = partial(critical_difference, ranks)
    if seeds:
        sections.append((f"{metric.upper()} of each run", seeds_grid(scores, metric), ""))
    write_tables(sections, frames, figures, folder)
    for (title, lines, note), following in zip(sections, [*sections[1:], None], strict=True):
        console.print()
        show_grid(lines, title=plain(title))
        if not following or following[2] != note:
            console.print(f"\n{note}")
    console.print(f"Saved in {folder}: table.md, table.tex, {', '.join([*frames, *figures])}")
    return table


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
