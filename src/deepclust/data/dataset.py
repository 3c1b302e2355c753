"""A data set as the commands see it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from deepclust.rows import Rows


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
