"""One table, saved as people would save it in each format."""

import datetime as dt
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

FORMATS = ("csv", "tsv", "xlsx", "parquet", "parts", "json", "jsonl")


def flat(record):
    pairs = [
        [(f"{name}.{inner}", cell) for inner, cell in value.items()]
        if isinstance(value, dict)
        else [(name, value)]
        for name, value in record.items()
    ]
    return dict(pair for each in pairs for pair in each)


def _workbook_cell(cell):
    is_too_long = isinstance(cell, int) and abs(cell) >= 10**15  # A spreadsheet keeps 15 digits of a number.
    return str(cell) if isinstance(cell, list) or is_too_long else cell


def _json_cell(cell):
    return pd.Timedelta(cell).isoformat() if isinstance(cell, dt.timedelta) else cell.isoformat()


def save(records, form, stem="table"):
    """Write records that all have the same keys, and return the path. JSON leaves out what is None."""
    path = Path(f"{stem}.{form}")
    table = pd.DataFrame([flat(record) for record in records], dtype=object)
    if form in ("csv", "tsv"):
        spelt = table.map(
            lambda c: "" if c is None else str(pd.Timedelta(c) if isinstance(c, dt.timedelta) else c)
        )
        spelt.to_csv(path, sep="," if form == "csv" else "\t", index=False)
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for row in [list(table), *table.to_numpy().tolist()]:
            book.active.append([_workbook_cell(cell) for cell in row])
        book.save(path)
    elif form == "parquet":
        pyarrow.parquet.write_table(pa.Table.from_pylist(records), path)
    elif form == "parts":
        path.mkdir(exist_ok=True)
        for number, rows in enumerate(np.array_split(np.arange(len(records)), 3)):
            part = pa.Table.from_pylist([records[row] for row in rows])
            pyarrow.parquet.write_table(part, path / f"{number}.parquet")
    else:
        filled = [{name: cell for name, cell in record.items() if cell is not None} for record in records]
        lines = [json.dumps(record, default=_json_cell) for record in filled]
        path.write_text("\n".join(lines) if form == "jsonl" else f"[{', '.join(lines)}]")
    return path
