import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from deepclust.experiments.metrics import accuracy, against_truth
from deepclust.judging.structure import find_structure
from deepclust.kinds.tables.kind import Table
from deepclust.stages.prepare import Prepare


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_accuracy_is_the_best_of_all_matchings(pairs):
    truth, labels = np.array(pairs).T
    naive = max((np.array(matching)[labels] == truth).mean() for matching in itertools.permutations(range(4)))
    assert accuracy(truth, labels) == pytest.approx(naive)


def test_noise_matches_no_class():
    assert accuracy(np.array([0, 0, 1, 1]), np.array([0, 0, -1, -1])) == 0.5


def test_blank_labels_are_left_out_and_auc_ignores_the_clusters_order():
    truth, scores = np.array(["a", "a", "b", "b", None], dtype=object), np.array([0.9, 0.4, 0.6, 0.1, 0.5])
    metrics = against_truth(truth, np.array([1, 1, 0, 0, 1]), np.stack([1 - scores, scores], axis=1))
    assert metrics == pytest.approx({"acc": 1, "nmi": 1, "ari": 1, "auc": 0.75})


CLOUDS = {
    "gaussian": lambda rng, size: rng.normal(size=size),
    "correlated": lambda rng, size: rng.normal(size=size) @ rng.normal(size=(size[1], size[1])),
    "uniform": lambda rng, size: rng.uniform(size=size),
    "skewed": lambda rng, size: rng.lognormal(size=size),
    "with categories": lambda rng, size: pd.DataFrame(rng.normal(size=size)).assign(
        a=rng.choice(list("xyz"), size[0])
    ),
}


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize("size", [(100, 2), (600, 3), (400, 20)])
def test_one_cloud_has_no_structure(cloud, size):
    rows = CLOUDS[cloud](np.random.default_rng(0), size)
    assert not find_structure(Table().fit(rows, Prepare()).transform(rows), 4, seed=0).found


def test_blobs_and_digits_have_structure(blobs):
    assert find_structure(blobs[0], 3, seed=0).found
    assert find_structure(load_digits().data, 10, seed=0).found
