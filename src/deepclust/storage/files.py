"""Writing that leaves either the whole new thing or the old one, even if the process is killed.

Temporary files have fixed names and are written under a lock, so the next write clears what a kill left.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

STAGING = ".new-files"
MAX_KEPT_NAME = 100
"""A temporary file is named after a hash of a longer name, as its additions might pass the system's limit."""


@contextmanager
def locked(lock: Path, timeout: float = -1) -> Iterator[None]:
    """Hold a lock file, and leave none behind. After `timeout` seconds of waiting, raise `TimeoutError`."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock, timeout=timeout):
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and move the file written there to `path` if the block succeeds."""
    encoded = os.fsencode(path.name)
    name = path.name if len(encoded) <= MAX_KEPT_NAME else hashlib.sha256(encoded).hexdigest()
    new = path.with_name(f".new-{name}")
    with locked(new.with_name(f"{new.name}.lock")):
        try:
            yield new
            new.replace(path)
        finally:
            remove(new)


@contextmanager
def replacing_files(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    """Yield a folder to fill. Its files then replace `folder`'s files of these `names`, all at once.

    No rename moves several files. So each is first made a link that leads through one more link, which a
    single rename turns from the old files to the new. Any other file in `folder` is left alone.
    """
    folder = folder.resolve()
    staging = folder / STAGING
    with locked(folder / f"{STAGING}.lock"):
        _settle(folder)
        try:
            (staging / "new").mkdir(parents=True)
            (staging / "old").mkdir()
            yield staging / "new"
            _swap(
                folder, [Path(name) for name in names if (folder / name).is_file()], _files(staging / "new")
            )
        finally:
            _settle(folder)


def _swap(folder: Path, old: list[Path], new: list[Path]) -> None:
    staging = folder / STAGING
    for name in new:
        (folder / name).parent.mkdir(exist_ok=True)
    try:
        for name in old:
            (staging / "old" / name).parent.mkdir(parents=True, exist_ok=True)
            os.link(folder / name, staging / "old" / name)
        for _ in range(2):  # The second tries whether a link can be turned, which Windows refuses.
            _link(staging / "shown", staging / "old", staging)
    except OSError:  # A disk with no such links. Old and new files still never stand side by side.
        for name in old:
            remove(folder / name)
        for name in new:
            shutil.move(staging / "new" / name, folder / name)
        return
    for name in {*old, *new}:
        _link(folder / name, staging / "shown" / name, staging)
    _link(staging / "shown", staging / "new", staging)


def _files(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]


def _link(path: Path, target: Path, staging: Path) -> None:
    (staging / "link").symlink_to(os.path.relpath(target, path.parent), target.is_dir())
    (staging / "link").replace(path)


def _settle(folder: Path) -> None:
    """Turn the links back into the files that they show, and drop the rest."""
    staging = folder / STAGING
    for path in {folder / name for side in ("old", "new") for name in _files(staging / side)}:
        if path.is_symlink() and STAGING in path.readlink().parts:
            if path.exists():
                path.resolve().replace(path)
            else:
                path.unlink()
        with suppress(OSError):
            path.parent.rmdir()  # Only if that emptied it.
    remove(staging)


def remove(path: Path) -> None:
    """Delete a file or a folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    """Write `content` as readable JSON."""
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(content, indent=2, default=str) + "\n", encoding="utf-8")
