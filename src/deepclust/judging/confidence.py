"""How much nearer is a row to its own cluster? Judged before the manifold, which makes all look sure."""

import math
from typing import Self

import numpy as np

from deepclust.judging.neighbours import Index
from deepclust.judging.prototypes import SIZE, Prototypes
from deepclust.memo import built_once
from deepclust.rows import flat, sample
from deepclust.settings import Settings


class Closeness(Settings):
    """Shares a row out among the clusters, by how far it is from five rows' worth of each one's prototypes.

    Shares go as distance⁻⁴: a row twice as near to one of two clusters has 0.94 of it.
    """

    def fit(self, codes: np.ndarray, prototypes: Prototypes, n_clusters: int, seed: int) -> Self:
        most = int(np.clip(2_000_000 // (flat(codes).shape[1] * n_clusters), 20, 200))
        means = prototypes.means(codes)
        members = [means[prototypes.clusters == cluster] for cluster in range(n_clusters)]
        self.members_, self.size_ = [each[sample(len(each), most, seed)] for each in members], SIZE
        return self

    @built_once
    def _indexes(self) -> dict[int, Index]:
        return {cluster: Index(members) for cluster, members in enumerate(self.members_) if len(members)}

    def transform(self, codes: np.ndarray) -> np.ndarray:
        """Return (rows, clusters) shares that add up to 1."""
        reach = np.full((len(codes), len(self.members_)), np.inf)
        for cluster, index in self._indexes().items():
            reach[:, cluster] = index.nearest(codes, math.ceil(5 / self.size_))[0][:, -1]
        shares = ((reach.min(axis=1, keepdims=True) + 1e-30) / (reach + 1e-30)) ** 4
        return shares / shares.sum(axis=1, keepdims=True)
