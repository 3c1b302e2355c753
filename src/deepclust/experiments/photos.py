"""CIFAR-10 and STL-10, laid out as torchvision leaves them. It supplies the addresses and checksums."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from deepclust.experiments.download import fetch_members
from deepclust.experiments.splits import Part

CIFAR_SHAPE = (3, 32, 32)
STL_SHAPE = (3, 96, 96)
_ARRAY_MAKERS = {
    ("numpy", "ndarray"),
    ("numpy", "dtype"),
    ("_codecs", "encode"),
    *((f"numpy.{core}.multiarray", "_reconstruct") for core in ("core", "_core")),
    *((f"numpy.{core}.numeric", "_frombuffer") for core in ("core", "_core")),
}
"""What a pickled array calls, in NumPy 1 and 2."""


class _ArrayUnpickler(pickle.Unpickler):
    """Reads plain values and arrays. A pickle could otherwise run any code."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ARRAY_MAKERS:
            raise pickle.UnpicklingError(f"it would run {module}.{name}")
        return super().find_class(module.replace("numpy.core", "numpy._core"), name)


def cifar10(root: Path) -> list[Part]:
    """Return the 50,000 training and 10,000 test images of CIFAR-10 (Krizhevsky 2009)."""
    from torchvision.datasets import CIFAR10

    names = [name for name, _ in (*CIFAR10.train_list, *CIFAR10.test_list)]
    *train, test = fetch_members(CIFAR10.url, f"md5:{CIFAR10.tgz_md5}", root / CIFAR10.base_folder, names)
    return [_cifar_batches(train), _cifar_batches([test])]


def _cifar_batches(paths: list[Path]) -> Part:
    images, labels = [], []
    for path in paths:
        with path.open("rb") as file:
            batch = _ArrayUnpickler(file, encoding="latin1").load()
        images.append(batch["data"].reshape(-1, *CIFAR_SHAPE))
        labels.append(batch["labels"])
    return np.concatenate(images), np.concatenate(labels)


def stl10(root: Path) -> list[Part]:
    """Return the 5,000 training and 8,000 test images of STL-10 (Coates et al. 2011) that have a class."""
    from torchvision.datasets import STL10

    names = ["train_X.bin", "train_y.bin", "test_X.bin", "test_y.bin"]
    paths = fetch_members(STL10.url, f"md5:{STL10.tgz_md5}", root / STL10.base_folder, names)
    return [_stl_part(*paths[:2]), _stl_part(*paths[2:])]


def _stl_part(images: Path, labels: Path) -> Part:
    """The files have each image column by column, and count the classes from 1."""
    by_column = np.fromfile(images, np.uint8).reshape(-1, *STL_SHAPE)
    return np.ascontiguousarray(by_column.swapaxes(2, 3)), np.fromfile(labels, np.uint8).astype(int) - 1
