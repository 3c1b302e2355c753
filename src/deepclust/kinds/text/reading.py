"""Texts from a table's columns, a folder of files, or a file with one on each line."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.kinds.cells.words import MISSING, Cells, column_key, find_column
from deepclust.kinds.dataset import Dataset, Layout
from deepclust.kinds.decoding import open_text, read_text, suffix_of
from deepclust.kinds.folders import classes_of, files_under
from deepclust.kinds.sheets.delimited import LOOK_AHEAD, find_dialect
from deepclust.kinds.tables.frames import as_table
from deepclust.kinds.tables.layout import table_parts
from deepclust.kinds.tables.roles import FREE_TEXT, infer_role, words_in

SUFFIXES, BLOCK = (".txt", ".md", ".markdown"), 2_000


def cleaned(texts: Any) -> pd.Series:
    """Return trimmed texts, with "" for every way of writing none."""
    texts = pd.Series(texts if hasattr(texts, "__array__") else list(texts), dtype=object)
    words = (
        "" if pd.isna(text) is True else str(text).encode(errors="replace").decode().strip() for text in texts
    )
    return pd.Series(["" if text.lower() in MISSING else text for text in words], texts.index, dtype=object)


def joined_texts(frame: pd.DataFrame, columns: Sequence[Any]) -> pd.Series:
    """Return each row's text: these columns, one under the other."""
    pieces = [cleaned(frame[find_column(name, frame.columns)]) for name in columns]
    texts = pd.Series(["\n".join(filter(None, row)) for row in zip(*pieces, strict=True)], dtype=object)
    texts.attrs = {"columns": list(columns)}
    return texts


def text_columns(frame: pd.DataFrame, *, alone: bool) -> list[str]:
    """Return the columns of free text. With `alone`, none if any other column is of use."""
    frame = frame.head(2_000).rename(columns=str)
    worded = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O" and _has_words(frame[name])]
    if not worded:
        return []
    found = {str(name): infer_role(Cells(column)) for name, column in pd.DataFrame(as_table(frame)).items()}
    free = [name for name in worded if name in found and found[name].reason == FREE_TEXT]
    unused = [name for name in worded if name in found and found[name].role == "ignore"]
    if alone and any(each.role != "ignore" for name, each in found.items() if name not in free):
        return []
    return free or sorted(unused or ([] if alone else worded), key=lambda name: -_length(frame[name]))[:1]


def _length(column: pd.Series) -> float:
    return float(
        np.mean([words_in(cell) for cell in column.head(200) if isinstance(cell, str) and cell] or [0])
    )


def _has_words(column: Any) -> bool:
    return isinstance(column, pd.Series) and _length(column) >= 2


def is_folder_of_texts(path: Path) -> bool:
    """Say whether most files under a folder are texts. Photos often have a caption file each."""
    names = files_under(path)[0] if path.is_dir() else []
    return sum(Path(name).suffix.lower() in SUFFIXES for name in names) > 0.6 * len(names)


def is_list_of_texts(path: Path) -> bool:
    """Say whether a file has sentences on its lines, and is no table."""
    if suffix_of(path) not in SUFFIXES or path.is_dir():
        return False
    with open_text(path) as file:
        lines = [line for line in itertools.islice(file, LOOK_AHEAD) if line.strip()]
    dialect = find_dialect(lines)
    even = np.mean([len(row) == dialect.width for row in dialect.split(lines)] or [True]) > 0.9
    headed = bool(lines) and words_in(lines[0]) < 3
    return (
        not (dialect.width > 1 and even and (headed or dialect.separator != ","))
        and _length(pd.Series(lines)) >= 3
    )


def text_parts(path: Path, layout: Layout) -> Iterator[Dataset]:
    """Yield a file's or a folder's texts in parts. Empty ones are left out, and listed."""
    if is_folder_of_texts(path) and not (layout.text and not layout.new):
        layout.refuse_columns(path)
        return _from_files(path)
    if is_list_of_texts(path) and (layout.new or not (layout.text or layout.id or layout.labels)):
        return map(_without_empty, _from_lines(path))
    return map(_without_empty, _from_table(path, layout))


def _without_empty(part: Dataset) -> Dataset:
    empty = (part.rows == "").to_numpy()
    left_out = part.left_out | dict.fromkeys(np.asarray(part.lines)[empty].tolist(), "no text")
    return replace(part.at(np.flatnonzero(~empty)), left_out=dict(sorted(left_out.items())))


def _from_table(path: Path, layout: Layout) -> Iterator[Dataset]:
    columns = [layout.text] if isinstance(layout.text, str) else list(layout.text or layout.channels)
    named = set(map(column_key, columns))
    for part in table_parts(path, layout, lambda name, _: column_key(name) not in named):
        if not (columns := columns or text_columns(part.rows, alone=False)):
            raise InputError(f"{path.name} has no column of free text. Name one with --text.")
        used = [find_column(name, part.rows.columns) for name in columns]
        others = ", ".join(repr(name) for name in part.rows if name not in used)
        notes = [f"Only the text counts, and not {others}."] * bool(others and not layout.new)
        yield replace(part, rows=joined_texts(part.rows, used), channels=used, notes=part.notes + notes)


def _from_lines(path: Path) -> Iterator[Dataset]:
    with open_text(path) as file:
        for start in itertools.count(0, BLOCK):
            if not (lines := list(itertools.islice(file, BLOCK))):
                return
            positions = start + np.arange(len(lines))
            yield Dataset(name=path.name, rows=cleaned(lines), ids=positions, lines=positions + 1)


def _from_files(folder: Path) -> Iterator[Dataset]:
    names, notes = files_under(folder)
    classes = classes_of(names)
    for start in range(0, len(names), BLOCK):
        texts = {}
        for position, name in enumerate(names[start : start + BLOCK], start=start):
            try:
                if Path(name).suffix.lower() not in SUFFIXES:
                    raise InputError("it is not a .txt or .md file")
                if not (text := read_text(folder / name).strip()):
                    raise InputError("it is empty")
                texts[position] = text
            except (OSError, ValueError) as cause:
                notes.append(f"Skipped {name}: {str(getattr(cause, 'strerror', cause)).rstrip('.')}.")
        yield Dataset(
            name=folder.resolve().name,
            rows=pd.Series(texts.values(), dtype=object),
            labels=None if classes is None else classes[list(texts)],
            ids=np.array([names[position] for position in texts], dtype=object),
            counts_classes=False,
            notes=notes,
        )
        notes = []
