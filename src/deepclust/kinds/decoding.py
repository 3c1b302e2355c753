"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from deepclust.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
"""What spreadsheets save. Left to guess among every code page, a detector misreads a lone "ä"."""


def read_text(path: Path) -> str:
    """Return a file's text."""
    match = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1.0).best()
    if match is None:
        raise InputError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)
