import math

import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score
from torch.distributions import Normal, kl_divergence

from deepclust import DCN, DEC, DECDA, IDEC, DeepClustering, VaDE, load
from deepclust.errors import InputError
from deepclust.nn.convolutional import convolutional_pair
from deepclust.nn.losses import info_nce
from deepclust.nn.views import VIEWS, rotated_and_shifted
from deepclust.results.metrics import accuracy
from deepclust.stages.encoders import MLP, Contrastive, PlainVAE, Warped
from deepclust.stages.finetune import DCNTuner, DECDATuner, FineTune, VaDETuner
from deepclust.stages.finetune.dcn import follow
from deepclust.stages.finetune.vade import gaussian_divergences
from deepclust.training.trainer import Trainer


def test_dcns_centres_move_as_they_would_row_by_row():
    torch.manual_seed(0)
    codes, labels = torch.randn(9, 2), torch.arange(9) % 2
    centres, counts = torch.randn(3, 2), torch.tensor([5.0, 1, 7])
    expected, seen = centres.clone(), counts.clone()
    for code, label in zip(codes, labels, strict=True):
        seen[label] += 1
        expected[label] += (code - expected[label]) / seen[label]
    follow(centres, counts, codes, labels)
    torch.testing.assert_close((centres, counts), (expected, seen))


def test_vades_divergences_agree_with_torchs():
    torch.manual_seed(0)
    (mean, log_variance), (means, log_variances) = torch.randn(2, 5, 3), torch.randn(2, 4, 3)
    rows, clusters = (
        Normal(mean[:, None], (log_variance[:, None] / 2).exp()),
        Normal(means, (log_variances / 2).exp()),
    )
    found = gaussian_divergences(mean, log_variance, means, log_variances)
    torch.testing.assert_close(found, kl_divergence(rows, clusters).sum(dim=2))


def test_info_nce_by_hand():
    # Each code has its twin at a likeness of 1, and two others at 0.
    assert info_nce(torch.eye(2).repeat(2, 1), 0.5).item() == pytest.approx(math.log(1 + 2 / math.e**2))


@pytest.mark.parametrize("shape", [(1, 28, 28), (3, 7, 10), (1, 2, 2), (2, 33)])
@pytest.mark.parametrize("kernels", [(5, 3), (4, 2)])
def test_the_convolutional_decoder_gives_any_shape_back(shape, kernels):
    encoder, decoder = convolutional_pair(shape, (2, 3), kernels, 4)
    assert decoder(encoder(torch.zeros(5, *shape))).shape == (5, *shape)


@pytest.mark.parametrize("shape", [(9,), (2, 9), (2, 9, 9)])
def test_a_view_changes_rows_unless_its_strength_is_nothing(shape):
    rows, view = torch.rand(20, *shape), VIEWS[1 + len(shape)]
    torch.testing.assert_close(view(rows, 0), rows)
    assert not torch.allclose(view(rows, 1), rows)


def test_a_shift_stays_within_its_share_of_the_side():
    torch.manual_seed(0)
    dot = torch.zeros(200, 1, 41, 41)
    dot[..., 20, 20] = 1
    places = rotated_and_shifted(dot, 0, 0.1).sum(dim=2)[:, 0] @ torch.arange(41.0) - 20
    assert 3.8 < places.abs().max() <= 4.11


@pytest.mark.parametrize(
    "model",
    [
        DCN(3, encoder=MLP(hidden=[16], steps=60), finetune=DCNTuner(max_steps=20)),
        VaDE(3, encoder=PlainVAE(hidden=[16], steps=60), finetune=VaDETuner(max_steps=20)),
        DECDA(3, encoder=Warped(filters=[8], kernels=[3], steps=60), finetune=DECDATuner(max_steps=20)),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_baseline_finds_groups_moves_its_centres_and_is_saved(model):
    groups = np.arange(60) % 3
    images = (
        np.random.default_rng(0).random((60, 1, 9, 9)) / 5
        + (np.arange(9) // 3 == groups[:, None])[:, None, None]
    )
    model.set_params(random_state=0).fit(images).save("model")
    tuner = model.stages_.finetune
    assert adjusted_rand_score(groups, model.labels_) == 1 and not np.allclose(
        tuner.centres_, tuner.initial_["centres"]
    )
    np.testing.assert_array_equal(load("model").predict(images), model.labels_)


def test_the_contrastive_encoder_learns_on_tables_and_series_and_has_no_decoder(blobs, shapes):
    for rows, groups in (blobs, shapes):
        model = DeepClustering(3, encoder=Contrastive(steps=30), random_state=0).fit(rows)
        curve = model.curves_["pretrain"]
        assert adjusted_rand_score(groups, model.labels_) > 0.9 and curve[-1]["loss"] < curve[0]["loss"] - 0.2
    with pytest.raises(InputError, match="needs a decoder"):
        IDEC(3, encoder="contrastive").fit(blobs[0])


def test_decs_fine_tuning_improves_on_its_start_on_real_digits():
    digits, gains = load_digits(), []
    for seed in range(2):
        encoder, finetune = MLP(hidden=[128], steps=400), FineTune(max_steps=300)
        model = DEC(10, encoder=encoder, finetune=finetune, random_state=seed).fit(digits.data)
        start = model.initial_probabilities_.argmax(axis=1)
        gains.append(accuracy(digits.target, model.labels_) - accuracy(digits.target, start))
    assert np.mean(gains) > 0.01


def test_dcn_takes_a_whole_number_as_its_prior_count(blobs):
    model = DCN(3, trainer=Trainer(max_steps=2), random_state=0).set_params(finetune__init="kmeans")
    whole, fraction = (model.set_params(finetune__prior_count=n).fit(blobs[0]).codes_ for n in (50, 50.0))
    np.testing.assert_array_equal(whole, fraction)
