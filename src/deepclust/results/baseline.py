"""Plain k-means, which every report holds its result against."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from deepclust.geometry.partitions import best_matching
from deepclust.results.metrics import against_truth
from deepclust.rows import flat, sample

MAX_FITTED_ROWS, MAX_VALUES_AT_ONCE = 10_000, 10_000_000
N_STARTS = 5
ARI_MARGIN = 0.01
"""With true labels, k-means does as well if its ARI is no more than this below ours."""
MIN_AGREEMENT = 0.9
"""With none, it does as well if its ARI against our labels is at least this."""


@dataclass(frozen=True, eq=False)
class Baseline:
    """k-means' labels, its scores against true labels, its ARI against ours, and whether it does as well."""

    labels: np.ndarray
    metrics: dict[str, float]
    agreement: float
    as_good: bool


def plain_kmeans(prepared: np.ndarray, ours: np.ndarray, truth: np.ndarray | None) -> Baseline:
    """Return k-means with as many clusters as ours.

    They are numbered like those of ours that they overlap most.
    """
    numbers = np.unique(ours[ours >= 0]) if (ours >= 0).any() else np.array([-1])
    n_fitted = min(MAX_FITTED_ROWS, max(MAX_VALUES_AT_ONCE // prepared[0].size, 2 * len(numbers)))
    fitted_rows = sample(len(prepared), n_fitted, seed=0)
    kmeans = KMeans(len(numbers), n_init=N_STARTS, random_state=0).fit(flat(prepared[fitted_rows]))
    chunks = np.array_split(prepared, 1 + prepared.size // MAX_VALUES_AT_ONCE)
    labels = np.concatenate([kmeans.predict(flat(chunk)) for chunk in chunks])

    metrics = against_truth(truth, labels)
    agreement = float(adjusted_rand_score(labels, ours))
    as_good = (
        metrics["ari"] >= against_truth(truth, ours)["ari"] - ARI_MARGIN
        if metrics
        else agreement >= MIN_AGREEMENT
    )
    overlaps = pd.crosstab(labels, ours).reindex(index=range(len(numbers)), columns=numbers, fill_value=0)
    return Baseline(numbers[best_matching(overlaps)][labels], metrics, agreement, as_good)
