"""Partitions of some rows, and how to compare them. Labels run from 0, with no gaps."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

MAX_DENSE_INDICATORS = 100_000
"""Past this size, a sparse matrix of indicators is quicker."""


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
    sizes = np.bincount(labels)
    if len(labels) * len(sizes) <= MAX_DENSE_INDICATORS:
        indicators = one_hot(labels).T
    else:
        indicators = coo_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
    return indicators @ points / sizes[:, None].astype(np.float32)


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


def squared_distances(points: np.ndarray) -> np.ndarray:
    """Return the squared distance between every two points."""
    products = points @ points.T
    squares = products.diagonal().copy()
    products *= -2
    products += squares
    products += squares[:, None]
    return np.maximum(products, 0, out=products)


def distances_between(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the (points, others) Euclidean distances."""
    squares = points @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", others, others)
    squares += np.einsum("ij,ij->i", points, points)[:, None]
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def indicators_of(partitions: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the partitions' (rows, clusters) indicators side by side, and the column where each starts."""
    ends = np.cumsum([labels.max() + 1 for labels in partitions])
    starts = np.r_[0, ends[:-1]]
    indicators = np.zeros((len(partitions[0]), ends[-1]), np.float32)
    np.put_along_axis(indicators, np.transpose(partitions) + starts, 1, axis=1)
    return indicators, starts


def silhouettes(points: np.ndarray, partitions: list[np.ndarray]) -> np.ndarray:
    """Return each partition's mean silhouette, (b - a) / max(a, b) (Rousseeuw 1987).

    Here a is a row's mean distance to its own cluster, and b to the nearest other. A row alone counts as 0.
    """
    partitions = [renumbered(labels) for labels in partitions]
    indicators, starts = indicators_of(partitions)
    distances = np.sqrt(squared_distances((points - points.mean(axis=0)).astype(np.float32)))
    rows = np.arange(len(points))
    scores = []
    for labels, totals in zip(partitions, np.split(indicators.T @ distances, starts[1:]), strict=True):
        sizes = np.bincount(labels)  # The totals are (clusters, rows).
        own = totals[labels, rows] / np.maximum(sizes[labels] - 1, 1)
        totals[labels, rows] = np.inf
        other = (totals / sizes[:, None].astype(np.float32)).min(axis=0) if len(sizes) > 1 else own
        widths = (other - own) / (np.maximum(other, own) + 1e-30)
        scores.append(np.mean(np.where(sizes[labels] > 1, widths, 0)))
    return np.array(scores)


def adjusted_rand_indices(partitions: list[np.ndarray], others: list[np.ndarray] | None = None) -> np.ndarray:
    """Return the adjusted Rand index (Hubert and Arabie 1985) of each partition with each of the `others`.

    By default those are the same partitions.
    """
    left, left_starts = indicators_of(partitions)
    right, right_starts = (left, left_starts) if others is None else indicators_of(others)
    pairs = _ordered_pairs(left.T @ right)
    together_in_both = np.add.reduceat(np.add.reduceat(pairs, right_starts, 1), left_starts, 0, np.float64)
    in_left = np.add.reduceat(_ordered_pairs(left.sum(axis=0)), left_starts, dtype=np.float64)
    in_right = np.add.reduceat(_ordered_pairs(right.sum(axis=0)), right_starts, dtype=np.float64)
    by_chance = np.outer(in_left, in_right) / (len(left) * (len(left) - 1))
    most = (in_left[:, None] + in_right) / 2
    return (together_in_both - by_chance + 1e-9) / (most - by_chance + 1e-9)


def _ordered_pairs(sizes: np.ndarray) -> np.ndarray:
    return sizes * (sizes - 1)
