"""t-SNE."""

from typing import Literal

import numpy as np

from deepclust.geometry.graph import neighbour_graph
from deepclust.settings import Count, Positive
from deepclust.stages.manifolds.base import Manifold

MAX_BARNES_HUT_ROWS = 12_000
"""With more rows, interpolation by FFT is faster."""


class TSNE(Manifold):
    """t-SNE (van der Maaten and Hinton 2008) through openTSNE, fitted on at most `max_rows` rows.

    Parameters
    ----------
    n_components
        The dimensions.
    perplexity
        About how many neighbours count.
    max_rows
        The most rows that it is fitted on.
    random_state
        The seed. The pipeline sets it from its own.
    """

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
        nearest = neighbour_graph(codes, int(3 * perplexity) + 1)
        graph = PrecomputedNeighbors(nearest.positions[:, 1:], nearest.distances[:, 1:])
        tsne = openTSNE.TSNE(
            self.n_components,
            initialization="pca" if min(codes.shape) > self.n_components else "random",
            negative_gradient_method="fft"
            if len(codes) > MAX_BARNES_HUT_ROWS and self.n_components < 3
            else "bh",
            n_jobs=torch.get_num_threads(),
            random_state=self.random_state,
        )
        return np.array(tsne.fit(codes, affinities=PerplexityBasedNN(perplexity=perplexity, knn_index=graph)))
