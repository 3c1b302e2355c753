import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepclust.results.metrics import accuracy, against_truth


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
    assert metrics == pytest.approx({"acc": 1, "nmi": 1, "ami": 1, "ari": 1, "auc": 0.75})
