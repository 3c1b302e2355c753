"""What `auto` finds does not depend on copies, on repeated columns, on the seed or on the rows' order."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.metrics import adjusted_rand_score

from benchmarks.made_up import blobs
from deepclust import AutoCluster
from deepclust.geometry.columns import repeat_weights
from deepclust.selection.copies import counted_rows


def auto(rows, seed=0, **settings):
    return AutoCluster(random_state=seed, **settings).fit(rows)


@pytest.mark.parametrize("kind", ["table", "embeddings"])
def test_copies_count_once(kind):
    rng = np.random.default_rng(0)
    rows, _ = blobs(rng, 300, 4, 12, apart=4)
    with_copies = np.r_[rows, rows[:30].repeat(25, axis=0)]
    once, often = auto(rows, kind=kind), auto(with_copies, kind=kind)
    assert once.levels_ == often.levels_
    assert adjusted_rand_score(once.labels_, often.labels_[:300]) == 1


def test_copies_count_where_columns_have_few_values():
    rng = np.random.default_rng(0)
    ratings, measurements = rng.integers(1, 6, (500, 3)), rng.normal(size=(100, 3)).repeat(5, axis=0)
    assert len(counted_rows(ratings, are_columns=True)) == 500
    assert len(counted_rows(measurements, are_columns=True)) == 100


def test_columns_that_say_the_same_share_one_weight():
    rng = np.random.default_rng(0)
    metres, other = rng.normal(size=(2, 100))
    member = np.eye(2)[rng.integers(2, size=100)]
    weights = repeat_weights(np.c_[metres, 3.28 * metres, -metres, other, member, member])
    np.testing.assert_allclose(weights**-2, [3, 3, 3, 1, 2, 2, 2, 2])


def test_a_fact_that_six_columns_repeat_does_not_drown_the_groups():
    rng = np.random.default_rng(0)
    points, truth = blobs(rng, 600, 3, 4, apart=6)
    offline = np.where(rng.random(600) < 0.4, "no internet", "online")
    once = pd.DataFrame(points).add_prefix("x").assign(service=offline)
    often = once.assign(**{f"service {number}": offline for number in range(5)})
    for table in (once, often):
        assert adjusted_rand_score(truth, auto(table, n_clusters=3).labels_) > 0.95


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_another_seed_and_order_give_the_same_clusters(load):
    rows = load().data
    order = np.random.default_rng(0).permutation(len(rows))
    assert adjusted_rand_score(auto(rows).labels_[order], auto(rows[order], seed=1).labels_) == 1


@pytest.mark.parametrize("seed", range(6))
def test_the_malls_two_columns_give_its_five_groups(seed, real):
    model = auto(pd.read_csv(real("real/Mall_Customers.csv")).iloc[:, 3:5], seed)
    assert model.n_clusters_ == 5 and np.bincount(model.labels_).min() >= 20


@pytest.mark.parametrize("kind", ["table", "embeddings"])
def test_long_bent_clusters_of_wide_rows_are_followed(kind):
    rng = np.random.default_rng(0)
    truth = np.arange(3_000) % 3
    angles = rng.uniform(0, 2 * np.pi, 3_000)
    rings = np.c_[np.cos(angles), np.sin(angles), 0.35 * np.eye(3)[truth]]  # Side by side, and far longer.
    rows = rings @ rng.normal(size=(5, 256)) + rng.normal(0, 0.4, (3_000, 256))
    model = auto(rows, kind=kind, n_clusters=3)
    assert model.plan_ == {"encoder": "Directions", "manifold": "Smooth", "clusterer": "Consensus"}
    assert adjusted_rand_score(truth, model.labels_) > 0.95
