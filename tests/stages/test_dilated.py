import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from deepclust import DTC, DeepClustering, explain, load
from deepclust.errors import InputError
from deepclust.stages.encoders import Dilated
from deepclust.stages.finetune import FineTune

SMALL = Dilated(steps=30, blocks=3, width=12, outputs=16)


@pytest.fixture
def bursts():
    """Two channels of unequal lengths, with gaps. The second has a quick or a slow burst, anywhere."""
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 2
    rows = []
    for label in labels:
        series = rng.normal(0, 0.1, (2, rng.integers(76, 85)))
        start = rng.integers(5, 50)
        series[1, start : start + 20] += 2 * np.sin(np.arange(20) * (0.3, 1.5)[label])
        series[:, rng.integers(1, 70)] = np.nan
        rows.append(series)
    return rows, labels


@pytest.mark.parametrize(
    "stages", [{}, {"manifold": "forces"}, {"finetune": FineTune(max_steps=10, batch_size=16)}]
)
def test_series_that_are_out_of_step_come_together(bursts, stages):
    rows, labels = bursts
    model = DeepClustering(2, encoder=SMALL, random_state=0, **stages).fit(rows)
    assert adjusted_rand_score(labels, model.labels_) > 0.9
    model.save("model")
    np.testing.assert_array_equal(load("model").predict(rows[::-1]), model.labels_[::-1])


def test_a_result_has_a_heatmap_that_peaks_on_the_burst():
    rows = np.random.default_rng(0).normal(0, 0.1, (40, 1, 64))
    rows[::2, 0, 40:50] += 3 * np.sin(2 * np.arange(10))
    model = DeepClustering(2, encoder=SMALL, random_state=0).fit(rows)
    heatmap = explain(model, rows).result.heatmap
    assert 38 <= heatmap[::2].mean(axis=0).argmax() < 52


def test_it_has_no_decoder_for_dtc(bursts):
    with pytest.raises(InputError, match="needs a"):
        DTC(2, encoder="dilated").fit(bursts[0])
