"""Score and time `AutoCluster` beside its peers, with the number of clusters given and not.

    pip install --group peers
    python scripts/benchmark_auto.py FOLDER --before ce48d46

`suites.py` describes the folder. Each run is a line of the CSV, and replaces that of an earlier one. Peers
get deepclust's prepared rows, on at most 50 principal axes. What a peer calls noise is one more cluster.
"""

import argparse
import pickle
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from commits import ROOT, environment_of
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from suites import SUITES, sets

from deepclust import AutoCluster
from deepclust.judging.views import principal
from deepclust.kinds import find_kind
from deepclust.stages.prepare import Prepare

KEY = ["suite", "set", "method", "given", "seed"]
ELSEWHERE = """
import pickle, sys, time, numpy
from deepclust import AutoCluster
AutoCluster(2).fit(numpy.random.default_rng(0).random((1000, 10)))
found = []
for rows in pickle.load(sys.stdin.buffer):
    start = time.perf_counter()
    found.append((AutoCluster(random_state=0).fit(rows).labels_, time.perf_counter() - start))
pickle.dump(found, sys.stdout.buffer)
"""


def kmeans(points, k, seed):
    fits = [
        KMeans(each, n_init=10, random_state=seed).fit_predict(points)
        for each in ([k] if k else range(2, 13))
    ]
    return fits[0] if k else max(fits, key=lambda labels: silhouette_score(points, labels))


def mixture(points, k, seed):
    fits = (
        GaussianMixture(each, reg_covar=1e-3, random_state=seed).fit(points)
        for each in ([k] if k else range(2, 13))
    )
    return min(fits, key=lambda fit: fit.bic(points)).predict(points)


def hdbscan(points, *_):
    return HDBSCAN(max(len(points) // 100, 5), copy=True).fit_predict(points)


def umap_hdbscan(points, _, seed):
    from umap import UMAP

    return hdbscan(UMAP(n_components=5, min_dist=0, random_state=seed).fit_transform(points))


def clustpy(name):
    def fit(points, _, seed):
        from clustpy import centroid

        return getattr(centroid, name)(max_n_clusters=50, random_state=seed).fit(points).labels_

    return fit


WITH_K = {"k-means": kmeans, "mixture": mixture}
PEERS = WITH_K | {"HDBSCAN": hdbscan, "UMAP, HDBSCAN": umap_hdbscan}
PEERS |= {f"ClustPy {name}": clustpy(name) for name in ("XMeans", "GMeans", "ProjectedDipMeans")}


def timed(fit, *arguments):
    start = time.perf_counter()
    return fit(*arguments), time.perf_counter() - start


def runs(data, suite, options):
    """Yield each run's set, method, whether K was given, seed, labels and seconds."""
    for name, rows, truth in data:
        ks = [int(truth.max()) + 1, None] if suite != "digits" else [None]
        for seed, k in ((seed, k) for seed in options.seeds for k in ks):
            yield (
                name,
                "auto",
                bool(k),
                seed,
                *timed(AutoCluster(k or "auto", random_state=seed).fit_predict, rows),
            )
        if options.peers and suite in SUITES[:3]:
            kind = find_kind("auto", lambda each, rows=rows: each.recognises(rows))
            points = principal(kind.fit(kind.rows(rows), Prepare()).transform(kind.rows(rows)), 50)
            for method, k in ((method, k) for method in PEERS for k in ks if not k or method in WITH_K):
                yield name, method, bool(k), 0, *timed(PEERS[method], points, k, 0)
    if options.before:
        with environment_of(options.before) as environment:
            sent = pickle.dumps([rows for _, rows, _ in data])
            found = subprocess.check_output([sys.executable, "-c", ELSEWHERE], input=sent, env=environment)
        for (name, *_), result in zip(data, pickle.loads(found), strict=True):
            yield name, f"auto at {options.before}", False, 0, *result


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--seeds", nargs="*", type=int, default=[0, 1, 2], help="for auto; peers have seed 0")
    parser.add_argument("--peers", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--before", help="a commit whose auto runs too, with no K")
    parser.add_argument("--out", type=Path, default=ROOT / "docs/data/auto.csv")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.peers:
        umap_hdbscan(np.random.default_rng(0).random((300, 5)), None, 0)  # It compiles itself.
    for suite in options.suites:
        data, lines = list(sets(options.folder, suite)), []
        truths = {name: truth for name, _, truth in data}
        for name, method, given, seed, labels, seconds in runs(data, suite, options):
            scores = [
                truths[name].max() + 1,
                len(set(labels)),
                adjusted_rand_score(truths[name], labels),
                seconds,
            ]
            lines.append([suite, name, method, given, seed, *scores])
        table = pd.DataFrame(lines, columns=[*KEY, "classes", "clusters", "ari", "seconds"])
        by_seed = table.groupby(["suite", "given", "method", "seed"]).agg({"ari": "mean", "seconds": "sum"})
        print(by_seed.groupby(level=[0, 1, 2]).mean().round(3), flush=True)
        if options.out.exists():
            table = pd.concat([pd.read_csv(options.out), table]).drop_duplicates(KEY, keep="last")
        table.sort_values(KEY).to_csv(options.out, index=False, float_format="%.4f")


if __name__ == "__main__":
    main()
