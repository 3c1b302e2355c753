"""A data set as the commands see it, and how its file is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.rows import Rows
from deepclust.settings import Settings

ColumnName = str | int


class Layout(Settings):
    """How to read a file. A saved model keeps it, so that new files are read the same way.

    Parameters
    ----------
    id : the column that names each row, or with `time`, each series.
    time : makes the table a long one: a row for each series and time, and a column for each channel.
    labels : a column of true classes, which only scores.
    series_rows : each row is one series, and each column a time step.
    decimal, dayfirst : settle spellings that the file itself leaves open.
    new : the file is for a fitted model, so it may lack columns that the model does not use.
    channels : the columns that are a fitted model's channels.
    """

    id: ColumnName | None = None
    time: ColumnName | None = None
    labels: ColumnName | None = None
    ignore: Sequence[ColumnName] = ()
    series_rows: bool = False
    decimal: Literal[".", ","] | None = None
    dayfirst: bool | None = None
    new: bool = False
    channels: Sequence[str] = ()

    def refuse_columns(self, path: Path) -> None:
        """Raise `InputError` if columns were named, for a file that has none."""
        if not self.new and (self.id or self.time or self.labels or self.ignore):
            raise InputError(
                f"{path.name} has no columns to name. Its labels, if any, are read by themselves."
            )


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """Rows to cluster, and what is known about them but must not reach training.

    Attributes
    ----------
    labels : true classes, for scoring only; None or NaN where unknown.
    ids : what names each row in the output; by default its position, from 0.
    channels : the names of series' channels.
    places : where each row first stood in the input, if the rows were sorted since.
    notes : what the user should know of how the input was read, such as files that were skipped.
    """

    name: str
    rows: Rows
    labels: np.ndarray | None = None
    ids: np.ndarray | None = None
    channels: list[str] = field(default_factory=list)
    places: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def row_ids(self) -> np.ndarray:
        """Each row's ID."""
        return np.arange(len(self.rows)) if self.ids is None else self.ids

    @property
    def input_order(self) -> np.ndarray:
        """The rows' positions, in the order in which the input had them."""
        return np.arange(len(self.rows)) if self.places is None else np.argsort(self.places)

    @property
    def n_classes(self) -> int:
        """How many different true labels there are."""
        return 0 if self.labels is None else pd.Series(self.labels).nunique()
