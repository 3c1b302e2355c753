from pathlib import Path

import numpy as np
import pytest

from deepclust import DeepClustering
from deepclust.stages.encoders import MLP
from deepclust.stages.finetune import FineTune
from deepclust.storage.locations import cache_entries, cache_limit, clear_cache
from deepclust.training.trainer import Trainer


@pytest.fixture
def fit(blobs):
    defaults = {
        "encoder": MLP(hidden=[8], steps=5),
        "manifold": "pca",
        "random_state": 0,
        "cache_dir": "cache",
    }
    return lambda rows=blobs[0], **changes: DeepClustering(**{"n_clusters": 3} | defaults | changes).fit(rows)


def test_cold_warm_and_no_cache_agree(fit):
    cold, warm, none = fit(manifold="umap"), fit(manifold="umap"), fit(manifold="umap", cache_dir=None)
    assert (cold.cached_, warm.cached_) == ([], ["encoder", "manifold", "clusterer"])
    for other in (warm, none):
        np.testing.assert_array_equal(other.embedding_, cold.embedding_)
        np.testing.assert_array_equal(other.labels_, cold.labels_)


@pytest.mark.parametrize(
    ("change", "reused"),
    [
        ({"clusterer": "gmm"}, ["encoder", "manifold"]),
        ({"manifold": "isomap"}, ["encoder"]),
        ({"n_clusters": 4}, ["encoder"]),
        ({"finetune": FineTune(max_steps=2)}, ["encoder"]),
        ({"encoder": MLP(hidden=[8], steps=6)}, []),
        ({"trainer": Trainer(max_steps=2)}, []),
        ({"random_state": 1}, []),
    ],
)
def test_only_what_a_change_affects_is_fitted_again(fit, change, reused):
    fit()
    assert fit(**change).cached_ == reused


def test_changed_data_hits_no_old_entry(fit, blobs):
    fit()
    blobs[0][77, 3] += 0.01
    assert fit().cached_ == []


def test_a_damaged_entry_is_computed_again(fit):
    first = fit()
    next(Path("cache").glob("encoder-*/arrays.npz")).write_bytes(b"junk")
    again = fit()
    assert again.cached_ == []
    np.testing.assert_array_equal(again.codes_, first.codes_)
    assert "encoder" in fit().cached_


def test_clearing_deletes_our_entries_only(fit):
    fit()
    Path("cache/photos").mkdir()
    assert clear_cache(Path("cache")) == 3
    assert not cache_entries(Path("cache")) and Path("cache/photos").exists()


def test_clearing_deletes_what_a_kill_left(fit, kills):
    for killed in kills("cache", fit):
        (killed / ".new-0123abcd").mkdir()
        clear_cache(killed)
        assert not list(killed.glob("*/"))


def test_past_its_limit_the_cache_drops_what_was_used_longest_ago(fit, monkeypatch):
    for seed in (0, 1, 0):
        fit(random_state=seed)
    monkeypatch.setenv("DEEPCLUST_CACHE_GB", str(1.1 * sum(cache_entries(Path("cache")).values()) / 1e9))
    fit(random_state=2)
    assert sum(cache_entries(Path("cache")).values()) <= cache_limit()
    assert [len(fit(random_state=seed).cached_) for seed in (0, 2, 1)] == [3, 3, 0]
