import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from torch import nn

from deepclust import N2D, DeepClustering, load
from deepclust.errors import InputError
from deepclust.stages.encoders import MLP
from deepclust.storage import archive
from deepclust.storage.decoding import Decoder
from deepclust.storage.encoding import Encoding
from deepclust.tags import TAGS, tag_of, tagged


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


@pytest.mark.parametrize("name", ["deepclust.json", "state.json", "arrays.npz"])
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


@pytest.mark.parametrize(
    "node",
    [
        {"name": "os.system"},
        {"name": "torch.load"},
        {"name": "torch.nn.functional.torch.load"},
        {"name": "sklearn.datasets.fetch_openml"},
        {"name": "deepclust.storage.files.remove"},
        {"name": "deepclust.pipeline.Path"},
        {"class": "sklearn.base.defaultdict", "state": {}},
        {"class": "subprocess.Popen", "settings": {"args": "true"}},
        {"tuple": [{"dict": [["key", {"name": "builtins.eval"}]]}]},
    ],
)
def test_a_forged_name_is_refused_even_if_a_trusted_module_imports_it(node):
    decoder = Decoder({}, ["deepclust.pipeline"])
    assert list(decoder.untrusted({"tag": "model/auto", "state": {"encoder": node}}))
    with pytest.raises(ValueError, match="not trusted"):
        decoder.build(node)


PLAIN = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(
    st.recursive(
        PLAIN | st.frozensets(PLAIN),
        lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(PLAIN, inner),
    )
)
def test_plain_values_come_back_equal(value):
    assert Decoder({}, []).build(json.loads(json.dumps(Encoding(value).tree))) == value


def test_networks_come_back_with_their_tied_weights_and_buffers():
    network = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3), nn.Linear(3, 3), nn.LSTM(3, 2))
    network[2].weight = network[0].weight
    network(rows := torch.rand(5, 3))
    archive.write([network.eval(), torch.ones(2, dtype=torch.bfloat16), F.gelu], Path("saved"))
    again, half, function = archive.read(Path("saved"))
    assert torch.equal(again(rows)[0], network(rows)[0]) and again[2].weight is again[0].weight
    assert half.dtype == torch.bfloat16 and function is F.gelu


def test_what_cannot_be_saved_is_named_and_nothing_is_written():
    with pytest.raises(InputError, match="<lambda> cannot be saved"):
        archive.write([lambda: 0], Path("saved"))
    assert not Path("saved").exists()


def test_a_model_names_no_class_of_ours_and_no_private_module_of_scikit_learns(blobs):
    N2D(3, encoder=MLP(hidden=[4], steps=2), manifold="pca", clusterer=KMeans()).fit(blobs[0]).save("model")
    tree = Path("model/state.json").read_text()
    assert "deepclust." not in tree
    assert re.findall(r'"class": "(.*?)", "(\w+)"', tree) == [("sklearn.cluster.KMeans", "settings")]


@pytest.mark.parametrize("tag", TAGS)
def test_each_tag_leads_to_where_its_class_is_defined(tag):
    assert tag_of(tagged(tag)) == tag
