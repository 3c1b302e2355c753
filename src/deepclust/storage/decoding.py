"""From a saved tree back to objects, building nothing that is not trusted."""

import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from deepclust.storage.encoding import COLLECTIONS, MAPPINGS
from deepclust.tags import dotted_name, tagged

_FIELDS = ("state", "settings")
_ACTIVATION = re.compile(
    r"torch\.(nn\.functional\.)?((leaky_)?relu|[sg]?elu|silu|mish|tanh|sigmoid|softplus)"
)


class Decoder:
    """Builds tagged classes, scikit-learn's estimators, torch's layers, and what is `trusted`.

    A trusted class brings the layers that are defined beside it. A trusted module brings all it defines.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], trusted: Iterable[str | type]) -> None:
        trusted = list(trusted)
        self.arrays = arrays
        self.built: dict[int, Any] = {}
        self.given = {
            name: cls
            for cls in trusted
            if not isinstance(cls, str)
            for name in (dotted_name(cls), f"{cls.__module__}.{cls.__name__}")
        }
        self.trusted = {*self.given, *(name for name in trusted if isinstance(name, str))}
        # The module of each trusted class, which may have been defined inside a function.
        self.trusted_homes = {re.split(r"\.(?=[^.]+$|[^.]+\.<locals>)", name)[0] for name in self.trusted}

    def untrusted(self, node: Any) -> Iterator[str]:
        """Yield each name in the tree that may not be built."""
        match node:
            case {"class": name} | {"name": name} if not self._allows(name):
                yield name
            case {"skops": name}:
                needed = import_module("skops.io").get_untrusted_types(data=self.arrays[name].tobytes())
                yield from (name for name in needed if name not in self.trusted)
        if isinstance(node, dict):
            node = [
                each for key, part in node.items() for each in (part.values() if key in _FIELDS else [part])
            ]
        for child in node if isinstance(node, list) else ():
            yield from self.untrusted(child)

    def _allows(self, name: str) -> bool:
        module = name.rpartition(".")[0]
        if name in self.trusted or _ACTIVATION.fullmatch(name):
            return True
        if module in self.trusted:
            return getattr(pkgutil.resolve_name(name), "__module__", None) == module
        if name.startswith("sklearn."):
            home, base = "sklearn.", "sklearn.base.BaseEstimator"
        elif module in self.trusted_homes or name.startswith(("torch.nn.", "torchvision.", "timm.")):
            home = module
            base = "torch.nn.Module"
        else:
            return False
        found = pkgutil.resolve_name(name)
        defined_there = inspect.isclass(found) and found.__module__.startswith(home)  # Not merely imported.
        return defined_there and issubclass(found, pkgutil.resolve_name(base))

    def build(self, node: Any) -> Any:
        """Return the value of a tree in which `untrusted` found nothing."""
        if isinstance(node, list):
            return [self.build(each) for each in node]
        if not isinstance(node, dict):
            return node
        value = self.built[node.get("id", -1)] = self._made(node)
        if "state" in node:
            state = {name: self.build(each) for name, each in node["state"].items()}
            getattr(value, "__setstate__", vars(value).update)(state)
        return value

    def _made(self, node: dict[str, Any]) -> Any:
        """Return a node's value. An object is still without its state, so that its parts can refer to it."""
        match node:
            case {"tag": tag}:
                return object.__new__(tagged(tag))
            case {"class": name, "settings": settings} if name.startswith("sklearn."):
                cls = self._found(name)
                known = inspect.signature(cls).parameters
                return cls(**{key: self.build(each) for key, each in settings.items() if key in known})
            case {"class": name}:
                return object.__new__(self._found(name))
            case {"name": name}:
                return self._found(name)
            case {"same": number}:
                return self.built[number]
        return self._data(node)

    def _data(self, node: dict[str, Any]) -> Any:
        """Return an array, a collection or another value that is no object of ours."""
        match node:
            case {"array": name}:
                return self.arrays[name]
            case {"scalar": name}:
                return self.arrays[name][()]
            case {"words": words}:
                return np.array(words, dtype=object)
            case {"path": path}:
                return Path(path)
            case {"skops": name}:
                return import_module("skops.io").loads(self.arrays[name].tobytes(), list(self.trusted))
            case {"tensor": _} | {"dtype": _} | {"device": _}:
                return self._of_torch(node)
        form, items = next(iter(node.items()))
        return (COLLECTIONS | MAPPINGS)[form](self.build(items))

    def _found(self, name: str) -> Any:
        if not self._allows(name):
            raise ValueError(f"{name} is not trusted")
        return self.given.get(name) or pkgutil.resolve_name(name)

    def _of_torch(self, node: dict[str, Any]) -> Any:
        import torch

        if "tensor" in node:
            tensor = torch.tensor(self.arrays[node["tensor"]], dtype=self.build(node["dtype"]))
            return tensor if node["trained"] is None else torch.nn.Parameter(tensor, node["trained"])
        if "device" in node:
            return torch.device(node["device"])
        return {name: v for name, v in vars(torch).items() if isinstance(v, torch.dtype)}[node["dtype"]]
