"""The stage cache: each fitted stage is kept under a hash of everything that led to it."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from deepclust.errors import InputError
from deepclust.progress import watcher
from deepclust.storage import archive
from deepclust.storage.files import locked, remove
from deepclust.storage.fingerprint import fingerprint, own_code, users_definitions
from deepclust.storage.locations import cache_limit, clear_cache

T = TypeVar("T")


class StageCache:
    """The cache as one run sees it: a chain of entries, each keyed by the one before.

    An entry's children hang on a token drawn when it was written. So when an entry is computed
    again, nothing that was built on the old one is reused.
    """

    def __init__(self, folder: Path | None, *origin: Any) -> None:
        self.folder = folder
        self.parent = fingerprint(origin, archive.versions(), own_code()) if folder else ""

    def fetch(self, name: str, settings: Any, compute: Callable[[Path | None], T]) -> tuple[T, bool]:
        """Return a stage's result and whether it was reused. `compute` is given a folder for checkpoints."""
        if self.folder is None:
            return compute(None), False
        folder = self.folder
        entry = folder / f"{name}-{fingerprint(self.parent, settings)}"
        checkpoints = entry.with_suffix(".partial")
        limit = cache_limit()
        with ExitStack() as stack:
            with self._or_do_without():
                try:
                    stack.enter_context(locked(entry.with_suffix(".lock"), timeout=1))
                except TimeoutError:
                    watcher().note(f"Waiting for another run that is fitting the same {name}.")
                    stack.enter_context(locked(entry.with_suffix(".lock")))
            if self.folder is None:
                return compute(None), False
            with suppress(InputError, OSError):  # Absent or damaged: either way, compute it.
                self.parent, result = archive.read(entry, trusted=users_definitions(settings))
                entry.touch()
                return result, True
            result = compute(checkpoints)
            self.parent = uuid.uuid4().hex
            with self._or_do_without(), suppress(InputError):  # A stage that cannot be saved is not cached.
                remove(entry)
                archive.write([self.parent, result], entry)
                remove(checkpoints)
                clear_cache(folder, keep=limit)
        return result, False

    @contextmanager
    def _or_do_without(self) -> Iterator[None]:
        """Turn the cache off for this run if the block cannot write to it."""
        try:
            yield
        except OSError as error:
            watcher().note(
                f"Going on without the cache, as {self.folder} cannot be written: {error.strerror}."
            )
            self.folder = None
