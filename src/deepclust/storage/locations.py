"""Where data sets and cached stages live, and how much the cache holds."""

import os
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from deepclust.errors import InputError
from deepclust.storage.files import locked, remove

MODEL_FILES = ("deepclust.json", "state.json", "arrays.npz", "state.skops")
"""The files of every released format."""
_ENTRY = re.compile(r"[a-z]+-[0-9a-f]{24}(\.partial)?|\.(new|old)-[0-9a-f]{8}")


def data_folder() -> Path:
    """Return the folder of the benchmark sets."""
    return Path(os.environ.get("DEEPCLUST_DATA") or user_cache_path("deepclust") / "data").expanduser()


def cache_folder() -> Path:
    """Return the stage cache of `deepclust train`."""
    return Path(os.environ.get("DEEPCLUST_CACHE") or user_cache_path("deepclust") / "stages").expanduser()


def cache_limit() -> float:
    """Return the most bytes that a stage cache keeps."""
    gigabytes = os.environ.get("DEEPCLUST_CACHE_GB") or "10"
    try:
        return 1e9 * float(gigabytes)
    except ValueError:
        raise InputError(f"DEEPCLUST_CACHE_GB is {gigabytes!r}, but should be a number.") from None


def cache_entries(folder: Path) -> dict[Path, int]:
    """Return the entries, finished or not, with their bytes, the least recently used first."""
    entries = []
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):  # Another run is changing it.
            if path.is_dir() and _ENTRY.fullmatch(path.name):  # Other files are none of ours.
                size = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())
                entries.append((path.stat().st_mtime, path, size))
    return {path: size for _, path, size in sorted(entries)}


def clear_cache(folder: Path, keep: float = -1) -> int:
    """Delete the least recently used entries that no run is using, down to `keep` bytes. Return how many."""
    entries = cache_entries(folder)
    held = sum(entries.values())
    cleared = 0
    for path, size in entries.items():
        if held > keep:
            with suppress(TimeoutError), locked(path.with_suffix(".lock"), timeout=0):
                remove(path)
                held -= size
                cleared += 1
    return cleared
