"""Leiden's communities in the graph of neighbours."""

import numpy as np
from scipy.sparse import csr_array

from deepclust.geometry.graph import NeighbourGraph, neighbour_graph
from deepclust.geometry.linkage import paris
from deepclust.geometry.partitions import means, renumbered
from deepclust.settings import Count, Positive
from deepclust.stages.clusterers.base import Clusterer

LOWEST_RESOLUTION = 1e-4
BISECTIONS = 14
ITERATIONS = 2
"""Each starts from the last one's communities. Two is the default of the method's own package."""


def communities(graph: csr_array, resolution: float, seed: int | None) -> np.ndarray:
    """Return the labels that Leiden finds for Σ_ij (w_ij - γ k_i k_j / 2m) over pairs in one community."""
    from graspologic_native import leiden_csr

    n_rows = graph.shape[0]
    _, found = leiden_csr(
        graph.indptr.astype(np.int64),
        graph.indices.astype(np.int32),
        graph.data.astype(np.float64),
        n_rows,
        resolution=resolution,
        iterations=ITERATIONS,
        seed=seed,
    )
    return renumbered(np.array([found[row] for row in range(n_rows)]))


class Leiden(Clusterer):
    """The communities of UMAP's graph of nearest neighbours, at the resolution that gives `n_clusters`.

    That resolution is found by bisection. Where none gives so few, as when the graph falls into more pieces,
    the closest communities are joined.

    Parameters
    ----------
    n_neighbors
        How many each row is linked to.
    resolution
        A number takes the place of `n_clusters`. A higher one gives more clusters, and 1 is plain modularity.

    References
    ----------
    Traag, Waltman and van Eck (2019). From Louvain to Leiden: guaranteeing well-connected communities.
    """

    n_neighbors: Count = 30
    resolution: Positive | None = None

    @property
    def counts_itself(self) -> bool:
        """Whether it decides the number of clusters."""
        return self.resolution is not None

    def fit_predict(self, points: np.ndarray) -> np.ndarray:
        if len(points) <= self.n_clusters and self.resolution is None:
            return np.arange(len(points))
        n_neighbours = max(min(self.n_neighbors, len(points) // 3), 3)
        nearest = neighbour_graph(points, n_neighbours)
        graph = nearest.memberships()
        if self.resolution is not None:
            return communities(graph, self.resolution, self.random_state)
        return self._joined(self._at_least_enough(graph), nearest, points)

    def _at_least_enough(self, graph: csr_array) -> np.ndarray:
        """Return `n_clusters` communities, or else the fewest above that which any resolution gave."""
        fewest = np.arange(graph.shape[0])
        low, high = LOWEST_RESOLUTION, float(graph.shape[0])  # At the highest, each row is alone.
        for _ in range(BISECTIONS):
            resolution = (low * high) ** 0.5
            labels = communities(graph, resolution, self.random_state)
            count = labels.max() + 1
            if count == self.n_clusters:
                return labels
            if count < self.n_clusters:
                low = resolution
            else:
                high = resolution
                fewest = min(fewest, labels, key=np.max)
        return fewest

    def _joined(self, labels: np.ndarray, nearest: NeighbourGraph, points: np.ndarray) -> np.ndarray:
        """Join the most densely linked communities, and then the nearest, until `n_clusters` are left."""
        if labels.max() + 1 == self.n_clusters:
            return labels
        merges = paris(nearest.links(labels), means(points, labels))
        return next(clusters for clusters, _ in merges if clusters.max() + 1 == self.n_clusters)[labels]
