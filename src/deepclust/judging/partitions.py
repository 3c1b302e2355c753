"""Quick ways to make, improve and compare partitions. Labels run from 0, with no gaps."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import pairwise_distances

from deepclust.judging.neighbours import Index
from deepclust.rows import sample

TREE_ROWS = 3_000
RIDGE = 0.01
"""The share of the mean variance that is added to each of a Gaussian's, so that none collapses."""


def renumbered(labels: np.ndarray) -> np.ndarray:
    """Return the labels without gaps."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def one_hot(labels: np.ndarray) -> np.ndarray:
    """Return (rows, clusters) indicators."""
    return (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)


def means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return each cluster's mean."""
    return np.stack([np.bincount(labels, axis) for axis in points.T], axis=1) / np.bincount(labels)[:, None]


class Tree:
    """Ward's tree of a sample. Every other row goes with its nearest row of the sample."""

    def __init__(self, points: np.ndarray) -> None:
        rows = sample(len(points), TREE_ROWS, seed=0)
        self.merges = linkage(points[rows], "ward")
        self.nearest = rows if len(rows) == len(points) else Index(points[rows]).nearest(points, 1)[1][:, 0]

    def cut(self, count: int) -> np.ndarray:
        """Return at most `count` clusters."""
        return renumbered(fcluster(self.merges, count, "maxclust")[self.nearest])

    def elbows(self, fewest: int, most: int, count: int) -> list[int]:
        """Return the `count` numbers of clusters after which a further split gains least by comparison."""
        heights = self.merges[::-1, 2] + 1e-12 * self.merges[-1, 2] + 1e-300
        counts = np.arange(max(fewest, 2), min(most, len(heights)) + 1)
        drops = np.log(heights[counts - 2] / heights[counts - 1]) * np.sqrt(counts)
        return counts[np.argsort(-drops, kind="stable")[:count]].tolist()


def lloyd(points: np.ndarray, labels: np.ndarray, steps: int = 10) -> np.ndarray:
    """Return the labels after some steps of k-means."""
    for _ in range(steps):
        centres, before = means(points, labels), labels
        labels = renumbered((points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1))
        if np.array_equal(labels, before):
            break
    return labels


def _softmax(logits: np.ndarray) -> np.ndarray:
    shares = np.exp(np.maximum(logits - logits.max(axis=0), -50))
    return shares / shares.sum(axis=0)


def tied_mixture(points: np.ndarray, labels: np.ndarray, steps: int = 15) -> np.ndarray:
    """Return the labels after some steps of EM for Gaussians of one covariance."""
    shares, points = one_hot(labels).T, points - points.mean(axis=0)  # (clusters, rows)
    total = points.T @ points + (RIDGE * np.square(points).mean() + 1e-30) * len(points) * np.eye(
        points.shape[1]
    )
    for _ in range(steps):
        sizes = shares.sum(axis=1) + 1e-9
        centres = shares @ points / sizes[:, None]
        slopes = np.linalg.solve((total - centres.T * sizes @ centres) / len(points), centres.T).T
        shares = _softmax(slopes @ points.T + (np.log(sizes) - (slopes * centres).sum(axis=1) / 2)[:, None])
    return renumbered(shares.argmax(axis=0))


def full_mixture(points: np.ndarray, labels: np.ndarray, steps: int = 15, ridge: float = RIDGE) -> np.ndarray:
    """Return the labels after some steps of EM for Gaussians that each have their own covariance."""
    shares, floor = one_hot(labels).T, (ridge * points.var(axis=0).mean() + 1e-30) * np.eye(points.shape[1])
    padded = np.c_[points, np.ones(len(points))]
    products = (padded[:, :, None] * padded[:, None]).reshape(
        len(points), -1
    )  # A log-density is linear in these.
    for _ in range(steps):
        sizes = shares.sum(axis=1) + 1e-9
        moments = (shares @ products / sizes[:, None]).reshape(len(sizes), padded.shape[1], -1)
        moments[:, :-1, :-1] += floor
        moments[:, -1, -1] = 1
        offsets = np.log(sizes) - np.linalg.slogdet(moments)[1] / 2
        shares = _softmax(offsets[:, None] - np.linalg.inv(moments).reshape(len(sizes), -1) @ products.T / 2)
    return renumbered(shares.argmax(axis=0))


def silhouettes(points: np.ndarray, partitions: list[np.ndarray]) -> np.ndarray:
    """Return each partition's mean silhouette. A row alone in its cluster counts as 0."""
    distances, rows, scores = pairwise_distances(points.astype(np.float32)), np.arange(len(points)), []
    for labels in map(renumbered, partitions):
        totals, sizes = one_hot(labels).T @ distances, np.bincount(labels)  # (clusters, rows)
        own = totals[labels, rows] / np.maximum(sizes[labels] - 1, 1)
        totals[labels, rows] = np.inf
        other = (totals / sizes[:, None]).min(axis=0) if len(sizes) > 1 else own
        scores.append(np.mean((sizes[labels] > 1) * (other - own) / (np.maximum(other, own) + 1e-30)))
    return np.array(scores)


def agreements(partitions: list[np.ndarray]) -> np.ndarray:
    """Return the adjusted Rand index of every two partitions."""
    marks = [one_hot(labels) for labels in partitions]
    starts, stacked = np.cumsum([0, *(each.shape[1] for each in marks)])[:-1], np.hstack(marks)
    overlaps = stacked.T @ stacked
    both = np.add.reduceat(np.add.reduceat(overlaps * (overlaps - 1), starts, 0, np.float64), starts, 1)
    own = both.diagonal()
    chance = np.outer(own, own) / (len(stacked) * (len(stacked) - 1))
    return (both - chance + 1e-9) / ((own[:, None] + own) / 2 - chance + 1e-9)
