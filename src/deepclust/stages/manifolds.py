"""Manifolds: lower-dimensional layouts of the codes.

Any object with `fit_transform` will do. The pipeline fits it on distinct rows, sets its `random_state`,
and places all other rows by their neighbours.
"""

import sys
import warnings
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from sklearn import decomposition, manifold

from deepclust.progress import watcher
from deepclust.rows import distinct, flat, sample
from deepclust.settings import Count, NonNegative, Positive, Settings
from deepclust.stages.neighbours import Placement, neighbour_graph

Dimensions = Count | Literal["n_clusters", "auto"]
""""auto" is the number of clusters, held within 2 to 10."""


class UMAP(Settings):
    """UMAP (McInnes et al. 2018) over exact nearest neighbours.

    Parameters
    ----------
    n_neighbors : at most a third of the rows are used, so that a tiny set still has local structure.
    n_epochs : None leaves it to umap-learn.
    layout : "classic" is the published optimiser. "fast" is umap-learn's parallel one, which takes a
        quarter of the time or less, but scores lower on pendigits and on Fashion-MNIST's codes.
    """

    n_components: Dimensions = "auto"
    n_neighbors: Count = 20
    min_dist: NonNegative = 0.0
    n_epochs: Count | None = 200
    layout: Literal["classic", "fast"] = "classic"
    random_state: int | None = None

    def fit_transform(self, codes: np.ndarray) -> np.ndarray:
        if not _umap_is_compiled():
            watcher().note("UMAP is compiling itself, which can take two minutes. Later runs skip that.")
        import umap

        count = max(min(self.n_neighbors, len(codes) // 3), 3)
        distances, positions = neighbour_graph(codes, count)
        distances[:, 0] = 0
        tiny = len(codes) < 50 + int(self.n_components)  # Too few rows for a spectral start.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="umap|sklearn.manifold")
            return umap.UMAP(
                n_components=self.n_components,
                n_neighbors=count,
                min_dist=self.min_dist,
                n_epochs=self.n_epochs,
                init="random" if tiny else "auto",
                compatibility_layout=self.layout == "classic" or tiny,
                precomputed_knn=(positions, distances.astype(np.float32)),
                force_approximation_algorithm=True,  # Or small sets would have their neighbours found again.
                random_state=self.random_state,
            ).fit_transform(codes)


def _umap_is_compiled() -> bool:
    package = distribution("umap-learn").locate_file("umap")
    return "umap" in sys.modules or any(Path(str(package)).glob("__pycache__/*.nbi"))


class TSNE(Settings):
    """t-SNE (van der Maaten and Hinton 2008) through openTSNE, fitted on at most `max_rows` rows."""

    n_components: Literal[1, 2, 3] = 2
    perplexity: Positive = 30.0
    max_rows: Count = 20_000
    random_state: int | None = None

    def fit_transform(self, codes: np.ndarray) -> np.ndarray:
        import openTSNE
        import torch
        from openTSNE.affinity import PerplexityBasedNN
        from openTSNE.nearest_neighbors import PrecomputedNeighbors

        perplexity = min(self.perplexity, (len(codes) - 1) / 3)
        distances, positions = neighbour_graph(codes, int(3 * perplexity) + 1)
        graph = PrecomputedNeighbors(positions[:, 1:], distances[:, 1:])
        tsne = openTSNE.TSNE(
            self.n_components,
            initialization="pca" if min(codes.shape) > self.n_components else "random",
            negative_gradient_method="fft" if len(codes) > 12_000 and self.n_components < 3 else "bh",
            n_jobs=torch.get_num_threads(),
            random_state=self.random_state,
        )
        return np.array(tsne.fit(codes, affinities=PerplexityBasedNN(perplexity=perplexity, knn_index=graph)))


class Isomap(Settings):
    """Isomap (Tenenbaum et al. 2000). Its memory is the square of the rows, hence `max_rows`."""

    n_components: Dimensions = "auto"
    n_neighbors: Count = 5
    max_rows: Count = 4_000

    def fit_transform(self, codes: np.ndarray) -> np.ndarray:
        isomap = manifold.Isomap(
            n_neighbors=min(self.n_neighbors, len(codes) - 1),
            n_components=min(int(self.n_components), len(codes) - 1),
            eigen_solver="dense" if len(codes) < 200 else "arpack",
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Separate clusters make a graph in pieces, which Isomap joins.
            return isomap.fit_transform(codes.astype(np.float64))


class PCA(Settings):
    """Principal components. New rows are projected, not placed by their neighbours."""

    n_components: Dimensions = "auto"
    random_state: int | None = None

    def fit(self, codes: np.ndarray) -> Self:
        pca = decomposition.PCA(min(int(self.n_components), *codes.shape), random_state=self.random_state)
        pca.fit(codes)
        self.mean_, self.axes_ = pca.mean_.astype(np.float64), pca.components_
        return self

    def transform(self, codes: np.ndarray) -> np.ndarray:
        parts = np.array_split(flat(codes), 1 + codes.size // 10_000_000)
        return np.concatenate([((part - self.mean_) @ self.axes_.T).astype(np.float32) for part in parts])


def fit_manifold(settings: Any, codes: np.ndarray, seed: int) -> Placement | PCA:
    """Fit a manifold on the distinct codes, and return what gives any code its place."""
    codes = flat(codes)[distinct(codes)]
    codes = codes[sample(len(codes), getattr(settings, "max_rows", len(codes)), seed)]
    if isinstance(settings, PCA):
        return settings.fit(codes)
    if len(codes) < 5:  # So few points have no neighbourhoods to unfold.
        return Placement().fit(codes, codes)
    state = np.random.get_state()  # noqa: NPY002 (Isomap has no seed of its own, and draws from numpy's.)
    np.random.seed(seed)  # noqa: NPY002
    try:
        return Placement().fit(codes, np.asarray(settings.fit_transform(codes), np.float32))
    finally:
        np.random.set_state(state)  # noqa: NPY002
