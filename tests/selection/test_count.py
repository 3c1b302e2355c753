"""`AutoCluster` with no number of clusters."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from benchmarks.made_up import GROUPS, blobs
from deepclust import AutoCluster
from deepclust.errors import InputError
from deepclust.geometry.partitions import keeps_cluster


def auto(rows, n_clusters="auto"):
    return AutoCluster(n_clusters, random_state=0).fit(rows)


@pytest.mark.parametrize("dimensions", [2, 8])
@pytest.mark.parametrize("count", [15, 40, 100])
def test_many_blobs_are_counted_exactly(count, dimensions):
    rows, truth = blobs(np.random.default_rng(0), 25 * count, count, dimensions, apart=10)
    model = auto(rows)
    assert model.n_clusters_ == count and not model.choice_["close"]
    assert adjusted_rand_score(truth, model.labels_) > 0.99


@pytest.mark.parametrize("name", ["moons", "rings", "categories", "uneven blobs", "45 rows", "skewed groups"])
def test_groups_of_other_shapes_are_found_with_or_without_their_number(name):
    rows, truth = GROUPS[name](np.random.default_rng(0), 600)
    for n_clusters in ("auto", len(set(truth))):
        assert adjusted_rand_score(truth, auto(rows, n_clusters).labels_) > 0.95


CHANGES = {
    "a constant column": lambda rows, rng: np.c_[rows, np.full(len(rows), 7)],
    "columns of noise": lambda rows, rng: np.c_[rows, rng.normal(size=(len(rows), 3)), rng.random(len(rows))],
    "near-copies": lambda rows, rng: np.r_[rows, rows[0] + rng.normal(0, 1e-4, rows.shape)],
    "every row twice": lambda rows, rng: np.r_[rows, rows[::-1]],
}


@pytest.mark.parametrize("dimensions", [2, 6])
@pytest.mark.parametrize("change", CHANGES)
def test_a_clear_answer_does_not_change(change, dimensions):
    rng = np.random.default_rng(0)
    rows, truth = blobs(rng, 400, 4, dimensions, apart=10)
    changed = CHANGES[change](rows, rng)
    model = auto(rng.permutation(changed))
    assert model.n_clusters_ == 4 and adjusted_rand_score(truth, model.predict(changed[:400])) == 1


def test_noise_stays_if_the_rest_could_not_fill_the_clusters_asked_for():
    rows = GROUPS["categories beside noise"](np.random.default_rng(0), 300)[0]
    assert (auto(rows, 3).codes_.shape[1], len(set(auto(rows, 5).labels_))) == (12, 5)


def test_without_groups_no_column_is_left_out():
    rows = np.random.default_rng(0).normal(size=(300, 5))
    rows[:, 1] += rows[:, 0]
    assert auto(rows).codes_.shape == (300, 5)


@pytest.mark.parametrize(("asked", "count", "expected"), [("5..20", 9, 9), ((5, 20), 3, 5), ([2, 4], 9, 4)])
def test_a_range_is_kept_to(asked, count, expected):
    model = auto(blobs(np.random.default_rng(0), 450, count, 4)[0], asked)
    fewest, most = map(int, asked.split("..") if isinstance(asked, str) else asked)
    assert model.n_clusters_ == expected
    assert all(fewest <= k <= most for k in model.choice_["runners_up"])


@pytest.mark.parametrize("asked", ["20..5", "1..3", "many", (2, 3, 4), (2, 3.5)])
def test_a_malformed_range_is_refused(asked):
    with pytest.raises(InputError, match="or a range like"):
        auto(np.eye(30), asked)


@pytest.mark.parametrize("n_rows", [2, 3, 6, 13])
@pytest.mark.parametrize("n_columns", [1, 2, 5])
def test_a_handful_of_rows_gets_labels(n_rows, n_columns):
    rows = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    assert auto(rows).n_clusters_ >= 2 and len(set(auto(rows, n_rows).labels_)) == n_rows


def test_confidence_is_high_for_groups_that_a_resample_finds_again_and_low_for_slices():
    rng = np.random.default_rng(0)
    for rows, (low, high) in ((blobs(rng, 500, 5, 6)[0], (0.9, 1)), (rng.normal(size=(500, 6)), (0.2, 0.7))):
        model, again = auto(rows, 5), auto(rng.choice(rows, 500), 5).predict(rows)
        assert (
            low <= model.confidence_.mean() <= high
            and low <= keeps_cluster(model.labels_, again).mean() <= high
        )
        assert np.median(np.abs(model.predict_proba(rows).max(axis=1) - model.confidence_)) < 0.01


def test_a_dead_sensor_white_noise_and_a_dark_image_are_new(shapes):
    rng, images = np.random.default_rng(0), load_digits(n_class=3).images[:, None]
    broken = [np.full((1, 90), 3.0), rng.normal(size=(1, 90))]
    assert auto(shapes[0], 3).assign(broken).outliers.all()
    model = auto(images[::2], 3)
    assert (
        model.assign(images[:20] / 30).outliers.all() and model.assign(images[1::2]).outliers.mean() <= 0.05
    )
