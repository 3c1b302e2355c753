"""Each feature's time, through the command line and through Python."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import inputs
from benchmarks.processes import DEEPCLUST, measure
from benchmarks.records import Options, Run, timed
from deepclust import AutoCluster, edit, explain, refit, windows
from deepclust.kinds.files import load_file
from deepclust.rows import Rows

PLAIN_SCRIPT = """
import sys, matplotlib.pyplot as plt, pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
X = pd.read_csv(sys.argv[1]).select_dtypes("number").fillna(0)
labels = [KMeans(k, random_state=0).fit_predict(X) for k in range(2, 13)]
plt.plot(range(2, 13), [silhouette_score(X, each, sample_size=5000) for each in labels])
plt.savefig("plot.png")
"""
"""What a user would write without deepclust."""


@dataclass(frozen=True)
class Case:
    """A kind of input, at a small and a large size.

    `read` gives its rows as a Python user would have them.
    """

    write: Callable[[Path, int], Path]
    sizes: tuple[int, int]
    read: Callable[[Path], Rows]
    flags: tuple[str, ...] = ()


CASES = {
    "table": Case(inputs.customers, (2_000, 100_000), pd.read_csv),
    "embeddings": Case(inputs.embeddings, (1_000, 30_000), np.load),
    "texts": Case(inputs.texts, (200, 3_000), lambda path: path.read_text().splitlines()),
    "series": Case(inputs.series, (300, 6_000), np.load),
    "windows": Case(
        inputs.recording,
        (32_000, 640_000),
        lambda path: windows(pd.read_csv(path), 128, time="t").rows,
        ("--time", "t", "--window", "128"),
    ),
    "recording": Case(
        inputs.recording,
        (32_000, 640_000),
        lambda path: pd.read_csv(path)[["flow"]].T.to_numpy()[None],
        ("--time", "t"),
    ),
    "images": Case(inputs.images, (200, 1_700), lambda path: load_file(str(path)).rows),
}
REVISED = "table"
"""Edits, refits and joins do the same work for every kind of data, so they are timed on this one."""


def speed(options: Options) -> Iterator[Run]:
    """Each feature, through the command line and Python, on a small and a large input.

    A command's time has its start-up, reading and writing. Python's has the call alone, once all is imported.
    """
    for name in filter(options.wants, CASES):
        case = CASES[name]
        for size in case.sizes:
            with tempfile.TemporaryDirectory() as folder:
                path = case.write(Path(folder), size)
                for feature, command in _commands(name, path, with_peers=options.peers).items():
                    seconds = measure(command, Path(folder))["seconds"]
                    yield Run(f"{name}, {size:,}", feature, {"seconds": seconds}, "command line")
                for feature, seconds in _calls(name, case.read(path), warm_up=size == case.sizes[0]):
                    yield Run(f"{name}, {size:,}", feature, {"seconds": seconds}, "Python")


def _commands(name: str, path: Path, *, with_peers: bool) -> dict[str, list[str]]:
    commands = {
        "cluster": [DEEPCLUST, "cluster", path.name, *CASES[name].flags, "--out", "result"],
        "predict": [DEEPCLUST, "predict", "result/model", path.name, "--out", "labels.csv"],
    }
    if name == REVISED:
        commands["predict and join"] = [
            DEEPCLUST,
            "predict",
            "result/model",
            path.name,
            "--join",
            "--out",
            "joined.csv",
        ]
        commands["edit"] = [DEEPCLUST, "edit", "result", "--split", "0", "--name", "1=One", "--out", "edited"]
        commands["refit"] = [DEEPCLUST, "cluster", path.name, "--like", "result/model", "--out", "refitted"]
        if with_peers:
            commands["a plain k-means script"] = [sys.executable, "-c", PLAIN_SCRIPT, path.name]
    return commands


def _calls(name: str, rows: Rows, *, warm_up: bool) -> Iterator[tuple[str, float]]:
    if warm_up:
        explain(AutoCluster(random_state=0).fit(rows), rows).to_html()
    model, seconds = timed(AutoCluster(random_state=0).fit, rows)
    yield "cluster", seconds
    yield "predict", timed(model.predict, rows)[1]
    if len(rows) > 1:
        yield "predict one row", timed(model.predict, rows[:1])[1]
    yield "report", timed(lambda: explain(model, rows).to_html())[1]
    if name == REVISED:
        yield "edit", timed(partial(edit, model, rows, split=0, names={1: "One"}))[1]
        yield "refit", timed(refit, model, rows)[1]
