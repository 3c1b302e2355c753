"""Choosing the number of clusters, without labels."""

import warnings
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score
from sklearn.mixture import GaussianMixture

from deepclust.progress import track
from deepclust.rows import distinct, flat, sample

SAMPLE_SIZE, DIMENSIONS, HALVINGS = 3_000, 20, 4
CRITERIA = ("elbow", "silhouette", "bic", "stability")


def leading_components(points: np.ndarray, dimensions: int, seed: int) -> np.ndarray:
    """Return the points as float64, on their first principal axes if they have more than `dimensions`."""
    points = flat(points).astype(np.float64)
    if points.shape[1] <= dimensions:
        return points
    return PCA(min(dimensions, len(points)), random_state=seed).fit_transform(points)


def silhouette(points: np.ndarray, labels: np.ndarray) -> float:
    """Return the mean silhouette of a sample, or 0 where all rows are in one cluster or each in its own."""
    rows = sample(len(points), SAMPLE_SIZE, seed=0)
    defined = 1 < len(np.unique(labels[rows])) < len(rows)
    return float(silhouette_score(flat(points[rows]), labels[rows])) if defined else 0.0


def elbow_sharpness(inertias: np.ndarray) -> np.ndarray:
    """For objectives at K = 1, 2, ..., return for K = 2, 3, ... how much less the next cluster gains.

    Gains are taken in the logarithm, so that an early split of far groups does not hide a later elbow.
    """
    gains = -np.diff(np.log(inertias + 1e-9 * inertias[0]))
    return gains[:-1] - gains[1:]


def choose_n_clusters(points: np.ndarray, max_clusters: int, seed: int) -> dict[str, Any]:
    """Return the "choice", the "runner_up", and the curves that were weighed, for K from 2 up.

    Four criteria judge k-means on the points. Each is scaled to 0-1 over the candidates, and the best
    mean wins.
    """
    points = leading_components(points[sample(len(points), SAMPLE_SIZE, seed)], DIMENSIONS, seed)
    n_distinct = len(distinct(points))
    counts = list(range(2, max(min(max_clusters, n_distinct, len(points) // 3), 2) + 1))
    fits = {
        k: KMeans(min(k, n_distinct), n_init=5, random_state=seed).fit(points)
        for k in range(1, counts[-1] + 2)
    }
    distances = pairwise_distances(points)
    curves = {"elbow": elbow_sharpness(np.array([fit.inertia_ for fit in fits.values()]))}
    judged = np.array([_judge(points, distances, fits[k], seed) for k in track(counts)])
    curves |= dict(zip(CRITERIA[1:], judged.T, strict=True))
    merits = [-curve if name == "bic" else curve for name, curve in curves.items()]
    score = np.mean([(merit - merit.min()) / (np.ptp(merit) or 1) for merit in merits], axis=0)
    ranked = [counts[position] for position in np.argsort(-score, kind="stable")]
    return {
        "choice": ranked[0],
        "runner_up": ranked[1] if len(ranked) > 1 else None,
        "k": counts,
        "inertia": [float(fits[k].inertia_) for k in counts],
        **{name: curve.tolist() for name, curve in (curves | {"score": score}).items()},
    }


def _judge(points: np.ndarray, distances: np.ndarray, fit: KMeans, seed: int) -> tuple[float, float, float]:
    """Return the silhouette, the BIC of a mixture started there, and the agreement of half-sample refits."""
    k, labels = fit.n_clusters, fit.labels_
    silhouette = silhouette_score(distances, labels, metric="precomputed") if 1 < k < len(points) else 0.0
    # The floor on variances stops a component from winning by collapsing onto one category.
    mixture = GaussianMixture(
        k,
        means_init=fit.cluster_centers_,
        reg_covar=0.02 * points.var(axis=0).mean(),
        max_iter=20,
        tol=1e-2,
        random_state=seed,
    )
    agreement = []
    for halving in range(HALVINGS):
        half = points[sample(len(points), max(len(points) // 2, k), seed + halving)]
        refit = KMeans(k, n_init=3, random_state=seed + halving).fit(half)
        agreement.append(adjusted_rand_score(labels, refit.predict(points)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # A rough fit will do.
        return silhouette, mixture.fit(points).bic(points), float(np.mean(agreement))
