"""Prototypes, which a model keeps in the place of rows: means of at least five close rows of one cluster.

This is microaggregation (Domingo-Ferrer and Mateo-Sanz 2002), with groups that come from repeated halving.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from deepclust.rows import MIN_SHARED, flat
from deepclust.storage.fingerprint import fingerprint

POWER_STEPS = 2
MIN_HALF_DIVISOR = 10
"""The smaller half has at least a tenth of the rows, which bounds the depth of the halving."""
BLUR = (0.1, 0.25)
"""A blurred mean moves by a share in this range of the way to the nearest other mean."""


def close_groups(points: np.ndarray, rows: np.ndarray, fewest: int = MIN_SHARED) -> Iterator[np.ndarray]:
    """Split `rows` into groups of `fewest` to under twice that, by halving them again and again."""
    waiting = [rows]
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * fewest:
            yield rows
        else:
            waiting += _halves(points, rows, fewest)


def _halves(points: np.ndarray, rows: np.ndarray, fewest: int) -> list[np.ndarray]:
    """Cut the rows along their first principal axis, at the place where 2-means would."""
    centred = points[rows] - points[rows].mean(axis=0)
    farthest = centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    scores = centred @ farthest
    for _ in range(POWER_STEPS):
        scores = centred @ (scores / (np.abs(scores).max() or 1) @ centred)
    order = scores.argsort(kind="stable")
    n_left = np.arange(1, len(rows))
    n_right = n_left[::-1]
    between_variance = scores[order][:-1].cumsum(dtype=np.float64) ** 2 / (n_left * n_right)
    between_variance[np.minimum(n_left, n_right) < max(fewest, len(rows) // MIN_HALF_DIVISOR)] = -1
    return np.split(rows[order], [between_variance.argmax() + 1])


@dataclass(frozen=True)
class Prototypes:
    """Groups of rows, and each group's cluster.

    No row is in two groups, and every part of a model uses the same groups. Otherwise the difference of
    two means could give a row away. So groups that are found later are all `blurred`, as small ones are.
    """

    groups: list[np.ndarray]
    clusters: np.ndarray
    blurred: bool = False

    @classmethod
    def find(cls, points: np.ndarray, labels: np.ndarray, fewest: int = MIN_SHARED) -> Self:
        """Group the points within each cluster, at least `fewest` at a time."""
        members = (np.flatnonzero(labels == cluster) for cluster in np.unique(labels))
        groups = [group for rows in members for group in close_groups(flat(points), rows, fewest)]
        return cls(groups, labels[[group[0] for group in groups]])

    @property
    def sizes(self) -> np.ndarray:
        """How many rows each group has."""
        return np.array([len(group) for group in self.groups])

    def labels(self) -> np.ndarray:
        """Return the cluster of each of the points that the groups were found in."""
        return self.clusters.repeat(self.sizes)[np.concatenate(self.groups).argsort()]

    def regrouped(self, parents: np.ndarray) -> "Prototypes":
        """Return the same groups, in the coarser clusters that these `parents` make of theirs. -1 stays."""
        return replace(self, clusters=np.r_[parents, -1][self.clusters])

    def at(self, positions: np.ndarray) -> "Prototypes":
        """Return the same groups, for points that were found at these positions of a larger array."""
        return Prototypes([positions[group] for group in self.groups], self.clusters)

    def means(self, points: np.ndarray) -> np.ndarray:
        """Return each group's mean among these points, which may be the same rows in another space.

        A cluster of too few rows still needs a prototype. Its mean is blurred: moved in a direction that
        cannot be worked out without the data.
        """
        means = np.array(
            [np.add.reduce(points[group], dtype=np.float64) / len(group) for group in self.groups]
        )
        to_blur = np.flatnonzero(self.blurred | (self.sizes < MIN_SHARED))
        if len(to_blur):
            rng = np.random.default_rng(int(fingerprint(points), 16))
            exact = flat(means).copy()
            for position in to_blur:
                gaps = np.linalg.norm(exact - exact[position], axis=1)
                gap = gaps[gaps > 0].min() if gaps.any() else np.linalg.norm(flat(points).std(axis=0))
                direction = rng.standard_normal(means.shape[1:])
                means[position] += direction / np.linalg.norm(direction) * gap * rng.uniform(*BLUR)
        return means.astype(np.float32)

    def centres(self, points: np.ndarray, n_clusters: int) -> np.ndarray:
        """Return the mean of each cluster's prototypes, or zeros for a cluster that has none."""
        means = self.means(points)
        members = (means[self.clusters == cluster] for cluster in range(n_clusters))
        return np.array([each.sum(axis=0) / max(len(each), 1) for each in members])
