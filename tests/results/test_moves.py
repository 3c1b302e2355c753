import numpy as np
import pytest

from deepclust import AutoCluster, edit, explain, load
from deepclust.errors import InputError
from deepclust.results.moving import quantised


@pytest.fixture
def fitted():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 2)) + np.array([[0, 0], [12, 0], [0, 12]]).repeat(300, axis=0)
    return AutoCluster(3, random_state=0).fit(X), X


def test_a_region_moves_with_new_rows_in_it_and_nothing_else_does(fitted):
    model, X = fitted
    is_chosen = (X[:, 0] > 0.7) & (X[:, 0] < 6)
    edited = edit(model, X, move={"east": np.flatnonzero(is_chosen)})
    assert edited.names_[3] == "east" and np.mean((edited.labels_ == 3) == is_chosen) > 0.995
    stays = edited.labels_ != 3
    np.testing.assert_array_equal(edited.labels_[stays], model.labels_[stays])
    edited.save("model")
    np.testing.assert_array_equal(load("model").predict(X), edited.labels_)
    assert load("model").predict([[2, 0], [2, 12], [-2, 0]]).tolist() == [3, 3, model.labels_[0]]


def test_one_row_can_be_moved_and_the_model_does_not_hold_it(fitted):
    model, X = fitted
    row, target = X[:300, 0].argmax(), int(model.labels_[300])
    edited = edit(model, X, move={target: [row]})
    assert edited.labels_[row] == target and (edited.labels_ != model.labels_).sum() <= 3
    [(_, membership)] = edited.stages_.numbering.splits
    assert np.linalg.norm(membership.members_[1] - model.codes_[row]) > 1e-3


def test_a_whole_cluster_that_moves_takes_its_targets_name(fitted):
    model, X = fitted
    named = edit(model, names={0: "zero", 2: "two"})
    edited = edit(named, X, move={2: np.flatnonzero(model.labels_ == 0)})
    assert edited.given_names_ == {2: "two"} and set(edited.labels_) == {1, 2}


@pytest.mark.parametrize(
    ("move", "cause"), [({0: [900]}, "0 to 899"), ({0: [-1]}, "0 to 899"), ({7: [1]}, "no cluster 7")]
)
def test_a_move_that_makes_no_sense_is_refused(fitted, move, cause):
    with pytest.raises(InputError, match=cause):
        edit(*fitted, move=move)


def test_quantisation_moves_the_boundary_past_a_point_on_the_wrong_side():
    left, right = quantised([np.array([[0.0]]), np.array([[10.0]])], np.array([[6.0]]), np.array([0]))
    assert (left.item(), right.item()) == pytest.approx((1.2, 10.8))


def test_any_rows_can_be_held_against_any_others(fitted):
    model, X = fitted
    table = explain(model, X).contrast(np.arange(300, 600), np.arange(900) < 300)
    assert table.index.tolist() == ["0"] and table.attrs["description"].startswith("column 0 high")
