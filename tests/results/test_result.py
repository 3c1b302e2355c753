import numpy as np
import pytest
from sklearn.datasets import make_blobs

from deepclust import AutoCluster, Dataset
from deepclust.errors import InputError
from deepclust.results.result import Result
from deepclust.results.summary import summarise

ROWS, _ = make_blobs([60, 40, 20], centers=[[0, 0], [20, 0], [0, 20]], shuffle=False, random_state=0)


def test_a_result_for_a_new_batch_leaves_the_model_as_it_was():
    model = AutoCluster(3, random_state=0).fit(ROWS)
    result = Result.of(model, Dataset(name="the last forty", rows=ROWS[80:]))
    summary = summarise(result)
    assert (summary["cluster_sizes"], summary["n_clusters"], summary["status"]) == ([0, 20, 20], 2, "ok")
    assert np.bincount(model.labels_).tolist() == [60, 40, 20]
    assert not result.batch.is_training
    assert result.drift.clusters["changed"].tolist() == [True, False, True]


def test_the_training_rows_are_known_by_their_values_and_not_by_their_labels():
    model = AutoCluster(3, random_state=0).fit(ROWS)
    assert model.batch(ROWS.copy()).is_training
    nudged = model.batch(ROWS + 1e-3)
    assert np.array_equal(nudged.labels, model.labels_)
    assert not nudged.is_training


def test_a_model_is_fitted_around_labels_that_its_clusterer_would_not_find():
    labels = np.repeat([0, 1, 0], [60, 40, 20])
    assert AutoCluster(2, random_state=0).fit_around(ROWS, labels).predict(ROWS).tolist() == labels.tolist()


@pytest.mark.parametrize("labels", [[0, 1], [0, 2] * 60, [0, -1] * 60])
def test_settled_labels_must_fit_the_rows_and_the_clusters(labels):
    with pytest.raises(InputError, match="120 labels"):
        AutoCluster(2).fit_around(ROWS, labels)
