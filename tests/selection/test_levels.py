"""The levels of detail of an `auto` fit, and the smallest size."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score
from topics import TOPICS

from benchmarks.made_up import GROUPS, NO_GROUPS, blobs
from deepclust import AutoCluster, DeepClustering, edit, explain, load, refit
from deepclust.errors import InputError
from deepclust.stages.prepare import Prepare
from deepclust.stages.refine import SelfTrain


def nested_blobs(n_rows=900):
    """Return three far groups of three groups each, and which of the nine each row is in."""
    rng = np.random.default_rng(0)
    fine = np.arange(n_rows) % 9
    centres = 60 * np.eye(6)[fine // 3] + 9 * np.eye(6)[3 + fine % 3]
    return (centres + rng.normal(size=centres.shape)) @ np.linalg.qr(rng.normal(size=(6, 6)))[0], fine


def labels_by_level(model):
    return [model.at_level(count).labels_ for count in model.levels_]


def assert_nested(model):
    assert model.levels_ == sorted(set(model.levels_)) and model.n_clusters_ in model.levels_
    by_level = labels_by_level(model)
    assert [len(set(labels)) for labels in by_level] == model.levels_
    for coarse, fine in itertools.pairwise(by_level):
        assert (pd.Series(coarse).groupby(fine).nunique() == 1).all()


@pytest.fixture(scope="module")
def nested():
    rows, fine = nested_blobs()
    return AutoCluster(random_state=0).fit(rows), rows, fine


def test_groups_within_groups_are_two_of_the_levels(nested):
    model, _, fine = nested
    assert adjusted_rand_score(fine // 3, model.at_level(3).labels_) == 1
    assert adjusted_rand_score(fine, model.at_level(9).labels_) > 0.99


@pytest.mark.parametrize("n_clusters", ["auto", 2, 11])
@pytest.mark.parametrize("name", ["moons", "15 blobs", "opinions", "three rhythms", "gaussian"])
def test_levels_are_nested_and_one_has_four_to_eight_clusters(name, n_clusters):
    rng = np.random.default_rng(0)
    rows = GROUPS[name](rng, 300)[0] if name in GROUPS else NO_GROUPS[name](rng, 300)
    model = AutoCluster(n_clusters, random_state=0).fit(rows)
    assert_nested(model)
    assert len(model.levels_) <= 4 and any(4 <= count <= 8 for count in model.levels_)


def test_every_level_predicts_and_is_saved_without_a_new_fit(nested):
    model, rows, _ = nested
    before = model.labels_
    model.save("model")
    for count in model.levels_:
        level, loaded = model.at_level(count), load("model").at_level(count)
        assert level.n_clusters_ == count and level.probabilities_.shape == (len(rows), count)
        assert (np.diff(np.bincount(level.labels_)) <= 0).all()
        for labels in (
            level.predict(rows),
            loaded.labels_,
            loaded.predict(rows),
            level.probabilities_.argmax(1),
        ):
            np.testing.assert_array_equal(labels, level.labels_)
        np.testing.assert_allclose(loaded.assign(rows).confidence, level.confidence_)
        level.save("level")
        assert (load("level").n_clusters_, load("level").levels_) == (count, model.levels_)
    np.testing.assert_array_equal(model.labels_, before)


def test_a_level_that_is_not_there_is_refused_with_those_that_are(nested):
    with pytest.raises(InputError, match=r"no level of 50 clusters. The levels have .*3, .*9"):
        nested[0].at_level(50)


def test_a_refiners_clusters_have_levels_too():
    images = load_digits(n_class=4).images[:, None]
    model = AutoCluster(4, refine=SelfTrain(steps=60), random_state=0).fit(images)
    assert_nested(model)
    finest = model.at_level(model.levels_[-1])
    np.testing.assert_array_equal(finest.predict_proba(images).argmax(axis=1), finest.labels_)


def test_each_level_of_texts_has_its_own_keywords(tiny_encoder):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(words.split(), 6)) for words in TOPICS.values() for _ in range(60)]
    model = AutoCluster(3, prepare=Prepare(text_model=str(tiny_encoder)), random_state=0).fit(texts)
    assert len(model.levels_) > 1
    assert [len(model.at_level(count).keywords_) for count in model.levels_] == model.levels_
    assert {frozenset(words[:6]) for words in model.keywords_} == {
        frozenset(each.split()) for each in TOPICS.values()
    }


def test_an_edit_keeps_the_levels_that_are_still_nested_and_their_names(nested):
    model, rows, _ = nested
    nine = edit(model.at_level(3), names={0: "first"}).at_level(9)
    assert nine.given_names_ == {} and nine.at_level(3).names_[0] == "first"
    siblings, strangers = (nine.labels_[[0, other]].tolist() for other in (1, 3))
    assert 3 in edit(nine, merge=siblings).levels_ and 3 not in edit(nine, merge=strangers).levels_
    for edited in (edit(nine, merge=siblings), edit(nine, merge=strangers), edit(nine, rows, split=0)):
        assert_nested(edited)


def test_a_refit_stays_at_the_level_that_was_taken(nested):
    model, rows, _ = nested
    for count in (3, 9):
        old = model.at_level(count)
        new = refit(old, rows[::2])
        assert (new.labels_ == old.labels_[::2]).mean() > 0.99
        assert_nested(new)


def test_the_tree_has_each_cluster_once_under_its_parent(nested):
    model, rows, _ = nested
    found = explain(model, rows)
    tree = pd.DataFrame(found.summary["tree"])
    assert tree.groupby("level").size().tolist() == model.levels_ == found.summary["levels"]
    np.testing.assert_allclose(tree.groupby("level")["share"].sum(), 1)
    assert tree["description"].str.contains("column").all()
    for above, level in itertools.pairwise(model.levels_):
        parents = found.rows.groupby(f"level_{level}")[f"level_{above}"].first()
        own = tree[tree["level"] == level]
        assert own["parent"].tolist() == parents[own["cluster"]].tolist()


@settings(max_examples=12)
@given(
    seed=st.integers(0, 100), size=st.sampled_from([0.03, 0.1, 0.2, 25, 70]), width=st.sampled_from([2, 6])
)
def test_the_smallest_size_holds_at_every_level(seed, size, width):
    rng = np.random.default_rng(seed)
    rows, _ = blobs(rng, 400, 6, width, apart=6, shares=[0.4, 0.25, 0.15, 0.1, 0.06, 0.04])
    model = AutoCluster(min_cluster_size=size, random_state=0).fit(rows)
    assert_nested(model)
    for labels in labels_by_level(model):
        assert np.bincount(labels).min() >= (size if size > 1 else size * len(rows))


def test_a_small_group_joins_its_nearest_and_the_others_stay():
    truth = np.repeat([0, 1, 2, 3], [200, 200, 200, 20])
    centres = np.array([[0, 0], [40, 0], [0, 40], [52, 0]])
    rows = centres[truth] + np.random.default_rng(0).normal(size=(620, 2))
    assert AutoCluster(random_state=0).fit(rows).n_clusters_ == 4
    model = AutoCluster(min_cluster_size=0.05, random_state=0).fit(rows)
    assert adjusted_rand_score(np.where(truth == 3, 1, truth), model.labels_) == 1


@pytest.mark.parametrize("method", [AutoCluster, lambda *k, **rest: DeepClustering(*k, encoder=None, **rest)])
def test_with_a_count_a_large_group_is_cut_to_make_up_for_a_small_one(method):
    rows, _ = blobs(np.random.default_rng(0), 600, 3, 4, shares=[0.6, 0.37, 0.03])
    sizes = np.bincount(method(3, min_cluster_size=60, random_state=0).fit(rows).labels_)
    assert len(sizes) == 3 and sizes.min() >= 60


@pytest.mark.parametrize(("n_clusters", "size"), [(5, 0.25), ("auto", 0.6), ("auto", 101)])
def test_a_smallest_size_that_cannot_hold_is_refused(n_clusters, size):
    with pytest.raises(InputError, match=r"clusters of at least .* the data has 200"):
        AutoCluster(n_clusters, min_cluster_size=size).fit(np.random.default_rng(0).random((200, 3)))


def test_levels_from_the_command_line(cli, result):
    rows, _ = nested_blobs()
    pd.DataFrame(rows).add_prefix("x").to_csv("rows.csv", index=False)
    printed = cli("cluster", "rows.csv", "--min-size", "5%", "--out", "first").out
    levels, first = result("first")["levels"], pd.read_csv("first/labels.csv")
    assert "Levels of detail" in printed and "Levels of detail" in Path("first/report.html").read_text()
    assert list(first)[:6] == ["id", "cluster", "confidence", "outlier", "name", "reason"]
    assert [first[f"level_{count}"].nunique() for count in levels] == levels
    assert first[f"level_{levels[-1]}"].value_counts().min() >= 45
    for count in (3, 9):
        cli("edit", "first", "--level", str(count), "--name", "0=Largest", "--out", f"at{count}")
        cli("predict", f"at{count}/model", "rows.csv", "--out", f"new{count}.csv")
        for labels in (pd.read_csv(f"at{count}/labels.csv"), pd.read_csv(f"new{count}.csv")):
            assert labels["cluster"].tolist() == first[f"level_{count}"].tolist()
            assert set(labels.loc[labels["cluster"] == 0, "name"]) == {"Largest"}
    assert "The levels have" in cli("edit", "first", "--level", "50", "--out", "none", code=1).err
    assert "5%" in cli("cluster", "rows.csv", "--min-size", "few", "--out", "none", code=2).err
