from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster
from deepclust.diagnostics.outliers import FarRowDetector
from deepclust.geometry.neighbours import NeighbourInterpolation


def test_placement_weighs_neighbours_and_returns_stored_rows():
    placement = NeighbourInterpolation(n_neighbors=2).fit(
        np.array([[0.0], [3], [5]]), np.array([[10.0], [20], [99]])
    )
    # From 1, the distances are 1, 2 and 4, so the weights are (3/4)², (1/4)² and 0.
    assert placement.transform(np.array([[1.0], [3.0]]))[:, 0].tolist() == pytest.approx([11, 20])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n_far", [0, 6])
def test_auto_finds_four_blobs_with_or_without_far_outliers(seed, n_far):
    rows, truth = make_blobs(600, n_features=5, centers=4, center_box=(-20, 20), random_state=seed)
    far = np.random.default_rng(seed).normal(300, 1 if seed % 2 else 200, (n_far, 5))
    model = AutoCluster(random_state=seed).fit(np.vstack([rows, far]))
    assert model.n_clusters_ == 4
    assert adjusted_rand_score(truth, model.labels_[:600]) > 0.98
    assert model.outliers_[600:].all() and model.outliers_[:600].mean() < 0.02


@pytest.mark.parametrize("n_rows", [400, 10_000])
@pytest.mark.parametrize(("share", "flagged"), [(0.01, 1), (0.04, 0)])
def test_a_far_group_is_judged_by_its_share_and_not_its_count(n_rows, share, flagged):
    rows, group = np.random.default_rng(0).normal(size=(n_rows, 4)), int(n_rows * share)
    rows[:group] += 50
    assert FarRowDetector().fit(rows, seed=0).predict(rows)[:group].mean() == pytest.approx(flagged, abs=0.15)


def test_junk_is_flagged_and_ordinary_rows_are_not():
    pixels = np.random.default_rng(0).permutation(load_digits().data)
    model = AutoCluster(10, manifold=None, random_state=0).fit(pixels[:1400])
    junk = np.random.default_rng(0).uniform(0, 16, (200, 64))
    assert model.assign(junk).outliers.mean() >= 0.95
    assert model.assign(10 * pixels[1400:]).outliers.mean() >= 0.95
    assert model.assign(pixels[1400:]).outliers.mean() <= 0.05


def test_the_more_confident_half_is_more_accurate():
    rows, truth = make_blobs(900, centers=[[0, 0], [2.5, 0], [0, 2.5]], random_state=0)
    model = AutoCluster(3, random_state=0).fit(rows)
    right = (
        np.array([np.bincount(truth[model.labels_ == c]).argmax() for c in range(3)])[model.labels_] == truth
    )
    surer = model.confidence_ > np.median(model.confidence_)
    assert right[surer].mean() > right[~surer].mean() + 0.15


@pytest.mark.parametrize("shape", [(64,), (1, 8, 8), (1, 64)])
def test_junk_within_the_range_is_flagged_for_every_kind_of_data(shape):
    rows = np.random.default_rng(0).permutation(load_digits().data).reshape(-1, *shape)
    model = AutoCluster(10, manifold=None, refine=None, random_state=0).fit(rows[:1400])
    junk = np.random.default_rng(0).uniform(rows.min(axis=0), rows.max(axis=0), (200, *shape))
    assert model.assign(junk).outliers.mean() >= 0.95
    assert model.assign(rows[1400:]).outliers.mean() <= 0.05
    np.testing.assert_array_equal(model.assign(rows[:1400]).outliers, model.outliers_)


def test_the_number_of_clusters_is_chosen_on_the_manifold_that_is_then_clustered():
    model = AutoCluster(refine=None, random_state=0, cache_dir="cache").fit(
        load_digits(n_class=5).images[:, None]
    )
    assert model.n_clusters_ in (5, 6, 7)
    assert [len(list(Path("cache").glob(f"{stage}-*/"))) for stage in ("encoder", "manifold")] == [1, 1]
