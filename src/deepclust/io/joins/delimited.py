"""Labels at the end of each record of a CSV. A record's own text is copied, unless it must change."""

import codecs
import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from deepclust.io.decoding import open_text, suffix_of
from deepclust.io.escaping import for_spreadsheet, for_spreadsheets, runs_as_formula
from deepclust.io.joins.naming import beside
from deepclust.io.sheets.grid import Grid
from deepclust.io.sheets.reading import DelimitedReader


def write_delimited(reader: DelimitedReader, labels: pd.DataFrame, path: Path, suffix: str) -> None:
    """Write the header and the rows, without the lines that were left out."""
    outline, header = reader.outline, reader.outline.header
    labels = beside(labels, outline.names)
    separator = _separator(reader, suffix)
    width = max(outline.width, outline.widest)
    encoding = _encoding(reader.path)
    with open_text(reader.path, newline="") as source, path.open("w", encoding=encoding, newline="") as file:
        if not header.cells:
            names = dict(zip(outline.columns.tolist(), outline.names, strict=True))
            file.write(
                _record([*(names.get(n, "") for n in range(width)), *labels.columns], separator) + "\n"
            )
        for grid, texts in _with_own_texts(reader, source):
            rows = reader.rows_in(grid).tolist()
            added = _label_fields(labels, grid.lines[rows], reader.types.locale.mark)
            lengths = grid.lengths[rows].tolist()
            if header.cells and header.line in grid.lines:
                rows.insert(0, int(np.searchsorted(grid.lines, header.line)))
                added.insert(0, list(labels.columns))
                lengths.insert(0, len(header.cells))
            must_change = _has_formula(grid) | (separator != reader.dialect.separator)
            for row, fields, length in zip(rows, added, lengths, strict=True):
                text = texts[row].rstrip("\r\n")
                ending = texts[row][len(text) :] or "\n"
                if must_change[row] or _is_misquoted(text, grid, row, separator):
                    own = _own_fields(text, grid.row(row), reader.dialect.separator)
                    text = _record(for_spreadsheet(own), separator)
                file.write(text + separator * (1 + width - length) + _record(fields, separator) + ending)


def _separator(reader: DelimitedReader, suffix: str) -> str:
    """Return the source's separator, unless the new file's name says otherwise."""
    own = reader.dialect.separator
    if suffix == ".tsv" and suffix_of(reader.path) != ".tsv":
        return "\t"
    is_tsv_to_csv = suffix == ".csv" and suffix_of(reader.path) == ".tsv" and own == "\t"
    return "," if own == " " or is_tsv_to_csv else own


def _encoding(source: Path) -> str:
    """Return UTF-8, with the mark by which a spreadsheet knows it unless the source did without one."""
    with open_text(source) as text:
        name = codecs.lookup(text.encoding).name
        is_unmarked = name == "utf-8" or (name == "cp1252" and all(line.isascii() for line in text))
    return "utf-8" if is_unmarked else "utf-8-sig"


def _with_own_texts(reader: DelimitedReader, source: IO[str]) -> Iterator[tuple[Grid, list[str]]]:
    """Yield each block with the text of each of its records, as the file has it."""
    for grid, following in itertools.pairwise(itertools.chain(reader.grids(), [None])):
        assert grid is not None
        texts = ["".join(itertools.islice(source, count)) for count in np.diff(grid.lines).tolist()]
        n_last_lines = None if following is None else int(following.lines[0] - grid.lines[-1])
        yield grid, [*texts, "".join(itertools.islice(source, n_last_lines))]


def _label_fields(labels: pd.DataFrame, lines: np.ndarray, mark: str | None) -> list[list[object]]:
    own = for_spreadsheets(labels.reindex(lines))
    for name in own.select_dtypes("float"):
        own[name] = own[name].map(lambda number: str(number).replace(".", mark or "."), na_action="ignore")
    return own.astype(object).where(own.notna(), "").to_numpy().tolist()


def _has_formula(grid: Grid) -> np.ndarray:
    rows = np.repeat(np.arange(len(grid)), grid.lengths)
    return np.bincount(rows[runs_as_formula(grid.cells)], minlength=len(grid)) > 0


def _own_fields(text: str, trimmed: list[str], separator: str) -> list[object]:
    """Return a record's fields with their spaces, or trimmed where only our own splitting gets them right."""
    try:
        fields = next(csv.reader([text], delimiter=separator, strict=True), [])
    except csv.Error:
        return list(trimmed)
    agree = [field.replace("\r\n", "\n").replace("\r", "\n").strip() for field in fields] == trimmed
    return list(fields if agree else trimmed)


def _is_misquoted(text: str, grid: Grid, row: int, separator: str) -> bool:
    """Say whether a record has a stray quote, which would swallow the labels after it."""
    if '"' not in text:
        return False
    try:
        fields = next(
            csv.reader([text], delimiter=separator, strict=True, skipinitialspace=separator != "\t")
        )
    except csv.Error:
        return True
    return len(fields) != grid.lengths[row]


def _record(fields: Sequence[object], separator: str) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerow(fields)
    return buffer.getvalue().removesuffix("\r\n")
