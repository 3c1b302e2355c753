"""Principal components."""

from typing import Self

import numpy as np
from sklearn import decomposition

from deepclust.rows import flat
from deepclust.stages.manifolds.base import Dimensions, Manifold


class PCA(Manifold):
    """Principal components. New rows are projected, not placed by their neighbours.

    Parameters
    ----------
    n_components
        The dimensions: a number, "n_clusters", or "auto" for that within 2 to 10.
    random_state
        The seed. The pipeline sets it from its own.
    """

    n_components: Dimensions = "auto"
    random_state: int | None = None

    projects = True

    def fit(self, codes: np.ndarray) -> Self:
        pca = decomposition.PCA(min(int(self.n_components), *codes.shape), random_state=self.random_state)
        pca.fit(codes)
        self.mean_ = pca.mean_.astype(np.float64)
        self.axes_ = pca.components_
        return self

    def transform(self, codes: np.ndarray) -> np.ndarray:
        parts = np.array_split(flat(codes), 1 + codes.size // 10_000_000)
        return np.concatenate([((part - self.mean_) @ self.axes_.T).astype(np.float32) for part in parts])
