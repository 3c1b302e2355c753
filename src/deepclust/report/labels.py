"""labels.csv."""

from pathlib import Path

import pandas as pd

from deepclust.kinds.dataset import Dataset
from deepclust.report.escaping import for_spreadsheet
from deepclust.stages.forward import Assignment


def write_labels(path: Path, dataset: Dataset, assignment: Assignment) -> None:
    """Write a line for each input row, in input order."""
    ids = dataset.row_ids
    table = pd.DataFrame(
        {
            "id": [for_spreadsheet(each) for each in ids] if ids.dtype == object else ids,
            "cluster": assignment.labels,
            "confidence": assignment.confidence.round(4),
            "outlier": assignment.outliers.astype(int),
        }
    )
    table.iloc[dataset.input_order].to_csv(path, index=False)
