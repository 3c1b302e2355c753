"""Objects as a JSON tree and plain arrays. `decoding.py` reads them back.

Text, numbers, None and lists stand for themselves. Anything else is a JSON object, named by its first key.
"""

import copyreg
import inspect
import sys
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator

from deepclust.errors import InputError
from deepclust.tags import dotted_name, tag_of

COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
MAPPINGS: dict[str, type] = {"dict": dict, "ordered": OrderedDict}


def public_name(definition: Any) -> str:
    """Return a dotted name without the private modules of scikit-learn and torch, which get renamed."""
    path = definition.__module__ or ""
    name = definition.__name__
    exporters = [path.partition("._")[0]] if path.startswith("sklearn.") else ["torch.nn.functional", "torch"]
    exporter = next((m for m in exporters if getattr(sys.modules.get(m), name, None) is definition), None)
    return f"{exporter}.{name}" if exporter else dotted_name(definition)


class Encoding:
    """A value's `tree`, and the `arrays` that the tree names."""

    def __init__(self, value: Any) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._seen: dict[int, tuple[int, Any]] = {}
        self.tree = self._node(value)

    def _array(self, array: np.ndarray) -> str:
        name = str(len(self.arrays))
        self.arrays[name] = array
        return name

    def _node(self, value: Any) -> Any:
        cls = type(value)
        if value is None or cls in (bool, int, float, str):
            return value
        if cls is list:
            return [self._node(each) for each in value]
        if cls in COLLECTIONS.values():
            return {cls.__name__: self._node(list(value))}
        if cls in MAPPINGS.values():
            return {"dict" if cls is dict else "ordered": self._node([list(item) for item in value.items()])}
        if isinstance(value, np.generic):
            return {"scalar": self._array(np.asarray(value))}
        if cls is np.ndarray and value.dtype != object:
            return {"array": self._array(value)}
        if cls is np.ndarray and value.ndim == 1 and all(isinstance(each, str) for each in value):
            return {"words": value.tolist()}
        if isinstance(value, Path):
            return {"path": str(value)}
        return self._reference(value)

    def _reference(self, value: Any) -> dict[str, Any]:
        """Return the node of a class, a function or an object. An object that comes twice is written once."""
        if inspect.isclass(value) or inspect.isfunction(value) or inspect.isbuiltin(value):
            if inspect.isfunction(value) and "<" in value.__qualname__:
                raise InputError(f"{dotted_name(value)} cannot be saved. Define it at the top of a module.")
            return {"name": public_name(value)}
        if id(value) in self._seen:  # As tied weights are.
            return {"same": self._seen[id(value)][0]}
        number = len(self._seen)
        self._seen[id(value)] = number, value
        try:
            return (self._of_torch(value) or self._object(value)) | {"id": number}
        except (TypeError, RuntimeError) as error:
            raise InputError(f"A {dotted_name(type(value))} cannot be saved: {error}") from error

    def _of_torch(self, value: Any) -> dict[str, Any] | None:
        torch = sys.modules.get("torch")
        if torch is None:  # Then no value can be torch's.
            return None
        if isinstance(value, torch.Tensor):
            exact = value.float() if value.dtype == torch.bfloat16 else value
            trained = value.requires_grad if isinstance(value, torch.nn.Parameter) else None
            array = self._array(exact.numpy(force=True))
            return {"tensor": array, "dtype": self._node(value.dtype), "trained": trained}
        if isinstance(value, torch.Size):
            return {"tuple": list(value)}
        if isinstance(value, torch.device):
            return {"device": "cpu"}  # Where every tensor is put on loading.
        return {"dtype": str(value).removeprefix("torch.")} if isinstance(value, torch.dtype) else None

    def _object(self, value: Any) -> dict[str, Any]:
        cls = type(value)
        if tag := tag_of(cls):
            return {"tag": tag, "state": self._fields(vars(value))}
        if isinstance(value, BaseEstimator) and cls.__module__.startswith("sklearn."):
            defaults = {name: each.default for name, each in inspect.signature(cls).parameters.items()}
            if vars(value).keys() <= defaults.keys():  # Unfitted, so any version can make it anew.
                changed = {name: v for name, v in vars(value).items() if repr(v) != repr(defaults[name])}
                return {"class": public_name(cls), "settings": self._fields(changed)}
        # Pickle's own protocol tells whether the object is just its attributes.
        recipe: list[Any] = [*value.__reduce_ex__(2), None]
        make, arguments, state, *items = recipe
        plain = make is copyreg.__newobj__ and len(arguments) == 1 and not any(items)  # type: ignore[attr-defined]
        if plain and isinstance(state, dict | None) and not issparse(value):
            return {"class": public_name(cls), "state": self._fields(state or {})}
        import skops.io

        return {"skops": self._array(np.frombuffer(skops.io.dumps(value), np.uint8))}

    def _fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: self._node(value) for name, value in fields.items()}
