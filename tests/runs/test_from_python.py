"""A job runs from Python as it does from the command line, with no Hydra."""

import subprocess
import sys

import hydra
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs

from deepclust import Dataset
from deepclust.cli.config import CONFIGS, build_model, settings_of
from deepclust.engine.plan import make_plan
from deepclust.results.editing import Merge, Rename
from deepclust.runs.clustering import cluster_file
from deepclust.runs.editing import edit_result
from deepclust.runs.models import BASELINES, METHODS, load_model, named_model
from deepclust.runs.predicting import predict_file
from deepclust.storage.fingerprint import fingerprint


@pytest.fixture
def blobs(tmp_path):
    rows, _ = make_blobs([50, 40, 30], centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    pd.DataFrame(rows, columns=["x", "y"]).to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def test_a_file_is_clustered_edited_and_predicted_in_silence(blobs, tmp_path, capsys):
    assert cluster_file(blobs, tmp_path / "first").record["cluster_sizes"] == [50, 40, 30]
    edited = edit_result(tmp_path / "first", tmp_path / "second", [Rename({1: "East"}), Merge([[1, 2]])])
    assert [(each["name"], each["size"]) for each in edited.clusters[:2]] == [("low x", 50), ("East", 70)]
    counts, drift = predict_file(load_model(tmp_path / "second"), blobs, tmp_path / "labels.csv")
    assert (counts.sizes.tolist(), drift.changes) == ([50, 70, 0], [])
    assert capsys.readouterr().out == ""


def test_clustering_a_table_imports_neither_hydra_nor_torch(blobs):
    code = f"""
import sys
from deepclust.cli.app import app
app(["cluster", {str(blobs)!r}], standalone_mode=False)
assert not {{"hydra", "torch"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", [*METHODS, *BASELINES])
def test_a_named_model_has_the_stages_of_its_config(name):
    def described(model):
        recipe = {"autoencoder": "temporal" if name == "dtc" else "mlp", "clusterer": None}
        shape = (1, 16) if name in ("dtc", "kshape") else (1, 16, 16)
        plan = make_plan(clone(model).get_params(deep=False), recipe, shape, "made-up")
        return fingerprint(vars(plan), model.prepare, model.sample_size, model.outlier_share)

    with hydra.initialize_config_dir(str(CONFIGS), version_base="1.3"):
        config = hydra.compose("train", [f"model={name}", "data=file", "data.path=x"])
    assert described(named_model(name)) == described(
        build_model(settings_of(config), Dataset(name="", rows=[]), None)
    )
