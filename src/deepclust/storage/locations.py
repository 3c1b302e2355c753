"""Where data sets and cached stages live, and what the cache holds."""

import os
import re
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from deepclust.storage.files import remove


def data_folder() -> Path:
    """Return the folder of the benchmark sets."""
    return Path(os.environ.get("DEEPCLUST_DATA") or user_cache_path("deepclust") / "data").expanduser()


def cache_folder() -> Path:
    """Return the command line's stage cache."""
    return Path(os.environ.get("DEEPCLUST_CACHE") or user_cache_path("deepclust") / "stages").expanduser()


def cache_entries(folder: Path) -> dict[Path, int]:
    """Return the entries and unfinished checkpoints, with their bytes. Other files are none of ours."""
    return {
        path: sum(file.stat().st_size for file in path.iterdir())
        for path in sorted(folder.glob("*"))
        if path.is_dir() and re.fullmatch(r"[a-z]+-[0-9a-f]{24}(\.partial)?", path.name)
    }


def clear_cache(folder: Path) -> int:
    """Delete every entry that no run is using, and return how many that was."""
    cleared = 0
    for path in cache_entries(folder):
        try:
            with FileLock(path.with_suffix(".lock"), timeout=0):
                remove(path)
        except Timeout:
            continue
        cleared += 1
    return cleared
