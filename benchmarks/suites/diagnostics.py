"""Whether what `AutoCluster` says about its own answer is true."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.data import Labelled, sets
from benchmarks.made_up import GROUPS, NO_GROUPS
from benchmarks.records import Options, Run
from deepclust import AutoCluster
from deepclust.geometry.partitions import keeps_cluster, renumbered
from deepclust.selection.structure import MEANINGS

SIZES = (150, 600, 2_000)
DATA_SEED = 100
"""The tests draw the same made-up data with smaller seeds."""
BANDS = [0, 0.5, 0.7, 0.85, 0.95, 1]
MAX_SERIES, TRAINING_SHARE, N_NOISE = 1_000, 0.7, 20


def verdict(options: Options) -> Iterator[Run]:
    """The verdict on made-up data with groups and without, at three sizes."""
    for truth, makers in {"no groups": NO_GROUPS, "plain groups": GROUPS}.items():
        for size, name in itertools.product(SIZES, filter(options.wants, makers)):
            made = makers[name](np.random.default_rng([DATA_SEED, size]), size)
            rows = made[0] if makers is GROUPS else made
            found = AutoCluster(2, manifold=None, clusterer="kmeans", random_state=0).fit(rows).structure_
            yield Run(f"{name}, {size} rows", "auto", {each: each == found for each in MEANINGS}, truth)


def confidence(options: Options) -> Iterator[Run]:
    """The confidence that is stated, against how often a row keeps its cluster in a fit on a resample.

    Each set counts the same. The last run gives the weights of the logistic curve that fit these repeats
    best.
    """
    rng = np.random.default_rng(0)
    every_third_ucr = itertools.islice(sets("ucr", options), 0, None, 3)
    chosen = itertools.chain(
        *(sets(suite, options) for suite in ("tables", "shapes", "images")), every_third_ucr
    )
    rows = pd.concat([_repeat(data, count, rng) for data in chosen for count in (data.n_classes, "auto")])
    for band, part in rows.groupby(pd.cut(rows["stated"], BANDS)):
        means = {name: np.average(part[name], weights=part["weight"]) for name in ("stated", "kept")}
        share = part["weight"].sum() / rows["weight"].sum()
        yield Run("all sets", "auto", means | {"share": share}, f"{band.left:g} to {band.right:g}")
    features = rows.filter(like="feature")
    curve = LogisticRegression(fit_intercept=False, C=100).fit(features, rows["kept"], rows["weight"])
    yield Run("all sets", "best weights", dict(zip(features, curve.coef_[0], strict=True)))


def _repeat(data: Labelled, count: int | str, rng: np.random.Generator) -> pd.DataFrame:
    """Return for each row its stated confidence, what that came from, and whether it kept its cluster."""
    n_rows = len(data.truth)
    model = AutoCluster(count, random_state=0).fit(data.rows)
    drawn = rng.integers(n_rows, size=n_rows)
    resample = (
        [data.rows[row] for row in drawn] if isinstance(data.rows, list) else data.rows.take(drawn, axis=0)
    )
    again = AutoCluster(count, random_state=1).fit(resample).predict(data.rows)
    forward = model.forward(data.rows)
    found = forward.found
    own_share = forward.membership[np.arange(n_rows), found]
    features = pd.DataFrame(model.stages_.level.calibrator.features(own_share, found)).add_prefix("feature ")
    kept = keeps_cluster(renumbered(model.labels_), renumbered(again))
    return features.assign(stated=model.confidence_, kept=kept, weight=1 / n_rows)


def outliers(options: Options) -> Iterator[Run]:
    """The share that is flagged of held-out UCR series, of dead sensors and of white noise."""
    rng = np.random.default_rng(0)
    for data in sets("ucr", options):
        shuffled = [data.rows[row] for row in rng.permutation(len(data.rows))[:MAX_SERIES]]
        n_training, shape = int(TRAINING_SHARE * len(shuffled)), shuffled[0].shape
        model = AutoCluster(data.n_classes, manifold=None, random_state=0).fit(shuffled[:n_training])
        batches = {
            "held-out series": shuffled[n_training:],
            "a dead sensor": np.ones((1, *shape)),
            "white noise": rng.normal(size=(N_NOISE, *shape)),
        }
        for name, batch in batches.items():
            yield Run(data.name, "auto", {"flagged": model.assign(batch).outliers.mean()}, name)
