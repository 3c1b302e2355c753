"""Kinds of data: a package for each says how it is read, prepared, clustered under "auto" and described."""

from collections.abc import Callable
from typing import Any

from sklearn.base import clone

from deepclust.errors import InputError, suggest
from deepclust.kinds.base import Kind
from deepclust.tags import names_in, tagged


def find_kind(asked: Any, suits: Callable[[Kind], bool]) -> Kind:
    """Return a fresh kind, asked for by name or as an object. "auto" is the first that `suits`."""
    if isinstance(asked, Kind):
        return clone(asked).check()
    if asked not in (names := ["auto", *names_in("kind")]):
        raise InputError(f"There is no kind of data {asked!r}. {suggest(asked, names)}")
    if asked != "auto":
        return tagged(f"kind/{asked}")()
    return next(filter(suits, (find_kind(name, suits) for name in names[1:])))


__all__ = ["Kind", "find_kind"]
