"""k-means."""

from typing import Literal, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.preprocessing import normalize

from deepclust.settings import Count
from deepclust.stages.clusterers.base import Clusterer


class KMeans(Clusterer):
    """k-means from k-means++ starts. "cosine" clusters directions: rows and centres get length 1."""

    n_init: Count = 10
    metric: Literal["euclidean", "cosine"] = "euclidean"

    def fit(self, points: np.ndarray) -> Self:
        kmeans = cluster.KMeans(self.n_clusters, n_init=self.n_init, random_state=self.random_state)
        return self.keep(kmeans.fit(self._scaled(points)).cluster_centers_)

    def keep(self, centres: np.ndarray) -> Self:
        """Take these as the fitted centres."""
        self.centres_ = self._scaled(centres).astype(np.float64)
        return self

    def _scaled(self, points: np.ndarray) -> np.ndarray:
        return normalize(points) if self.metric == "cosine" else points

    def predict(self, points: np.ndarray) -> np.ndarray:
        return cdist(self._scaled(points.astype(np.float64)), self.centres_, "sqeuclidean").argmin(axis=1)
