"""Bytes to text."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import chardet

from deepclust.errors import InputError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
"""What spreadsheets save. Left to guess among every code page, a detector misreads a lone "ä"."""
PACKED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
BLOCK_BYTES, LONGEST_CHARACTER = 2**20, 4


def suffix_of(path: Path) -> str:
    """Return the suffix that says what a file holds: ".csv" for Sales.CSV.gz."""
    return (path.with_suffix("") if path.suffix.lower() in PACKED else path).suffix.lower()


def open_text(path: Path, newline: str | None = None) -> TextIO:
    """Open a file of any size as text, packed or not. `newline` is as for `open`."""
    opener = PACKED.get(path.suffix.lower(), open)
    with opener(path, "rb") as file:  # ASCII is the same in every encoding, so it tells nothing.
        first = block = file.read(BLOCK_BYTES)
        while block and block.isascii():
            block = file.read(BLOCK_BYTES)
        block = (block or first) + file.read(LONGEST_CHARACTER)
    encoding = chardet.detect(block, max_bytes=len(block) + 1, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{path.name} is damaged, or is not text in UTF-8, UTF-16 or Windows-1252.")
    return opener(path, "rt", encoding=encoding, newline=newline)


def read_text(path: Path) -> str:
    """Return a file's text."""
    with open_text(path) as file:
        return file.read()


def valid_text(text: str) -> str:
    """Return text that can be written as UTF-8. Half of a surrogate pair, as in a cut emoji, becomes "?"."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def printable_name(name: str) -> str:
    """Return a file's name with the bytes that are not UTF-8 spelt out, so that two names stay different."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", name)
