"""The user's own table with the labels beside its rows, in the format that it came in.

Each format's writer copies what the user had as it stands, and adds to it.
"""

from pathlib import Path

import pandas as pd

from deepclust.errors import InputError
from deepclust.io.decoding import suffix_of
from deepclust.io.formats import (
    JSON,
    OTHERS,
    PARQUET,
    WORKBOOKS,
    is_parquet_folder,
    is_text_name,
    table_format,
)
from deepclust.io.joins.delimited import write_delimited
from deepclust.io.joins.records import write_json, write_parquet
from deepclust.io.joins.workbook import check_workbook, write_workbook
from deepclust.io.options import ReadOptions
from deepclust.io.records import is_json_list
from deepclust.io.sheets.reading import DelimitedReader, WorkbookReader
from deepclust.io.tables import open_table
from deepclust.io.texts import has_a_text_on_each_line

JOINED_SUFFIXES = (".csv", ".tsv", *WORKBOOKS, ".parquet", ".json", ".jsonl")


def joined_suffix(source: Path, options: ReadOptions) -> str:
    """Return the suffix of the file that a join makes of this one, and refuse what is no table."""
    suffix = suffix_of(source)
    if is_parquet_folder(source) or (suffix in PARQUET and not source.is_dir()):
        return ".parquet"
    if source.is_dir() or suffix in (".npy", *OTHERS) or has_a_text_on_each_line(source, options):
        raise InputError(
            f"--join adds columns to a table, and {source.name} is none. The labels have its IDs."
        )
    if suffix in JSON:
        return ".json" if is_json_list(source) else ".jsonl"
    return suffix if suffix in JOINED_SUFFIXES else ".csv"


def check_joined_name(source: Path, options: ReadOptions, out: Path) -> None:
    """Refuse a name for the joined file that says another format than it would have."""
    suffix = joined_suffix(source, options)
    allowed = {suffix, suffix_of(source), *(PARQUET if suffix == ".parquet" else ())}
    fits = is_text_name(out) if suffix in (".csv", ".tsv") else out.suffix.lower() in allowed
    if not fits:
        raise InputError(f"--join writes the input's format, so --out should end in {suffix}.")


class Join:
    """A join that is known to be possible. Make it before the fit, which is when to refuse one."""

    def __init__(self, source: Path, options: ReadOptions) -> None:
        self.source = source
        self.suffix = joined_suffix(source, options)
        self._reader = (
            open_table(options, source) if table_format(source) in ("delimited", "workbook") else None
        )
        self._state = self._source_state()
        if isinstance(self._reader, WorkbookReader):
            check_workbook(source, self._reader)

    def _source_state(self) -> tuple[int, int]:
        status = self.source.stat()
        return status.st_size, status.st_mtime_ns

    def write(self, labels: pd.DataFrame, path: Path, suffix: str | None = None) -> None:
        """Write the rows with `labels`, which are indexed by their line.

        `suffix` may ask for a CSV or a TSV.
        """
        if not self.source.is_dir() and self._source_state() != self._state:
            raise InputError(f"{self.source.name} has changed since it was read.")
        if isinstance(self._reader, WorkbookReader):
            write_workbook(self.source, self._reader, labels, path)
        elif isinstance(self._reader, DelimitedReader):
            write_delimited(self._reader, labels, path, suffix or self.suffix)
        elif self.suffix == ".parquet":
            write_parquet(self.source, labels, path)
        else:
            write_json(self.source, labels, path)
