"""How far to trust a label: is the row like the training rows, and how much nearer is its own cluster?

Both are judged before the manifold, which gives junk a tidy place inside some cluster.
"""

import math
from typing import Self

import numpy as np

from deepclust.rows import flat, sample
from deepclust.settings import Settings
from deepclust.stages.neighbours import nearest, neighbour_graph


class Outliers(Settings):
    """Flags rows that are far from all but a `share` of the training rows.

    A row's reach is the distance to its k-th nearest stored row, where k is just over twice that share.
    It is an outlier if its reach is `factor` times both that of 95% of the stored rows and the median
    of its neighbours'. The second test spares a cluster that is merely loose. It also spares a far group
    larger than `share`, whose members are most of each other's neighbours.
    """

    share: float = 0.01
    factor: float = 1.4

    def fit(self, rows: np.ndarray, seed: int) -> Self:
        self.rows_ = _stored_sample(rows, seed)
        group = self.share * len(self.rows_)
        # A sample may hold more than its share of a tiny group: allow three standard errors.
        group += 3 * math.sqrt(group * (1 - len(self.rows_) / len(rows)))
        self.count_ = 2 * max(math.floor(group + 1e-9), 1) + 1
        self.reaches_ = neighbour_graph(self.rows_, self.count_)[0][:, -1]
        self.usual_ = _usual(self.reaches_, 0.95, self.rows_)
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return True for each outlier."""
        flags = []
        for distances, positions in nearest(self.rows_, rows, self.count_):
            neighbours_reach = np.median(self.reaches_[positions], axis=1)
            flags.append(distances[:, -1] > self.factor * np.maximum(self.usual_, neighbours_reach))
        return np.concatenate(flags)


class Novelty(Settings):
    """Flags rows with no close company among the training rows, such as junk within their range.

    A row is novel if its second-nearest stored row is `factor` times as far as it is for 99% of them.
    """

    factor: float = 1.1

    def fit(self, rows: np.ndarray, seed: int) -> Self:
        self.rows_ = _stored_sample(rows, seed)
        self.usual_ = _usual(self._reaches(self.rows_), 0.99, self.rows_)
        return self

    def _reaches(self, rows: np.ndarray) -> np.ndarray:
        distances = np.concatenate([distances for distances, _ in nearest(self.rows_, rows, 3)])
        stored = distances[:, 0] <= 1e-4 * distances[:, -1]  # A row is no company for itself.
        return np.where(stored, distances[:, -1], distances[:, :2].max(axis=1))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return True for each novel row."""
        return self._reaches(rows) > self.factor * self.usual_


def _stored_sample(rows: np.ndarray, seed: int) -> np.ndarray:
    size = int(np.clip(4_000_000 // rows[0].size, 200, 2_000))
    return flat(rows[sample(len(rows), size, seed)])


def _usual(reaches: np.ndarray, quantile: float, rows: np.ndarray) -> float:
    radius = np.median(np.linalg.norm(rows - np.median(rows, axis=0), axis=1))
    # Where most rows have copies their reach is 0, which must not make every other row stand out.
    return float(max(np.quantile(reaches, quantile), radius / 10, rows.std() * 1e-3))


class Closeness(Settings):
    """Shares a row out among the clusters, by its distance to the fifth-nearest stored row of each.

    Shares go as distance⁻⁴: a row twice as near to one of two clusters has 0.94 of it.
    """

    def fit(self, codes: np.ndarray, labels: np.ndarray, n_clusters: int, seed: int) -> Self:
        size = int(np.clip(2_000_000 // (flat(codes).shape[1] * n_clusters), 20, 200))
        members = [np.flatnonzero(labels == cluster) for cluster in range(n_clusters)]
        self.members_ = [np.asarray(codes)[rows[sample(len(rows), size, seed)]] for rows in members]
        return self

    def transform(self, codes: np.ndarray) -> np.ndarray:
        """Return (rows, clusters) shares that add up to 1."""
        reach = np.full((len(codes), len(self.members_)), np.inf)
        for cluster, members in enumerate(self.members_):
            if len(members):
                reach[:, cluster] = np.concatenate([far[:, -1] for far, _ in nearest(members, codes, 5)])
        shares = ((reach.min(axis=1, keepdims=True) + 1e-30) / (reach + 1e-30)) ** 4
        return shares / shares.sum(axis=1, keepdims=True)
