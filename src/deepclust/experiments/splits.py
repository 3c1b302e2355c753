"""A benchmark's training and test parts, pooled or kept apart."""

from collections.abc import Sequence

import numpy as np

from deepclust.errors import InputError, suggest
from deepclust.io.dataset import Dataset
from deepclust.rows import Rows, joined

Part = tuple[Rows, np.ndarray | None]
"""Rows and their true labels."""
SPLITS = ("all", "test")


def check_split(split: str) -> None:
    """Refuse an unknown split, before anything is downloaded."""
    if split not in SPLITS:
        raise InputError(f"There is no split {split!r}. {suggest(str(split), SPLITS)}")


def dataset_of(name: str, parts: Sequence[Part], split: str) -> Dataset:
    """Return "all" of the parts as one, or for "test", the training part with the test part set aside."""
    if split == "all":
        rows, labels = zip(*parts, strict=True)
        is_labelled = all(each is not None for each in labels)
        return Dataset(
            name=name, rows=joined(list(rows)), labels=np.concatenate(labels) if is_labelled else None
        )
    if len(parts) < 2:
        raise InputError(f"{name} is not divided into a training and a test part. Use data.split=all.")
    (train_rows, train_labels), (test_rows, test_labels) = parts
    test = Dataset(name=name, rows=test_rows, labels=test_labels)
    return Dataset(name=name, rows=train_rows, labels=train_labels, test=test)
