"""Fitting any clusterer under one contract, and deciding what of it a model may keep."""

import warnings
from typing import Literal, Self

import numpy as np
from sklearn import cluster, mixture
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from deepclust.errors import InputError
from deepclust.geometry.neighbours import CHUNK_ROWS, NeighbourInterpolation
from deepclust.rows import MIN_SHARED, flat, hashes, sample
from deepclust.selection.candidates import CandidatePartitions
from deepclust.settings import Settings
from deepclust.stages.clusterers.base import Clustering
from deepclust.stages.clusterers.gmm import GMM
from deepclust.stages.clusterers.kmeans import KMeans
from deepclust.storage.encoding import Encoding

VOTERS = 5


class NearestLeaf(Settings):
    """Labels a row by the nearest of the prototypes that its confidence comes from.

    One search serves both.
    """


class NearestPrototype(Settings):
    """Labels a row as its nearest stored points are, in the `space` of the codes or the embedding."""

    space: Literal["codes", "embedding"] = "embedding"

    def fit(self, points: np.ndarray, labels: np.ndarray, n_clusters: int, *, n_neighbors: int) -> Self:
        """Store the points. With no neighbours, the nearest point decides alone."""
        votes = np.eye(n_clusters + 1, dtype=np.float32)[labels]  # Noise, -1, takes the last column.
        self.votes_ = NeighbourInterpolation(n_neighbors=n_neighbors).fit(points, votes)
        return self

    def predict(self, points: np.ndarray) -> np.ndarray:
        """Return each row's label, with -1 for noise."""
        votes = self.votes_.transform(points)
        labels = votes.argmax(axis=1)
        return np.where(labels == votes.shape[1] - 1, -1, labels)


def cluster_sample(clusterer: BaseEstimator, candidates: CandidatePartitions, seed: int) -> Clustering:
    """Cluster the sample. A clusterer that defines no `cluster` gets the embedding, as scikit-learn's do."""
    if hasattr(clusterer, "cluster"):
        return clusterer.cluster(candidates)
    points = candidates.embedding
    fitted_on = _shaped(clusterer, points)[
        sample(len(points), getattr(clusterer, "max_rows", len(points)), seed)
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if not (hasattr(clusterer, "predict") or hasattr(clusterer, "predict_proba")):
            return _transductive(clusterer, fitted_on, points)
        clusterer.fit(fitted_on)
    labels, probabilities = predict_in_chunks(clusterer, points)
    stated = getattr(clusterer, "n_clusters", None) if probabilities is None else probabilities.shape[1]
    n_clusters = int(stated or labels.max() + 1)
    sizes = np.bincount(labels[labels >= 0], minlength=n_clusters)
    has_tiny_cluster = sizes.min() < MIN_SHARED  # Its centre is as good as a row.
    return Clustering(
        labels, n_clusters, predictor=None if has_tiny_cluster else _without_rows(clusterer, points)
    )


def _transductive(clusterer: BaseEstimator, fitted_on: np.ndarray, points: np.ndarray) -> Clustering:
    """Label the rows that a clusterer is fitted on, and let their votes label the rest."""
    labels = np.maximum(clusterer.fit_predict(fitted_on), -1)
    n_clusters = int(labels.max() + 1)
    if len(labels) < len(points):
        labels = NearestPrototype().fit(fitted_on, labels, n_clusters, n_neighbors=VOTERS).predict(points)
    return Clustering(labels, n_clusters)


def _shaped(clusterer: BaseEstimator, points: np.ndarray) -> np.ndarray:
    """Return the points flat, unless the clusterer `takes` a form."""
    return np.asarray(points) if getattr(clusterer, "takes", None) else flat(points)


def predict_in_chunks(clusterer: BaseEstimator, points: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Return labels, with -1 for noise, and the clusterer's own probabilities if it has any."""
    chunks = np.array_split(_shaped(clusterer, points), 1 + len(points) // CHUNK_ROWS)
    if hasattr(clusterer, "predict_proba"):
        probabilities = np.concatenate([clusterer.predict_proba(chunk) for chunk in chunks])
        return probabilities.argmax(axis=1), probabilities
    return np.concatenate([clusterer.predict(chunk) for chunk in chunks]), None


def _without_rows(clusterer: BaseEstimator, points: np.ndarray) -> BaseEstimator | None:
    """Return the clusterer in a form that holds no row and no object of scikit-learn's, if it has one."""
    if type(clusterer) is mixture.GaussianMixture:
        return GMM().keep(clusterer)
    if type(clusterer) in (cluster.KMeans, cluster.MiniBatchKMeans):
        return KMeans().keep(clusterer.cluster_centers_)
    if type(clusterer).__module__.startswith("sklearn."):
        return None
    try:
        arrays = Encoding(clusterer).arrays.values()
    except InputError:
        return None
    row_hashes, counts = np.unique(hashes(flat(points).astype(np.float32)), return_counts=True)
    rare_rows = row_hashes[counts < MIN_SHARED]
    tables = (array for array in arrays if array.ndim > 1 and array.dtype.kind == "f" and array.size)
    holds_a_row = any(np.isin(hashes(table.astype(np.float32)), rare_rows).any() for table in tables)
    return None if holds_a_row else clusterer
