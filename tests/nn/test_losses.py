import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from deepclust.nn.losses import jensen_shannon, kullback_leibler, reconstruction_loss, sharpen, student
from deepclust.nn.mlp import GaussianCode


def test_soft_assignment_follows_students_kernel():
    distances = torch.tensor([[1.0, 3.0]])
    assert student(distances).softmax(1)[0].tolist() == pytest.approx([2 / 3, 1 / 3])  # 1/2 : 1/4
    assert student(distances, alpha=3).softmax(1)[0].tolist() == pytest.approx([9 / 13, 4 / 13])  # 9/16 : 1/4


def test_the_target_divides_by_cluster_size():
    q = torch.tensor([[0.8, 0.2], [0.6, 0.4]])  # Totals 1.4 and 0.6; the second row is 0.36/1.4 : 0.16/0.6.
    assert sharpen(q)[1].tolist() == pytest.approx([27 / 55, 28 / 55])


def test_divergences_equal_hand_worked_values():
    p, q = torch.tensor([[1.0, 0.0], [0.5, 0.5]]), torch.full((2, 2), 0.5)
    assert kullback_leibler(p, q).item() == pytest.approx(math.log(2) / 2)
    first_row = (math.log(4 / 3) + 0.5 * math.log(2 / 3) + 0.5 * math.log(2)) / 2
    assert jensen_shannon(p, q).item() == pytest.approx(first_row / 2)


@given(st.integers(0, 10_000))
def test_jensen_shannon_is_symmetric_and_bounded(seed):
    p, q = (5 * torch.randn(2, 7, 4, generator=torch.Generator().manual_seed(seed))).softmax(dim=2)
    assert jensen_shannon(p, q).item() == pytest.approx(jensen_shannon(q, p).item())
    assert 0 <= jensen_shannon(p, q) <= math.log(2)


def test_reconstruction_counts_only_what_was_observed():
    outputs, rows = torch.zeros(1, 3), torch.tensor([[1.0, 0.0, 100.0]])
    observed = torch.tensor([[True, True, False]])
    assert reconstruction_loss(outputs, rows, "gaussian", observed).item() == pytest.approx(0.5)
    assert reconstruction_loss(outputs, rows, "bernoulli", observed).item() == pytest.approx(math.log(2))


def test_the_vaes_prior_term_equals_torchs_own():
    mean, log_variance = torch.tensor([[1.0, -2.0]]), torch.tensor([[0.5, -1.0]])
    normal = torch.distributions.Normal
    expected = torch.distributions.kl_divergence(
        normal(mean, (log_variance / 2).exp()), normal(0.0, 1.0)
    ).sum()
    assert GaussianCode(torch.nn.Identity()).sample(torch.cat([mean, log_variance], dim=1))[
        1
    ].item() == pytest.approx(expected.item())
