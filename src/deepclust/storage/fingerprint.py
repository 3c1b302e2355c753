"""Hashes of data, settings and code, from which cache keys and seeds are made."""

import functools
import hashlib
import inspect
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepclust.storage.sources import source_of, users_modules
from deepclust.tags import dotted_name

_KNOWN_BY_VERSION = ("deepclust", "sklearn", "torch", "timm", "numpy", "builtins")
_FITTING_PACKAGES = (
    "engine",
    "kinds",
    "stages",
    "io",
    "diagnostics",
    "selection",
    "geometry",
    "training",
    "nn",
)
_PROCESS = uuid.uuid4().hex


def fingerprint(*parts: Any) -> str:
    """Return a hash of arrays, tables, settings and plain values, and of the user's code behind them."""
    digest = hashlib.sha256()
    definitions: list[Any] = []
    for chunk in _chunks(parts, definitions, ()):
        digest.update(chunk)
    for module in dict.fromkeys(each.__module__ for each in definitions):
        sources = [text for path in sorted(users_modules(module)) for text in source_of(path)]
        # What a notebook defines has no file, so each new definition counts as new code.
        unique = [(_PROCESS, os.getpid(), _kept(each)) for each in definitions if each.__module__ == module]
        digest.update(b"".join(sources) or repr(unique).encode())
    return digest.hexdigest()[:24]


def users_definitions(settings: Any) -> list[str | type]:
    """Return the user's classes among some settings, and the user's modules that those lead to."""
    definitions: list[Any] = []
    list(_chunks(settings, definitions, ()))
    modules = {each.__module__ for each in definitions}
    return [*definitions, *modules, *(name for module in modules for name in users_modules(module).values())]


def derive_seed(seed: int, name: str) -> int:
    """Return a stage's own seed, so that skipping one stage never shifts another's random numbers."""
    return int(fingerprint(int(seed), name), 16) % 2**31


@functools.cache
def own_code() -> str:
    """Return a hash of the code that fits models, so that an edited checkout reuses no old result."""
    package = Path(__file__).parents[1]
    patterns = ["*.py", *(f"{name}/**/*.py" for name in _FITTING_PACKAGES)]
    return fingerprint([path.read_bytes() for pattern in patterns for path in sorted(package.glob(pattern))])


_kept = functools.cache(id)  # The cache keeps the definition alive, so no later one gets its id.


def _chunks(value: Any, definitions: list[Any], within: tuple[int, ...]) -> Iterator[Any]:
    """Yield a value as bytes, and add the user's classes and functions in it to `definitions`."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
        if np.ma.is_masked(value):
            yield np.packbits(np.ma.getmaskarray(value)).data
    elif id(value) not in within and (parts := _parts(value, definitions)) is not None:
        yield b"["
        for part in parts:
            yield from _chunks(part, definitions, (*within, id(value)))
        yield b"]"
    elif id(value) not in within:
        yield f"{value!r},".encode()


def _parts(value: Any, definitions: list[Any]) -> Any:
    """Return what a value is made of, or None if its `repr` says it all."""
    if isinstance(value, list | tuple | np.ndarray):
        return value
    if isinstance(value, dict):
        return sorted(value.items(), key=lambda item: str(item[0]))
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, pd.DataFrame | pd.Series):
        return _parts_of_frame(pd.DataFrame(value))
    if inspect.isclass(value) or inspect.isfunction(value):
        for each in getattr(value, "__mro__", [value]):
            if each.__module__.partition(".")[0] not in _KNOWN_BY_VERSION:
                definitions.append(each)
        cells = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
        line = value.__code__.co_firstlineno if inspect.isfunction(value) else 0  # Lambdas share a name.
        return [dotted_name(value), line, cells]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if hasattr(value, "detach"):  # A tensor.
        return [value.detach().cpu().double().numpy()]
    if hasattr(value, "get_params"):
        return [type(value), value.get_params(deep=False)]
    return [type(value), vars(value)] if hasattr(value, "__dict__") and not inspect.ismodule(value) else None


def _parts_of_frame(frame: pd.DataFrame) -> list[Any]:
    # A cell in a column of objects may be a vector, for which pandas has no hash.
    loose = (frame.dtypes == np.dtype(object)).to_numpy()
    rest = frame.loc[:, ~loose].select_dtypes(exclude="float")
    hashes = [pd.util.hash_pandas_object(rest, index=False).to_numpy()] if rest.size else []
    floats = frame.select_dtypes("float").to_numpy(float, na_value=np.nan)
    return [list(frame), floats, frame.loc[:, loose].to_numpy(object), *hashes]
