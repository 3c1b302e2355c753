"""Run deepclust and its peers side by side, and chart accuracy against time.

    pip install --group peers
    python scripts/benchmark_peers.py [usps] [baselines] [series]

Each method is fitted once, with seed 0 and no cache, after a warm-up that compiles UMAP. The figures go to
docs/data/peers.csv, and the chart to docs/images/peers.png. Run nothing else meanwhile.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import umap
from clustpy import deep
from sklearn.cluster import KMeans
from tslearn.clustering import KShape

from deepclust import DCN, DEC, DTC, N2D, AutoCluster, VaDE
from deepclust.drawing import colour, grid, styled
from deepclust.experiments.benchmarks import load_benchmark
from deepclust.experiments.metrics import against_truth
from deepclust.experiments.ucr import load_ucr

DOCS = Path(__file__).parents[1] / "docs"
SERIES = ["BeetleFly", "BirdChicken", "Computers", "Earthquakes", "ItalyPowerDemand", "MoteStrain"]
SERIES += ["PhalangesOutlinesCorrect", "ProximalPhalanxOutlineCorrect", "ShapeletSim"]
SERIES += ["SonyAIBORobotSurface1", "SonyAIBORobotSurface2", "WormsTwoClass"]


def ours(method):
    return lambda rows, k: method(k, random_state=0).fit(rows).labels_


def theirs(make):
    """Peers get flat rows: pixels from 0 to 1, or z-normalised series."""

    def fit(rows, k):
        flat = np.reshape(rows, (len(rows), -1)).astype(np.float32)
        if isinstance(rows, list):
            flat = (flat - flat.mean(axis=1, keepdims=True)) / flat.std(axis=1, keepdims=True)
        else:
            flat /= flat.max()
        return make(k).fit(flat).labels_

    return fit


def clustpy_n2d(k):
    settings = {"n_components": k, "n_neighbors": 20, "min_dist": 0.0, "random_state": 0}
    return deep.N2D(k, manifold_class=umap.UMAP, manifold_params=settings, random_state=0)


KMEANS = {"scikit-learn k-means": theirs(lambda k: KMeans(k, n_init=10, random_state=0))}
CONTESTS = {
    "usps": {
        "deepclust auto": ours(AutoCluster),
        "deepclust n2d": ours(N2D),
        "deepclust dec": ours(DEC),
        "ClustPy N2D": theirs(clustpy_n2d),
        "ClustPy DEC": theirs(lambda k: deep.DEC(k, random_state=0)),
        **KMEANS,
    },
    "baselines": {
        "deepclust dcn": ours(DCN),
        "ClustPy DCN": theirs(lambda k: deep.DCN(k, random_state=0)),
        "deepclust vade": ours(VaDE),
        "ClustPy VaDE": theirs(lambda k: deep.VaDE(k, random_state=0)),
    },
    "series": {
        "deepclust auto": ours(AutoCluster),
        "deepclust dtc": ours(DTC),
        "tslearn k-Shape": theirs(lambda k: KShape(k, random_state=0)),
        **KMEANS,
    },
}
TITLES = {"usps": "USPS", "series": "12 UCR sets"}


def warm_up():
    noise = np.random.default_rng(0).random((300, 1, 32))
    for fit in (ours(AutoCluster), theirs(lambda k: KShape(k, max_iter=2))):
        fit(list(noise), 2)
    AutoCluster(2).fit(np.random.default_rng(0).random((1_000, 10)))
    # ClustPy leaves the neighbours to UMAP, whose search compiles when it first meets a large set.
    umap.UMAP(n_epochs=11, random_state=0).fit(np.random.default_rng(0).random((4_200, 10)))


def contest(name):
    sets = [load_ucr(each) for each in SERIES] if name == "series" else [load_benchmark("usps")]
    metric = "ari" if name == "series" else "acc"
    for method, fit in CONTESTS[name].items():
        start = time.perf_counter()
        labels = [fit(each.rows, each.n_classes) for each in sets]
        seconds = time.perf_counter() - start
        score = np.mean(
            [against_truth(s.labels, found)[metric] for s, found in zip(sets, labels, strict=True)]
        )
        print(f"{name}, {method}: {metric} {score:.4f} in {seconds:.1f} s", flush=True)
        yield {"data": name, "method": method, "metric": metric, "score": score, "seconds": seconds}


def chart(table):
    figure, [axes] = grid(1, len(TITLES), 10, 3.6)
    for axis, (name, title) in zip(axes, TITLES.items(), strict=True):
        for row in table[table["data"] == name].itertuples():
            ink = colour(0 if row.method.startswith("deepclust") else 7)
            axis.plot(row.seconds, row.score, "o", color=ink)
            place = {"xytext": (5, -4), "textcoords": "offset points"}
            axis.annotate(row.method, (row.seconds, row.score), color=ink, **place)
            axis.set_ylabel("mean ARI" if row.metric == "ari" else "accuracy")
        axis.set(title=title, xscale="log", xlabel="seconds on two cores")
        axis.xaxis.set_major_formatter("{x:g}")
        axis.xaxis.set_minor_formatter("")
        axis.set_xmargin(0.1)
        axis.set_xlim(right=5 * axis.get_xlim()[1])
        axis.grid(alpha=0.25)
    return figure


def main():
    names, path = sys.argv[1:] or list(CONTESTS), DOCS / "data" / "peers.csv"
    if names != ["baselines"]:
        warm_up()
    table = pd.DataFrame([line for name in names for line in contest(name)])
    if path.exists():
        table = pd.concat([pd.read_csv(path).query("data not in @names"), table])
    table.to_csv(path, index=False, float_format="%.4f")
    with styled():
        chart(table).savefig(DOCS / "images" / "peers.png")


if __name__ == "__main__":
    main()
