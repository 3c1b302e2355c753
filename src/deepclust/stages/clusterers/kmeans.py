"""k-means."""

from typing import Literal, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize

from deepclust.geometry.partitions import means
from deepclust.geometry.spaces import Metric
from deepclust.geometry.ward import WardTree
from deepclust.settings import Count
from deepclust.stages.clusterers.base import Clusterer

WARD_STEPS = 10


class KMeans(Clusterer):
    """k-means from k-means++ starts, or from Ward's clusters, which suits many of unequal size.

    "cosine" clusters directions: rows and centres get length 1.

    Parameters
    ----------
    n_init
        How many starts to take the best of.
    metric
        "euclidean" or "cosine".
    init
        "k-means++" or "ward".
    """

    n_init: Count = 10
    metric: Metric = "euclidean"
    init: Literal["k-means++", "ward"] = "k-means++"

    def fit(self, points: np.ndarray) -> Self:
        points = self._scaled(points)
        if self.init == "ward":
            labels = WardTree(points).cut(self.n_clusters)
            if labels.max() + 1 == self.n_clusters:
                return self.keep(means(points, self._improved(points, labels)))
        kmeans = cluster.KMeans(self.n_clusters, n_init=self.n_init, random_state=self.random_state)
        return self.keep(kmeans.fit(points).cluster_centers_)

    def _improved(self, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return the labels after some of Lloyd's steps, skipping any that would empty a cluster."""
        for _ in range(WARD_STEPS):
            nearest = pairwise_distances_argmin(points, self._scaled(means(points, labels)))
            if len(np.unique(nearest)) == self.n_clusters:
                labels = nearest
        return labels

    def keep(self, centres: np.ndarray) -> Self:
        """Take these as the fitted centres."""
        self.centres_ = self._scaled(centres).astype(np.float64)
        return self

    def _scaled(self, points: np.ndarray) -> np.ndarray:
        return normalize(points) if self.metric == "cosine" else points

    def predict(self, points: np.ndarray) -> np.ndarray:
        return cdist(self._scaled(points.astype(np.float64)), self.centres_, "sqeuclidean").argmin(axis=1)
