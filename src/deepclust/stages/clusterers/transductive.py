"""Clusterers that label only the rows that they are given. New rows take the nearest prototype's label."""

import warnings
from typing import Literal

import numpy as np
from sklearn import cluster

from deepclust.errors import InputError
from deepclust.settings import Count
from deepclust.stages.base import Stage
from deepclust.stages.clusterers.base import Clusterer


class Agglomerative(Clusterer):
    """Hierarchical clustering of at most `max_rows` rows, since its memory is the square of the rows.

    Parameters
    ----------
    linkage
        How the distance between two clusters is taken.
    max_rows
        The most rows that it is fitted on.
    """

    linkage: Literal["ward", "complete", "average", "single"] = "ward"
    max_rows: Count = 10_000

    def fit_predict(self, points: np.ndarray) -> np.ndarray:
        return cluster.AgglomerativeClustering(self.n_clusters, linkage=self.linkage).fit_predict(points)


class Spectral(Clusterer):
    """Spectral clustering of the nearest-neighbour graph of at most `max_rows` rows.

    Parameters
    ----------
    n_neighbors
        How many each row is linked to.
    max_rows
        The most rows that it is fitted on.
    """

    n_neighbors: Count = 15
    max_rows: Count = 10_000

    def fit_predict(self, points: np.ndarray) -> np.ndarray:
        if len(points) <= self.n_clusters:
            return np.arange(len(points))
        spectral = cluster.SpectralClustering(
            self.n_clusters,
            affinity="nearest_neighbors",
            n_neighbors=max(min(self.n_neighbors, len(points) // self.n_clusters), 2),
            random_state=self.random_state,
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Graph is not fully connected")  # That is what clusters do.
            return spectral.fit_predict(points)


class HDBSCAN(Stage):
    """Density clustering, which finds its own number of clusters and labels noise -1.

    Parameters
    ----------
    min_cluster_size
        By default 1% of the rows, and at least 5.
    max_rows
        The most rows that it is fitted on.
    """

    min_cluster_size: Count | None = None
    max_rows: Count = 20_000

    slot = "clusterer"
    counts_itself = True

    def fit_predict(self, points: np.ndarray) -> np.ndarray:
        size = max(min(self.min_cluster_size or max(len(points) // 100, 5), len(points)), 2)
        labels = cluster.HDBSCAN(size, min_samples=min(size, 10), copy=True).fit_predict(points)
        if labels.max() < 0:
            raise InputError("HDBSCAN found only noise. Lower clusterer.min_cluster_size, or use another.")
        return labels
