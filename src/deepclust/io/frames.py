"""Whatever holds a table in Python, as a pandas frame or a plain array."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Number
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import issparse, sparray

from deepclust.errors import InputError
from deepclust.io.cells import vectors
from deepclust.io.cells.locale import Locale, locale_of, set_locale
from deepclust.io.cells.words import BLANKS, column_key, unique_names
from deepclust.io.decoding import valid_text
from deepclust.io.evidence import Evidence
from deepclust.io.nesting import Keys, Record, cells_by_column, flattened
from deepclust.io.parts import BLOCK_VALUES, MAX_EXACT_INTEGER
from deepclust.rows import as_numbers, check_columns, check_size, finite

Tabular: TypeAlias = pd.DataFrame | np.ndarray


def named_frame(data: object, needed: Collection[str] = ()) -> pd.DataFrame | None:
    """Return data that names its columns as a pandas frame, or None for any other.

    Among records, a key that is `needed` is a column however few have it.
    """
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame()
    if hasattr(data, "collect_schema") and not hasattr(data, "shape"):
        raise InputError("This frame is lazy. Call its collect() first.")
    if hasattr(data, "__arrow_c_stream__"):  # Polars, Arrow, DuckDB and others.
        table = pa.table(data.to_frame() if hasattr(data, "to_frame") else data)
        return table.to_pandas(integer_object_nulls=True, maps_as_pydicts="lossy")
    if isinstance(data, np.ndarray) and data.dtype.names:
        return pd.DataFrame(data)
    if isinstance(data, Mapping) and not issparse(data):
        is_one_record = any(value is None or pd.api.types.is_scalar(value) for value in data.values())
        return _from_records([data], needed) if is_one_record else pd.DataFrame(data)
    if isinstance(data, list) and data and all(isinstance(each, Mapping) for each in data):
        return _from_records(data, needed)
    return None


def _from_records(records: Sequence[Record], needed: Collection[str]) -> pd.DataFrame:
    flat = [flattened(record) for record in records]
    keys = Keys()
    keys.add(flat)
    cells = cells_by_column(flat, keys.columns(set(map(column_key, needed))))
    columns = {name: _inferred(pd.Series(own, dtype=object)) for name, own in cells.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(flat)))


def as_table(
    data: object, needed: Collection[str] = (), vector_lengths: Mapping[str, int] | None = None
) -> Tabular:
    """Return a frame with one value in each cell; or a finite array, if the data is numbers with no names.

    An inner object gives columns like address.city, and a column of vectors gives v[0], v[1] and so on. A
    fitted model names the columns that are `needed`, and the `vector_lengths` that training had.
    """
    frame = named_frame(data, needed)
    if frame is None:
        data = _dense(data) if issparse(data) else data
        frame = _unnamed_frame(data)
    if frame is None:
        array = as_numbers(data, (2,), "a table")
        check_columns(array.shape[1])
        return finite(array, "Pass a DataFrame to have blanks filled in.")
    if frame.empty:
        raise InputError(f"The table is empty: it has {len(frame)} rows and {frame.shape[1]} columns.")
    check_columns(frame.shape[1])
    return _with_single_values(frame, needed, vector_lengths)


def flat_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Return what `as_table` makes of a frame, which is always a frame."""
    table = as_table(frame)
    assert isinstance(table, pd.DataFrame)
    return table


def _dense(matrix: sparray) -> np.ndarray:
    check_size(int(np.prod(matrix.shape)), "A sparse matrix counts in full. Reduce it with TruncatedSVD.")
    return matrix.toarray()


def _unnamed_frame(data: object) -> pd.DataFrame | None:
    """Return rows that have blanks or words among their cells as a frame, or None for any others."""
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data) and data.ndim == 2:
        return pd.DataFrame(data)
    is_rows = isinstance(data, list | tuple) and all(isinstance(each, list | tuple) for each in data)
    if is_rows and len({len(row) for row in data}) == 1:  # type: ignore[attr-defined]
        data = np.array(data, dtype=object)
    if not isinstance(data, np.ndarray) or data.ndim != 2 or data.dtype.kind not in "OUST":
        return None
    if any(cell is None or isinstance(cell, str | bytes) for cell in data.flat):
        return pd.DataFrame(data).infer_objects()
    return None


def with_parsed_vectors(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame in which each column of texts that all spell vectors holds those vectors."""
    for position in np.flatnonzero([dtype.kind == "O" for dtype in frame.dtypes]):
        parsed = parsed_vectors(frame.iloc[:, position])
        if parsed is not None:
            frame = frame.copy(deep=False)
            frame.isetitem(position, parsed)
    return frame


def parsed_vectors(column: pd.Series) -> pd.Series | None:
    """Return a column of texts as the vectors that they spell, or None if some text spells none."""
    first = next((cell for cell in column if isinstance(cell, str) and cell.lower() not in BLANKS), None)
    if first is None or vectors.parse_vectors(pa.array([valid_text(first)])).null_count:
        return None
    texts = _text_cells(column)
    parsed = vectors.parse_vectors(texts)
    unparsed = pc.unique(texts.filter(parsed.is_null())).to_pylist()
    if any(text.strip().lower() not in BLANKS for text in unparsed):
        return None
    return pd.Series(vectors.as_cells(parsed), column.index, dtype=object, name=column.name)


def _text_cells(column: pd.Series) -> pa.Array:
    """Return the cells that are text, with "" for any other."""
    if isinstance(column.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(column)).cast(pa.large_string()).fill_null("").combine_chunks()
    return pa.array([valid_text(cell) if isinstance(cell, str) else "" for cell in column], pa.large_string())


def _with_single_values(
    frame: pd.DataFrame, needed: Collection[str], vector_lengths: Mapping[str, int] | None
) -> pd.DataFrame:
    """Return the frame with unique names that are text, and one value in each cell."""
    locale = locale_of(frame)
    frame = frame.set_axis(unique_names(frame.columns.tolist()), axis=1)
    frame = _with_objects_spread(_with_numpy_types(frame), needed)
    spread = []
    for name, dtype in frame.dtypes.items():
        length = (vector_lengths or {}).get(column_key(name)) if vector_lengths else None
        if dtype.kind != "O" and not length:
            continue
        column = frame[name]
        if (
            length or vector_lengths is None
        ):  # A file's reader has told from all rows which texts are vectors.
            values = _stacked(column, length, may_parse=bool(length) or locale is None)
            if values is not None:
                spread.append(pd.DataFrame(values, frame.index).rename(columns=lambda n, v=name: f"{v}[{n}]"))
                frame = frame.drop(columns=name)
                continue
        if column.dtype == object:
            frame[name] = _inferred(pd.Series(list(map(_single_value, column)), frame.index, dtype=object))
    frame = pd.concat([frame, *spread], axis=1) if spread else frame
    if locale:
        set_locale(frame, locale)
    return frame


def _stacked(column: pd.Series, length: int | None, *, may_parse: bool) -> np.ndarray | None:
    """Return a column's vectors as (rows, length), or None if it has none.

    A known `length` is insisted on.
    """
    parsed = parsed_vectors(column) if may_parse else None
    values = vectors.stack_vectors(column if parsed is None else parsed, length)
    if values is None and length:
        raise InputError(f"Column {column.name!r} had vectors of {length} values in training, and not here.")
    return values


def _with_numpy_types(frame: pd.DataFrame) -> pd.DataFrame:
    for name, dtype in frame.dtypes.items():
        if dtype.kind == "c":
            raise InputError(f"Complex data not supported, and column {name!r} is complex.")
        if isinstance(dtype, pd.PeriodDtype):
            frame[name] = frame[name].dt.to_timestamp()
        elif isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "fiub":
            frame[name] = pa.array(frame[name]).to_pandas(maps_as_pydicts="lossy").set_axis(frame.index)
    return frame


def _with_objects_spread(frame: pd.DataFrame, needed: Collection[str]) -> pd.DataFrame:
    """Return the frame with a column for each key of the dicts in its cells, in the place of their column."""
    for name in [name for name, dtype in frame.dtypes.items() if dtype == np.dtype(object)]:
        cells = frame[name].where(frame[name].notna(), None).tolist()
        is_read_as_text = name in needed and not any(other.startswith(f"{name}.") for other in needed)
        if is_read_as_text or not any(isinstance(cell, Mapping) for cell in cells):
            continue
        fields = _from_records([{name: cell} for cell in cells], needed).set_axis(frame.index)
        position = frame.columns.get_loc(name)
        frame = pd.concat([frame.iloc[:, :position], fields, frame.iloc[:, position + 1 :]], axis=1)
        frame = frame.set_axis(unique_names(frame.columns), axis=1)
    return frame


def _single_value(cell: object) -> object:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, np.ndarray | pd.Series):
        return str(cell.tolist())
    return str(cell) if isinstance(cell, list | dict | set) else cell


def _inferred(column: pd.Series) -> pd.Series:
    """Return a column of objects in the type that they share.

    Long whole numbers become text, to stay exact.
    """
    cells = [valid_text(cell) if isinstance(cell, str) else cell for cell in column]
    if any(isinstance(cell, int | np.integer) and abs(int(cell)) >= MAX_EXACT_INTEGER for cell in cells):
        cells = [str(cell) if isinstance(cell, Number) and cell == cell else cell for cell in cells]
    column = pd.Series(cells, column.index, dtype=object)
    inferred = pd.api.types.infer_dtype(column)
    if inferred == "boolean":
        return column.astype("boolean")
    if inferred in ("integer", "floating", "mixed-integer-float", "integer-na"):
        return column.where(column.notna(), np.nan).astype(float)
    return column.infer_objects()


def with_locale(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame that carries what all its rows show of its spelling, as one from a file does."""
    worded = {n: name for n, (name, dtype) in enumerate(frame.dtypes.items()) if dtype.kind == "O"}
    if locale_of(frame) or not worded:
        return frame
    evidence = Evidence()
    for position in worded:
        for start in range(0, len(frame), BLOCK_VALUES):
            cells = _text_cells(frame.iloc[start : start + BLOCK_VALUES, position])
            evidence.add(cells, np.full(len(cells), position))
    frame = frame.copy(deep=False)
    set_locale(frame, evidence.conclude(worded, Locale()).locale)
    return frame
