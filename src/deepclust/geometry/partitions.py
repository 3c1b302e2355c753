"""Partitions of some rows, and how to compare them. Labels run from 0, with no gaps."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances


def renumbered(labels: np.ndarray) -> np.ndarray:
    """Return the labels without gaps, in the same order."""
    is_used = np.bincount(labels) > 0
    return (np.cumsum(is_used) - 1)[labels]


def one_hot(labels: np.ndarray) -> np.ndarray:
    """Return (rows, clusters) indicators."""
    return (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)


def members_of(labels: np.ndarray) -> list[np.ndarray]:
    """Return each cluster's rows."""
    return np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum()[:-1])


def means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each cluster's mean."""
    sums = np.stack([np.bincount(labels, coordinate) for coordinate in points.T], axis=1)
    return sums / np.bincount(labels)[:, None]


def merged_clusters(labels: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return the labels with each of these (pairs, 2) clusters made one."""
    n_clusters = labels.max() + 1
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (n_clusters, n_clusters))
    return connected_components(graph, directed=False)[1][labels]


def best_matching(overlaps: ArrayLike) -> np.ndarray:
    """Return for each row of a table its column in the one-to-one matching of largest sum, or -1 for none.

    This is the Hungarian method (Kuhn 1955).
    """
    table = np.asarray(overlaps)
    rows, columns = linear_sum_assignment(table, maximize=True)
    matches = np.full(len(table), -1)
    matches[rows] = columns
    return matches


def keeps_cluster(labels: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return True for each row that is in the matching cluster of another partition."""
    return best_matching(one_hot(labels).T @ one_hot(other))[labels] == other


def silhouettes(points: np.ndarray, partitions: list[np.ndarray]) -> np.ndarray:
    """Return each partition's mean silhouette, (b - a) / max(a, b) (Rousseeuw 1987).

    Here a is a row's mean distance to its own cluster, and b to the nearest other. A row alone counts as 0.
    """
    distances = pairwise_distances(points.astype(np.float32))
    rows = np.arange(len(points))
    scores = []
    for labels in map(renumbered, partitions):
        sizes = np.bincount(labels)
        totals = one_hot(labels).T @ distances  # (clusters, rows)
        own = totals[labels, rows] / np.maximum(sizes[labels] - 1, 1)
        totals[labels, rows] = np.inf
        other = (totals / sizes[:, None]).min(axis=0) if len(sizes) > 1 else own
        widths = (other - own) / (np.maximum(other, own) + 1e-30)
        scores.append(np.mean(np.where(sizes[labels] > 1, widths, 0)))
    return np.array(scores)


def adjusted_rand_indices(partitions: list[np.ndarray]) -> np.ndarray:
    """Return the adjusted Rand index of every two partitions (Hubert and Arabie 1985), all at once."""
    indicators = [one_hot(labels) for labels in partitions]
    starts = np.cumsum([0, *(each.shape[1] for each in indicators)])[:-1]
    stacked = np.hstack(indicators)
    overlaps = stacked.T @ stacked
    pairs = overlaps * (overlaps - 1)
    together_in_both = np.add.reduceat(np.add.reduceat(pairs, starts, 0, np.float64), starts, 1)
    together = together_in_both.diagonal()
    by_chance = np.outer(together, together) / (len(stacked) * (len(stacked) - 1))
    most = (together[:, None] + together) / 2
    return (together_in_both - by_chance + 1e-9) / (most - by_chance + 1e-9)
