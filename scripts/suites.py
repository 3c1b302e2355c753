"""The sets that `auto` is measured on. The folder has tables/, shapes/ and images/, each with an index.csv.

A set is NAME.csv, with its class in the last column, or NAME.npz, with `X` and `y`.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from omegaconf import OmegaConf

from deepclust.experiments.benchmarks import load_benchmark
from deepclust.experiments.ucr import load_ucr

SUITES, ROWS = ("tables", "shapes", "images", "ucr", "digits"), 3_000


def sets(folder, suite):
    """Yield each set's name, rows and true classes. Those in the folder are cut to their first rows."""
    if suite == "ucr":
        sweep = OmegaConf.load(Path(__file__).parents[1] / "configs/experiment/auto_ucr.yaml")
        found = (load_ucr(name.strip()) for name in sweep.hydra.sweeper.params["data.name"].split(","))
    else:
        found = map(load_benchmark, ("usps", "mnist") if suite == "digits" else ())
    for each in found:
        yield each.name, each.rows, pd.factorize(each.labels)[0]
    for name in pd.read_csv(folder / suite / "index.csv")["name"] if suite in SUITES[:3] else ():
        if (path := folder / suite / f"{name}.csv").exists():
            table = pd.read_csv(path, nrows=ROWS)
            yield name, table.iloc[:, :-1], pd.factorize(table.iloc[:, -1])[0]
        else:
            with np.load(path.with_suffix(".npz")) as file:
                yield name, file["X"][:ROWS], pd.factorize(file["y"][:ROWS])[0]
