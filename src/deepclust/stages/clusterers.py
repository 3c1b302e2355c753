"""Clusterers: from an embedding to labels.

Any scikit-learn style clusterer will do. The pipeline sets its `n_clusters` (or `n_components`) and its
`random_state`. If it cannot predict, new rows take their neighbours' label.
"""

import warnings
from typing import Any, Literal, Self

import numpy as np
from scipy.special import softmax
from sklearn import cluster, mixture
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize

from deepclust.errors import InputError
from deepclust.rows import flat, sample
from deepclust.settings import Count, Positive, Settings
from deepclust.stages.neighbours import CHUNK, Placement

MAX_COVARIANCE_SIDE = 2_000


class Clusterer(Settings):
    """The two settings that the pipeline fills in."""

    n_clusters: Count = 8
    random_state: int | None = None


class GMM(Clusterer):
    """A Gaussian mixture: the likeliest of `n_init` starts, since one start is a coin toss.

    Parameters
    ----------
    n_init, max_iter : by default 10 and 100. Where an iteration is costly (rows x columns² over
        500 million, as on raw pixels), 1 and 10.
    covariance : "auto" is "full", or "diag" past 2,000 columns, where full matrices would not fit.
    """

    covariance: Literal["auto", "full", "tied", "diag", "spherical"] = "auto"
    n_init: Count | None = None
    max_iter: Count | None = None
    regularisation: Positive = 1e-6

    def fit(self, points: np.ndarray) -> Self:
        rows, columns = points.shape
        covariance = self.covariance
        if covariance == "auto":
            covariance = "full" if columns <= MAX_COVARIANCE_SIDE else "diag"
        costly = covariance in ("full", "tied") and max(rows, columns) * columns**2 > 5e8
        self.mixture_ = mixture.GaussianMixture(
            self.n_clusters,
            covariance_type=covariance,
            n_init=self.n_init or (1 if costly else 10),
            max_iter=self.max_iter or (10 if costly else 100),
            reg_covar=self.regularisation,
            random_state=self.random_state,
        ).fit(points.astype(np.float64))
        return self

    def predict_proba(self, points: np.ndarray) -> np.ndarray:
        return self.mixture_.predict_proba(points.astype(np.float64))


class KMeans(Clusterer):
    """k-means from k-means++ starts. "cosine" clusters directions: rows and centres get length 1."""

    n_init: Count = 10
    metric: Literal["euclidean", "cosine"] = "euclidean"

    def fit(self, points: np.ndarray) -> Self:
        kmeans = cluster.KMeans(self.n_clusters, n_init=self.n_init, random_state=self.random_state)
        self.centres_ = self._scaled(kmeans.fit(self._scaled(points)).cluster_centers_).astype(np.float64)
        return self

    def _scaled(self, points: np.ndarray) -> np.ndarray:
        return normalize(points) if self.metric == "cosine" else points

    def predict(self, points: np.ndarray) -> np.ndarray:
        return pairwise_distances_argmin(self._scaled(points.astype(np.float64)), self.centres_)


class Agglomerative(Clusterer):
    """Hierarchical clustering of at most `max_rows` rows, since its memory is the square of the rows."""

    linkage: Literal["ward", "complete", "average", "single"] = "ward"
    max_rows: Count = 10_000

    def fit_predict(self, points: np.ndarray) -> np.ndarray:
        return cluster.AgglomerativeClustering(self.n_clusters, linkage=self.linkage).fit_predict(points)


class Spectral(Clusterer):
    """Spectral clustering of the nearest-neighbour graph of at most `max_rows` rows."""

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


class HDBSCAN(Settings):
    """Density clustering, which finds its own number of clusters and labels noise -1.

    Parameters
    ----------
    min_cluster_size : by default 1% of the rows, and at least 5.
    """

    min_cluster_size: Count | None = None
    max_rows: Count = 20_000

    def fit_predict(self, points: np.ndarray) -> np.ndarray:
        size = max(min(self.min_cluster_size or max(len(points) // 100, 5), len(points)), 2)
        labels = cluster.HDBSCAN(size, min_samples=min(size, 10), copy=True).fit_predict(points)
        if labels.max() < 0:
            raise InputError("HDBSCAN found only noise. Lower clusterer.min_cluster_size, or use another.")
        return labels


class KShape(Clusterer):
    """k-Shape (Paparrizos and Gravano 2015) through tslearn. It takes whole series, with no encoder."""

    n_init: Count = 1
    max_iter: Count = 100

    def fit(self, series: np.ndarray) -> Self:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # tslearn remarks on optional packages that we do not use.
            from tslearn import clustering

        kshape = clustering.KShape(
            self.n_clusters, n_init=self.n_init, max_iter=self.max_iter, random_state=self.random_state
        )
        centres = kshape.fit(series.transpose(0, 2, 1).astype(np.float64)).cluster_centers_
        if centres is None:
            raise InputError(f"k-Shape could not fill {self.n_clusters} clusters. Ask for fewer.")
        self.centres_ = centres.transpose(0, 2, 1)
        return self

    def predict_proba(self, series: np.ndarray) -> np.ndarray:
        """Return a softmax of each centre's best normalised cross-correlation, over all shifts."""
        size = 2 * series.shape[-1] - 1
        spectra = np.fft.rfft(normalize(flat(series).astype(np.float64)).reshape(series.shape), size)
        centres = np.fft.rfft(normalize(flat(self.centres_)).reshape(self.centres_.shape), size).conj()
        best = [np.fft.irfft((spectra * centre).sum(axis=1), size).max(axis=1) for centre in centres]
        return softmax(10 * np.stack(best, axis=1), axis=1)


class Centres(Settings):
    """Take the labels from the centres that fine-tuning learned."""


class Labeller(Settings):
    """Any clusterer, fitted, behind one way to label rows.

    Attributes
    ----------
    model_ : the fitted clusterer, or for one that cannot predict, a vote among its rows.
    n_clusters_ : how many clusters it has.
    """

    def fit(self, clusterer: Any, points: np.ndarray, seed: int) -> Self:
        self.whole_series_ = isinstance(clusterer, KShape)
        points = self._shaped(points)[sample(len(points), getattr(clusterer, "max_rows", len(points)), seed)]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            if hasattr(clusterer, "predict") or hasattr(clusterer, "predict_proba"):
                self.model_ = clusterer.fit(points)
                asked = getattr(clusterer, "n_clusters", None) or getattr(clusterer, "n_components", None)
                self.n_clusters_ = int(asked or self.label(points)[0].max() + 1)
            else:
                labels = np.maximum(clusterer.fit_predict(points), -1)
                self.n_clusters_ = int(labels.max() + 1)
                # Noise, -1, takes the last column.
                self.model_ = Placement().fit(points, np.eye(self.n_clusters_ + 1, dtype=np.float32)[labels])
        return self

    def _shaped(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(points) if self.whole_series_ else flat(points)

    def label(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Return labels, with -1 for noise, and the clusterer's own probabilities if it has any."""
        if isinstance(self.model_, Placement):
            votes = self.model_.transform(points).argmax(axis=1)
            return np.where(votes == self.n_clusters_, -1, votes), None
        chunks = np.array_split(self._shaped(points), 1 + len(points) // CHUNK)
        if hasattr(self.model_, "predict_proba"):
            probabilities = np.concatenate([self.model_.predict_proba(chunk) for chunk in chunks])
            return probabilities.argmax(axis=1), probabilities
        return np.concatenate([self.model_.predict(chunk) for chunk in chunks]), None
