"""The named methods find what they should, with their default settings unless a test says otherwise."""

import numpy as np
import pytest
import timm
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from deepclust import DTC, AutoCluster, DeepClustering, load
from deepclust.errors import InputError
from deepclust.experiments.benchmarks import load_benchmark
from deepclust.experiments.ucr import load_ucr
from deepclust.kinds.images.kind import Images
from deepclust.results.metrics import accuracy
from deepclust.stages.encoders import Backbone
from deepclust.stages.finetune import DTCTuner
from deepclust.stages.refine import SelfTrain
from deepclust.training.trainer import Trainer


@pytest.mark.parametrize("method", [DTC, AutoCluster])
def test_shape_decides_the_clusters_and_length_and_padding_do_not(method, shapes):
    series, truth = shapes
    model = method(3, random_state=0).fit(series)
    assert adjusted_rand_score(truth, model.labels_) > 0.8
    padded = [np.pad(each, ((0, 0), (0, 300 - each.shape[1])), constant_values=np.nan) for each in series]
    np.testing.assert_array_equal(model.predict(np.array(padded)), model.labels_)
    np.testing.assert_array_equal(model.predict([*series[:5], np.ones((1, 900))])[:5], model.labels_[:5])


@pytest.mark.parametrize("method", [DTC, AutoCluster])
def test_gaps_do_not_decide_the_clusters(method, shapes):
    series, truth = shapes
    for each in series[::2]:
        each[:, each.shape[1] // 3 : each.shape[1] // 2] = np.nan
    assert adjusted_rand_score(truth, method(3, random_state=0).fit(series).labels_) > 0.8


@pytest.mark.parametrize("method", [DTC, AutoCluster])
def test_a_signal_in_the_last_of_six_channels_is_found(method):
    truth, steps = np.arange(60) % 2, np.linspace(0, 2 * np.pi, 64)
    series = np.random.default_rng(0).normal(0, 0.3, (60, 6, 64))
    series[:, 5] += np.sin(steps * (1 + 2 * truth[:, None]))
    assert adjusted_rand_score(truth, method(2, random_state=0).fit(series).labels_) > 0.9


def test_the_heatmap_peaks_on_a_planted_burst():
    truth = np.arange(60) % 2
    series = np.sin(np.linspace(0, 12, 120)) + np.random.default_rng(0).normal(0, 0.2, (60, 120))
    series[truth == 1, 70:82] += 3
    model = DTC(2, random_state=0).fit(series)
    peaks = model.heatmap(series).argmax(axis=1)
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert ((peaks >= 68) & (peaks < 84))[truth == 1].mean() > 0.9


@pytest.mark.parametrize("distance", ["eucl", "cid", "cor", "acf"])
@pytest.mark.parametrize("length", [15, 97, 2_844])
def test_any_length_trains_under_every_distance(distance, length):
    series = np.random.default_rng(0).normal(size=(12, 2, length)).cumsum(axis=2)
    series[0], series[1, 1] = 4, np.nan
    model = DTC(2, finetune=DTCTuner(distance=distance), trainer=Trainer(max_steps=3), random_state=0)
    assert set(model.fit(series).labels_) == {0, 1}
    assert np.isfinite(model.probabilities_).all()


@pytest.mark.parametrize("name", ["JapaneseVowels", "PickupGestureWiimoteZ", "DodgerLoopDay"])
def test_real_series_with_channels_padding_and_gaps(name, real):
    real(f"ucr/{name}")
    dataset = load_ucr(name)
    labels = AutoCluster(dataset.n_classes, random_state=0).fit(dataset.rows).labels_
    assert adjusted_rand_score(dataset.labels, labels) > 0.1


@pytest.mark.filterwarnings("ignore:h5py not installed")
def test_kshape_agrees_with_tslearn_and_ignores_shifts():
    from tslearn.clustering import KShape

    rng, truth = np.random.default_rng(0), np.arange(20) % 2
    series = rng.normal(0, 0.05, (20, 1, 50))
    for each, label, start in zip(series, truth, rng.integers(5, 35, 20), strict=True):
        each[0, start : start + 10] += np.hanning(10) if label else np.tile([1, -1], 5)
    model = DeepClustering(2, encoder=None, clusterer="kshape", outlier_share=0, random_state=0).fit(series)
    theirs = KShape(2, n_init=10, random_state=model.stages_.clusterer.random_state).fit(
        model.prepared(series)[:, 0]
    )
    np.testing.assert_array_equal(model.labels_, theirs.labels_)
    assert adjusted_rand_score(truth, model.labels_) == 1


def test_kshape_tells_combinations_of_shapes_in_two_channels_apart():
    groups, shapes = np.arange(48) % 4, np.sin(np.outer([1, 4], np.linspace(0, np.pi, 60)))
    X = np.stack([shapes[groups % 2], shapes[groups // 2]], axis=1)
    X += np.random.default_rng(0).normal(0, 0.2, X.shape)
    labels = DeepClustering(4, encoder=None, clusterer="kshape", random_state=0).fit_predict(X)
    assert adjusted_rand_score(groups, labels) == 1


def test_auto_clusters_small_grey_images():
    digits = load_digits()
    images = digits.images[:, None]
    model = AutoCluster(10, refine=SelfTrain(steps=150), random_state=0).fit(images)
    assert accuracy(digits.target, model.labels_) > 0.8
    model.save("model")
    np.testing.assert_array_equal(load("model").predict(images), model.labels_)


def test_on_usps_the_more_confident_half_has_far_fewer_errors(real):
    real("usps.bz2")
    usps = load_benchmark("usps")
    model = AutoCluster(10, refine=SelfTrain(steps=300), random_state=0).fit(usps.rows)
    surer = model.confidence_ > np.median(model.confidence_)
    errors = [1 - accuracy(usps.labels[half], model.labels_[half]) for half in (surer, ~surer)]
    assert 3 * errors[0] < errors[1] < 0.06


def test_photos_go_to_a_backbone_whose_weights_are_saved_with_the_model(monkeypatch):
    assert Images().recipe(np.zeros((9, 3, 32, 32)))["encoder"] == "backbone"
    assert Images().recipe(np.zeros((9, 1, 200, 200)))["encoder"] == "backbone"
    create = timm.create_model
    monkeypatch.setattr(timm, "create_model", lambda name, pretrained, **options: create(name, **options))
    truth = np.arange(20) % 2
    photos = np.random.default_rng(0).integers(0, 40, (20, 3, 20, 20), dtype=np.uint8)
    photos[np.arange(20), truth] += 200
    model = AutoCluster(2, encoder=Backbone(name="test_vit.r160_in1k", size=32), random_state=0).fit(photos)
    model.save("model")
    assert adjusted_rand_score(truth, load("model").predict(photos)) == 1


def test_offline_the_backbone_says_what_to_fetch(monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(timm, "create_model", offline)
    with pytest.raises(InputError, match="hf download timm/vit_small_patch14_dinov2"):
        AutoCluster(2).fit(np.random.default_rng(0).random((4, 3, 8, 8)))
