"""The methods that deepclust is held against.

`pip install --group peers` brings those that it does not need.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

COUNTS = range(2, 13)
"""The numbers of clusters that k-means and the mixture choose among."""
MAX_CLUSTPY_CLUSTERS = 50


@dataclass(frozen=True)
class Peer:
    """A method that gives labels, from points, the number of clusters or None, and a seed.

    Attributes
    ----------
    takes_count, chooses_count
        Whether it runs with the number of clusters given, and whether it runs without.
    package
        What it needs to be installed.
    """

    name: str
    fit: Callable[[np.ndarray, int | None, int], np.ndarray]
    takes_count: bool = False
    chooses_count: bool = True
    package: str = "sklearn"


def installed(peers: Iterable[Peer]) -> list[Peer]:
    """Return the peers that can run here, and name the others."""
    found = []
    for peer in peers:
        if find_spec(peer.package):
            found.append(peer)
        else:
            print(f"{peer.name} is left out, as {peer.package} is not installed.")
    return found


def kmeans(points: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    """Return k-means' labels. With no count, the best silhouette chooses one."""
    if count:
        return KMeans(count, n_init=10, random_state=seed).fit_predict(points)
    partitions = (kmeans(points, each, seed) for each in COUNTS)
    return max(partitions, key=lambda labels: silhouette_score(points, labels))


def mixture(points: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    """Return a Gaussian mixture's labels. With no count, the lowest BIC chooses one."""
    counts = [count] if count else COUNTS
    fits = (GaussianMixture(each, reg_covar=1e-3, random_state=seed).fit(points) for each in counts)
    return min(fits, key=lambda fit: fit.bic(points)).predict(points)


def hdbscan(points: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    """Return HDBSCAN's labels, with a smallest cluster of 1% of the rows, and of at least five."""
    return HDBSCAN(max(len(points) // 100, 5), copy=True).fit_predict(points)


def umap_hdbscan(points: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    """Return HDBSCAN's labels on a UMAP embedding of five dimensions."""
    from umap import UMAP

    return hdbscan(UMAP(n_components=5, min_dist=0, random_state=seed).fit_transform(points), count, seed)


def clustpy(name: str, points: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    """Return the labels of one of ClustPy's methods that choose a count."""
    from clustpy import centroid

    return getattr(centroid, name)(max_n_clusters=MAX_CLUSTPY_CLUSTERS, random_state=seed).fit(points).labels_


def evoc(points: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    """Return EVoC's labels, under its defaults."""
    from evoc import EVoC

    return EVoC(random_state=seed).fit_predict(points)


def bertopic(texts: list[str], points: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    """Return BERTopic's labels, under its defaults."""
    from bertopic import BERTopic

    np.random.seed(seed)  # noqa: NPY002 (A seed of its own would take UMAP's threads away.)
    return np.array(BERTopic(language="multilingual").fit_transform(texts, points)[0])


FOR_POINTS = [
    Peer("k-means", kmeans, takes_count=True),
    Peer("mixture", mixture, takes_count=True),
    Peer("HDBSCAN", hdbscan),
    Peer("UMAP, HDBSCAN", umap_hdbscan),
    *(
        Peer(f"ClustPy {name}", partial(clustpy, name), package="clustpy")
        for name in ("XMeans", "GMeans", "ProjectedDipMeans")
    ),
]


def for_texts(texts: list[str]) -> list[Peer]:
    """Return the peers for these texts' vectors."""
    return [
        Peer("k-means", kmeans, takes_count=True, chooses_count=False),
        Peer(
            "BERTopic",
            lambda points, *rest: bertopic(texts[: len(points)], points, *rest),
            package="bertopic",
        ),
        Peer("EVoC", evoc, package="evoc"),
    ]
