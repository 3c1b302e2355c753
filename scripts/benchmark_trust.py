"""Check what `AutoCluster` says about its own answer.

    python scripts/benchmark_trust.py verdict              # on made-up data with and without groups
    python scripts/benchmark_trust.py confidence FOLDER    # against fits repeated on a resample
    python scripts/benchmark_trust.py novelty              # on held-out UCR series, and on broken ones

`suites.py` describes the folder.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from made_up import GROUPS, NO_GROUPS
from sklearn.linear_model import LogisticRegression
from suites import sets

from deepclust import AutoCluster
from deepclust.judging.confidence import kept
from deepclust.judging.partitions import renumbered


def verdict(seed="100"):
    lines = []
    for truth, makers in (("no groups", NO_GROUPS), ("groups", GROUPS)):
        for size, name in ((size, name) for size in (150, 600, 2_000) for name in makers):
            made = makers[name](np.random.default_rng([int(seed), size]), size)
            model = AutoCluster(2, manifold=None, clusterer="kmeans", random_state=0)
            lines.append([truth, name, size, model.fit(made[0] if makers is GROUPS else made).structure_])
    table = pd.DataFrame(lines, columns=["truth", "data", "rows", "verdict"])
    print(pd.crosstab(table["truth"], table["verdict"]))
    print(table[(table["truth"] == "groups") != (table["verdict"] == "separate")].to_string(index=False))


def confidence(folder, *suites):
    """Each set is fitted with K given and not, then again on rows drawn with replacement."""
    rng, tables = np.random.default_rng(0), []
    for suite in suites or ("tables", "shapes", "images", "ucr"):
        for _, rows, truth in list(sets(Path(folder), suite))[:: 3 if suite == "ucr" else 1]:
            for k in (int(truth.max()) + 1, "auto"):
                model, drawn = (
                    AutoCluster(k, random_state=0).fit(rows),
                    rng.integers(len(truth), size=len(truth)),
                )
                resample = [rows[n] for n in drawn] if isinstance(rows, list) else rows.take(drawn, axis=0)
                again = AutoCluster(k, random_state=1).fit(resample).predict(rows)
                own = model.stages_.closeness.transform(model.codes_)[np.arange(len(truth)), model.labels_]
                table = pd.DataFrame(model.stages_.steadiness.evidence(own, model.labels_))
                stays = kept(renumbered(model.labels_), renumbered(again))
                tables.append(
                    table.assign(suite=suite, said=model.confidence_, kept=stays, weight=1 / len(own))
                )
    table = pd.concat(tables)
    table["band"] = pd.cut(table["said"], [0, 0.5, 0.7, 0.85, 0.95, 1])

    def means(part):
        found = {name: np.average(part[name], weights=part["weight"]) for name in ("said", "kept")}
        return pd.Series(found | {"share": part["weight"].sum() / len(tables)})

    print(
        table.groupby("band").apply(means).round(3),
        table.groupby(["suite", "band"]).apply(means).round(3),
        sep="\n",
    )
    curve = LogisticRegression(fit_intercept=False, C=100).fit(
        table[[0, 1, 2]], table["kept"], table["weight"]
    )
    print("The weights that fit these repeats best:", curve.coef_[0].round(2))


def novelty():
    rng, lines = np.random.default_rng(0), {}
    for name, rows, truth in sets(None, "ucr"):
        order, shape = rng.permutation(len(rows))[:1_000], rows[0].shape
        old, new = ([rows[n] for n in part] for part in np.split(order, [len(order) * 7 // 10]))
        model = AutoCluster(int(truth.max()) + 1, manifold=None, random_state=0).fit(old)
        tried = {
            "held out": new,
            "dead sensor": np.ones((1, *shape)),
            "white noise": rng.normal(size=(20, *shape)),
        }
        lines[name] = {kind: model.assign(each).outliers.mean() for kind, each in tried.items()}
    table = pd.DataFrame(lines).T
    print(
        table.mean().round(3),
        table[(table["held out"] > 0.05) | (table.iloc[:, 1:].min(axis=1) < 0.9)].round(2),
        sep="\n",
    )


if __name__ == "__main__":
    {"verdict": verdict, "confidence": confidence, "novelty": novelty}[sys.argv[1]](*sys.argv[2:])
