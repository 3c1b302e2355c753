"""Models saved in a released format keep opening, and say what they said when they were saved.

Run this file to write the models of a new format. Never rewrite those of a released one.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deepclust import DTC, N2D, AutoCluster, load
from deepclust.stages.encoders import MLP, Kernels, Orientations, Temporal
from deepclust.stages.refine import SelfTrain
from deepclust.storage.archive import FORMAT

HERE = Path(__file__).parent
GROUP, STEPS = np.arange(24) % 2, np.arange(16)
WOBBLE = np.sin(np.arange(24 * 16) ** 2).reshape(24, 16) / 5
WAVES = np.sin(STEPS * (0.4 + GROUP[:, None])) + WOBBLE
TABLE = pd.DataFrame(
    {
        "size": 5 * GROUP + WOBBLE[:, 0],
        "kind": np.array(["a", "b"])[GROUP],
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(90 * GROUP + np.arange(24), "D"),
    }
)
MODELS = {
    "table": (AutoCluster(2), TABLE),
    "n2d": (N2D(2, encoder=MLP(hidden=[4], steps=50), clusterer="agglomerative"), WAVES),
    "dtc": (DTC(2, encoder=Temporal(filters=3, units=3, steps=50)), WAVES),
    "series": (AutoCluster(2, encoder=Kernels(kernels=4), manifold="pca"), WAVES[:, None]),
    "images": (
        AutoCluster(2, encoder=Orientations(code_size=3), refine=SelfTrain(steps=30)),
        WAVES.reshape(24, 1, 4, 4),
    ),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_released_model_opens_whole(version, name):
    model = load(HERE / f"format{version}" / name)
    found = model.assign(MODELS[name][1])
    assert set(found.labels) == {0, 1}
    np.testing.assert_array_equal(found.labels, model.labels_)
    np.testing.assert_array_equal(found.outliers, model.outliers_)
    np.testing.assert_allclose(found.confidence, model.confidence_, atol=1e-3)


if __name__ == "__main__":
    for name, (model, rows) in MODELS.items():
        model.set_params(random_state=0).fit(rows).save(HERE / f"format{FORMAT}" / name)
