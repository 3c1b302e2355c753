"""The benchmark sets of the N2D and DEC papers, each with train and test pooled."""

import gzip
import io
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from deepclust.errors import InputError, suggest
from deepclust.experiments.download import fetch, unpacked
from deepclust.io.dataset import Dataset
from deepclust.storage.locations import data_folder

PENDIGITS_URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/pendigits/"
PENDIGITS_FILES = {
    "pendigits.tra": "e2b9eb9f0d0467e2b64a4816a3420edf2b8043447576f4b84337aba44a9f97d3",
    "pendigits.tes": "8bd03229c5c5291fefe43e45465dd948d2645bf23328b9d993e0b777666b2015",
}
HAR_URL = "https://archive.ics.uci.edu/static/public/240/human+activity+recognition+using+smartphones.zip"

Arrays = tuple[np.ndarray, np.ndarray]


def _digits(_: Path) -> Arrays:
    digits = load_digits()
    return digits.images[:, None].astype(np.uint8), digits.target


def _idx(root: Path, name: str, splits: tuple[str, ...]) -> Arrays:
    """Read MNIST's format. torchvision supplies the addresses and checksums."""
    from torchvision import datasets

    source = getattr(datasets, name)

    def read(stem: str, header: int) -> np.ndarray:
        files = [f"{split}-{stem}-ubyte.gz" for split in splits]
        paths = [
            fetch(source.mirrors[0] + f, root / name / "raw" / f, f"md5:{dict(source.resources)[f]}")
            for f in files
        ]
        return np.concatenate(
            [np.frombuffer(gzip.decompress(p.read_bytes()), np.uint8, offset=header) for p in paths]
        )

    return read("images-idx3", 16).reshape(-1, 1, 28, 28), read("labels-idx1", 8)


def _usps(root: Path) -> Arrays:
    from torchvision.datasets import USPS

    for url, name, md5 in USPS.split_list.values():
        fetch(url, root / name, f"md5:{md5}")
    parts = [USPS(root, train=train) for train in (True, False)]
    return np.concatenate([p.data for p in parts])[:, None], np.concatenate([p.targets for p in parts])


def _pendigits(root: Path) -> Arrays:
    paths = [
        fetch(PENDIGITS_URL + name, root / "pendigits" / name, sha) for name, sha in PENDIGITS_FILES.items()
    ]
    table = np.concatenate([np.loadtxt(path, delimiter=",") for path in paths])
    return table[:, :-1], table[:, -1].astype(int)


def _har(root: Path) -> Arrays:
    with zipfile.ZipFile(fetch(HAR_URL, root / "har" / "har.zip")) as outer:
        inner = zipfile.ZipFile(io.BytesIO(unpacked(outer, "UCI HAR Dataset.zip")))

    def read(prefix: str) -> np.ndarray:
        names = [f"UCI HAR Dataset/{split}/{prefix}_{split}.txt" for split in ("train", "test")]
        return np.concatenate([np.loadtxt(io.BytesIO(unpacked(inner, name))) for name in names])

    return read("X"), read("y").astype(int)


LOADERS: dict[str, Callable[[Path], Arrays]] = {
    "digits": _digits,
    "mnist": lambda root: _idx(root, "MNIST", ("train", "t10k")),
    "mnist_test": lambda root: _idx(root, "MNIST", ("t10k",)),
    "fashion_mnist": lambda root: _idx(root, "FashionMNIST", ("train", "t10k")),
    "usps": _usps,
    "pendigits": _pendigits,
    "har": _har,
}


def load_benchmark(name: str) -> Dataset:
    """Return a benchmark set, downloading it on first use."""
    if name not in LOADERS:
        raise InputError(f"There is no benchmark {name!r}. {suggest(name, LOADERS)}")
    try:
        rows, labels = LOADERS[name](data_folder())
    except InputError:
        raise
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(
            f"A file of {name} in {data_folder()} is damaged ({error}). Delete it to fetch it again."
        ) from error
    return Dataset(name=name, rows=rows, labels=labels)
