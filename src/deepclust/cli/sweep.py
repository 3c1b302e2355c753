"""A sweep's tables: at its end, or at any time from its folder."""

from pathlib import Path
from typing import Any

import pandas as pd

from deepclust.cli.terminal import console, show_grid
from deepclust.errors import DeepclustError
from deepclust.experiments.sweeps import cells, per_run_scores, read_runs
from deepclust.report.tables import grids, legend, write_tables


def tabulate(folder: Path) -> pd.DataFrame:
    """Print the tables of the runs under `folder`, write them there, and return their cells."""
    table = cells(per_run_scores(read_runs(folder)))
    write_tables(table, folder)
    for title, lines in grids(table).items():
        console.print()
        show_grid(lines, title=title)
    console.print(f"\n{legend(table)}\nSaved as table.md, .csv, .tex and .png in {folder}")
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
    if failed := [run for run in read_runs(folder) if "metrics" not in run and run["finished"] >= since]:
        raise DeepclustError(
            f"{len(failed)} job(s) did not finish; each has the cause in its result.json and run.log. "
            f"The first {failed[0]['status'].replace('unfinished', 'was killed.')}"
        )
