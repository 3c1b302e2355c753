"""The fingerprint by which `edit` knows the file that a result was made from."""

import hashlib
import os
from pathlib import Path

from deepclust.io.folders import files_under
from deepclust.io.formats import TEXTS, is_parquet_folder, parquet_files
from deepclust.io.texts import is_folder_of_texts

_DESKTOP_FILES = ("thumbs.db", "desktop.ini")


def source_fingerprint(path: Path) -> str:
    """Return a hash of a file's bytes, or of the names and bytes of the files that are read in a folder."""
    if not path.is_dir():
        return _digest(path).hex()
    if is_parquet_folder(path):
        names = [part.relative_to(path).as_posix() for part in parquet_files(path)]
    else:
        names = [name for name in files_under(path)[0] if Path(name).name.lower() not in _DESKTOP_FILES]
        if is_folder_of_texts(path):
            names = [name for name in names if Path(name).suffix.lower() in TEXTS]
    digest = hashlib.sha256()
    for name in names:
        if os.access(path / name, os.R_OK):  # Any other is skipped by the reader too.
            digest.update(os.fsencode(name) + b"\0" + _digest(path / name))
    return digest.hexdigest()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
