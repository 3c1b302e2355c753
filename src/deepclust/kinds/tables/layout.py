"""Setting a table's ID, labels and ignored columns apart from those to cluster by."""

from pathlib import Path

import pandas as pd

from deepclust.errors import InputError
from deepclust.kinds.dataset import ColumnName, Dataset, Layout
from deepclust.kinds.tables import cells
from deepclust.kinds.tables.reading import read_table


def read_columns(path: Path, layout: Layout) -> Dataset:
    """Return a file's table. Its rows keep the column of times, if there is one."""
    table, notes = read_table(path, decimal=layout.decimal, dayfirst=layout.dayfirst)

    def take(column: ColumnName | None, *, needed: bool = False) -> pd.Series | None:
        try:
            return None if column is None else table[cells.find_column(column, table.columns)]
        except InputError:
            if layout.new and not needed:
                return None
            raise

    ids, classes = take(layout.id, needed=layout.time is not None), take(layout.labels)
    aside = {column.name for column in [ids, classes, *map(take, layout.ignore)] if column is not None}
    features = table.drop(columns=list(aside))
    if len(features.columns) <= (layout.time is not None):
        raise InputError(f"{path.name} has no column left to cluster by.")
    if layout.id is not None and ids is None:
        notes.append(f"{path.name} has no column {layout.id!r}, so rows are numbered from 0.")
    return Dataset(
        name=path.name,
        rows=features,
        labels=None if classes is None else cells.first_spellings(classes).to_numpy(object, na_value=None),
        ids=None if ids is None else ids.astype("str").fillna("").to_numpy(object),
        notes=notes,
    )
