"""labels.csv."""

from typing import IO, NamedTuple, Self

import numpy as np
import pandas as pd

from deepclust.kinds.dataset import Dataset
from deepclust.report.escaping import for_spreadsheet
from deepclust.stages.forward import Assignment


class Labelled(NamedTuple):
    """What the file says of some rows."""

    labels: np.ndarray
    confidence: np.ndarray
    outliers: np.ndarray

    @classmethod
    def of(cls, assignment: Assignment) -> Self:
        """Take it from all that a model says."""
        return cls(assignment.labels, assignment.confidence, assignment.outliers)


def write_labels(file: IO[str], dataset: Dataset, found: Labelled) -> None:
    """Add a line for each of these rows, in input order, and a header if the file is empty."""
    ids = dataset.row_ids
    table = pd.DataFrame(
        {
            "id": [for_spreadsheet(each) for each in ids] if ids.dtype == object else ids,
            "cluster": found.labels,
            "confidence": found.confidence.round(4),
            "outlier": found.outliers.astype(int),
        }
    )
    table.iloc[dataset.input_order].to_csv(file, index=False, header=not file.tell())
