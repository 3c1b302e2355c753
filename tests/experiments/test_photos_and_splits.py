import hashlib
import io
import os
import pickle
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from torchvision.datasets import CIFAR10, STL10

from deepclust import load
from deepclust.errors import InputError
from deepclust.experiments.benchmarks import load_benchmark
from deepclust.experiments.sweeps import per_run_scores
from deepclust.results.metrics import accuracy
from deepclust.storage.locations import data_folder

BATCHES = [*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"]


@pytest.fixture
def serve(server, monkeypatch):
    def archive_of(source, files):
        path = server.folder / source.filename
        with tarfile.open(path, "w:gz") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(f"{source.base_folder}/{name}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        monkeypatch.setattr(source, "url", server.url + source.filename)
        monkeypatch.setattr(source, "tgz_md5", hashlib.md5(path.read_bytes()).hexdigest())

    return archive_of


def cifar_batch(classes, shown=None):
    """Images whose red or green plane is bright, as `shown` says."""
    images = np.random.default_rng(len(classes)).integers(0, 50, (len(classes), 3, 1024), np.uint8)
    images[np.arange(len(classes)), classes if shown is None else shown] += 200
    return pickle.dumps({"data": images.reshape(-1, 3072), "labels": list(classes)}, protocol=2)


def test_cifar_pools_its_six_batches(serve):
    serve(CIFAR10, {name: cifar_batch([0, 1]) for name in BATCHES} | {"../../outside": b""})
    dataset = load_benchmark("cifar10")
    assert dataset.rows.shape == (12, 3, 32, 32)
    assert dataset.rows.mean(axis=(2, 3)).argmax(axis=1).tolist() == dataset.labels.tolist() == [0, 1] * 6
    assert not list(data_folder().parent.rglob("outside"))


def test_a_batch_that_would_run_code_is_refused(serve):
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("sprung",)

    serve(CIFAR10, dict.fromkeys(BATCHES, pickle.dumps(Trap())))
    with pytest.raises(InputError, match="would run"):
        load_benchmark("cifar10")
    assert not Path("sprung").exists()


def test_stl_has_its_images_column_by_column(serve):
    image = np.zeros((3, 96, 96), np.uint8)
    image[2, 0, 5] = 255  # Blue, in the first column and the sixth row.
    files = {"train_X.bin": image.tobytes(), "train_y.bin": b"\x01", "unlabeled_X.bin": b"many"}
    serve(STL10, files | {"test_X.bin": 2 * image.tobytes(), "test_y.bin": b"\x0a\x02"})
    dataset = load_benchmark("stl10")
    assert np.argwhere(dataset.rows[0]).tolist() == [[2, 5, 0]]
    assert dataset.labels.tolist() == [0, 9, 1]
    assert not (data_folder() / "stl10_binary" / "unlabeled_X.bin").exists()


def test_the_test_split_is_scored_by_a_model_that_never_saw_it(serve, cli, result):
    truth = [0, 0, 1, 1, 0, 0, 1, 1]
    files = {name: cifar_batch([0, 1] * 3) for name in BATCHES}
    serve(CIFAR10, files | {"test_batch": cifar_batch(truth, shown=[0, 0, 1, 1, 0, 1, 0, 1])})
    output = cli(
        "train", "data=cifar10", "data.split=test", "model=kmeans", "report=false", "hydra.run.dir=out"
    )
    record = result("out")
    assert (record["train_metrics"]["acc"], record["metrics"]["acc"]) == (1, 0.75)
    assert len(load("out/model").labels_) == record["n_rows"] == 30
    assert accuracy(np.array(truth), pd.read_csv("out/test_labels.csv")["cluster"].to_numpy()) == 0.75
    assert "On the 8 test rows: ACC 0.750" in output.out
    assert per_run_scores([record])["split"].tolist() == ["test"]


@pytest.mark.parametrize(("split", "cause"), [("test", "not divided"), ("tset", "Did you mean 'test'")])
def test_a_split_that_cannot_be_had_is_refused(split, cause):
    with pytest.raises(InputError, match=cause):
        load_benchmark("digits", split)
