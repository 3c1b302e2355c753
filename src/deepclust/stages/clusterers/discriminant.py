"""Straight boundaries between clusters that are known already."""

from typing import Self

import numpy as np

from deepclust.geometry.mixtures import tied_boundaries
from deepclust.geometry.partitions import one_hot
from deepclust.rows import flat
from deepclust.settings import Settings


class Discriminant(Settings):
    """Linear discriminant analysis (Fisher 1936) of the codes.

    A row goes to the cluster with the largest xᵀ Σ⁻¹ μ - μᵀ Σ⁻¹ μ / 2 + log n, where μ and n are the
    cluster's mean and size, and Σ is the covariance within clusters.
    """

    def fit(self, codes: np.ndarray, labels: np.ndarray) -> Self:
        """Learn the boundaries between these clusters."""
        self.centre_ = flat(codes).mean(axis=0, dtype=np.float64)
        points = flat(codes) - self.centre_
        self.slopes_, self.offsets_ = tied_boundaries(points, one_hot(labels), points.T @ points)
        return self

    def predict(self, codes: np.ndarray) -> np.ndarray:
        """Return each row's cluster."""
        return ((flat(codes) - self.centre_) @ self.slopes_ + self.offsets_).argmax(axis=1)
