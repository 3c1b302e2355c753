"""Which format a file or a folder is in, and the names of those that are not read."""

import mimetypes
import re
from pathlib import Path
from typing import Literal

from deepclust.errors import InputError
from deepclust.io.decoding import PACKED, suffix_of
from deepclust.io.folders import files_under

Format = Literal["delimited", "workbook", "parquet", "json", "npy"]

PARQUET = (".parquet", ".pq", ".parq")
WORKBOOKS = (".xlsx", ".xlsm")
JSON = (".json", ".jsonl", ".ndjson")
TEXTS = (".txt", ".md", ".markdown")
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
OTHERS = (".xls", ".xlsb", ".ods", ".npz", ".zip", ".pdf", ".ts", *PICTURES)
"""Suffixes of files that hold no table that can be read."""
_OTHER_DATA = (
    ".npy",
    ".feather",
    ".arrow",
    ".pkl",
    ".pickle",
    ".db",
    ".sqlite",
    ".h5",
    ".docx",
    ".zst",
    ".yaml",
)

MIN_FILES_OF_A_COLLECTION = 5
"""Fewer pictures or texts beside Parquet parts are a read-me or a logo."""

_SIGNATURES = {
    rb"SQLite format 3\0": "a SQLite database",
    rb".{8}DUCK": "a DuckDB database",
    rb"....Standard (Jet|ACE) DB": "an Access database",
    rb"\xd0\xcf\x11\xe0": "an old or a password-protected Office file",
    rb"PK\x03\x04": "a zip archive, or a workbook under another name",
    rb"PAR1\x15": "a Parquet file under another name",
    rb"\x93NUMPY": "an npy file under another name",
    rb"\x1f\x8b\x08": "a gzip file under another name",
    rb"\x28\xb5\x2f\xfd": "a Zstandard file",
    rb"ARROW1\0\0": "an Arrow or Feather file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x80[\x02-\x05]": "a pickle",
    rb"\$FL[23]@": "an SPSS file",
    rb"<stata_dta>": "a Stata file",
    rb"%PDF-": "a PDF",
}
_VERSIONED_TABLES = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


def table_format(path: Path) -> Format:
    """Return the format of a file or a folder that holds a table, and refuse any other by name."""
    suffix = suffix_of(path)
    if parquet_files(path):
        return "parquet"
    if path.is_dir() or suffix in OTHERS:
        raise InputError(f"{path.name} is no table: those are read from CSV, xlsx, Parquet, JSON or npy.")
    if suffix == ".npy":
        return "npy"
    if suffix in WORKBOOKS:
        return "workbook"
    if suffix == path.suffix.lower():  # It is not packed.
        refuse_other_formats(path)
    return "json" if suffix in JSON else "delimited"


def is_text_name(path: Path) -> bool:
    """Say whether a file of this name may hold a CSV, as the name says no other format."""
    suffix = path.suffix.lower()
    if suffix in (*PARQUET, *WORKBOOKS, *JSON, *OTHERS, *PACKED, *_OTHER_DATA):
        return False
    return mimetypes.types_map.get(suffix, "text/plain") in (
        "text/plain",
        "text/csv",
        "text/tab-separated-values",
    )


def refuse_other_formats(path: Path) -> None:
    """Refuse a file whose first bytes show that it is not text."""
    with path.open("rb") as file:
        start = file.read(32)
    for signature, name in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{path.name} is {name}. Save its table as .csv, .xlsx, .parquet or .json.")


def parquet_files(path: Path) -> list[Path]:
    """Return the file if it is Parquet, or the parts under a folder in their natural order."""
    if not path.is_dir():
        return [path] if path.suffix.lower() in PARQUET else []
    parts = [
        part
        for part in path.rglob("*")
        if part.suffix.lower() in PARQUET
        and part.is_file()
        and not any(name.startswith((".", "_")) for name in part.relative_to(path).parts)
    ]
    return sorted(parts, key=lambda part: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(part)))


def is_parquet_folder(path: Path) -> bool:
    """Say whether a folder is a table in parts, and not pictures or texts with their metadata."""
    n_parts = len(parquet_files(path)) if path.is_dir() else 0
    if not n_parts:
        return False
    n_others = sum(Path(name).suffix.lower() in (*PICTURES, *TEXTS) for name in files_under(path)[0])
    return n_others < MIN_FILES_OF_A_COLLECTION or n_others <= n_parts


def refuse_versioned_table(folder: Path) -> None:
    """Refuse a folder in which only a log says which parts are current, or a partition of such a folder."""
    inner = folder.resolve()
    while "=" in inner.name:
        inner = inner.parent
    roots = [inner, inner.parent] if inner.name == "data" else [inner]
    for marker, name in _VERSIONED_TABLES.items():
        if any(any(root.glob(marker)) for root in roots) or any(folder.glob(f"*/{marker}")):
            raise InputError(
                f"{folder.name} is a table in {name}'s format, whose files also hold rows that were removed. "
                "Export its current version as Parquet."
            )
