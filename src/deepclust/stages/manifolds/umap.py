"""UMAP."""

import sys
import warnings
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

import numpy as np

from deepclust.geometry.graph import neighbour_graph
from deepclust.progress import watcher
from deepclust.settings import Count, NonNegative
from deepclust.stages.manifolds.base import Dimensions, Manifold


class UMAP(Manifold):
    """UMAP (McInnes et al. 2018) over our own neighbour graph, which is exact up to 10,000 rows.

    Parameters
    ----------
    n_neighbors
        At most a third of the rows are used, so that a tiny set still has local structure.
    n_epochs
        None leaves it to umap-learn.
    layout
        "classic" is the published optimiser. "fast" is umap-learn's parallel one, which takes a quarter of
        the time or less, but scores lower on pendigits and on Fashion-MNIST's codes.
    n_components
        The dimensions: a number, "n_clusters", or "auto" for that within 2 to 10.
    min_dist
        How close rows may lie in the layout.
    random_state
        The seed. The pipeline sets it from its own.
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
        graph = neighbour_graph(codes, count)
        graph.distances[:, 0] = 0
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
                precomputed_knn=(graph.positions, graph.distances.astype(np.float32)),
                force_approximation_algorithm=True,  # Or small sets would have their neighbours found again.
                random_state=self.random_state,
            ).fit_transform(codes)


def _umap_is_compiled() -> bool:
    package = distribution("umap-learn").locate_file("umap")
    return "umap" in sys.modules or any(Path(str(package)).glob("__pycache__/*.nbi"))
