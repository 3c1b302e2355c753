"""The benchmark sets of the papers on deep clustering. A loader gives a set's training and test parts."""

import gzip
import io
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError

import numpy as np
from sklearn.datasets import load_digits

from deepclust.errors import InputError, suggest
from deepclust.experiments.download import fetch, unpacked
from deepclust.experiments.photos import cifar10, stl10
from deepclust.experiments.splits import Part, check_split, dataset_of
from deepclust.io.dataset import Dataset
from deepclust.storage.locations import data_folder

PENDIGITS_URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/pendigits/"
PENDIGITS_FILES = {
    "pendigits.tra": "e2b9eb9f0d0467e2b64a4816a3420edf2b8043447576f4b84337aba44a9f97d3",
    "pendigits.tes": "8bd03229c5c5291fefe43e45465dd948d2645bf23328b9d993e0b777666b2015",
}
HAR_URL = "https://archive.ics.uci.edu/static/public/240/human+activity+recognition+using+smartphones.zip"


def _digits(_: Path) -> list[Part]:
    digits = load_digits()
    return [(digits.images[:, None].astype(np.uint8), digits.target)]


def _idx(root: Path, name: str, prefixes: tuple[str, ...]) -> list[Part]:
    """Read MNIST's format. torchvision supplies the addresses and checksums."""
    from torchvision import datasets

    source = getattr(datasets, name)

    def read(stem: str, header: int) -> np.ndarray:
        file = f"{stem}-ubyte.gz"
        path = fetch(
            source.mirrors[0] + file, root / name / "raw" / file, f"md5:{dict(source.resources)[file]}"
        )
        return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)

    return [
        (read(f"{prefix}-images-idx3", 16).reshape(-1, 1, 28, 28), read(f"{prefix}-labels-idx1", 8))
        for prefix in prefixes
    ]


def _usps(root: Path) -> list[Part]:
    from torchvision.datasets import USPS

    for url, name, md5 in USPS.split_list.values():
        fetch(url, root / name, f"md5:{md5}")
    parts = [USPS(root, train=train) for train in (True, False)]
    return [(part.data[:, None], np.array(part.targets)) for part in parts]


def _pendigits(root: Path) -> list[Part]:
    paths = [
        fetch(PENDIGITS_URL + name, root / "pendigits" / name, sha) for name, sha in PENDIGITS_FILES.items()
    ]
    tables = [np.loadtxt(path, delimiter=",") for path in paths]
    return [(table[:, :-1], table[:, -1].astype(int)) for table in tables]


def _har(root: Path) -> list[Part]:
    with zipfile.ZipFile(fetch(HAR_URL, root / "har" / "har.zip")) as outer:
        inner = zipfile.ZipFile(io.BytesIO(unpacked(outer, "UCI HAR Dataset.zip")))

    def read(prefix: str, part: str) -> np.ndarray:
        return np.loadtxt(io.BytesIO(unpacked(inner, f"UCI HAR Dataset/{part}/{prefix}_{part}.txt")))

    return [(read("X", part), read("y", part).astype(int)) for part in ("train", "test")]


LOADERS: dict[str, Callable[[Path], list[Part]]] = {
    "digits": _digits,
    "mnist": lambda root: _idx(root, "MNIST", ("train", "t10k")),
    "mnist_test": lambda root: _idx(root, "MNIST", ("t10k",)),
    "fashion_mnist": lambda root: _idx(root, "FashionMNIST", ("train", "t10k")),
    "usps": _usps,
    "pendigits": _pendigits,
    "har": _har,
    "cifar10": cifar10,
    "stl10": stl10,
}


def load_benchmark(name: str, split: str = "all") -> Dataset:
    """Return a benchmark set, downloading it on first use. `split` is as in `dataset_of`."""
    check_split(split)
    if name not in LOADERS:
        raise InputError(f"There is no benchmark {name!r}. {suggest(name, LOADERS)}")
    try:
        parts = LOADERS[name](data_folder())
    except InputError:
        raise
    except (
        OSError,
        EOFError,
        KeyError,
        ValueError,
        zipfile.BadZipFile,
        tarfile.TarError,
        UnpicklingError,
    ) as error:
        raise InputError(
            f"A file of {name} in {data_folder()} is damaged ({error}). Delete it to fetch it again."
        ) from error
    return dataset_of(name, parts, split)
