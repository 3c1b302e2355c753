"""Reading a table from a file as people really save it. Cells stay text: the prepare stage types them."""

import csv
import io
import itertools
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet

from deepclust.errors import InputError
from deepclust.kinds.decoding import read_text
from deepclust.kinds.tables import cells
from deepclust.rows import check_size

SEPARATORS = ",;\t|"
MAX_BYTES = {"text": 1_000_000_000, "workbook": 200_000_000}
LOOK_AHEAD = 200
UNREAD = (".xls", ".ods", ".json", ".jsonl", ".npz", ".zip", ".gz", ".png", ".jpg", ".jpeg", ".ts")
_TOTAL = r"(?i)(grand )?(totals?|sum|summe|gesamt):?"


def read_table(
    path: Path, *, decimal: str | None = None, dayfirst: bool | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Return the table in a CSV, TSV, Excel, Parquet or npy file, and notes on any lines left out."""
    suffix, notes = path.suffix.lower(), list[str]()
    usual: str | None = "."
    if path.is_dir() or suffix in UNREAD:
        raise InputError(
            f"{path.name} is no table: deepclust reads those from CSV, TSV, xlsx, Parquet or npy."
        )
    if suffix == ".npy":
        array = np.load(path, mmap_mode="r", allow_pickle=False)
        check_size(array.size)
        table = pd.DataFrame(np.array(array), copy=False).rename(columns=str)
    elif suffix in (".parquet", ".pq"):
        metadata = pyarrow.parquet.read_metadata(path)
        check_size(metadata.num_rows * metadata.num_columns)
        table = pd.read_parquet(path, dtype_backend="numpy_nullable")
        table = table.reset_index(drop=table.index.names == [None])
    elif suffix in (".xlsx", ".xlsm"):
        check_bytes(path, MAX_BYTES["workbook"])
        table = _under_header(_largest_sheet(path, notes), path.name, notes)
    else:
        check_bytes(path, MAX_BYTES["text"])
        grid, separator = _delimited(read_text(path), path.name)
        table = _under_header(grid, path.name, notes)
        usual = _decimal_mark(table, separator)
    if table.empty:
        raise InputError(f"{path.name} has no rows of data.")
    table.attrs = {"decimal": decimal or usual, "dayfirst": dayfirst}
    return table, notes


def check_bytes(path: Path, limit: int) -> None:
    """Refuse a file that could not be parsed within a laptop's memory."""
    if (size := path.stat().st_size) > limit:
        raise InputError(
            f"{path.name} is {size / 1e6:,.0f} MB, and the limit for such a file is {limit / 1e6:,.0f} MB. "
            "Cluster a sample, then predict the rest in parts."
        )


def _largest_sheet(path: Path, notes: list[str]) -> pd.DataFrame:
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    name = max(sheets, key=lambda name: sheets[name].size)
    if sum(not sheet.empty for sheet in sheets.values()) > 1:
        notes.append(f"Read the largest sheet, {name!r}.")
    return sheets[name].fillna("")


def _delimited(text: str, name: str) -> tuple[pd.DataFrame, str]:
    """Return every cell of a delimited file, and its separator."""
    if not text.strip():
        raise InputError(f"{name} is empty.")
    if "\0" in text:
        raise InputError(
            f"{name} holds a NUL byte, so it is damaged or not text. Save it as CSV, xlsx or Parquet."
        )
    text = re.sub(r"\A```\w*|```\s*\Z", "", text) if text.startswith("```") else text  # Pasted from a chat.
    if stated := re.match(r"(?i)sep=(.)\r?\n", text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(SEPARATORS, key=lambda separator: _regularity(text, separator))
    widths = [len(row) for row in _first_rows(text, separator)]
    try:
        grid = pd.read_csv(
            io.StringIO(text, newline=None),
            sep=separator,
            header=None,
            names=range(max(widths)),
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,  # So that positions are line numbers.
            skipinitialspace=f'{separator} "' in text[:100_000],
        )
    except pd.errors.ParserError as error:
        raise InputError(f"{name} is malformed: {str(error).rpartition('error: ')[2].strip()}.") from error
    return grid.fillna(""), separator


def _first_rows(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text[:5_000_000], newline=None), delimiter=separator)
    return list(itertools.islice(filter(None, rows), LOOK_AHEAD))


def _regularity(text: str, separator: str) -> tuple[float, bool, int]:
    """Rank a separator by how many lines it splits into the same number of fields."""
    try:
        widths = Counter(len(row) for row in _first_rows(text, separator))
    except csv.Error:
        return 0, False, 0
    width, lines = widths.most_common(1)[0]
    # Decimal commas can split lines evenly too, so on a tie another separator wins.
    return (lines if width > 1 else 0), separator != ",", width


def _under_header(grid: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
    """Return the table within a grid: without empty rows and columns, titles above it or totals below."""
    filled = grid.apply(lambda column: column.str.strip() != "").astype(bool)
    grid, filled = (each.loc[filled.any(axis=1), filled.any()] for each in (grid, filled))
    if grid.empty:
        return grid
    counts = filled.sum(axis=1).to_numpy()
    usual = np.median(counts[:LOOK_AHEAD])
    comment = grid.iloc[:LOOK_AHEAD, 0].str.match(r"#\s").to_numpy() & (counts[:LOOK_AHEAD] < usual)
    # A header may lack a name for its index column; a title fills far less of the width than that.
    wide = (counts[:LOOK_AHEAD] > 0.6 * usual) & ~comment
    top = int(wide.argmax())
    while (
        top + 2 < len(wide)
        and counts[top] < counts[top + 1]
        and _is_header(grid.iloc[top + 1], grid.iloc[top + 2 :])
    ):
        top += 1
    if top:
        notes.append(f"Skipped {top} line(s) above the header.")
    header, body = grid.iloc[top].str.strip(), grid.iloc[top + 1 :]
    if _is_data(header):
        notes.append("The first line holds only numbers, so it is read as data. Columns are named 0, 1, ...")
        return grid.iloc[top:].set_axis([str(n) for n in range(grid.shape[1])], axis=1).reset_index(drop=True)
    _refuse_overlong_rows(header, filled.iloc[top + 1 :], name)
    body = _without_footer(body[(body != grid.iloc[top]).any(axis=1)], notes)
    if len(body) > 2 and _is_units(body.iloc[0], body.iloc[1 : 1 + LOOK_AHEAD]):
        notes.append("Skipped the line of units under the header.")
        body = body.iloc[1:]
    names = [label or f"column {position}" for position, label in enumerate(header, start=1)]
    if twice := [label for label, count in Counter(names).items() if count > 1]:
        raise InputError(f"{name} has two columns named {twice[0]!r}. Rename one.")
    return body.set_axis(names, axis=1).reset_index(drop=True)


def _numeric(row: pd.Series) -> np.ndarray:
    return ~np.isnan(cells.to_numbers(row))


def _is_header(row: pd.Series, below: pd.DataFrame) -> bool:
    """Say whether a row has no numbers while the next one has."""
    return bool(
        not _numeric(row).any() and cells.to_text(row).notna().all() and _numeric(below.iloc[0]).any()
    )


def _is_units(row: pd.Series, below: pd.DataFrame) -> bool:
    """Say whether a row has no number, words over columns of numbers, and nothing to name it by."""
    if _numeric(row).any():
        return False
    worded = cells.to_text(row).notna().to_numpy()
    numeric = _numeric(pd.Series(below.to_numpy().ravel())).reshape(below.shape).mean(axis=0) > 0.8
    return bool(
        worded[numeric].any() and not (worded & ~numeric & ~row.str.match(r"\s*[(\[]").to_numpy()).any()
    )


def _is_data(row: pd.Series) -> bool:
    """Say whether a first row is all numbers, and not a count of columns or of years."""
    numbers = cells.to_numbers(row[cells.to_text(row).notna()])
    counting = len(numbers) > 1 and (np.diff(numbers) == 1).all()
    return not np.isnan(numbers).any() and not counting


def _refuse_overlong_rows(header: pd.Series, filled: pd.DataFrame, name: str) -> None:
    """A stray separator pushes a row's cells past the header's end, and every value into the wrong column."""
    if header.iloc[-1] == "" and 0 < filled.iloc[:, -1].mean() < 0.5:
        line = filled.iloc[:, -1].idxmax() + 1
        raise InputError(f"{name} is malformed: line {line} has more fields than the header.")


def _without_footer(body: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop closing lines that are a total or a remark, such as a source. Any other row is data."""
    while len(body) > 2 and body.shape[1] > 1:
        first, *rest = (cell.strip() for cell in body.iloc[-1])
        usual = body.iloc[:LOOK_AHEAD, 0].iloc[:-1]
        remark = (
            not any(rest)
            and first.count(" ") >= 1
            and (":" in first or first.count(" ") > usual.str.count(" ").max() + 1)
        )
        total = re.fullmatch(_TOTAL, first) and not usual.str.fullmatch(_TOTAL).any()
        if not (total or (remark and not cells.looks_like_dates(pd.Series([first])))):
            break
        notes.append(f"Skipped the closing line {first!r}, which is not a row of data.")
        body = body.iloc[:-1]
    return body


def _decimal_mark(table: pd.DataFrame, separator: str) -> str | None:
    """Return the file's decimal mark, for columns like "1.250" that do not show it; None if nothing does."""
    sample = pd.Series(table.head(max(100_000 // max(table.shape[1], 1), 1)).to_numpy().ravel(), dtype="str")
    votes = cells.decimal_votes(sample)
    if votes["."] != votes[","]:
        return max(votes, key=votes.__getitem__)
    marks = {mark for mark in ".," if sample.str.fullmatch(rf"-?\d+[{mark}]\d{{3}}").any()}
    if separator == ";":
        return "," if marks != {"."} else None
    return "." if separator == "," or "," not in marks else None
