"""Questions, answers and pairs."""

import doctest
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from benchmarks.made_up import blobs
from deepclust import AutoCluster, Guide, edit
from deepclust.errors import InputError
from deepclust.guidance.knowledge import Knowledge
from deepclust.guidance.learning import Examples, column_relevance
from deepclust.guidance.pool import Pool
from deepclust.results import guide as guide_module

ROWS, TRUTH = blobs(np.random.default_rng(0), 600, 5, 6)


@pytest.fixture(scope="module")
def model():
    return AutoCluster(random_state=0).fit(ROWS)


def play(guide, groups, n_answers):
    while len(guide.answers) < n_answers:
        guide.answer({row: groups[row] for row in guide.questions(4)})
    return guide.model


def test_the_docstrings_example_runs():
    assert doctest.testmod(guide_module) == (0, 6)


def test_the_first_questions_visit_every_cluster_and_none_is_asked_twice(model):
    guide = Guide(model, ROWS)
    first = guide.questions(5)
    assert sorted(TRUTH[first]) == [0, 1, 2, 3, 4] and first == guide.questions(5)
    guide.answer({first[0]: "a"})
    guide.skip(first[1])
    assert sorted(guide.questions(1_000)) == sorted(set(range(600)) - set(first[:2]))


def test_a_few_answers_name_and_merge_clusters_and_leave_the_rest(model):
    before = model.labels_
    guide = Guide(model, ROWS)
    np.testing.assert_array_equal(guide.model.labels_, before)
    asked = guide.questions(3)
    guide.answer(dict(zip(asked, ["a", "b", "a"], strict=True)))
    expected = np.where(TRUTH[asked[2]] == TRUTH, TRUTH[asked[0]], TRUTH)
    assert adjusted_rand_score(expected, guide.model.labels_) == 1
    assert [guide.model.names_[guide.model.labels_[row]] for row in asked] == ["a", "b", "a"]
    np.testing.assert_array_equal(model.labels_, before)
    assert model.given_names_ == {}


def test_answers_raise_the_score_and_the_estimate_is_near_it():
    rows, digits = load_digits(return_X_y=True)
    model = AutoCluster(random_state=0).fit(rows)
    guide = Guide(model, rows)
    assert guide.accuracy is None
    guided = play(guide, digits, 60)
    is_right = (np.array(guided.names_)[guided.labels_] == digits.astype(str))[~guided.known_]
    assert is_right.mean() > 0.9 and guide.accuracy == pytest.approx(is_right.mean(), abs=0.06)
    assert adjusted_rand_score(digits, guided.labels_) > adjusted_rand_score(digits, model.labels_) + 0.1


def test_the_estimate_is_low_when_the_answers_follow_nothing(model):
    guide = Guide(model, ROWS)
    play(guide, np.random.default_rng(0).integers(3, size=600), 60)
    assert guide.accuracy < 0.55


def test_questions_reach_a_grouping_by_one_column_of_noise():
    rows = np.c_[ROWS, np.random.default_rng(1).normal(size=600)]
    guided = play(Guide(AutoCluster(random_state=0).fit(rows), rows), rows[:, -1] > 0, 40)
    assert adjusted_rand_score(rows[:, -1] > 0, guided.labels_) > 0.75


def test_a_mistaken_answer_is_pointed_out_and_stands_until_it_is_changed(model):
    guide = Guide(model, ROWS)
    guide.answer({row: TRUTH[row] for row in range(30)} | {30: 1})
    assert guide.suspects == {30: "0"} and guide.model.names_[guide.model.labels_[30]] == "1"
    assert adjusted_rand_score(TRUTH[31:], guide.model.labels_[31:]) > 0.98
    guide.answer({30: 0})
    assert guide.suspects == {} and adjusted_rand_score(TRUTH, guide.model.labels_) == 1


def test_withdrawing_everything_gives_the_unaided_model_back(model):
    guide = Guide(model, ROWS)
    guide.answer({0: "a", 1: "a", 2: "b"})
    guide.together(3, 4)
    for said in ((0,), (1,), (4, 3)):
        guide.withdraw(*said)
    guide.answer({2: None})
    np.testing.assert_array_equal(guide.model.labels_, model.labels_)


def test_a_pair_joins_two_clusters_or_parts_one(model):
    guide = Guide(model, ROWS)
    guide.together(0, 1)
    assert adjusted_rand_score(np.maximum(TRUTH, 1), guide.model.labels_) == 1
    members = np.flatnonzero(TRUTH == 4)
    ends = members[ROWS[members, 0].argsort()[[0, -1]]]
    guide.apart(*ends)
    labels = guide.model.labels_
    assert guide.model.n_clusters_ == 5 and set(labels[members]) == set(labels[ends]) != {labels[ends[0]]}
    assert adjusted_rand_score(np.maximum(TRUTH, 1)[TRUTH < 4], labels[TRUTH < 4]) == 1


def test_many_pairs_all_hold_and_teach():
    rng = np.random.default_rng(0)
    rows, truth = blobs(rng, 400, 4, 6)
    guide = Guide(AutoCluster(random_state=0).fit(rows), rows)
    pairs = rng.permutation(400)[:80].reshape(-1, 2)
    for first, second in pairs:
        (guide.together if truth[first] // 2 == truth[second] // 2 else guide.apart)(first, second)
    labels = guide.model.labels_
    assert (
        (labels[pairs[:, 0]] == labels[pairs[:, 1]]) == (truth[pairs[:, 0]] // 2 == truth[pairs[:, 1]] // 2)
    ).all()
    assert adjusted_rand_score(truth // 2, labels) > 0.95


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda guide: guide.answer({5: "c", 600: "a"}), "no row 600"),
        (lambda guide: guide.answer({-1: "a"}), "no row -1"),
        (lambda guide: guide.answer({"5": "a"}), "no row '5'"),
        (lambda guide: guide.answer({5: ["a"]}), "a word or a number"),
        (lambda guide: guide.answer([5]), "as a dict"),
        (lambda guide: guide.together(0, 1), "rows 0 and 1 belong together, but are 'a' and 'b'"),
        (lambda guide: guide.answer({3: "b"}), "belong together, but are"),
        (lambda guide: guide.apart(0, 3), "both together and apart"),
        (lambda guide: guide.answer({4: "a"}), "rows 2 and 4 belong apart, but both are 'a'"),
        (lambda guide: guide.apart(7, 7), "row 7 twice"),
        (lambda guide: guide.withdraw(9), "no answer"),
        (lambda guide: guide.withdraw(8, 9), "not given as a pair"),
    ],
)
def test_a_mistake_is_refused_and_costs_no_answer(mistake, message, model):
    guide = Guide(model, ROWS, path="answers.json")
    guide.answer({0: "a", 1: "b"})
    guide.together(0, 2)
    guide.together(2, 3)
    guide.apart(2, 4)
    before = Path("answers.json").read_text()
    with pytest.raises(InputError, match=message):
        mistake(guide)
    assert guide.answers == {0: "a", 1: "b"} and Path("answers.json").read_text() == before


STEPS = st.lists(
    st.tuples(st.sampled_from(["a", "b", "c", True, False]), st.integers(0, 7), st.integers(0, 7)),
    max_size=10,
)


@given(steps=STEPS)
def test_whatever_is_accepted_holds_in_the_result(steps, model):
    guide, knowledge = Guide(model, ROWS), Knowledge(600)
    for said, first, second in steps:
        try:
            if isinstance(said, str):
                guide.answer({first: said})
                knowledge = knowledge.with_answers({first: said})
            else:
                (guide.together if said else guide.apart)(first, second)
                knowledge = knowledge.with_pair(first, second, together=said)
        except InputError:
            continue
    labels, names = guide.model.labels_, guide.model.names_
    assert all(names[labels[row]] == name for row, name in knowledge.answers.items())
    assert all(labels[first] == labels[second] for first, second in knowledge.together)
    assert all(labels[first] != labels[second] for first, second in knowledge.apart)


def test_answers_are_kept_by_id_and_survive_a_kill(model, kills):
    table = pd.DataFrame(ROWS, index=[f"c{row}" for row in range(600)]).rename(columns=str)
    Path("kept").mkdir()
    guide = Guide(model, table, path="kept/answers.json")
    guide.answer({0: "a"})
    guide.apart(1, 2)
    killed = kills("kept", lambda: guide.answer({1: "b"}))
    assert killed and all(
        Guide(model, table, path=each / "answers.json").answers == {0: "a"} for each in killed
    )
    later = Guide(model, table[::-1], path="kept/answers.json")
    assert later.answers == {599: "a", 598: "b"} and "1 pair" in repr(later)
    with pytest.raises(InputError, match="about row 'c0', which is not among"):
        Guide(model, table[1:], path="kept/answers.json")
    with pytest.raises(InputError, match="some rows share one"):
        Guide(model, table.set_axis([0] * 600), path="other.json")


def test_a_file_that_holds_no_answers_is_not_replaced(model):
    Path("mine.json").write_text("[1]")
    with pytest.raises(InputError, match="not a file of deepclust's answers"):
        Guide(model, ROWS, path="mine.json")


def test_a_guide_builds_on_edits_and_their_names(model):
    first = Guide(model, ROWS)
    first.answer({0: "a", 1: "b"})
    labels = first.model.labels_
    edited = edit(first.model, names={labels[0]: "renamed", labels[2]: "third"})
    second = Guide(edited, ROWS)
    assert second.answers == {0: "renamed", 1: "b"}
    second.answer({3: "third"})
    names = np.array(second.model.names_)[second.model.labels_]
    assert [set(names[group == TRUTH]) for group in range(4)] == [{"renamed"}, {"b"}, {"third"}, {"third"}]


def test_a_round_encodes_nothing_again(model, monkeypatch):
    guide = Guide(model, ROWS)
    for holder in (type(model.preparer_), type(model.stages_.encoder)):
        monkeypatch.setattr(holder, "transform", lambda *_: pytest.fail("The rows were encoded again."))
    assert play(guide, TRUTH, 12).n_clusters_ == 5


def test_a_column_that_parts_the_classes_is_the_relevant_one():
    points = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]] * 3)
    pool = Pool(np.arange(12), points, np.zeros(12, int), np.ones(12), are_columns=True)
    relevance = column_relevance(pool, Examples(np.arange(4), np.array([0, 0, 1, 1]), 2))
    np.testing.assert_allclose(relevance * 1.1**0.5, [1 / 1.3 - 1 / 8 + 0.02, 0.02], rtol=1e-5)
