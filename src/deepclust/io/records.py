"""Tables of records, such as JSON's objects, whose keys and types may differ from one to the next."""

import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from deepclust.errors import InputError
from deepclust.io.cells.locale import Locale, set_locale
from deepclust.io.cells.numbers import unambiguous_text
from deepclust.io.cells.vectors import is_vector
from deepclust.io.decoding import open_text, valid_text
from deepclust.io.evidence import Evidence, TextTypes
from deepclust.io.nesting import Keys, Record, cells_by_column, flattened
from deepclust.io.parts import MAX_EXACT_INTEGER, ColumnRequest, Part, block_rows, numbered_part, typed_frame
from deepclust.rows import check_bytes, check_columns

MAX_LIST_BYTES = 2_000_000_000
"""A JSON list is held whole, as text. JSON Lines are read piece by piece."""

CellType = Literal["flag", "integer", "fraction", "text", "other"] | int
"""A vector's type is its length."""

_GAP = re.compile(r"\s*,?\s*")


def is_json_list(path: Path) -> bool:
    """Say whether a JSON file is one list, and not an object a line."""
    with open_text(path) as file:
        return file.read(1_000).lstrip().startswith("[")


def json_objects(path: Path) -> Iterator[tuple[Record, str]]:
    """Yield each object of a JSON file, and the text that spells it."""
    entries = _list_entries(path) if is_json_list(path) else _line_entries(path)
    for number, value, text in entries:
        if not isinstance(value, dict):
            raise InputError(f"{path.name} is no table: its entry {number} is not an object.")
        yield value, text


def _line_entries(path: Path) -> Iterator[tuple[int, object, str]]:
    with open_text(path) as file:
        for number, line in enumerate(file, start=1):
            text = line.strip()
            if text in ("", "null"):
                continue
            try:
                value = json.loads(text)
            except ValueError as error:
                raise InputError(f"{path.name} is malformed: line {number} is not JSON.") from error
            yield number, value, text


def _list_entries(path: Path) -> Iterator[tuple[int, object, str]]:
    check_bytes(path, MAX_LIST_BYTES)
    with open_text(path) as file:
        text = file.read().rstrip()
    decoder = json.JSONDecoder()
    end = text.index("[") + 1
    for number in itertools.count(1):
        start = _GAP.match(text, end).end()  # type: ignore[union-attr]
        if start == len(text) - 1 and text[start] == "]":
            return
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(f"{path.name} is malformed: line {error.lineno} is not JSON.") from error
        yield number, value, text[start:end]


class RecordReader:
    """Records, of which every key has been seen with all its values before any becomes a column."""

    def __init__(self, records: Callable[[], Iterable[Record]], stated: Locale) -> None:
        self._records = records
        self._keys = Keys()
        self._cell_types: dict[str, set[CellType]] = defaultdict(set)
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        evidence = Evidence()
        for block in self._blocks():
            self._keys.add(block)
            texts: list[str] = []
            columns: list[int] = []
            for name, cells in _cells_by_key(block):
                cell_types = _cell_types(cells)
                self._cell_types[name] |= cell_types
                if cell_types & {"text", "other"}:
                    worded = [cell for cell in cells if type(cell) is str or _cell_type(cell) == "other"]
                    texts += map(_text, worded)
                    columns += [numbers[name]] * len(worded)
            evidence.add(pa.array(texts, pa.large_string()), np.array(columns, int))
        types = evidence.conclude({number: name for name, number in numbers.items()}, stated)
        only_text = {name for name, own in self._cell_types.items() if own == {"text"}}
        self._types = TextTypes(
            locale=types.locale,
            numbers=types.numbers & only_text,
            vectors=types.vectors & only_text,
            defects=types.defects,
        )

    def _blocks(self) -> Iterator[list[dict[str, object]]]:
        records = map(flattened, self._records())
        for first in records:
            n_values = sum(len(value) if isinstance(value, list) else 1 for value in first.values())
            yield [first, *itertools.islice(records, block_rows(n_values) - 1)]

    def parts(self, request: ColumnRequest) -> Iterator[Part]:
        """Yield the records in order, a block at a time."""
        columns = self._keys.columns({*request.verbatim, *(request.needed or ())})
        check_columns(len(set(columns.values())))
        shared = {column for name, column in columns.items() if column != name}
        types = request.narrowed(self._types)
        start = 0
        for block in self._blocks():
            cells = cells_by_column(block, columns)
            typed = {
                name: self._typed(name, own, request) for name, own in cells.items() if name not in shared
            }
            typed = {name: column for name, column in typed.items() if column is not None}
            worded = [name for name in cells if name not in typed]
            texts = pa.array([_text(value) for name in worded for value in cells[name]], pa.large_string())
            frame = typed_frame(texts, worded, len(block), types)
            frame = pd.concat([frame, pd.DataFrame(typed)], axis=1)[list(cells)]
            set_locale(frame, types.locale)
            yield numbered_part(frame, start, types)
            start += len(block)

    def _typed(self, name: str, cells: list[object], request: ColumnRequest) -> pd.Series | None:
        """Return a column whose cells are all flags, numbers, or vectors of one length; else None."""
        cell_types = self._cell_types[name]
        if cell_types == {"flag"}:
            return pd.Series(cells, dtype="boolean")
        if cell_types <= {"integer"} and request.is_verbatim(name):
            return None
        if cell_types <= {"integer", "fraction"}:
            return pd.Series(np.array(cells, float))
        if (
            len(cell_types) == 1
            and isinstance(next(iter(cell_types)), int)
            and request.may_convert(name, ".")
        ):
            vectors = [np.array(cell, float) if is_vector(cell) else None for cell in cells]
            return pd.Series(vectors, dtype=object)
        return None


def _cells_by_key(records: Sequence[Record]) -> Iterator[tuple[str, Sequence[object]]]:
    """Yield each key with its cells, once for each set of keys that the records have."""
    alike: dict[tuple[str, ...], list[Iterable[object]]] = defaultdict(list)
    for record in records:
        alike[tuple(record)].append(record.values())
    for names, rows in alike.items():
        yield from zip(names, zip(*rows, strict=True), strict=True)


def _cell_types(cells: Sequence[Any]) -> set[CellType]:
    """Return the types among some cells.

    Those that are all text, or all finite fractions, are seen at once.
    """
    python_types = set(map(type, cells))
    if python_types == {str}:
        return {"text"}
    if python_types == {float} and math.isfinite(sum(cells)):
        return {"fraction"}
    return {cell_type for cell_type in map(_cell_type, cells) if cell_type is not None}


def _cell_type(value: object) -> CellType | None:
    """Return the type of a cell, or None for a blank."""
    if value is None:
        return None
    if isinstance(value, str):
        return "text"
    if isinstance(value, bool):
        return "flag"
    if isinstance(value, int):
        return "integer" if abs(value) < MAX_EXACT_INTEGER else "other"
    if isinstance(value, float | Decimal):
        if math.isnan(value):
            return None
        return "other" if math.isinf(value) else "fraction"
    if isinstance(value, list) and not value:
        return None
    if isinstance(value, list) and is_vector(value) and set(map(type, value)) <= {int, float, type(None)}:
        return len(value)
    return "other"


def _text(value: object) -> str:
    if isinstance(value, str):
        return valid_text(value)
    if value is None or value != value:
        return ""
    return unambiguous_text(value) if isinstance(value, float) else valid_text(str(value))
