"""The files under a folder, each of which is one row."""

import os
from pathlib import Path

import numpy as np

from deepclust.io.decoding import printable_name


def files_under(folder: Path) -> tuple[list[str], list[str]]:
    """Return the files' names within the folder, in order, and a note on whatever is skipped."""
    names: list[str] = []
    notes: list[str] = []
    seen = {folder.resolve()}

    def skip(path: str | Path, cause: str | None) -> None:
        notes.append(f"Skipped {Path(path).relative_to(folder).as_posix()}: {cause}.")

    walk = os.walk(folder, onerror=lambda error: skip(error.filename, error.strerror), followlinks=True)
    for place, subfolders, files in walk:
        paths = [Path(place, name) for name in (*subfolders, *files)]
        subfolders.clear()
        for path in sorted(paths, key=lambda path: (path.is_symlink(), path.name)):  # Links come last.
            cause = _cause_to_skip(path, seen)
            if cause:
                skip(path, cause)
            elif path.is_dir():
                seen.add(path.resolve())
                subfolders.append(path.name)
            else:
                names.append(path.relative_to(folder).as_posix())
    return sorted(names, key=lambda name: name.split("/")), notes


def _cause_to_skip(path: Path, seen: set[Path]) -> str | None:
    if path.name.startswith(".") or path.name == "__MACOSX":
        return "it is hidden"
    if path.is_dir():
        return "it links to a folder that is read already" if path.resolve() in seen else None
    return None if path.is_file() else "it is a broken link, or no ordinary file"


def ids_of(names: list[str]) -> np.ndarray:
    """Return each file's name as its row's ID."""
    return np.array([printable_name(name) for name in names], dtype=object)


def classes_of(names: list[str]) -> np.ndarray | None:
    """Return each file's first-level subfolder, if there are several."""
    folders = [name.partition("/")[0] if "/" in name else None for name in ids_of(names)]
    classes = np.array(folders, dtype=object)
    return classes if len(set(classes) - {None}) > 1 else None
