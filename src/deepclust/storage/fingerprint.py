"""Hashes of data, settings and code, from which cache keys and seeds are made."""

import functools
import hashlib
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepclust.storage.archive import type_name


def fingerprint(*parts: Any) -> str:
    """Return a hash of arrays, tables, estimators' settings and plain values, however nested."""
    digest = hashlib.sha256()
    for chunk in _chunks(parts):
        digest.update(chunk)
    return digest.hexdigest()[:24]


def derive_seed(seed: int, name: str) -> int:
    """Return a stage's own seed, so that skipping one stage never shifts another's random numbers."""
    return int(fingerprint(int(seed), name), 16) % 2**31


@functools.cache
def own_code() -> str:
    """Return a hash of the code that fits models, so that an edited checkout reuses no old result."""
    package = Path(__file__).parents[1]
    patterns = ("*.py", "nn/*.py", "training/*.py", "stages/**/*.py")
    return fingerprint([path.read_bytes() for pattern in patterns for path in sorted(package.glob(pattern))])


def _chunks(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value).data
        if np.ma.is_masked(value):
            yield np.packbits(np.ma.getmaskarray(value)).data
    elif isinstance(value, pd.DataFrame):
        yield from _chunks([list(value), pd.util.hash_pandas_object(value, index=False).to_numpy()])
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield from _chunks([type_name(type(value)), value.get_params(deep=False), _users_code(type(value))])
    elif isinstance(value, dict):
        yield from _chunks(sorted(value.items(), key=lambda item: str(item[0])))
    elif isinstance(value, list | tuple | np.ndarray):
        yield b"["
        for item in value:
            yield from _chunks(item)
        yield b"]"
    else:
        yield f"{value!r},".encode()


def _users_code(cls: type) -> list[Any]:
    """Return the source behind a user's own stage: editing it is a change of settings."""
    sources: list[Any] = []
    for each in cls.__mro__:
        if each.__module__.partition(".")[0] not in ("deepclust", "sklearn", "builtins"):
            try:
                sources.append(inspect.getsource(sys.modules[each.__module__]))
            except (OSError, TypeError):  # Defined in a notebook: each new definition is a new class.
                sources.append(id(each))
    return sources
