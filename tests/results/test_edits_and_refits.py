import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from deepclust import DEC, AutoCluster, DeepClustering, edit, explain, load, refit
from deepclust.errors import InputError
from deepclust.results.matching import inherited
from deepclust.stages.encoders import MLP
from deepclust.stages.prepare import Prepare

PLACES = {
    "a": (0, 0),
    "b": (30, 0),
    "c": (0, 30),
    "d": (30, 30),
    "far": (90, 90),
    "b2": (30, 9),
    "b3": (36, 0),
}


def groups(seed=0, **sizes):
    names = np.repeat(list(sizes), list(sizes.values()))
    points = np.array([PLACES[name] for name in names]) + np.random.default_rng(seed).normal(
        size=(len(names), 2)
    )
    return pd.DataFrame(points, columns=["x", "y"]), names


def numbers(labels, names):
    return pd.Series(labels).groupby(names).agg(lambda each: each.mode()[0]).to_dict()


MARCH, NAMES = groups(c=60, a=150, d=40, b=100)


@pytest.fixture(scope="module")
def model():
    return AutoCluster(4, random_state=0).fit(MARCH)


def test_clusters_are_numbered_by_size(model):
    assert numbers(model.labels_, NAMES) == {"a": 0, "b": 1, "c": 2, "d": 3}
    assert (model.predict_proba(MARCH).argmax(axis=1) == model.labels_).all()


def test_a_merge_needs_no_rows_and_leaves_the_rest_alone(model):
    before = model.labels_.copy()
    edit(model, merge=[[3, 1]], names={2: "Night  owls"}).save("edited")
    edited = load("edited")
    assert (
        edited.predict(MARCH).tolist() == edited.labels_.tolist() == np.where(before == 3, 1, before).tolist()
    )
    assert (edited.n_clusters_, edited.names_[2]) == (3, "Night owls")
    shares, merged = model.predict_proba(MARCH), edited.predict_proba(MARCH)
    np.testing.assert_allclose(merged[:, 1], shares[:, 1] + shares[:, 3], atol=1e-6)
    assert (model.labels_ == before).all() and model.names_[2] == "high y, low x"


@pytest.mark.parametrize("method", [AutoCluster(2), DEC(2, encoder=MLP(hidden=[16], steps=200))])
def test_a_split_is_predicted_for_new_rows_and_can_be_edited_again(method):
    (rows, names), (new, new_names) = groups(far=150, b=60, b2=30), groups(1, far=9, b=9, b2=9)
    edit(method.set_params(random_state=0).fit(rows), rows, split=1).save("split")
    split = load("split")
    assert numbers(split.labels_, names) == {"far": 0, "b": 1, "b2": 2}
    assert split.predict(new).tolist() == [{"far": 0, "b": 1, "b2": 2}[name] for name in new_names]
    again = edit(split, rows, merge=[0, 2], split={1: 2})
    assert explain(again, rows).clusters.index.tolist() == [0, 1, 3]
    assert (again.predict_proba(rows).argmax(axis=1) == again.labels_).all()


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"names": {4: "x"}}, "no cluster 4. There are 0, 1, 2, 3"),
        ({"merge": [[1, 3]], "names": {3: "x"}}, "It is merged into 1"),
        ({"merge": [[1, 1]]}, "two different clusters"),
        ({"names": {0: "x", 1: "x"}}, "Two clusters would be named 'x'"),
        ({"split": [0]}, "needs the rows"),
        ({"X": MARCH, "split": {3: 50}}, "too few distinct rows"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(model, edits, message):
    with pytest.raises(InputError, match=message):
        edit(model, **edits)


@pytest.mark.parametrize(
    ("sizes", "expected", "changes"),
    [
        ({"a": 40, "b": 60, "c": 100, "d": 150}, [0, 1, 2, 3], []),
        ({"a": 60, "b": 60, "c": 60, "d": 60, "far": 90}, [0, 1, 2, 3, 4], [(4, "new")]),
        ({"a": 150, "b3": 100, "c": 60, "d": 40}, [0, 1, 2, 3], []),
        ({"a": 150, "b": 60, "b2": 120, "c": 60, "d": 40}, [0, 1, 4, 2, 3], [(4, "new")]),
        ({"a": 60, "c": 60, "d": 90}, [0, 2, 3], [(1, "gone")]),
        ({"a": 60, "b": 60, "c": 60, "far": 90}, [0, 1, 2, 4], [(4, "new"), (3, "gone")]),
    ],
)
def test_a_refit_keeps_numbers_and_names_and_says_what_changed(model, sizes, expected, changes):
    april, names = groups(1, **sizes)
    new = refit(edit(model, names={2: "Owls"}), april)
    assert numbers(new.labels_, names) == dict(zip(sizes, expected, strict=True))
    assert [(each["cluster"], each["change"]) for each in new.changes_] == changes
    assert new.names_[2] == "Owls" and (new.predict(april) == new.labels_).all()


def test_a_refit_tells_a_split_from_a_merge(model):
    april, _ = groups(1, a=150, b=100, c=60, d=40)
    assert [each["change"] for each in refit(model, april, 5).changes_] == ["split"]
    [merged] = refit(model, april, 3).changes_
    assert merged["change"] == "merged" and merged["into"] != merged["cluster"]


def test_a_clusterer_of_series_can_be_split():
    rng = np.random.default_rng(0)
    rhythms = np.sin(np.arange(32) * (np.arange(90) % 3 + 1)[:, None] / 3)
    series = (rhythms + 0.1 * rng.normal(size=rhythms.shape))[:, None]
    model = DeepClustering(2, encoder=None, manifold=None, clusterer="kshape", random_state=0).fit(series)
    edited = edit(model, series, split=[0])
    assert edited.n_clusters_ == 3 and (edited.predict(series) == edited.labels_).all()


def test_slices_of_one_cloud_stay_where_they_were():
    march, april = np.random.default_rng(0).normal(size=(2, 600, 2))
    old = AutoCluster(5, random_state=0).fit(march)
    new = refit(old, april)
    assert new.changes_ == [] and (new.labels_ == old.predict(april)).mean() > 0.95
    new.save("new")
    assert load("new").clusterer == "auto"


def test_a_users_merge_outlasts_a_refit_and_its_old_number_is_not_given_again(model):
    april, names = groups(1, a=60, b=60, c=60, d=60, far=60)
    new = refit(edit(model, merge=[0, 3]), april)
    assert numbers(new.labels_, names) == {"a": 0, "b": 1, "c": 2, "d": 0, "far": 4}


def test_a_users_split_outlasts_a_refit_even_through_one_cloud(model):
    old, (april, _) = edit(model, MARCH, split=1, names={4: "Half"}), groups(1, a=150, b=100, c=60, d=40)
    new = refit(old, april)
    assert (
        new.changes_ == [] and new.names_[4] == "Half" and (new.labels_ == old.predict(april)).mean() > 0.95
    )


def test_an_old_number_goes_to_the_cluster_with_most_of_its_rows():
    overlaps, sizes = np.array([[30, 0], [70, 5], [0, 9], [0, 50]]), np.array([30, 75, 100, 50])
    assert inherited(overlaps, sizes, np.array([4, 2]), first_free=7).tolist() == [7, 4, 8, 2]


@pytest.mark.parametrize("heavy", ["spend", "age"])
def test_a_weight_decides_between_two_groupings(cli, heavy):
    rng = np.random.default_rng(0)
    truth = {name: rng.integers(0, 2, 300) for name in ("spend", "age")}
    columns = {name: 20 + 6 * each + rng.normal(size=300) for name, each in truth.items()}
    other = truth["age" if heavy == "spend" else "spend"]
    pd.DataFrame(columns | {f"echo{n}": 4 * other + rng.normal(size=300) for n in range(2)}).to_csv(
        "a.csv", index=False
    )
    cli("cluster", "a.csv", "-k", 2, "--weight", f"{heavy.upper()}=3", "--out", "out")
    assert adjusted_rand_score(truth[heavy], pd.read_csv("out/labels.csv")["cluster"]) > 0.9


def test_texts_that_a_model_holds_are_not_embedded_again(tickets, tiny_encoder, monkeypatch):
    AutoCluster(3, prepare=Prepare(text_model=tiny_encoder), random_state=0).fit(tickets[0]).save("model")
    held = edit(load("model"), tickets[0])
    monkeypatch.setattr(type(held.preparer_), "transform", lambda *_: pytest.fail("embedded again"))
    assert edit(held, tickets[0], merge=[0, 1]).n_clusters_ == 2
