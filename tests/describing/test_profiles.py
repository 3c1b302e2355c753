import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepclust.describing.drift import DriftReference, more_outliers, shares_differ
from deepclust.describing.measures import Measure
from deepclust.describing.profiles import profiles, told_apart
from deepclust.describing.rules import roundest
from deepclust.describing.traits import Trait, compare


def measures(table):
    return [
        Measure(name, each.to_numpy(float))
        if each.dtype.kind in "fi"
        else Measure(name, each.to_numpy(object), "category")
        for name, each in table.items()
    ]


def test_a_cluster_is_described_in_its_columns_own_units():
    table = pd.DataFrame(
        {"spend": [8, 9, 10, 11, 12, 28, 29, 30, 31, 32], "day": ["Mon"] * 5 + ["Sat"] * 4 + ["Mon"]}
    )
    found = profiles(measures(table), np.arange(10) // 5, [1])[1]
    assert found.description == "spend 3 times the rest (30); day mostly Sat"
    assert found.traits[1] == Trait("day", "day mostly Sat", "Sat: 80%", "0%", is_shareable=False)
    assert (found.rule.text, found.rule.precision, found.rule.recall) == ("spend >= 20", 1, 1)


def test_medians_that_read_the_same_give_way_to_means():
    values = np.array([5.0, 5, 5, 5, 5, 5, 5, 5, 2, 0])
    assert compare(Measure("x", values), np.arange(10) < 5).phrase == "x high (mean 5 against 3.4)"


@given(st.integers(0, 1_000))
def test_a_rules_fit_is_what_pandas_finds_with_it(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 4, 80)
    table = pd.DataFrame(
        rng.normal(size=(80, 4)) + rng.normal(size=(4, 4))[labels], columns=["a", "b c", "in", "d"]
    )
    table["e"] = np.array(['x "y"', "z"])[(labels + (rng.random(80) < 0.2)) % 2]
    for cluster, profile in profiles(measures(table), labels, range(4)).items():
        picked, inside = table.eval(profile.rule.text), labels == cluster
        assert profile.rule.text.count(" and ") <= 2
        assert (profile.rule.precision, profile.rule.recall) == pytest.approx(
            (inside[picked].mean(), picked[inside].mean())
        )


@pytest.mark.parametrize(
    ("low", "high", "bound"), [(12, 28, 20), (0.31, 0.35, 0.33), (-1, 1, 0), (99, 100, 100)]
)
def test_a_bound_is_the_roundest_number_in_its_gap(low, high, bound):
    assert roundest(low, high) == bound


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "a", "a; like row 1"]), st.integers(1, 2)), min_size=1, max_size=6
    )
)
def test_no_two_descriptions_are_the_same(clusters):
    texts, examples = (dict(enumerate(each)) for each in zip(*clusters, strict=True))
    found = list(told_apart(texts, examples).values())
    assert all(found) and len(set(found)) == len(found)


def test_only_the_columns_that_moved_are_named():
    def batch(seed, shift, share):
        rng = np.random.default_rng(seed)
        numbers = {
            "steady": rng.lognormal(size=900),
            "count": rng.poisson(1, 900),
            "moved": rng.normal(shift, 1, 900),
        }
        return measures(pd.DataFrame(numbers | {"city": np.where(rng.random(900) < share, "Bonn", "Köln")}))

    usual = DriftReference.of(batch(0, 0, 0.5))
    assert all(usual.moved(batch(seed, 0, 0.5)).empty for seed in range(1, 20))
    assert usual.moved(batch(1, 1.5, 0.8)).index.tolist() == ["moved", "city"]


def test_a_share_changes_only_by_more_than_chance():
    assert shares_differ(np.array([500, 300, 200]), np.array([500, 150, 350])).tolist() == [False, True, True]
    assert not shares_differ(np.array([500, 300, 200]), np.array([10, 3, 7])).any()
    assert more_outliers(10, 1_000, 20, 200) and not more_outliers(10, 1_000, 6, 200)
