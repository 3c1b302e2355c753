"""A saved model holds no row of the user's."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from own_stages import Brief, Cuts
from scipy.spatial.distance import cdist
from sklearn import cluster

from deepclust import AutoCluster, DeepClustering, edit, load
from deepclust.errors import InputError
from deepclust.rows import flat
from deepclust.stages.encoders import MLP


def nearest_saved(model, rows):
    """Return how near any saved array comes to a row, in any space that the model has."""
    model.save("model")
    spaces = [flat(each) for each in (model.prepared(rows), model.codes_)]
    with np.load("model/arrays.npz") as file:
        tables = [flat(array) for array in file.values() if array.ndim > 1 and array.size]
    return min(cdist(t, space).min() for t in tables for space in spaces if t.shape[1] == space.shape[1])


@pytest.mark.parametrize(
    "stages",
    [
        {},
        {"manifold": "isomap"},
        {"clusterer": "agglomerative"},
        {"clusterer": "hdbscan"},
        {"clusterer": cluster.AffinityPropagation()},
        {"clusterer": cluster.Birch()},
        {"clusterer": Cuts(hoards=True)},
        {"n_clusters": 60, "clusterer": "kmeans"},
        {"n_clusters": 60, "clusterer": "gmm"},
        {"encoder": MLP(hidden=[32], steps=50), "finetune": "dec"},
    ],
)
def test_no_row_and_no_code_is_saved(stages, blobs):
    rows = np.vstack([blobs[0], np.full((1, 6), 40)])
    model = DeepClustering(**{"n_clusters": 3, "encoder": None} | stages, random_state=0).fit(rows)
    assert nearest_saved(model, rows) > 1e-3
    np.testing.assert_array_equal(load("model", trusted=[Cuts]).predict(rows), model.labels_)


def test_a_split_saves_no_row_and_no_extreme_value(blobs):
    rows = blobs[0].round(2)
    model = edit(AutoCluster(3, random_state=0).fit(rows), rows, split={0: 4})
    assert nearest_saved(model, rows) > 1e-3
    assert (np.nanmin(model.drift_reference_.cuts, axis=1) > rows.min(axis=0)).all()


@pytest.mark.parametrize("groups", [["a", "b", "a", "c"], ["a"] * 8])
def test_a_guided_model_saves_no_row_not_even_one_that_is_a_group_by_itself(groups, blobs):
    rows = np.vstack([np.full((2, 6), 40), blobs[0]])
    model = AutoCluster(random_state=0).fit(rows, known=[*groups, *[None] * (len(rows) - len(groups))])
    assert nearest_saved(model, rows) > 1e-3
    classifier = model.stages_.guidance.classifier
    if hasattr(classifier, "centres_"):
        places = classifier._places(model.prepared_, classifier.projection_.scores(model.prepared_))
        assert cdist(classifier.centres_, places).min() > 1e-3


def test_a_series_that_is_a_cluster_by_itself_is_not_saved_as_its_mean(shapes):
    series = [*shapes[0][:30:3], shapes[0][1]]
    model = DeepClustering(2, encoder=None, outlier_share=0, random_state=0).fit(series)
    assert sorted(np.bincount(model.labels_)) == [1, 10] and nearest_saved(model, series) > 0.1


def test_a_rare_category_is_not_named(customers):
    customers.loc[:3, "city"], customers.loc[4:8, "city"] = "Kleinkleckersdorf", "Aachen"
    AutoCluster(3, random_state=0).fit(customers).save("model")
    saved = b"".join(path.read_bytes() for path in Path("model").iterdir()).lower()
    assert b"aachen" in saved and b"kleinkleckersdorf" not in saved


def test_a_table_of_rare_categories_alone_is_refused_with_the_reason():
    with pytest.raises(InputError, match="no value has 5 rows"):
        AutoCluster(2).fit(pd.DataFrame({"pet": ["cat", "dog"] * 4}))


def test_a_pickle_holds_no_row_and_a_copy_still_does(blobs):
    model = DeepClustering(3, encoder=MLP(hidden=[8], steps=20), finetune=Brief(), random_state=0).fit(
        blobs[0]
    )
    pickled = pickle.dumps(model)
    for rows in (blobs[0], model.prepared_, model.codes_, model.probabilities_, model.initial_probabilities_):
        assert rows[7].tobytes() not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled).predict(blobs[0]), model.labels_)
    for twin in (copy.copy(model), copy.deepcopy(model)):
        np.testing.assert_array_equal(twin.codes_, model.codes_)
