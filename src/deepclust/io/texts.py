"""Texts from a table's columns, a folder of files, or a file with one on each line."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.words import MISSING, column_key, find_column, words_in
from deepclust.io.dataset import Dataset
from deepclust.io.decoding import open_text, read_text, suffix_of, valid_text
from deepclust.io.folders import classes_of, files_under, ids_of
from deepclust.io.formats import TEXTS, is_parquet_folder
from deepclust.io.options import ColumnName, ReadOptions
from deepclust.io.parts import ColumnRequest
from deepclust.io.sampling import draw_sample
from deepclust.io.sheets.delimited import HEAD_LINES, MIN_EVEN_SHARE, find_dialect
from deepclust.io.tables import table_parts

TEXT_COLUMNS = "deepclust.text_columns"
"""The key in a frame's `attrs` for the columns that its texts are from."""
BLOCK_TEXTS = 2_000
MIN_TEXT_SHARE = 0.6
"""A folder is one of texts if more than this share of its files are.

Photos often have a caption file each.
"""
MIN_SENTENCE_WORDS = 3
SURVEYED_ROWS = 2_000
"""How many rows, drawn from all, show which columns hold free text."""


def cleaned(texts: Iterable[object]) -> pd.Series:
    """Return trimmed texts, with "" for every way of writing none."""
    cells = pd.Series(texts if hasattr(texts, "__array__") else list(texts), dtype=object)
    trimmed = ("" if pd.isna(cell) is True else valid_text(str(cell)).strip() for cell in cells)
    return pd.Series(["" if text.lower() in MISSING else text for text in trimmed], cells.index, dtype=object)


def joined_texts(frame: pd.DataFrame, columns: Sequence[ColumnName]) -> pd.Series:
    """Return each row's text: these columns, one under the other."""
    pieces = [cleaned(frame[find_column(name, frame.columns)]) for name in columns]
    texts = pd.Series(["\n".join(filter(None, row)) for row in zip(*pieces, strict=True)], dtype=object)
    texts.attrs = {TEXT_COLUMNS: list(columns)}
    return texts


def mean_words(cells: Iterable[object]) -> float:
    """Return how many words the cells that hold text have on average."""
    return float(np.mean([words_in(cell) for cell in cells if isinstance(cell, str) and cell] or [0]))


def is_folder_of_texts(path: Path) -> bool:
    """Say whether most files under a folder are texts."""
    if not path.is_dir() or is_parquet_folder(path):
        return False
    names = files_under(path)[0]
    return sum(Path(name).suffix.lower() in TEXTS for name in names) > MIN_TEXT_SHARE * len(names)


def is_list_of_texts(path: Path) -> bool:
    """Say whether a file has sentences on its lines, and is no table."""
    if suffix_of(path) not in TEXTS or path.is_dir():
        return False
    with open_text(path) as file:
        lines = list(itertools.islice(filter(str.strip, file), HEAD_LINES))
    if not lines:
        return False
    dialect = find_dialect(lines)
    is_even = np.mean([len(row) == dialect.width for row in dialect.split(lines)]) > MIN_EVEN_SHARE
    has_header = words_in(lines[0]) < MIN_SENTENCE_WORDS
    if dialect.width > 1 and is_even and (has_header or dialect.separator != ","):
        return False
    with open_text(path) as file:
        return mean_words(line.strip() for line in file) >= MIN_SENTENCE_WORDS


def has_a_text_on_each_line(path: Path, options: ReadOptions) -> bool:
    """Say whether a file is read as lines, and not as a table."""
    names_columns = not options.new and (options.text or options.id or options.labels or options.known)
    return not names_columns and is_list_of_texts(path)


def text_parts(
    path: Path, options: ReadOptions, find_columns: Callable[[pd.DataFrame], list[str]]
) -> Iterator[Dataset]:
    """Yield a file's or a folder's texts in parts.

    If none is named, `find_columns` picks a table's columns.
    """
    if is_folder_of_texts(path) and (options.new or not options.text):
        options.refuse_columns(path)
        return _from_files(path)
    if has_a_text_on_each_line(path, options):
        options.refuse_columns(path)
        return _from_lines(path)
    columns = options.text_columns or list(options.channels)
    if not columns:
        columns = list(find_columns(draw_sample(table_parts(path, options), 0, SURVEYED_ROWS).dataset.rows))
    if not columns:
        raise InputError(f"{path.name} has no column of free text. Name one with --text.")
    return _from_table(path, options, columns)


def _from_table(path: Path, options: ReadOptions, columns: list[ColumnName]) -> Iterator[Dataset]:
    keys = frozenset(map(column_key, columns))
    for part in table_parts(path, options, ColumnRequest(verbatim=keys, needed=keys)):
        used = [find_column(name, part.rows.columns) for name in columns]
        others = ", ".join(repr(name) for name in part.rows if name not in used)
        notes = [f"Only the text counts, and not {others}."] if others and not options.new else []
        if part.ignored is not None:
            part = replace(part, ignored=part.rows.drop(columns=used).join(part.ignored))
        yield replace(part, rows=joined_texts(part.rows, used), channels=used, notes=part.notes + notes)


def _from_lines(path: Path) -> Iterator[Dataset]:
    with open_text(path) as file:
        for start in itertools.count(0, BLOCK_TEXTS):
            lines = list(itertools.islice(file, BLOCK_TEXTS))
            if not lines:
                return
            positions = start + np.arange(len(lines))
            is_filled = np.array([bool(line.strip()) for line in lines])
            yield Dataset(
                name=path.name,
                rows=cleaned(itertools.compress(lines, is_filled)),
                ids=positions[is_filled],
                lines=positions[is_filled] + 1,
                left_out=dict.fromkeys((positions[~is_filled] + 1).tolist(), "empty"),
            )


def _from_files(folder: Path) -> Iterator[Dataset]:
    names, notes = files_under(folder)
    ids = ids_of(names)
    classes = classes_of(names)
    for start in range(0, len(names), BLOCK_TEXTS):
        texts = {}
        for position, name in enumerate(names[start : start + BLOCK_TEXTS], start=start):
            try:
                if Path(name).suffix.lower() not in TEXTS:
                    raise InputError("it is not a .txt or .md file")
                texts[position] = read_text(folder / name).strip()
            except (OSError, ValueError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                notes.append(f"Skipped {name}: {str(cause).rstrip('.')}.")
        yield Dataset(
            name=folder.resolve().name,
            rows=pd.Series(texts.values(), dtype=object),
            labels=None if classes is None else classes[list(texts)],
            ids=ids[list(texts)],
            counts_classes=False,
            notes=notes,
        )
        notes = []
