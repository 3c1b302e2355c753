import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine

from benchmarks.made_up import GROUPS, NO_GROUPS, blobs
from deepclust import AutoCluster
from deepclust.selection.noise import informative
from deepclust.selection.valleys import dip


def verdict(rows):
    return AutoCluster(2, manifold=None, clusterer="kmeans", random_state=0).fit(rows).structure_


def test_at_most_one_in_twelve_clouds_is_called_separate():
    found = {name: verdict(make(np.random.default_rng(0), 400)) for name, make in NO_GROUPS.items()}
    assert list(found.values()).count("separate") <= len(found) / 12, found
    assert found["gaussian"] == found["uniform cube"] == found["unrelated categories"] == "none"


def test_nine_in_ten_sets_of_plain_groups_are_called_separate():
    found = {name: verdict(make(np.random.default_rng(0), 600)[0]) for name, make in GROUPS.items()}
    assert list(found.values()).count("separate") >= 0.9 * len(found), found


def test_real_tables():
    assert verdict(load_digits().data) == "separate"
    assert "none" not in (verdict(load_wine().data), verdict(load_iris().data))


def test_repeated_rows_are_not_groups():
    assert verdict(np.random.default_rng(0).normal(size=(200, 2)).repeat(6, axis=0)) == "none"


def test_an_empty_dip_is_as_deep_as_ten_tosses_of_a_coin_that_all_fall_one_way():
    first = np.linspace(0, 1, 10)[:, None]
    assert dip(first, first + 20) == pytest.approx((np.sqrt(20 * np.log(2)), 0.5 / 10.5))


def test_noise_is_a_column_with_one_peak_and_no_tie():
    rng = np.random.default_rng(0)
    bent, lone = rng.uniform(-1, 1, 500), blobs(rng, 500, 2, 1)[0]
    columns = np.c_[bent, bent**2 + rng.normal(0, 0.2, 500), lone, rng.normal(size=500), rng.poisson(2, 500)]
    assert informative(columns, seed=0).tolist() == [True, True, True, False, False]
