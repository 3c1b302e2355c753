"""The stage cache: each fitted stage is kept under a hash of everything that led to it."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from skops.io.exceptions import UnsupportedTypeException

from deepclust.errors import InputError
from deepclust.progress import watcher
from deepclust.storage import archive
from deepclust.storage.files import remove
from deepclust.storage.fingerprint import fingerprint, own_code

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
        entry = self.folder / f"{name}-{fingerprint(self.parent, settings)}"
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(entry.with_suffix(".lock"))
        try:
            lock.acquire(timeout=1)
        except Timeout:
            watcher().note(f"Waiting for another run that is fitting the same {name}.")
            lock.acquire()
        try:
            return self._fetch(entry, settings, compute)
        finally:
            lock.release()

    def _fetch(self, entry: Path, settings: Any, compute: Callable[[Path | None], T]) -> tuple[T, bool]:
        with suppress(InputError):  # Absent or damaged: either way, compute it.
            self.parent, result = archive.read(entry, trusted=_classes_in(settings))
            return result, True
        checkpoints = entry.with_suffix(".partial")
        result, self.parent = compute(checkpoints), uuid.uuid4().hex
        remove(entry)
        with suppress(UnsupportedTypeException):  # A user's stage that cannot be stored is just not cached.
            archive.write([self.parent, result], entry)
        remove(checkpoints)
        return result, False


def _classes_in(settings: Any) -> list[type]:
    if isinstance(settings, list | tuple):
        return [cls for each in settings for cls in _classes_in(each)]
    if hasattr(settings, "get_params"):
        return [type(settings), *_classes_in(list(settings.get_params(deep=False).values()))]
    return []
