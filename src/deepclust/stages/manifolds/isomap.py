"""Isomap."""

import warnings

import numpy as np
from sklearn import manifold

from deepclust.settings import Count
from deepclust.stages.manifolds.base import Dimensions, Manifold

MIN_ARPACK_ROWS = 200


class Isomap(Manifold):
    """Isomap (Tenenbaum et al. 2000). Its memory is the square of the rows, hence `max_rows`.

    Parameters
    ----------
    n_components
        The dimensions: a number, "n_clusters", or "auto" for that within 2 to 10.
    n_neighbors
        How many each row is linked to.
    max_rows
        The most rows that it is fitted on.
    """

    n_components: Dimensions = "auto"
    n_neighbors: Count = 5
    max_rows: Count = 4_000

    def fit_transform(self, codes: np.ndarray) -> np.ndarray:
        isomap = manifold.Isomap(
            n_neighbors=min(self.n_neighbors, len(codes) - 1),
            n_components=min(int(self.n_components), len(codes) - 1),
            eigen_solver="dense" if len(codes) < MIN_ARPACK_ROWS else "arpack",
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Separate clusters make a graph in pieces, which Isomap joins.
            return isomap.fit_transform(codes.astype(np.float64))
