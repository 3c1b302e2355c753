"""How long work tells whoever is watching. By default nobody is, and the library stays silent."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


class Watcher:
    """Receives progress. Override what you want to show or record."""

    def stage(self, name: str) -> None:
        """A stage begins."""

    def advance(self, done: int, total: int) -> None:
        """The current stage has done this much of its current loop. A total of 0 is one not yet known."""

    def note(self, text: str) -> None:
        """Something that the user should read now."""

    def roles(self, lines: Sequence[tuple[str, ...]]) -> None:
        """How the input was understood: each column's name, role and a remark."""

    def curve(self, phase: str, step: int, values: Mapping[str, float]) -> None:
        """A point on a training phase's curves."""


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def watcher() -> Watcher:
    """Return whoever is watching."""
    return _watcher.get() or Watcher()


@contextmanager
def watching(new: Watcher) -> Iterator[None]:
    """Send the progress made inside the block to `new`."""
    token = _watcher.set(new)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def silenced(*libraries: str) -> Iterator[None]:
    """Inside the block, let these libraries log nothing but errors."""
    levels = {logger: logger.level for logger in map(logging.getLogger, libraries)}
    for logger in levels:
        logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def track(items: Sequence[T]) -> Iterator[T]:
    """Yield the items, reporting each one as it is finished."""
    for done, item in enumerate(items, start=1):
        yield item
        watcher().advance(done, len(items))
