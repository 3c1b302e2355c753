"""Setting a table's ID, labels and ignored columns apart from those to cluster by."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from deepclust.errors import InputError
from deepclust.kinds.cells.words import Cells, column_key, find_column, first_spellings
from deepclust.kinds.dataset import ColumnName, Dataset, Layout
from deepclust.kinds.sheets.framing import MayType
from deepclust.kinds.sheets.reading import Part, read_parts


def table_parts(path: Path, layout: Layout, may_type: MayType = lambda *_: True) -> Iterator[Dataset]:
    """Yield a file's table in parts. Its rows keep the column of times, if there is one."""
    texts = {column_key(name) for name in (layout.id, layout.time, layout.labels) if name is not None}
    for part in read_parts(
        path, layout, lambda name, mark: column_key(name) not in texts and may_type(name, mark)
    ):
        yield _apart(part, path.name, layout)


def _apart(part: Part, name: str, layout: Layout) -> Dataset:
    table, notes = part.frame, list(part.notes)

    def take(column: ColumnName | None, *, needed: bool = False) -> pd.Series | None:
        try:
            return None if column is None else table[find_column(column, table.columns)]
        except InputError:
            if layout.new and not needed:
                return None
            raise

    ids, classes = take(layout.id, needed=layout.time is not None), take(layout.labels)
    aside = {column.name for column in [ids, classes, *map(take, layout.ignore)] if column is not None}
    features = table.drop(columns=list(aside))
    if len(features.columns) <= (layout.time is not None):
        raise InputError(f"{name} has no column left to cluster by.")
    if layout.id is not None and ids is None:
        notes.append(f"{name} has no column {layout.id!r}, so rows are numbered from 0.")
    if ids is not None and ids.dtype.kind == "f" and (ids.dropna() % 1 == 0).all():
        ids = ids.astype("Int64")  # Blanks make floats of whole numbers.
    return Dataset(
        name=name,
        rows=features,
        labels=None if classes is None else first_spellings(Cells(classes)),
        ids=table.index.to_numpy() if ids is None else ids.astype("str").fillna("").to_numpy(object),
        lines=part.lines,
        left_out=part.left_out,
        notes=notes,
    )
