"""The labels' columns, as they stand beside the user's."""

from collections.abc import Iterable

import pandas as pd

from deepclust.io.cells.words import column_key

PREFIX = "deepclust_"


def beside(labels: pd.DataFrame, taken: Iterable[object]) -> pd.DataFrame:
    """Return the labels under names that the table does not have yet. Whole numbers may be missing."""
    taken_keys = set(map(column_key, taken))
    while taken_keys & set(map(column_key, labels.columns)):
        labels = labels.add_prefix(PREFIX)
    return labels.astype(dict.fromkeys(labels.select_dtypes("integer"), "Int64"))
