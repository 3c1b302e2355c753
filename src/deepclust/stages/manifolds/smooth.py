"""Averaging vectors over their graph of neighbours."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from deepclust.geometry.neighbours import neighbour_graph
from deepclust.geometry.projections import pca_scores
from deepclust.settings import Count
from deepclust.stages.manifolds.base import Manifold

ROWS_PER_NEIGHBOUR = 15


class Smooth(Manifold):
    """Z + AZ + A²Z + ..., where A averages over neighbours; then principal components at unit length.

    This is a graph diffusion, as in simple graph convolution (Wu et al. 2019). What a text shares with its
    neighbours, its topic, adds up. What is its own wording averages out.

    Parameters
    ----------
    n_neighbors
        At most a fifteenth of the rows, so that a small topic is not blended into others.
    hops
        The highest power of A.
    n_components
        The most dimensions.
    """

    n_components: Count = 64
    n_neighbors: Count = 8
    hops: Count = 6

    def fit_transform(self, codes: np.ndarray) -> np.ndarray:
        vectors = normalize(codes - codes.mean(axis=0))
        count = min(self.n_neighbors, max(len(codes) // ROWS_PER_NEIGHBOUR, 2))
        positions = neighbour_graph(vectors, count + 1)[1][:, 1:]
        starts = np.arange(len(codes) + 1) * count
        links = csr_array((np.ones(positions.size, np.float32), positions.ravel(), starts), (len(codes),) * 2)
        average = normalize(links + links.T, "l1")
        total = vectors
        for _ in range(self.hops):
            total = vectors + average @ total
        return normalize(pca_scores(total, self.n_components))
