import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import KMeans

from deepclust import N2D, DeepClustering, load
from deepclust.errors import InputError
from deepclust.stages.encoders import MLP
from deepclust.storage import archive


@pytest.fixture
def saved(blobs):
    DeepClustering(3, encoder=None, random_state=0).fit(blobs[0]).save("model")
    return Path("model")


def test_a_moved_model_gives_the_same_labels_in_a_new_process(blobs, python):
    rows = np.asfortranarray(blobs[0])
    model = N2D(3, encoder=MLP(hidden=[8], steps=5), random_state=0, cache_dir="cache").fit(rows)
    model.save("here")
    shutil.move("here", "there")
    shutil.rmtree("cache")
    np.save("rows.npy", rows)
    code = (
        "import deepclust, numpy, sys;"
        "print(deepclust.load('there').predict(numpy.load('rows.npy')).tolist(), 'umap' in sys.modules)"
    )
    assert python("-c", code).strip() == f"{model.labels_.tolist()} False"


def test_a_newer_format_is_refused(saved):
    manifest = json.loads((saved / "deepclust.json").read_text())
    (saved / "deepclust.json").write_text(json.dumps(manifest | {"format_version": archive.FORMAT + 1}))
    with pytest.raises(InputError, match="newer than this deepclust"):
        load(saved)


@pytest.mark.parametrize("name", ["deepclust.json", "state.skops"])
def test_damage_is_named(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:40])
    with pytest.raises(InputError, match="is damaged"):
        load(saved)


def test_saving_replaces_a_model_but_no_other_folder(saved):
    model = load(saved)
    model.save(saved)
    (saved / "thesis.tex").write_text("years of work")
    with pytest.raises(InputError, match="not a saved model"):
        model.save(saved)
    assert (saved / "thesis.tex").exists()


class Foreign(KMeans):
    pass


@pytest.mark.parametrize("payload", [os.system, archive.read, Foreign()])
def test_loading_builds_nothing_but_our_estimators_and_scikit_learns(payload):
    archive.write(DeepClustering(clusterer=payload), Path("model"))
    with pytest.raises(InputError, match="needs code from outside"):
        load("model")


def test_a_name_that_one_of_our_modules_merely_imports_is_not_trusted():
    assert archive._is_ours("deepclust.stages.clusterers.GMM")
    assert not archive._is_ours("deepclust.pipeline.Path")
    assert not archive._is_ours("deepclust.stages.count.KMeans")
