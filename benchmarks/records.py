"""The one schema of results: a line for each measured value, in results/SUITE.csv."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from deepclust.storage.files import replacing

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"
RUN = ["suite", "data", "method", "variant", "seed"]
COLUMNS = [*RUN, "metric", "value"]

Output = TypeVar("Output")


@dataclass(frozen=True)
class Options:
    """What the command line asks of a suite."""

    seeds: tuple[int, ...] = (0, 1, 2)
    peers: bool = True
    only: tuple[str, ...] = ()

    def wants(self, name: str) -> bool:
        """Say whether a set or a case is to be run."""
        return not self.only or name in self.only


@dataclass(frozen=True)
class Run:
    """One method on one data set with one seed. The `variant` says how it was asked, such as "K given"."""

    data: str
    method: str
    values: Mapping[str, float]
    variant: str = ""
    seed: int = 0


def timed(work: Callable[..., Output], *arguments: object) -> tuple[Output, float]:
    """Return what some work gives, and the seconds that it took."""
    start = time.perf_counter()
    output = work(*arguments)
    return output, time.perf_counter() - start


def cpu_timed(work: Callable[..., Output], *arguments: object) -> tuple[Output, float]:
    """Return what some work gives, and the CPU seconds that it took."""
    start = time.process_time()
    output = work(*arguments)
    return output, time.process_time() - start


def load(suite: str, folder: Path = RESULTS) -> pd.DataFrame:
    """Return a suite's measurements, which are none if it has not been run."""
    path = folder / f"{suite}.csv"
    if not path.exists():
        return pd.DataFrame(columns=COLUMNS).astype({"value": float})
    return pd.read_csv(path, keep_default_na=False, dtype={"data": str, "method": str, "variant": str})


def save(suite: str, runs: Iterable[Run], folder: Path = RESULTS) -> Path:
    """Print each run as it ends, and add it to the suite's file, where it replaces the same run
    from before.
    """
    path = folder / f"{suite}.csv"
    lines = {tuple(line[:-1]): line[-1] for line in load(suite, folder).itertuples(index=False)}
    try:
        for run in runs:
            values = {metric: float(value) for metric, value in run.values.items() if pd.notna(value)}
            shown = ", ".join(f"{metric} {value:.4g}" for metric, value in values.items())
            print(f"{run.data}, {run.method}, {run.variant or '-'}, seed {run.seed}: {shown}", flush=True)
            for metric, value in values.items():
                lines[suite, run.data, run.method, run.variant, run.seed, metric] = value
    finally:  # A suite that is stopped keeps what it has measured.
        if lines:
            table = pd.DataFrame([(*key, value) for key, value in lines.items()], columns=COLUMNS)
            with replacing(path) as temporary:
                table.sort_values(COLUMNS[:-1]).to_csv(temporary, index=False, float_format="%.5g")
    return path
