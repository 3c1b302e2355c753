import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from deepclust.nn.centres import initial_centres, revive
from deepclust.nn.distances import DISTANCES, autocorrelations

X, Y = torch.tensor([[[1.0, 2, 3]]]), torch.tensor([[[1.0, 3, 2]]])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("eucl", math.sqrt(2)),
        ("cid", math.sqrt(2) * math.sqrt(5 / 2)),  # The differences are (1, 1) and (2, -1).
        ("cor", 1.0),  # r is 1/2.
        ("acf", 0.5),  # (0, -1/2) against (-1/2, 0), with weights 2/3 and 1/3.
    ],
)
def test_distances_equal_hand_worked_values(name, expected):
    assert DISTANCES[name](X, Y).item() == pytest.approx(expected, rel=1e-5)


@given(st.integers(2, 40))
def test_autocorrelations_equal_the_naive_sum(steps):
    series = np.random.default_rng(steps).normal(size=steps)
    centred = series - series.mean()
    naive = [centred[:-lag] @ centred[lag:] / (centred @ centred) for lag in range(1, steps)]
    assert autocorrelations(torch.tensor(series)).tolist() == pytest.approx(naive, abs=1e-8)


@pytest.mark.parametrize("name", DISTANCES)
def test_gradients_are_finite_for_flat_series_dead_channels_and_a_point_on_a_centre(name):
    torch.manual_seed(0)
    codes = torch.randn(4, 2, 12)
    codes[0], codes[1], codes[2, 0] = 0, 3, 0
    centres = codes[[0, 3]].clone().requires_grad_()
    DISTANCES[name](codes.requires_grad_(), centres).log1p().sum().backward()
    assert codes.grad.isfinite().all() and centres.grad.isfinite().all()
    assert codes.grad.abs().sum() > 0


def test_a_centre_with_no_rows_is_started_again():
    codes = torch.tensor([[0.0], [0.1], [0.2], [5.0], [5.1]])
    centres = torch.tensor([[0.0], [99.0]])
    assert revive(centres, codes, lambda codes: -torch.cdist(codes, centres)) == 1
    assert torch.cdist(codes, centres).argmin(dim=1).tolist() == [0, 0, 0, 1, 1]


def test_linkage_starts_from_the_means_of_complete_linkage():
    codes = torch.tensor([[0.0], [2.0], [4.5], [7.5]])  # Single linkage would split off the last alone.
    centres = initial_centres(codes, 2, init="linkage", distance="eucl", seed=0)
    assert sorted(centres[:, 0].tolist()) == [1.0, 6.0]
