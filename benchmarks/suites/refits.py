"""How well rules fit, and how steady drift and refits are."""

from collections.abc import Iterator

import numpy as np

from benchmarks.data import Labelled, sets
from benchmarks.records import Options, Run
from deepclust import AutoCluster, explain, refit


def refits(options: Options) -> Iterator[Run]:
    """Rules, drift and refits, on two random halves of each table and shape, with the first seed."""
    seed = options.seeds[0]
    for suite in ("tables", "shapes"):
        for data in sets(suite, options):
            is_first = np.random.default_rng(seed).random(len(data.rows)) < 0.5
            values = _alike_halves(data, is_first, seed)
            if data.n_classes > 2:
                values |= _one_class_more(data, is_first, seed)
            yield Run(data.name, "auto", values, suite, seed)


def _alike_halves(data: Labelled, is_first: np.ndarray, seed: int) -> dict[str, float]:
    """The halves are alike, so any change that is reported is a false alarm."""
    first, second = data.rows[is_first], data.rows[~is_first]
    old = AutoCluster(data.n_classes, random_state=seed).fit(first)
    clusters = explain(old, first).clusters
    seen = explain(old, second)
    new = refit(old, second)
    return {
        "rule precision": np.average(clusters["precision"].fillna(0), weights=clusters["size"]),
        "rule recall": np.average(clusters["recall"].fillna(0), weights=clusters["size"]),
        "false drift": bool(seen.drift.changes),
        "false change": bool(new.changes_),
        "same number": np.mean(new.labels_ == seen.rows["cluster"]),
    }


def _one_class_more(data: Labelled, is_first: np.ndarray, seed: int) -> dict[str, float]:
    """The largest class is left out of the first half, so it should be reported as new."""
    is_held_back = data.truth == np.bincount(data.truth).argmax()
    second = data.rows[~is_first]
    old = AutoCluster(data.n_classes - 1, random_state=seed).fit(data.rows[is_first & ~is_held_back])
    has_new_number = refit(old, second).labels_[is_held_back[~is_first]] >= old.n_clusters_
    return {
        "true drift": bool(explain(old, second).drift.changes),
        "found as new": has_new_number.mean() > 0.5,
    }
