"""A user's own file or folder, as a `Dataset`."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from deepclust.errors import InputError, suggest
from deepclust.kinds import Kind, find_kind
from deepclust.kinds.dataset import Dataset, Layout
from deepclust.rows import check_size


def load_file(path: str, kind: Any = "auto", **settings: Any) -> Dataset:
    """Read a file or a folder. The keywords are `Layout`'s."""
    place, layout = Path(str(path)).expanduser(), Layout(**settings)
    return read(place, layout, find_kind(kind, lambda each: each.claims(place, layout)))


def read(path: Path, layout: Layout, kind: Kind) -> Dataset:
    """Read a file or a folder as this kind of data."""
    layout.check()
    if not path.exists():
        beside = [each.name for each in path.parent.glob("*")]
        raise InputError(
            f"There is no file or folder {str(path)!r}. {suggest(path.name, beside) if beside else ''}"
        )
    try:
        if path.suffix.lower() == ".npy" and (array := np.load(path, mmap_mode="r")).ndim > 2:
            check_size(array.size)
            layout.refuse_columns(path)
            return Dataset(name=path.name, rows=np.array(array))
        return kind.read(path, layout)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} could not be read: {error}") from error
