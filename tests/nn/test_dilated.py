import math

import numpy as np
import pytest
import torch

from deepclust.nn.dilated import DilatedNetwork, hierarchical_contrast, twin_loss


def naive_pick(own, twin, others):
    return -math.log(math.exp(own @ twin) / sum(math.exp(own @ each) for each in [twin, *others]))


def naive_scale(first, second):
    """Equations 1 and 2 of the paper, in both directions, for (rows, time, size) codes."""
    across_series, across_steps = [], []
    for own, other in ((first, second), (second, first)):
        for row, step in np.ndindex(own.shape[:2]):
            series = [z[r, step] for z in (own, other) for r in range(len(own)) if r != row]
            steps = [z[row, t] for z in (own, other) for t in range(own.shape[1]) if t != step]
            across_series.append(naive_pick(own[row, step], other[row, step], series))
            across_steps.append(naive_pick(own[row, step], other[row, step], steps))
    return (np.mean(across_series) + np.mean(across_steps)) / 2


def test_twins_that_are_alike_and_at_right_angles_to_the_rest():
    codes = torch.eye(2).repeat(2, 1)[None]
    assert twin_loss(codes).item() == pytest.approx(-math.log(math.e / (math.e + 2)))


def test_the_loss_is_the_mean_over_scales_of_the_papers_two_terms():
    first, second = np.random.default_rng(0).normal(size=(2, 3, 4, 5))
    scales = [(first, second)]
    for _ in range(2):
        scales.append(tuple(np.maximum(z[:, ::2], z[:, 1::2]) for z in scales[-1]))
    expected = np.mean([naive_scale(*pair) for pair in scales])
    found = hierarchical_contrast(torch.tensor(first).mT, torch.tensor(second).mT)
    assert found.item() == pytest.approx(expected)


def test_a_hidden_step_says_nothing_of_its_value():
    network = DilatedNetwork(1, width=4, blocks=2, outputs=3, code_size=2)
    series = torch.zeros(2, 1, 8)
    series[1, 0, -1] = 9
    is_shown = (torch.arange(8) < 7).expand(2, 8)
    first, second = network.step_codes(series, is_shown)
    torch.testing.assert_close(first, second)


def test_the_features_do_not_depend_on_where_a_burst_is():
    network = DilatedNetwork(1, width=4, blocks=2, outputs=3, code_size=2)
    series = torch.zeros(3, 1, 100)
    series[0, 0, 30] = series[1, 0, 65] = 5
    early, late, without = network.features(series)
    torch.testing.assert_close(early, late)
    assert not torch.allclose(early, without)
