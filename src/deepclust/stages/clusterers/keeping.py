"""Fitting any clusterer, and deciding what of it a model may keep."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn import cluster, mixture
from sklearn.exceptions import ConvergenceWarning

from deepclust.errors import InputError
from deepclust.judging.neighbours import Placement
from deepclust.rows import MIN_SHARED, flat, hashes, sample
from deepclust.settings import Settings
from deepclust.stages.clusterers.base import label, shaped
from deepclust.stages.clusterers.gmm import GMM
from deepclust.stages.clusterers.kmeans import KMeans
from deepclust.storage.encoding import Encoding


class Vote(Settings):
    """Labels a row as its nearest stored points are labelled: among the codes, or else in the layout."""

    on_codes: bool = False

    def fit(self, points: np.ndarray, labels: np.ndarray, n_clusters: int, *, nearest_only: bool) -> Self:
        votes = np.eye(n_clusters + 1, dtype=np.float32)[labels]  # Noise, -1, takes the last column.
        self.placement_ = Placement(n_neighbors=0 if nearest_only else 5).fit(points, votes)
        return self

    def predict(self, points: np.ndarray) -> np.ndarray:
        votes = self.placement_.transform(points)
        return (votes.argmax(axis=1) + 1) % votes.shape[1] - 1


def fit_clusterer(clusterer: Any, points: np.ndarray, seed: int) -> tuple[Any, tuple[np.ndarray, int]]:
    """Return the fitted clusterer, or None if a model cannot keep it; then the labels and their number."""
    fitted_on = shaped(clusterer, points)[
        sample(len(points), getattr(clusterer, "max_rows", len(points)), seed)
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if not (hasattr(clusterer, "predict") or hasattr(clusterer, "predict_proba")):
            labels = np.maximum(clusterer.fit_predict(fitted_on), -1)
            n_clusters = int(labels.max() + 1)
            if len(labels) < len(points):
                labels = Vote().fit(fitted_on, labels, n_clusters, nearest_only=False).predict(points)
            return None, (labels, n_clusters)
        clusterer.fit(fitted_on)
    labels, probabilities = label(clusterer, points)
    asked = getattr(clusterer, "n_clusters", None) if probabilities is None else probabilities.shape[1]
    n_clusters = int(asked or labels.max() + 1)
    sizes = np.bincount(labels[labels >= 0], minlength=n_clusters)
    # The centre of a tiny cluster is as good as a row.
    return (_keepable(clusterer, points) if sizes.min() >= MIN_SHARED else None), (labels, n_clusters)


def _keepable(clusterer: Any, points: np.ndarray) -> Any:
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
    rows, counts = np.unique(hashes(flat(points).astype(np.float32)), return_counts=True)
    tables = (each for each in arrays if each.ndim > 1 and each.dtype.kind == "f" and each.size)
    held = any(np.isin(hashes(each.astype(np.float32)), rows[counts < MIN_SHARED]).any() for each in tables)
    return None if held else clusterer
