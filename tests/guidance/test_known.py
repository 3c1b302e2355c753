"""Groups that the user knows of some rows: `fit(X, known=...)` and `--known`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score, f1_score
from topics import TOPICS

from benchmarks.made_up import GROUPS, blobs
from deepclust import AutoCluster, Guide, edit, explain, load, refit
from deepclust.errors import InputError
from deepclust.guidance.knowledge import group_name
from deepclust.io import sampling
from deepclust.report.wording import tree_lines
from deepclust.stages.prepare import Prepare


def partly(groups, rows):
    known = np.full(len(groups), None)
    known[rows] = np.asarray(groups, object)[rows]
    return known


def names_of(model, labels=None):
    return np.array(model.names_)[model.labels_ if labels is None else labels]


def segments(seed=0, n_rows=900):
    """Return three plain groups, and a column that only the user cares about."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n_rows) % 3
    table = pd.DataFrame(8 * np.eye(3)[truth] @ np.eye(3, 5) + rng.normal(size=(n_rows, 5))).add_prefix("x")
    return table.assign(risk=rng.normal(size=n_rows)), truth


def test_known_rows_keep_their_groups_and_unnamed_groups_stay():
    rows, truth = blobs(np.random.default_rng(0), 600, 5, 6)
    groups = np.array(list("abcde"))[truth]
    known = partly(groups, np.flatnonzero(truth < 2)[:20])
    known[2] = "a"  # It lies in the middle of another group.
    model = AutoCluster(random_state=0).fit(rows, known=known)
    assert model.known_.tolist() == [each is not None for each in known]
    assert (names_of(model)[model.known_] == known[model.known_]).all()
    assert (model.confidence_[model.known_] > 0.999).all()
    assert (names_of(model)[truth < 2] == groups[truth < 2]).all()
    assert adjusted_rand_score(np.delete(truth, 2), np.delete(model.labels_, 2)) > 0.98
    np.testing.assert_array_equal(model.predict(rows)[~model.known_], model.labels_[~model.known_])


def test_y_and_a_column_of_blanks_change_nothing():
    rows, truth = segments()
    plain = AutoCluster(random_state=0).fit(rows).labels_
    np.testing.assert_array_equal(AutoCluster(random_state=0).fit(rows, rows["risk"] > 0).labels_, plain)
    np.testing.assert_array_equal(AutoCluster(random_state=0).fit(rows, known=truth * np.nan).labels_, plain)


def test_answers_reach_a_grouping_that_the_unaided_clusters_ignore():
    rows, _ = segments()
    groups = np.where(rows["risk"] > 0, "high", "low")
    model = AutoCluster(random_state=0).fit(rows, known=partly(groups, np.arange(60)))
    new, _ = segments(seed=1)
    assert (names_of(model, model.predict(new)) == np.where(new["risk"] > 0, "high", "low")).mean() > 0.9
    with pytest.raises(InputError, match="'risk' is missing"):
        model.predict(new.drop(columns="risk"))


@pytest.mark.parametrize("case", ["all over", "a corner", "a whole group"])
def test_one_group_alone_gathers_the_rows_like_it(case):
    rows, truth = segments(n_rows=3_000)
    is_fraud = {"all over": np.arange(3_000) % 20 == 0, "a corner": np.arange(3_000) % 21 == 0}.get(
        case, truth == 1
    )
    if case != "a whole group":
        rows.loc[is_fraud, ["risk", "x4"]] += 3.2
    known = partly(np.full(3_000, "fraud"), np.flatnonzero(is_fraud)[:30])
    model = AutoCluster(random_state=0).fit(rows, known=known)
    assert f1_score(is_fraud, names_of(model) == "fraud") > 0.85
    assert adjusted_rand_score(truth[~is_fraud], model.labels_[~is_fraud]) > 0.97


@pytest.mark.parametrize(
    ("cell", "name"), [(2.0, "2"), ("2.0", "2"), (np.float32(-3), "-3"), ("2.5", "2.5"), ("v2.0", "v2.0")]
)
def test_a_whole_number_is_one_group_however_it_was_saved(cell, name):
    assert group_name(cell) == name


def test_one_group_makes_the_other_rows_no_surer():
    rows = np.random.default_rng(0).normal(size=(600, 4)) + 5 * (np.arange(600) < 60)[:, None]
    unaided = AutoCluster(4, random_state=0).fit(rows)
    model = AutoCluster(4, random_state=0).fit(rows, known=partly(np.full(600, "far"), np.arange(20)))
    assert unaided.confidence_[60:].min() < 0.8
    assert (model.confidence_[60:] <= unaided.confidence_[60:] + 1e-6).all()
    assert model.confidence_[:20].min() > 0.99


def test_the_tree_names_a_cluster_that_is_the_same_at_a_coarser_level():
    def branch(level, cluster, parent, share, name=None):
        name = name or f"cluster {cluster}"
        return {
            "level": level,
            "cluster": cluster,
            "parent": parent,
            "share": share,
            "name": name,
            "is_named": name == "fraud",
            "description": "about",
        }

    tree = [branch(2, 0, None, 0.6), branch(3, 0, 0, 0.4), branch(3, 2, 0, 0.2)]
    tree += [branch(2, 1, None, 0.4), branch(3, 1, 1, 0.4, "fraud")]
    lines = tree_lines({"levels": [2, 3], "n_clusters": 3, "tree": tree})
    assert [line.text for line in lines] == ["about", "about", "about", "fraud"]


def test_a_group_of_rows_with_no_content_takes_no_other_row():
    rows, truth = blobs(np.random.default_rng(0), 300, 3, 40)
    rows[:2] = 0
    model = AutoCluster(kind="embeddings", random_state=0)
    model.fit(rows, known=partly(np.full(300, "blank"), np.arange(2)))
    assert np.flatnonzero(names_of(model) == "blank").tolist() == [0, 1]
    assert adjusted_rand_score(truth[2:], model.labels_[2:]) == 1


def test_one_group_that_nothing_sets_apart_takes_no_other_row():
    rows, truth = segments()
    model = AutoCluster(random_state=0).fit(rows, known=partly(np.full(900, "drawn"), np.arange(30)))
    assert (names_of(model) == "drawn").sum() == 30
    assert adjusted_rand_score(truth[30:], model.labels_[30:]) == 1


def test_every_kind_of_data_is_guided(tiny_encoder):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(words.split(), 6)) for _ in range(50) for words in TOPICS.values()]
    digits = load_digits(n_class=3)
    cases = [
        (texts, np.arange(150) % 3, {"prepare": Prepare(text_model=str(tiny_encoder))}),
        (*blobs(rng, 150, 3, 40), {"kind": "embeddings"}),
        (*GROUPS["three rhythms"](rng, 150), {}),
        (digits.images[:, None], digits.target, {}),
    ]
    for rows, truth, settings in cases:
        groups = np.where(truth == 0, "first", "others")
        model = AutoCluster(random_state=0, **settings).fit(rows, known=partly(groups, np.arange(0, 120, 2)))
        model.save("model")
        assert (names_of(model, load("model").predict(rows)) == groups).mean() > 0.9
        assert set(explain(model, rows).clusters["name"]) >= {"first", "others"}


@pytest.mark.parametrize(
    ("known", "message"),
    [
        (["a"] * 10, "10 entries, and the data has 900"),
        ("risk", "one entry for each row"),
        (np.zeros((900, 2)), "one entry for each row"),
        (np.arange(900) % 4, "4 groups are known, but at most 3"),
    ],
)
def test_a_wrong_column_is_refused(known, message):
    with pytest.raises(InputError, match=message):
        AutoCluster(3).fit(segments()[0], known=known)


def test_a_count_holds_for_groups_and_unnamed_clusters_together():
    rows, truth = blobs(np.random.default_rng(0), 600, 4, 6)
    halves = np.where(rows[:, 0] > np.median(rows[truth == 0, 0]), "left", "right")
    model = AutoCluster(4, random_state=0).fit(rows, known=partly(halves, np.flatnonzero(truth == 0)[:40]))
    assert model.n_clusters_ == len(set(model.labels_)) == 4


@pytest.fixture(scope="module")
def guided():
    rows, _ = segments()
    groups = np.where(rows["risk"] > 0, "high", "low")
    known = partly(groups, np.arange(60))
    known[0] = {"high": "low", "low": "high"}[known[0]]
    return AutoCluster(random_state=0).fit(rows, known=known), rows, known


def test_a_guided_model_is_an_ordinary_one(guided):
    model, rows, known = guided
    model.save("model")
    for each in (model, load("model")):
        edited = edit(each, rows, split=0, names={1: "other"})
        assert edited.n_clusters_ == 3 and edited.known_.sum() == 60
        assert (edited.labels_[model.labels_ == 1] == 1).all()
        assert explain(each, rows).rows["name"][:60].tolist() == known[:60].tolist()
        assert Guide(each, rows).answers == dict(enumerate(known[:60]))
    finer = model.at_level(model.levels_[-1])
    assert (pd.Series(model.labels_).groupby(finer.labels_).nunique() == 1).all()


def test_a_refit_keeps_what_the_answers_taught(guided):
    new, _ = segments(seed=1)
    new.loc[:99, "x3"] += 30
    again = refit(guided[0], new)
    assert again.names_[:2] == guided[0].names_ and not again.known_.any()
    assert (names_of(again) == np.where(new["risk"] > 0, "high", "low"))[100:].mean() > 0.87
    assert (again.labels_[:100] >= 2).all() and {each["change"] for each in again.changes_} == {"new"}


def test_from_the_command_line(cli, result):
    rows, truth = segments()
    groups = np.array(["plain", "=Rich, rare", "odd"])[truth]
    known = partly(groups, np.flatnonzero(truth < 2)[:20])
    known[2], known[3] = "plain", "PLAIN"
    rows.assign(id=[f"c{n}" for n in range(900)], group=known, truth=groups).to_csv("rows.csv", index=False)
    printed = cli(
        "cluster", "rows.csv", "--id", "id", "--known", "group", "--labels", "truth", "--out", "out"
    ).out
    labels = pd.read_csv("out/labels.csv")
    assert "21 rows were known" in printed and "leave them out" in printed
    assert result("out")["metrics"]["ari"] == 1 and result("out")["n_known"] == labels["known"].sum() == 21
    assert labels["name"][:4].tolist() == ["plain", "'=Rich, rare", "plain", "plain"]
    assert ["c2", "plain"] in json.loads(Path("out/answers.json").read_text())["answers"]

    cli("edit", "out", "--name", f"{labels['cluster'][5]}=Odd", "--out", "edited")
    assert pd.read_csv("edited/labels.csv")[["cluster", "known"]].equals(labels[["cluster", "known"]])
    rows.to_csv("new.csv", index=False)
    cli("predict", "out/model", "new.csv", "--out", "new-labels.csv")
    cli("cluster", "new.csv", "--like", "edited/model", "--out", "again")
    for path in ("new-labels.csv", "again/labels.csv"):
        assert pd.read_csv(path)["cluster"].drop(2).equals(labels["cluster"].drop(2))
    table = pd.read_csv("rows.csv", index_col="id")[::-1]
    assert Guide(load("out/model"), table, path="out/answers.json").answers[897] == "plain"
    assert "no column 'grup'" in cli("cluster", "rows.csv", "--known", "grup", "--out", "no", code=1).err


def test_in_a_streamed_file_a_rare_group_is_sampled_and_every_known_row_is_kept(cli, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 500)
    monkeypatch.setattr(sampling, "KNOWN_ROWS", 20)
    rows, truth = segments(n_rows=6_000)
    known = partly(np.array(["a", "b", "c"])[truth], np.arange(0, 3_000))
    known[[3_500, 5_999]] = "rare", "a"
    rows.assign(group=known).to_csv("rows.csv", index=False)
    cli("cluster", "rows.csv", "--known", "group", "--out", "out")
    labels = pd.read_csv("out/labels.csv")
    assert labels["known"].tolist() == pd.notna(known).tolist()
    assert labels["name"][pd.notna(known)].tolist() == known[pd.notna(known)].tolist()


def test_series_in_a_long_table_keep_their_groups_through_an_edit(cli):
    series, truth = GROUPS["three rhythms"](np.random.default_rng(0), 60)
    ids = np.random.default_rng(0).permutation(60)
    known = partly(np.array(["slow", "middling", "fast"])[truth], np.arange(15))
    known[0] = "fast"
    long = pd.DataFrame({"id": ids.repeat(80), "t": np.tile(np.arange(80), 60), "y": series.ravel()})
    long.assign(group=known.repeat(80)).to_csv("long.csv", index=False)
    cli("cluster", "long.csv", "--id", "id", "--time", "t", "--known", "group", "--out", "out")
    cli("edit", "out", "--split", "2", "--out", "edited")
    first, edited = pd.read_csv("out/labels.csv"), pd.read_csv("edited/labels.csv")
    assert first["name"][:15].tolist() == known[:15].tolist() and first["known"].equals(edited["known"])
    assert first["cluster"][first["cluster"] < 2].equals(edited["cluster"][first["cluster"] < 2])
