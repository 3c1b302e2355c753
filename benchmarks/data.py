"""The suites' data. sources/SUITE.csv names each set, with where it comes from and who made it.

The CLUBench tables, the shapes and the UCR sets are downloaded into deepclust's data folder. The other suites
are read from bench/SUITE/ there: NAME.csv with the class in its last column, or NAME.npz with `X` and `y`.
"""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from omegaconf import OmegaConf

from benchmarks.records import ROOT, Options
from deepclust.errors import InputError
from deepclust.experiments.benchmarks import load_benchmark
from deepclust.experiments.download import fetch
from deepclust.experiments.ucr import load_ucr
from deepclust.io.dataset import Dataset
from deepclust.rows import Rows
from deepclust.storage.files import replacing
from deepclust.storage.locations import data_folder

SOURCES = Path(__file__).with_name("sources")
GITHUB = "https://raw.githubusercontent.com/"
CLUBENCH = "hj-n/labeled-datasets/6a954959dbc47fb22ea1afb86fda473d9c51a71a/compressed"
SHAPES = "gagolews/clustering-data-v1/27ac73a6fd331fb18181419838d2e753dd1b5f80"
MAX_ROWS, MAX_TEXTS = 3_000, 4_000
"""The sets in bench/ are shuffled, and cut to so many rows."""
NOISE = 0
"""The label of the shapes' rows that belong to no group."""


@dataclass(frozen=True)
class Labelled:
    """A set's rows, and its true classes, numbered from 0."""

    name: str
    rows: Rows
    truth: np.ndarray

    @property
    def n_classes(self) -> int:
        """How many true classes there are."""
        return int(self.truth.max()) + 1


def sources(suite: str) -> pd.DataFrame:
    """Return a line for each set of a suite, by its name."""
    return pd.read_csv(SOURCES / f"{suite}.csv", index_col="name")


def names(suite: str) -> list[str]:
    """Return the sets that a suite is measured on."""
    if suite == "ucr":
        sweep = OmegaConf.load(ROOT / "configs" / "experiment" / "auto_ucr.yaml")
        return [name.strip() for name in sweep.hydra.sweeper.params["data.name"].split(",")]
    if suite == "digits":
        return ["usps", "mnist"]
    listed = sources(suite)
    return list(listed.index[listed["measured"] == 1] if "measured" in listed else listed.index)


def sets(suite: str, options: Options) -> Iterator[Labelled]:
    """Yield those of a suite's sets that the options ask for. CLUBench's held-out sets come only by name."""
    known = list(sources(suite).index) if suite == "clubench" and options.only else names(suite)
    for name in filter(options.wants, known):
        yield load(suite, name)


def load(suite: str, name: str) -> Labelled:
    """Return one set, which is downloaded if it can be."""
    if suite == "ucr":
        return _labelled(load_ucr(name))
    if suite == "digits":
        return _labelled(load_benchmark(name))
    if suite == "clubench":
        return _clubench(name)
    path = data_folder() / "bench" / suite / f"{name}.csv"
    if suite == "shapes" and not path.exists():
        _download_shape(name, path)
    if path.exists():
        table = pd.read_csv(path, nrows=MAX_TEXTS if suite == "text" else MAX_ROWS)
        return Labelled(name, table.iloc[:, :-1], pd.factorize(table.iloc[:, -1])[0])
    if path.with_suffix(".npz").exists():
        with np.load(path.with_suffix(".npz")) as file:
            return Labelled(name, file["X"][:MAX_ROWS], pd.factorize(file["y"][:MAX_ROWS])[0])
    raise InputError(f"There is no {path} or .npz. Make it from {sources(suite).loc[name, 'source']}.")


def recording(name: str) -> Labelled:
    """Return a recording's (readings, channels), with each reading's state."""
    line = sources("recordings").loc[name]
    path = data_folder() / "recordings" / line["suite"].lower() / f"{name}.csv"
    if not path.exists():
        raise InputError(f"There is no {path}. Make it from {line['source']}.")
    table = pd.read_csv(path)
    return Labelled(name, table.drop(columns="label").to_numpy(float), pd.factorize(table["label"])[0])


def _labelled(dataset: Dataset) -> Labelled:
    return Labelled(dataset.name, dataset.rows, pd.factorize(dataset.labels)[0])


def _clubench(name: str) -> Labelled:
    """Return a whole table. Its rows and its labels are each a JSON list, compressed with zlib."""

    def read(file: str) -> np.ndarray:
        path = fetch(f"{GITHUB}{CLUBENCH}/{name}/{file}", data_folder() / "clubench" / name / file)
        return np.array(json.loads(zlib.decompress(path.read_bytes())))

    return Labelled(name, read("data.bin").astype(float), pd.factorize(read("label.bin").ravel())[0])


def _download_shape(name: str, path: Path) -> None:
    """Write a shape as the other suites' sets are laid out: shuffled, and without its noise."""
    stem = sources("shapes").loc[name, "source"].partition(": ")[2].removesuffix(".data.gz")
    points, labels = (
        np.loadtxt(fetch(f"{GITHUB}{SHAPES}/{stem}.{part}.gz", path.with_name(f"{name}.{part}.gz")))
        for part in ("data", "labels0")
    )
    table = pd.DataFrame(points).add_prefix("x").assign(label=labels.astype(int))
    with replacing(path) as temporary:
        table[table["label"] != NOISE].sample(frac=1, random_state=0).to_csv(temporary, index=False)
