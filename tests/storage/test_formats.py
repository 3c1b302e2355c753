"""Models saved in a released format keep opening, and say what they said when they were saved.

Run this file, with tests/ on the path, to write the models of a new format.
Never rewrite those of a released one.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from own_stages import Brief, Cuts, Narrow
from sklearn import cluster, decomposition, mixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from deepclust import DEC, DTC, N2D, AutoCluster, DeepClustering, edit, explain, load, refit
from deepclust.errors import InputError
from deepclust.stages.encoders import MLP, Kernels, Orientations, Temporal
from deepclust.stages.refine import SelfTrain
from deepclust.storage.archive import FORMAT

HERE, TRUSTED = Path(__file__).parent, [Brief, Cuts, "own_stages.Narrow"]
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
    "own_encoder": (DEC(2, encoder=Narrow(steps=50), finetune=Brief()), WAVES),
    "own_clusterer": (DeepClustering(2, encoder=None, clusterer=Cuts()), WAVES[:, 2:]),
    "hdbscan": (DeepClustering(2, encoder=None, clusterer="hdbscan"), WAVES),
    "mixture": (
        N2D(2, encoder=None, manifold=decomposition.PCA(2), clusterer=mixture.GaussianMixture()),
        WAVES,
    ),
    "pipeline": (AutoCluster(2, clusterer=make_pipeline(StandardScaler(), cluster.KMeans(2))), WAVES),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("version", [1, 4, FORMAT])
def test_a_released_model_opens_whole_and_can_be_saved_again(version, name):
    opened = load(HERE / f"format{version}" / name, trusted=TRUSTED)
    opened.save("again")
    for model in (opened, load("again", trusted=TRUSTED)):
        found = model.assign(MODELS[name][1])
        assert set(found.labels) == {0, 1}
        np.testing.assert_array_equal(found.labels, opened.labels_)
        np.testing.assert_array_equal(found.outliers, opened.outliers_)
        np.testing.assert_allclose(found.confidence, opened.confidence_, atol=1e-3)


@pytest.mark.parametrize("name", ["table", "series"])
def test_a_model_of_the_first_format_is_explained_edited_and_refitted(name):
    old, rows = load(HERE / "format1" / name), MODELS[name][1]
    assert "Groups: unknown" in explain(old, rows).to_html()
    assert edit(old, rows, split=0).n_clusters_ == 3
    np.testing.assert_array_equal(refit(old, rows).labels_, old.labels_)


def test_a_model_of_the_first_format_reads_the_signs_that_it_read_and_no_unit():
    old = load(HERE / "format1" / "table")
    signed, plain = TABLE.assign(size=["$5", "6%"] * 12), TABLE.assign(size=[5, 6] * 12)
    np.testing.assert_array_equal(old.prepared(signed), old.prepared(plain))
    with pytest.raises(InputError, match="should hold a number"):
        old.predict(TABLE.assign(size="85136A"))


def test_an_old_model_with_a_users_class_must_be_trusted_too():
    with pytest.raises(InputError, match=r"trusted=\['own_stages.Brief', 'own_stages.Narrow'\]"):
        load(HERE / "format1" / "own_encoder")


if __name__ == "__main__":
    for name, (model, rows) in MODELS.items():
        if not (folder := HERE / f"format{FORMAT}" / name).exists():
            model.set_params(random_state=0).fit(rows).save(folder)
