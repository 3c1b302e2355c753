"""Holding a new batch against what a model was fitted on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from deepclust.describing.drift import MIN_ROWS, Drift, more_outliers, shares_differ
from deepclust.engine.numbering import sizes_of
from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering


def drift_of(
    model: DeepClustering, sample: Dataset, sizes: np.ndarray, n_outliers: int, n_rows: int
) -> Drift:
    """Return how a batch differs, given a sample of its rows, and the counts for all of them."""
    is_judged = n_rows >= MIN_ROWS
    trained = model.outliers_
    outliers = {
        "training": float(trained.mean()),
        "now": n_outliers / n_rows,
        "changed": is_judged and more_outliers(int(trained.sum()), len(trained), n_outliers, n_rows),
    }
    columns = pd.DataFrame(columns=["shift", "change"])
    if is_judged and model.drift_reference_ is not None:
        kind = model.preparer_
        # The reference was taken from the bare rows, so their times must not count now.
        bare = replace(sample, rows=kind.rows(sample.rows), times=None, time_name="step", time_scale="number")
        columns = model.drift_reference_.moved(kind.sampled_measures(bare))
    return Drift(_cluster_shares(model, sizes, is_judged=is_judged), outliers, columns, n_rows)


def _cluster_shares(model: DeepClustering, sizes: np.ndarray, *, is_judged: bool) -> pd.DataFrame:
    in_use = model.stages_.numbering.in_use
    before = sizes_of(model.labels_, len(sizes))[in_use]
    now = sizes[in_use]
    names = model.names_
    shares = {
        "name": [names[cluster] for cluster in in_use],
        "training": before / before.sum(),
        "now": now / max(now.sum(), 1),
        "changed": shares_differ(before, now) if is_judged and now.any() else False,
    }
    return pd.DataFrame(shares, pd.Index(in_use, name="cluster"))
