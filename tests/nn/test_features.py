import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from deepclust.nn.convnet import warp
from deepclust.nn.kernels import RandomKernels
from deepclust.nn.orientations import orientation_features
from deepclust.stages.encoders import Temporal


def test_an_edge_votes_for_its_own_direction_by_cosine_to_the_sixth():
    image = torch.zeros(1, 1, 28, 28)
    image[..., 14:] = 1
    votes = orientation_features(image).view(12, 7, 7)[:, 3, 3] ** 2
    assert (votes / votes[0])[[1, 2, 3, 6]].tolist() == pytest.approx([27 / 64, 1 / 64, 0, 0], abs=1e-4)


def test_kernel_features_are_shares_of_the_observed_steps():
    torch.manual_seed(0)
    series, observed = torch.randn(1, 2, 40), torch.ones(1, 2, 40)
    observed[0, 1, :15] = 0
    network = RandomKernels((2, 40), kernels=8)
    network.calibrate(series)
    features = network(torch.stack([series, observed], dim=1)).view(2, len(network.dilations), -1, 3)
    naive = np.correlate(
        series[0, 1].numpy(), network.weights[0, network.per_channel, 0].numpy(), mode="same"
    )[15:]
    thresholds = network.thresholds[0, network.per_channel].numpy()
    assert features[1, 0, 0].tolist() == pytest.approx(
        (naive[:, None] > thresholds).mean(axis=0), abs=1.01 / 25
    )


def test_a_warp_of_no_strength_changes_nothing():
    images = torch.rand(3, 1, 9, 12)
    assert torch.allclose(warp(images, 0), images, atol=1e-5)
    assert not torch.allclose(warp(images), images, atol=0.1)


@given(st.integers(2, 300), st.integers(1, 3))
def test_the_temporal_decoder_gives_back_any_length(length, channels):
    encoder, decoder = Temporal(filters=2, units=2, code_steps=20).build((channels, length))
    codes = encoder(torch.zeros(2, channels, length))
    assert codes.shape[-1] <= 20
    assert decoder(codes).shape == (2, channels, length)
