"""Prototypes, which a model keeps in the place of rows: means of at least five close rows of one cluster."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from deepclust.rows import MIN_SHARED, flat
from deepclust.storage.fingerprint import fingerprint


def close_groups(points: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Split `rows` into groups of `MIN_SHARED` or a few more, by cutting in two as 2-means would."""
    waiting = [rows]
    while waiting:
        if len(rows := waiting.pop()) < 2 * MIN_SHARED:
            yield rows
            continue
        centred = points[rows] - points[rows].mean(axis=0)
        along = centred @ centred[np.einsum("ij,ij->i", centred, centred).argmax()]
        for _ in range(2):  # Towards the first principal axis.
            along = centred @ (along / (np.abs(along).max() or 1) @ centred)
        order, left = along.argsort(kind="stable"), np.arange(1, len(rows))
        gains = along[order][:-1].cumsum(dtype=np.float64) ** 2 / (left * left[::-1])
        gains[np.minimum(left, left[::-1]) < max(MIN_SHARED, len(rows) // 10)] = -1
        waiting += np.split(rows[order], [gains.argmax() + 1])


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
    def find(cls, points: np.ndarray, labels: np.ndarray) -> Self:
        """Group the points within each cluster."""
        members = (np.flatnonzero(labels == cluster) for cluster in np.unique(labels))
        groups = [group for rows in members for group in close_groups(flat(points), rows)]
        return cls(groups, labels[[group[0] for group in groups]])

    def labels(self) -> np.ndarray:
        """Return the cluster of each of the points that the groups were found in."""
        return self.clusters.repeat([len(group) for group in self.groups])[
            np.concatenate(self.groups).argsort()
        ]

    def at(self, positions: np.ndarray) -> "Prototypes":
        """Return the same groups, for points that were found at these positions of a larger array."""
        return Prototypes([positions[group] for group in self.groups], self.clusters)

    def means(self, points: np.ndarray) -> np.ndarray:
        """Return each group's mean among these points, which may be the same rows in another space.

        A cluster of too few rows still needs a prototype. Its mean is moved part of the way to the nearest
        other's distance, in a direction that cannot be worked out without the data.
        """
        means = np.array([np.asarray(points[group]).mean(axis=0, dtype=np.float64) for group in self.groups])
        if small := [n for n, group in enumerate(self.groups) if self.blurred or len(group) < MIN_SHARED]:
            rng, exact = np.random.default_rng(int(fingerprint(points), 16)), flat(means).copy()
            for position in small:
                gaps = np.linalg.norm(exact - exact[position], axis=1)
                gap = gaps[gaps > 0].min() if gaps.any() else np.linalg.norm(flat(points).std(axis=0))
                step = rng.standard_normal(means.shape[1:])
                means[position] += step / np.linalg.norm(step) * gap * rng.uniform(0.1, 0.25)
        return means.astype(np.float32)

    def centres(self, points: np.ndarray, n_clusters: int) -> np.ndarray:
        """Return the mean of each cluster's prototypes."""
        means = self.means(points)
        members = (means[self.clusters == cluster] for cluster in range(n_clusters))
        return np.array([each.sum(axis=0) / max(len(each), 1) for each in members])
