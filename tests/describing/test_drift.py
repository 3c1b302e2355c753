import numpy as np
import pytest

from deepclust.describing.drift import DriftReference
from deepclust.describing.measures import Measure


def cities(numbers):
    return [Measure("city", np.array([f"city{n}" for n in numbers], dtype=object), "category")]


@pytest.mark.parametrize(
    ("now", "shift"),
    [(np.arange(15, 33), 15 / 18), (np.r_[0:9, 0:9, 0:18], 0.25), (np.r_[0:18, 100:106], 0.25)],
    ids=["to many new values", "among known values", "a quarter to new values"],
)
def test_a_move_that_is_spread_over_many_categories_is_named(now, shift):
    usual = DriftReference.of(cities(np.arange(3_600) % 18))
    assert usual.moved(cities(np.tile(now, 200)))["shift"].tolist() == pytest.approx([shift], abs=0.04)


@pytest.mark.parametrize(
    ("n_values", "n_rows"), [(18, 200), (40, 300), (60, 300), (300, 2_000), (1_000, 3_000)]
)
def test_another_sample_of_many_categories_has_not_moved(n_values, n_rows):
    rng = np.random.default_rng(0)
    for _ in range(20):
        before, now = (cities(rng.integers(n_values, size=n_rows)) for _ in range(2))
        assert DriftReference.of(before).moved(now).empty
