"""Holding a new batch against what a model was fitted on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from deepclust.describing.drift import FEWEST_ROWS, Drift, more_outliers, shares_differ
from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.stages.numbering import sizes_of


def drift_of(model: DeepClustering, batch: Dataset, sizes: np.ndarray, outliers: int, count: int) -> Drift:
    """Return how `count` rows differ, given a sample of them, their clusters' sizes and their outliers."""
    kind, in_use, judged = model.preparer_, model.stages_.numbering.in_use, count >= FEWEST_ROWS
    before, now = sizes_of(model.labels_, len(sizes))[in_use], sizes[in_use]
    clusters = {
        "name": np.array(model.names_, dtype=object)[in_use].tolist(),
        "training": before / before.sum(),
        "now": now / max(now.sum(), 1),
        "changed": shares_differ(before, now) & judged if now.any() else False,
    }
    flagged = {
        "training": float(model.outliers_.mean()),
        "now": outliers / count,
        "changed": judged
        and more_outliers(int(model.outliers_.sum()), len(model.outliers_), outliers, count),
    }
    columns = pd.DataFrame(columns=["shift", "change"])
    if model.usual_ is not None and judged:  # Training had the rows without their times.
        bare = replace(batch, rows=kind.rows(batch.rows), times=None, time_name="step", time_scale="number")
        columns = model.usual_.moved(kind.sampled_measures(bare))
    return Drift(pd.DataFrame(clusters, pd.Index(in_use, name="cluster")), flagged, columns, count)
