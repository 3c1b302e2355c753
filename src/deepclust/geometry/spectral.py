"""Spectral clustering, with one eigendecomposition for every number of clusters."""

import numpy as np
from scipy.linalg import eigh, qr, svd
from scipy.sparse import diags_array
from scipy.sparse.linalg import eigsh

from deepclust.geometry.graph import NeighbourGraph
from deepclust.geometry.mixtures import lloyd
from deepclust.geometry.partitions import renumbered
from deepclust.geometry.projections import unit_rows

REGULARISATION = 0.02
"""This share of the mean degree is added to each, so that a few stray rows take no eigenvector (Qin and Rohe
2013).
"""
MAX_DENSE_ROWS = 300
TOLERANCE = 1e-3


def spectral_coordinates(graph: NeighbourGraph, dimensions: int) -> np.ndarray:
    """Return the leading eigenvectors of D^-½ W D^-½, where W is the fuzzy graph and D has its degrees."""
    weights = graph.memberships()
    degrees = weights.sum(axis=1)
    scales = diags_array((degrees + REGULARISATION * degrees.mean()) ** -0.5)
    normalised = scales @ weights @ scales
    dimensions = min(dimensions, len(graph))
    if len(graph) <= max(MAX_DENSE_ROWS, 2 * dimensions):
        vectors = eigh(normalised.toarray(), subset_by_index=(len(graph) - dimensions, len(graph) - 1))[1]
    else:
        start = np.random.default_rng(0).random(len(graph))
        vectors = eigsh(normalised, dimensions, which="LA", tol=TOLERANCE, v0=start)[1]
    return vectors[:, ::-1].astype(np.float32)


def spectral_clusters(coordinates: np.ndarray, count: int) -> np.ndarray:
    """Return k-means' clusters of the first `count` coordinates at unit length (Ng, Jordan and Weiss 2002).

    It starts from a pivoted QR decomposition, which needs no random draw (Damle, Minden and Ying 2019).
    """
    points = unit_rows(coordinates[:, :count])
    pivots = qr(coordinates[:, :count].T, mode="r", pivoting=True, check_finite=False)[1][:count]
    left, _, right = svd(points[pivots].T, check_finite=False)
    return lloyd(points, renumbered((points @ left @ right).argmax(axis=1)))
