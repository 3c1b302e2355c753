import itertools
import pickle

import numpy as np
import pytest
from sklearn import cluster, decomposition, mixture
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from deepclust import DEC, IDEC, N2D, AutoCluster, DeepClustering
from deepclust.errors import InputError
from deepclust.stages.clusterers import KMeans
from deepclust.stages.encoders import MLP, VAE
from deepclust.stages.finetune import FineTune
from deepclust.stages.prepare import Prepare
from deepclust.tags import names_in

SMALL = MLP(hidden=(16,), steps=30, learning_rate=0.02)
CLUSTERERS = ["gmm", "kmeans", "agglomerative", "spectral", "hdbscan", "consensus"]


@parametrize_with_checks(
    [DeepClustering(2, encoder=MLP(hidden=(8,), steps=2), manifold="pca", random_state=0)]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_n2d_works_in_a_pipeline_and_clones(blobs):
    pipeline = clone(make_pipeline(StandardScaler(), N2D(3, encoder=SMALL, random_state=0)))
    assert adjusted_rand_score(blobs[1], pipeline.fit_predict(blobs[0])) == 1


@pytest.mark.parametrize(
    ("manifold", "clusterer"), list(itertools.product(["none", *names_in("manifold")], CLUSTERERS))
)
def test_every_combination_predicts_rows_whatever_comes_with_them(manifold, clusterer, blobs):
    (old, new), truth = np.split(blobs[0], [120]), blobs[1]
    model = DeepClustering(3, encoder=None, manifold=manifold, clusterer=clusterer, random_state=0).fit(old)
    labels = model.predict(new)
    if clusterer == "hdbscan":  # It may cut a group up, or call its edge noise.
        assert homogeneity_score(truth[120:][labels >= 0], labels[labels >= 0]) > 0.85
    else:
        assert adjusted_rand_score(truth[120:], labels) > 0.85
    np.testing.assert_array_equal(model.predict(old), model.labels_)
    np.testing.assert_array_equal(model.predict(new[::-1]), labels[::-1])
    assert [model.predict(row[None])[0] for row in new[:4]] == labels[:4].tolist()
    assert (model.predict_proba(new).argmax(axis=1) == labels)[labels >= 0].all()


@pytest.mark.parametrize(
    "stages",
    [
        {"encoder": SMALL, "manifold": "umap"},
        {"encoder": VAE(hidden=(16,), steps=100, learning_rate=0.02)},
        {"encoder": MLP(hidden=(16,), steps=100, likelihood="bernoulli"), "prepare": Prepare(scale="shared")},
        {"encoder": SMALL, "finetune": FineTune(max_steps=5, divergence="js"), "manifold": "pca"},
        {"encoder": None, "manifold": decomposition.PCA(2), "clusterer": mixture.GaussianMixture()},
        {"encoder": None, "clusterer": cluster.AgglomerativeClustering(), "sample_size": 40},
        {"encoder": None, "clusterer": KMeans(metric="cosine")},
    ],
)
def test_stages_combine_and_give_the_training_rows_back_exactly(stages, blobs):
    model = DeepClustering(3, **stages, random_state=0).fit(blobs[0])
    assert adjusted_rand_score(blobs[1], model.labels_) > 0.9
    np.testing.assert_array_equal(model.transform(blobs[0][7:8]), model.embedding_[7:8])
    np.testing.assert_allclose(model.assign(blobs[0]).confidence, model.confidence_)


@pytest.mark.parametrize("method", [N2D, DEC, AutoCluster])
@pytest.mark.parametrize(
    ("rows", "columns", "copies"), [(11, 4, 1), (257, 4, 1), (3, 4, 50), (8, 4, 30), (12, 2_500, 1)]
)
def test_awkward_sizes_work(method, rows, columns, copies):
    rng = np.random.default_rng(0)
    groups = np.arange(rows) % 3
    table = np.tile(
        rng.normal(size=(rows, columns)) + 30 * rng.normal(size=(3, columns))[groups], (copies, 1)
    )
    encoder = {} if method is AutoCluster else {"encoder": SMALL}
    labels = method(3, **encoder, random_state=0).fit(table).labels_
    assert adjusted_rand_score(np.tile(groups, copies), labels) > 0.9


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"manifold": "umpa"}, "Did you mean 'umap'"),
        ({"clusterer": KMeans(metric="cosin")}, "metric is 'cosin', but should be 'euclidean' or 'cosine'"),
        ({"n_clusters": 0}, "n_clusters is 0"),
        ({"n_clusters": 151}, "only 150 samples"),
        ({"encoder": None, "finetune": "dec"}, "needs a network"),
        ({"finetune": "dtc"}, "needs a code that is a series"),
        ({"clusterer": "centres"}, "no fine-tuning"),
        ({"finetune": "dec", "manifold": "pca", "clusterer": "centres"}, "not on a manifold"),
        ({"encoder": "temporal"}, "takes whole series"),
        ({"clusterer": "kshape"}, "whole series"),
        ({"refine": "self_training"}, "takes images"),
        ({"encoder": MLP(likelihood="bernoulli")}, "values from 0 to 1"),
        ({"encoder": MLP(code_size="n_clusters"), "n_clusters": "auto"}, "give that as a number"),
    ],
)
def test_nonsense_is_refused_before_training(settings, message, blobs, monkeypatch):
    monkeypatch.delattr("deepclust.training.phase.Phase.fit")
    with pytest.raises(InputError, match=message):
        DeepClustering(**{"n_clusters": 3} | settings).fit(blobs[0])


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_nan_and_infinity_name_their_row(bad, blobs):
    blobs[0][17, 2] = bad
    with pytest.raises(InputError, match="Row 17"):
        N2D(3).fit(blobs[0])


def test_fewer_distinct_rows_than_clusters_is_refused():
    with pytest.raises(InputError, match="5 clusters were asked for, but the data has only 3 distinct rows"):
        N2D(5).fit(np.tile(np.eye(3), (10, 1)))


def test_too_much_data_is_refused_with_the_limit():
    with pytest.raises(InputError, match="limit is 1,000,000,000"):
        N2D(5).fit(np.broadcast_to(np.float32(0), (2_000_000, 1_000)))


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (N2D, "manifold__n_neighbors", 5),
        (N2D, "encoder__code_size", 2),
        (N2D, "trainer__max_steps", 2),
        (N2D, "prepare__gain", 2.0),
        (DEC, "finetune__alpha", 2.0),
        (DeepClustering, "clusterer__n_init", 2),
        (AutoCluster, "clusterer__max_rows", 99),
    ],
)
def test_a_default_stages_setting_is_set_and_survives_cloning(method, name, value):
    assert clone(method(3).set_params(**{name: value})).get_params()[name] == value
    assert method(3).get_params().get(name) != value


def test_a_setting_reaches_the_stage_that_the_data_chooses(blobs):
    model = AutoCluster(3, kind="embeddings").set_params(manifold__n_components=4).fit(blobs[0])
    assert model.embedding_.shape == (150, 4)
    with pytest.raises(InputError, match="no manifold for this data, so n_components cannot be set"):
        model.set_params(kind="table").fit(blobs[0])
    with pytest.raises(InputError, match="has no manifold"):
        DEC().set_params(manifold__n_neighbors=5)


def test_a_grid_search_needs_neither_labels_nor_a_scorer(blobs):
    grid = {"n_clusters": [2, 3, 6], "encoder__hidden": [[16]], "encoder__steps": [30]}
    search = GridSearchCV(DeepClustering(random_state=0), grid, cv=2, error_score="raise").fit(blobs[0])
    assert search.best_params_["n_clusters"] == 3 and search.best_estimator_.codes_.shape == (150, 10)


def test_networks_are_built_once_for_any_number_of_predictions(blobs, monkeypatch):
    model = DeepClustering(3, encoder=SMALL, random_state=0).fit(blobs[0])
    monkeypatch.delattr(MLP, "build")
    np.testing.assert_array_equal(model.predict(blobs[0][:1]), model.labels_[:1])
    assert pickle.loads(pickle.dumps(model)).stages_.encoder.weights_


def test_idec_refuses_a_fine_tuner_that_would_make_it_dec(blobs):
    with pytest.raises(InputError, match="reconstructs"):
        IDEC(3, finetune=FineTune(max_steps=20)).fit(blobs[0])


def test_hdbscan_records_no_choice_that_it_did_not_use(blobs):
    model = DeepClustering(encoder=None, clusterer="hdbscan").fit(blobs[0])
    assert (model.n_clusters_, model.choice_) == (3, None)
