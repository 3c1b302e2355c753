import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepclust.selection.states.viterbi import viterbi
from deepclust.selection.states.windows import SPREAD_FLOOR, RunningSums, WindowFeatures, cycle_length


@given(st.integers(0, 10**6), st.floats(0, 3))
def test_viterbi_finds_the_best_of_all_sequences(seed, penalty):
    scores = np.random.default_rng(seed).normal(size=(6, 3))

    def total(states):
        return scores[np.arange(6), states].sum() - penalty * np.count_nonzero(np.diff(states))

    best = max(total(list(states)) for states in itertools.product(range(3), repeat=6))
    assert total(viterbi(scores, penalty)) == pytest.approx(best)


def test_running_sums_give_a_windows_own_features():
    readings = np.random.default_rng(0).normal(size=(100, 1))
    sums, window = RunningSums(readings), readings[34:66, 0]
    [[level, spread, _]] = WindowFeatures(32).at(sums, np.array([50]))
    assert (level, spread) == pytest.approx((window.mean(), np.log(window.std() + SPREAD_FLOOR)), abs=1e-5)
    pairs = window.reshape(16, 2).mean(axis=1)
    [shape] = WindowFeatures(32, channels=(0,)).at(sums, np.array([50]))
    np.testing.assert_allclose(shape, (pairs - pairs.mean()) / pairs.std(), atol=1e-4)


def test_a_cycle_is_measured_and_noise_has_none():
    noise = np.random.default_rng(0).normal(size=2_000)
    assert (cycle_length(np.sin(2 * np.pi * np.arange(2_000) / 40) + 0.3 * noise), cycle_length(noise)) == (
        40,
        0,
    )
