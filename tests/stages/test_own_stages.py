"""A user's stage gets all that ours get."""

import numpy as np
import pytest
import torch
from own_stages import Holder, Narrow, Net
from sklearn import cluster, mixture
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from deepclust import DEC, N2D, DeepClustering, load
from deepclust.errors import InputError
from deepclust.kinds import Kind
from deepclust.selection.structure import find_structure
from deepclust.stages.encoders import MLP, Autoencoder
from deepclust.stages.finetune import Tuner


@pytest.mark.parametrize("given", [None, Net(6)])
def test_an_encoder_that_holds_a_network_is_cached_and_saved(given, blobs):
    model = DeepClustering(3, encoder=Holder(given=given), cache_dir="cache", random_state=0)
    labels = model.fit(blobs[0]).labels_
    assert "encoder" in model.fit(blobs[0]).cached_
    model.save("model")
    np.testing.assert_array_equal(load("model", trusted=[Holder]).predict(blobs[0]), labels)


def test_other_weights_in_a_given_network_are_other_settings(blobs):
    model = DeepClustering(3, encoder=Holder(given=Net(6)), cache_dir="cache", random_state=0).fit(blobs[0])
    model.encoder.given.layer.bias.data += 0.1
    assert model.fit(blobs[0]).cached_ == []


class Given(Autoencoder):
    halves: tuple = ()

    def build(self, shape):
        return self.halves


def test_fine_tuning_changes_neither_a_given_network_nor_the_pretrained_one(blobs):
    encoder = Given(halves=(nn.Linear(6, 2), nn.Linear(2, 6)), steps=5)
    before = encoder.halves[0].weight.clone()
    model = DEC(3, encoder=encoder, random_state=0).set_params(finetune__max_steps=5).fit(blobs[0])
    assert torch.equal(encoder.halves[0].weight, before)
    assert not np.allclose(model.pretrained_.transform(model.prepared(blobs[0])), model.codes_)


def test_groups_that_a_users_encoder_makes_out_of_noise_are_not_structure():
    noise = np.random.default_rng(0).normal(size=(500, 2))
    model = DeepClustering(4, encoder=Holder(), random_state=0).fit(noise)
    assert find_structure(model.codes_, seed=0, columns=False).verdict == "separate"
    assert model.structure_ == "none"


def test_a_changed_default_needs_no_annotation():
    class Quick:
        steps = 7

    class Small(Quick, MLP):
        hidden = [4]  # noqa: RUF012

    class Smaller(Small):
        code_size = 2

    class Three(N2D):
        n_clusters = 3

    assert (Smaller().steps, Smaller().hidden, Smaller().code_size, MLP().steps) == (7, [4], 2, None)
    assert Smaller(steps=9).steps == 9 and (Three().n_clusters, Three(5).n_clusters) == (3, 5)
    with pytest.raises(InputError, match="code_size is 0"):
        Smaller(code_size=0).check()


@pytest.mark.parametrize(
    "last", [cluster.KMeans(), mixture.GaussianMixture(), cluster.AgglomerativeClustering()]
)
def test_a_pipeline_as_the_clusterer_gets_the_number_of_clusters(last, blobs):
    clusterer = make_pipeline(StandardScaler(), make_pipeline(last))
    model = DeepClustering(3, encoder=None, clusterer=clusterer, random_state=0).fit(blobs[0])
    assert model.n_clusters_ == 3 and adjusted_rand_score(blobs[1], model.labels_) == 1


class Head(Tuner):
    """Has no centres, and a target of its own."""

    max_steps, learning_rate, tolerance, refresh_interval = 60, 0.05, 0, 20

    def start(self, codes, n_clusters, seed):
        centres = super().start(codes, n_clusters, seed)["centres"].detach()
        return {"weights": nn.Parameter(centres.T.clone()), "bias": -centres.square().sum(dim=1) / 2}

    def logits(self, state, codes):
        return codes @ state.weights + state.bias

    def refresh(self, state, codes):
        return self.logits(state, codes).argmax(dim=1)

    def loss(self, state, batch):
        return nn.functional.cross_entropy(self.logits(state, batch.codes), batch.target)


def test_a_tuner_trains_its_parameters_and_keeps_its_other_tensors(blobs):
    model = DEC(3, encoder=Narrow(), finetune=Head(), random_state=0).fit(blobs[0])
    tuner = model.stages_.finetune
    assert not np.allclose(tuner.state_["weights"], tuner.initial_["weights"])
    np.testing.assert_array_equal(tuner.state_["bias"], tuner.initial_["bias"])
    model.save("model")
    assert adjusted_rand_score(blobs[1], load("model", trusted=[Head, Narrow]).predict(blobs[0])) == 1


def test_an_augmentation_is_seen_in_both_phases_and_never_at_prediction(blobs):
    seen = []

    class Watched(Narrow):
        def augment(self, rows):
            seen.append(len(rows))
            return rows

    model = DEC(3, encoder=Watched(steps=2, batch_size=8)).set_params(
        finetune__max_steps=3, finetune__batch_size=9
    )
    model.fit(blobs[0]).predict(blobs[0])
    assert seen == [8, 8, 9, 9, 9]


def test_a_kind_that_gives_nan_is_refused_by_row():
    class Lengths(Kind):
        def transform(self, rows):
            return [[len(row) or np.nan] for row in rows]

    with pytest.raises(InputError, match="Row 2"):
        DeepClustering(2, kind=Lengths()).fit(["a", "bb", ""])
