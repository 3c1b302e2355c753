import gzip
import hashlib
import io
import zipfile

import numpy as np
import pytest
from torchvision.datasets import MNIST

from deepclust.errors import InputError
from deepclust.experiments import benchmarks, download, ucr
from deepclust.experiments.download import fetch
from deepclust.storage.locations import data_folder


@pytest.fixture(autouse=True)
def only_our_server(server, monkeypatch):
    monkeypatch.setattr(ucr, "URL", server.url)
    monkeypatch.setattr(ucr, "ZENODO_URL", server.url)
    monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_factor=0))


def test_a_download_is_checked_and_fetched_once(server, tmp_path):
    (server.folder / "a").write_bytes(b"data")
    target = tmp_path / "set" / "a"
    with pytest.raises(InputError, match="checksum"):
        fetch(server.url + "a", target, "0" * 64)
    assert [path.name for path in target.parent.iterdir() if path.suffix != ".lock"] == []
    fetch(server.url + "a", target, hashlib.sha256(b"data").hexdigest())
    (server.folder / "a").unlink()
    assert fetch(server.url + "a", target).read_bytes() == b"data"


def test_a_failed_download_says_which_file_to_put_where(server, monkeypatch):
    monkeypatch.setattr(benchmarks, "PENDIGITS_URL", server.url)
    with pytest.raises(InputError, match=f"save it as {data_folder() / 'pendigits' / 'pendigits.tra'}"):
        benchmarks.load_benchmark("pendigits")


def test_mnists_format(server, monkeypatch):
    files = {
        "t10k-images-idx3-ubyte.gz": bytes(16) + bytes(784) + b"\x09" * 784,
        "t10k-labels-idx1-ubyte.gz": bytes(8) + b"\x03\x07",
    }
    for name, content in files.items():
        (server.folder / name).write_bytes(gzip.compress(content))
    monkeypatch.setattr(MNIST, "mirrors", [server.url])
    monkeypatch.setattr(
        MNIST, "resources", [(n, hashlib.md5((server.folder / n).read_bytes()).hexdigest()) for n in files]
    )
    dataset = benchmarks.load_benchmark("mnist_test")
    assert dataset.rows.mean(axis=(1, 2, 3)).tolist() == [0, 9] and dataset.labels.tolist() == [3, 7]


def test_har_is_an_archive_within_an_archive(server, monkeypatch):
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        for split, label in (("train", 1), ("test", 6)):
            archive.writestr(f"UCI HAR Dataset/{split}/X_{split}.txt", f"  2.5e-001 -1.0e+000\n  0 {label}\n")
            archive.writestr(f"UCI HAR Dataset/{split}/y_{split}.txt", f"{label}\n2\n")
    with zipfile.ZipFile(server.folder / "har.zip", "w") as archive:
        archive.writestr("UCI HAR Dataset.zip", inner.getvalue())
    monkeypatch.setattr(benchmarks, "HAR_URL", server.url + "har.zip")
    dataset = benchmarks.load_benchmark("har")
    assert dataset.rows.tolist() == [[0.25, -1], [0, 1], [0.25, -1], [0, 6]]
    assert dataset.labels.tolist() == [1, 2, 6, 2]


def test_a_ucr_set_is_downloaded_and_a_misspelt_one_gets_a_suggestion(server, monkeypatch):
    with zipfile.ZipFile(server.folder / "Coffee.zip", "w") as archive:
        for split in ("TRAIN", "TEST"):
            archive.writestr(f"Coffee_{split}.ts", f"@classLabel true TRAIN TEST\n@data\n1,2,3:{split}\n")
    assert ucr.load_ucr("coffee").labels.tolist() == ["TRAIN", "TEST"]
    with pytest.raises(InputError, match="Did you mean 'GunPoint'"):
        ucr.load_ucr("GunPiont")
    with pytest.raises(InputError, match="put Trace_TRAIN and Trace_TEST"):
        ucr.load_ucr("Trace")


def test_zenodo_comes_first_and_an_outage_is_tried_again(server):
    (files := server.folder / ucr.RECORDS["Coffee"] / "files").mkdir(parents=True)
    for split in ("TRAIN", "TEST"):
        (files / f"Coffee_{split}.ts").write_text(f"@classLabel true\n@data\n1,2,3:{split}\n")
    server.outages.extend([503, 502])
    assert ucr.load_ucr("Coffee").labels.tolist() == ["TRAIN", "TEST"] and not server.outages


@pytest.mark.parametrize(
    ("sent", "cause"), [(b"<!DOCTYPE html><p>Back soon", "web page"), (b"PK", "archive")]
)
def test_what_is_not_the_archive_is_not_kept(sent, cause, server):
    (server.folder / "Coffee.zip").write_bytes(sent)
    with pytest.raises(InputError, match=cause):
        ucr.load_ucr("Coffee")
    assert not list(data_folder().rglob("*.zip"))


def test_an_archive_that_would_fill_the_disk_is_refused(server, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 5_000)
    with zipfile.ZipFile(server.folder / "Coffee.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Coffee_TRAIN.ts", "0" * 10_000)
    with pytest.raises(InputError, match="would unpack to more"):
        ucr.load_ucr("Coffee")
    assert not list(data_folder().rglob("*.ts"))


@pytest.mark.parametrize(
    ("name", "file", "shape"),
    [
        ("mnist", "MNIST", (70_000, 1, 28, 28)),
        ("usps", "usps.bz2", (9_298, 1, 16, 16)),
        ("pendigits", "pendigits", (10_992, 16)),
    ],
)
def test_real_sets_have_their_published_sizes(name, file, shape, real):
    real(file)
    dataset = benchmarks.load_benchmark(name)
    assert dataset.rows.shape == shape and set(dataset.labels) == set(range(10))


def test_both_ucr_formats_give_the_same_series(real):
    from deepclust.io.series.archives import parse_ts

    path = real("ucr-ts/GunPoint/GunPoint_TRAIN.ts")
    rows, labels = parse_ts(path.read_text(), path.name)
    dataset = ucr.load_ucr("GunPoint")
    np.testing.assert_allclose(rows, dataset.rows[:50], atol=1e-6)
    assert labels == dataset.labels[:50].tolist()
