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
        size = int(np.clip(4_000_000 // flat(rows).shape[1], 200, 2_000))
        self.rows_ = flat(rows[sample(len(rows), size, seed)])
        group = self.share * len(self.rows_)
        # A sample may hold more than its share of a tiny group: allow three standard errors.
        group += 3 * math.sqrt(group * (1 - len(self.rows_) / len(rows)))
        self.count_ = 2 * max(math.floor(group + 1e-9), 1) + 1
        self.reaches_ = neighbour_graph(self.rows_, self.count_)[0][:, -1]
        radius = np.median(np.linalg.norm(self.rows_ - np.median(self.rows_, axis=0), axis=1))
        # Where most rows have copies their reach is 0, which must not make every other row an outlier.
        self.usual_ = float(max(np.quantile(self.reaches_, 0.95), radius / 10, self.rows_.std() * 1e-3))
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return True for each outlier."""
        return np.concatenate(
            [
                distances[:, -1]
                > self.factor * np.maximum(self.usual_, np.median(self.reaches_[positions], axis=1))
                for distances, positions in nearest(self.rows_, rows, self.count_)
            ]
        )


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
