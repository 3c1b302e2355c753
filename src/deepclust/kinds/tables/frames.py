"""Whatever holds a table in Python, as a pandas frame or a plain array."""

from collections.abc import Mapping
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import issparse

from deepclust.errors import InputError
from deepclust.kinds.sheets.header import unique
from deepclust.rows import as_numbers, check_columns, check_size, finite

Tabular: TypeAlias = pd.DataFrame | np.ndarray


def named_frame(data: Any) -> pd.DataFrame | None:
    """Return data that names its columns as a pandas frame, or None for any other."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data if isinstance(data, pd.DataFrame) else data.to_frame()
    if hasattr(data, "collect_schema") and not hasattr(data, "shape"):
        raise InputError("This frame is lazy. Call its collect() first.")
    if hasattr(data, "__arrow_c_stream__"):  # Polars, Arrow, DuckDB and others.
        return pa.table(data.to_frame() if hasattr(data, "to_frame") else data).to_pandas()
    records = isinstance(data, list) and data and all(isinstance(each, Mapping) for each in data)
    fields = isinstance(data, np.ndarray) and data.dtype.names
    return (
        pd.DataFrame(data)
        if records or fields or (isinstance(data, Mapping) and not issparse(data))
        else None
    )


def as_table(data: Any) -> Tabular:
    """Return a frame; or a finite array, if the data is nothing but numbers with no names."""
    if (frame := named_frame(data)) is None:
        if issparse(data):
            check_size(
                int(np.prod(data.shape)), "A sparse matrix counts in full. Reduce it with TruncatedSVD."
            )
            data = data.toarray()
        if (frame := _unnamed_frame(data)) is None:
            array = as_numbers(data, (2,), "a table")
            check_columns(array.shape[1])
            return finite(array, "Pass a DataFrame to have blanks filled in.")
    if frame.empty:
        raise InputError(f"The table is empty: it has {len(frame)} rows and {frame.shape[1]} columns.")
    check_columns(frame.shape[1])
    return _plain(frame)


def _unnamed_frame(data: Any) -> pd.DataFrame | None:
    if np.ma.is_masked(data) and data.ndim == 2:
        return pd.DataFrame(data)
    rows = isinstance(data, list | tuple) and all(isinstance(each, list | tuple) for each in data)
    if rows and len({len(each) for each in data}) == 1:
        data = np.array(data, dtype=object)
    mixed = isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "OUST"
    worded = mixed and any(cell is None or isinstance(cell, str | bytes) for cell in data.flat)
    return pd.DataFrame(data).infer_objects() if worded else None


def is_vector(cell: object) -> bool:
    """Say whether a cell holds a list of numbers."""
    return isinstance(cell, list | tuple | np.ndarray) and len(cell) > 0 and isinstance(cell[0], Number)


def vectors_in(column: pd.Series) -> np.ndarray | None:
    """Return a column of equally long vectors as an array, with NaN for a missing one; else None."""
    filled = column.notna().to_numpy()
    if column.dtype != object or not filled.any() or not is_vector((cells := column.to_numpy()[filled])[0]):
        return None
    if not all(map(is_vector, cells)) or len({len(cell) for cell in cells}) > 1:
        return None
    values = np.full((len(column), len(cells[0])), np.nan, np.result_type(np.asarray(cells[0]), np.float32))
    values[filled] = np.stack(list(cells))
    return values


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with unique names that are text, and one value in each cell."""
    frame, attrs = frame.set_axis(unique(frame.columns.tolist()), axis=1), frame.attrs
    for name, dtype in frame.dtypes.items():
        if dtype.kind == "c":
            raise InputError(f"Complex data not supported, and column {name!r} is complex.")
        if isinstance(dtype, pd.PeriodDtype):
            frame[name] = frame[name].dt.to_timestamp()
        elif isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "fiub":
            frame[name] = pa.array(frame[name]).to_pandas().set_axis(frame.index)
        if dtype.kind == "O" and frame[name].dtype == object:
            if (vectors := vectors_in(frame[name])) is not None:
                spread = pd.DataFrame(vectors, frame.index).rename(columns=f"{name}[{{}}]".format)
                frame = pd.concat([frame.drop(columns=name), spread], axis=1)
            else:
                frame[name] = frame[name].map(_single).infer_objects()
    frame.attrs = attrs
    return frame


def _single(cell: object) -> object:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return str(cell) if isinstance(cell, list | dict | set | np.ndarray | pd.Series) else cell
