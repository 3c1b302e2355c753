"""The files under a folder, each of which is one row."""

import os
from pathlib import Path

import numpy as np


def files_under(folder: Path) -> tuple[list[str], list[str]]:
    """Return the files' names within the folder, in order, and a note on whatever is skipped."""
    names, notes, seen = [], [], set()

    def skip(path: str | Path, cause: str) -> None:
        notes.append(f"Skipped {Path(path).relative_to(folder).as_posix()}: {cause}.")

    walk = os.walk(folder, onerror=lambda error: skip(error.filename, str(error.strerror)), followlinks=True)
    for place, inner, files in walk:
        seen.add(Path(place).resolve())
        for name in sorted([*inner, *files], key=lambda each: (Path(place, each).is_symlink(), each)):
            path, is_folder = Path(place, name), Path(place, name).is_dir()
            if name.startswith(".") or name == "__MACOSX":
                skip(path, "it is hidden")
            elif is_folder and path.resolve() in seen:
                skip(path, "it links to a folder that is read already")
            elif is_folder:
                seen.add(path.resolve())
                continue
            elif path.is_file():
                names.append(path.relative_to(folder).as_posix())
            else:
                skip(path, "it is a broken link, or no ordinary file")
            if is_folder:
                inner.remove(name)
    return sorted(names, key=lambda name: name.split("/")), notes


def classes_of(names: list[str]) -> np.ndarray | None:
    """Return each file's first-level subfolder, if there are several."""
    classes = np.array([name.partition("/")[0] if "/" in name else None for name in names], dtype=object)
    return classes if len(set(classes) - {None}) > 1 else None
