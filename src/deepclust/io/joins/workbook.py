"""Labels beside the rows of a workbook.

The new cells are spliced into the sheet's XML, and every other byte is copied. A library that loads and saves
the workbook would lose its charts, pictures and macros, and either its formulas or their values.
"""

import re
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat
from xml.sax.saxutils import escape

import pandas as pd

from deepclust.errors import InputError
from deepclust.io.joins.naming import beside
from deepclust.io.sheets.reading import WorkbookReader

MAX_COLUMNS = 16_384
"""The most that a sheet can have."""
MAX_LABEL_COLUMNS = 8

_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*+>""")


@dataclass
class _Row:
    """A row's element, by the offsets of its bytes.

    Attributes
    ----------
    later_cells
        The column and the start of each cell to the right of the content. Such a cell has only a format.
    """

    number: int
    prefix: str
    start: int
    closing: int = 0
    later_cells: list[tuple[int, int]] = field(default_factory=list)


def check_workbook(source: Path, reader: WorkbookReader) -> None:
    """Refuse a workbook to which no labels can be added."""
    if reader.sheet.n_columns + MAX_LABEL_COLUMNS > MAX_COLUMNS:
        raise InputError(
            f"--join finds no room in {source.name}, whose cells reach to the sheet's last columns."
        )
    with zipfile.ZipFile(source) as archive, archive.open(reader.sheet.member) as xml:
        if b"\0" in xml.read(100):
            raise InputError(
                f"--join needs a workbook in UTF-8. Open {source.name} in a spreadsheet and save it."
            )


def write_workbook(source: Path, reader: WorkbookReader, labels: pd.DataFrame, path: Path) -> None:
    """Write a copy of the workbook with new columns to the right of the sheet's content."""
    header = reader.outline.header
    labels = beside(labels, reader.outline.names)
    cells = labels.astype(object).where(labels.notna(), "").to_numpy().tolist()
    added = dict(zip(labels.index.tolist(), cells, strict=True))
    if header.cells:
        added[header.line] = list(labels.columns)
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.infolist():
            is_large = member.file_size > zipfile.ZIP64_LIMIT // 4
            with old.open(member) as content, new.open(member.filename, "w", force_zip64=is_large) as target:
                if member.filename == reader.sheet.member:
                    target.writelines(
                        _spliced(content.read(), added, reader.sheet.n_columns, labels.shape[1])
                    )
                else:
                    shutil.copyfileobj(content, target)


def _spliced(
    xml: bytes, added: Mapping[int, Sequence[object]], n_columns: int, n_added: int
) -> Iterator[bytes]:
    """Yield a sheet's XML with the `added` cells, by their row, after the first `n_columns`."""
    rows = [row for row in _rows(xml, n_columns) if row.number in added]
    done = rows[0].start if rows else len(xml)
    yield _with_wider_dimension(xml[:done], n_columns + n_added)
    for row in rows:
        opening = _TAG.match(xml, row.start)
        assert opening is not None
        tag = re.sub(
            rb'\sspans="[^"]*"', b"", opening[0]
        )  # A hint at the row's columns, which no longer holds.
        cells = "".join(_cell(row, n_columns + 1 + n, value) for n, value in enumerate(added[row.number]))
        yield xml[done : row.start]
        if tag.endswith(b"/>"):  # All of its cells belong to merged ones above.
            yield tag[:-2] + f">{cells}</{row.prefix}row>".encode()
            done = opening.end()
            continue
        starts = [start for _, start in row.later_cells]
        kept = [start for column, start in row.later_cells if column > n_columns + n_added]
        yield tag + xml[opening.end() : min(starts, default=row.closing)] + cells.encode()
        done = min(kept, default=row.closing)
    yield xml[done:]


def _rows(xml: bytes, n_columns: int) -> list[_Row]:
    from openpyxl.utils.cell import coordinate_to_tuple

    rows: list[_Row] = []
    parents: list[str] = []
    column = 0
    parser = expat.ParserCreate()

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal column
        local = name.rpartition(":")[2]
        if local == "row" and parents[-1] == "sheetData":
            number = (
                int(float(attributes["r"])) if "r" in attributes else 1 + (rows[-1].number if rows else 0)
            )
            rows.append(_Row(number, name.removesuffix("row"), parser.CurrentByteIndex))
            column = 0
        elif local == "c" and parents[-2:] == ["sheetData", "row"]:
            column = coordinate_to_tuple(attributes["r"])[1] if "r" in attributes else column + 1
            if column > n_columns:
                rows[-1].later_cells.append((column, parser.CurrentByteIndex))
        parents.append(local)

    def end(name: str) -> None:
        if parents.pop() == "row" and parents[-1] == "sheetData":
            rows[-1].closing = parser.CurrentByteIndex

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.Parse(xml, True)
    return rows


def _with_wider_dimension(head: bytes, n_columns: int) -> bytes:
    """Return the start of a sheet with its stated size grown to `n_columns`, as some readers trust that."""
    from openpyxl.utils.cell import column_index_from_string, get_column_letter

    def widened(match: re.Match[bytes]) -> bytes:
        last = max(column_index_from_string(match[2].decode()), n_columns)
        return match[1] + get_column_letter(last).encode()

    return re.sub(rb'(<(?:\w+:)?dimension ref="[A-Z]+\d+:)([A-Z]+)', widened, head, count=1)


def _cell(row: _Row, column: int, value: object) -> str:
    """Return a cell's XML. Text is an inline string, which is never a formula."""
    from openpyxl.utils.cell import get_column_letter

    prefix = row.prefix
    place = f"{get_column_letter(column)}{row.number}"
    if not isinstance(value, str):
        return f'<{prefix}c r="{place}"><{prefix}v>{value}</{prefix}v></{prefix}c>'
    if not value:
        return ""
    text = _NOT_XML.sub(lambda character: f"_x{ord(character[0]):04X}_", escape(value))
    inline = f"<{prefix}is><{prefix}t>{text}</{prefix}t></{prefix}is>"
    return f'<{prefix}c r="{place}" t="inlineStr">{inline}</{prefix}c>'
