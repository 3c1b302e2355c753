"""Scores against true labels, and scores that need none."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics

from deepclust.geometry.partitions import best_matching
from deepclust.rows import flat, sample

SAMPLE_SIZE = 3_000


def accuracy(truth: np.ndarray, labels: np.ndarray) -> float:
    """Return ACC: the share right under the best one-to-one match of clusters to classes. Noise is wrong."""
    counts = metrics.cluster.contingency_matrix(truth, labels)[:, np.unique(labels) >= 0]
    matches = best_matching(counts)
    is_matched = matches >= 0
    return float(counts[is_matched, matches[is_matched]].sum() / len(truth))


def two_class_auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """Return the larger of ROC AUC and 1 - AUC, since cluster numbers are arbitrary."""
    auc = float(metrics.roc_auc_score(truth, scores))
    return max(auc, 1 - auc)


def against_truth(
    truth: np.ndarray | None, labels: np.ndarray, probabilities: np.ndarray | None = None
) -> dict[str, float]:
    """Return ACC, NMI, AMI and ARI over the rows whose class is known, and AUC for two of each.

    With fewer than two classes there is nothing to score.
    """
    if truth is None or pd.Series(truth).nunique() < 2:
        return {}
    known = pd.notna(truth)
    classes, labels = pd.factorize(truth[known])[0], labels[known]
    scores = {
        "acc": accuracy(classes, labels),
        "nmi": float(metrics.normalized_mutual_info_score(classes, labels)),
        "ami": float(metrics.adjusted_mutual_info_score(classes, labels)),
        "ari": float(metrics.adjusted_rand_score(classes, labels)),
    }
    if probabilities is not None and probabilities.shape[1] == 2 and classes.max() == 1:
        scores["auc"] = two_class_auc(classes, probabilities[known, 1])
    return scores


def scored_rows(labels: np.ndarray) -> np.ndarray:
    """Return a sample of the rows that have a cluster, as `label_free` takes the square of their number."""
    rows = np.flatnonzero(labels >= 0)
    return rows[sample(len(rows), SAMPLE_SIZE, seed=0)]


def label_free(spaces: dict[str, np.ndarray], labels: np.ndarray) -> dict[str, Any]:
    """Return the silhouette and the Davies-Bouldin index in each space, named after it.

    Scores from different spaces do not compare: a manifold makes any clusters look tight.
    """
    defined = 1 < len(np.unique(labels)) < len(labels)
    scores = {"silhouette": metrics.silhouette_score, "davies_bouldin": metrics.davies_bouldin_score}
    return {
        f"{name}_{space}": float(score(flat(points), labels)) if defined else None
        for space, points in spaces.items()
        for name, score in scores.items()
    }
