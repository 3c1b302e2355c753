"""The quick versions of standard methods agree with scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics, mixture

from deepclust.geometry.columns import dithered, one_hot_blocks
from deepclust.geometry.mixtures import full_mixture, lloyd, tied_mixture
from deepclust.geometry.partitions import adjusted_rand_indices, keeps_cluster, silhouettes
from deepclust.geometry.projections import pca_scores


@given(st.integers(0, 1_000), st.integers(2, 9))
def test_silhouettes_and_agreements_are_scikit_learns(seed, count):
    rng = np.random.default_rng(seed)
    points, partitions = rng.normal(size=(30, 3)), [rng.permutation(30) % k for k in (count, 4, 29)]
    theirs = [metrics.silhouette_score(points, labels) for labels in partitions]
    np.testing.assert_allclose(silhouettes(points, partitions), theirs, atol=1e-5)
    theirs = [[metrics.adjusted_rand_score(a, b) for a in partitions] for b in partitions]
    np.testing.assert_allclose(adjusted_rand_indices(partitions), theirs, atol=1e-6)


@pytest.mark.parametrize(("ours", "covariance"), [(tied_mixture, "tied"), (full_mixture, "full")])
def test_mixtures_end_where_scikit_learns_do(ours, covariance):
    rng, truth = np.random.default_rng(0), np.arange(600) % 3 == 0
    points = (rng.normal(size=(600, 2)) * (1 + truth[:, None] / 2) + [3, 0] * truth[:, None]) @ [
        [1, 1],
        [0, 1],
    ]
    ridge = 0.01 * points.var(axis=0).mean()
    theirs = mixture.GaussianMixture(
        2, covariance_type=covariance, reg_covar=ridge, tol=1e-9, max_iter=999, random_state=0
    )
    found = ours(points, truth.astype(int), 300)
    assert metrics.adjusted_rand_score(theirs.fit_predict(points), found) == 1 and (found != truth).any()


def test_a_step_of_k_means_moves_each_row_to_the_nearest_mean():
    assert lloyd(np.array([[0.0], [1], [9], [10]]), np.array([0, 1, 1, 1]), 1).tolist() == [0, 0, 1, 1]


def test_a_row_keeps_its_cluster_whatever_the_clusters_are_called():
    assert keeps_cluster(np.array([0, 0, 0, 1, 1, 2]), np.array([1, 1, 0, 0, 0, 0])).tolist() == [
        1,
        1,
        0,
        1,
        1,
        0,
    ]


def test_principal_scores_leave_out_axes_with_no_spread():
    scores = pca_scores(np.array([[0.0, 0, 7], [3, 4, 7]]), 3)
    assert np.abs(scores).tolist() == [[pytest.approx(2.5)]] * 2


def test_a_categorys_indicators_are_found_together():
    rows = np.arange(12)
    columns = np.c_[np.eye(3)[rows % 3], np.eye(2)[rows % 2], rows, rows < 2]
    assert [(block.start, block.stop) for block in one_hot_blocks(columns)] == [
        (0, 3),
        (3, 5),
        (5, 6),
        (6, 7),
    ]


def test_dithering_fills_a_lattice_but_not_a_gap():
    spread = dithered(np.repeat([1.0, 2, 3, 20, 21], 200)[:, None], seed=0)
    counts = np.histogram(spread, [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 19.5, 21.5])[0]
    assert counts[:6].min() > 70 and counts[6:].tolist() == [0, 400]
