"""Averaging vectors over their graph of neighbours."""

import numpy as np
from sklearn.preprocessing import normalize

from deepclust.geometry.projections import pca_scores, unit_rows
from deepclust.geometry.spaces import Space
from deepclust.rows import flat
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
        vectors = _directions(codes)
        return self._smoothed(vectors, Space(vectors))

    def embed(self, space: Space) -> np.ndarray:
        """Return the rows' places, with the space's own neighbours."""
        return self._smoothed(_directions(space.values), space)

    def _smoothed(self, vectors: np.ndarray, space: Space) -> np.ndarray:
        count = min(self.n_neighbors, max(len(space) // ROWS_PER_NEIGHBOUR, 2))
        links = space.nearest_rows(count + 1).adjacency()
        average = normalize(links + links.T, "l1")
        total = vectors
        for _ in range(self.hops):
            total = vectors + average @ total
        return unit_rows(pca_scores(total, self.n_components))


def _directions(codes: np.ndarray) -> np.ndarray:
    return unit_rows(flat(codes) - flat(codes).mean(axis=0))
