"""A quick neighbour embedding in plain NumPy."""

import numpy as np
from scipy.sparse import csr_array

from deepclust.geometry.projections import half_whitened, pca_scores
from deepclust.geometry.spaces import Space
from deepclust.rows import flat
from deepclust.settings import Count
from deepclust.stages.manifolds.base import Dimensions, Manifold

A, B = np.float32(1.9), np.float32(0.8)
"""Two places at a squared distance q attract as 1 / (1 + A q^B), which is UMAP's kernel at `min_dist=0`."""
REPULSION = 2.5
MAX_PULL, MAX_PUSH = 0.6, 4
"""In one step a row moves at most this share of the way to a neighbour, and this far from another row."""
N_DRAWS = 64
"""Each row's neighbours are drawn once, by their weights, and then used in turn."""
SMOOTHING_STEPS, START_SPREAD, WHITENED_DIMENSIONS = 30, 3, 20
NEIGHBOUR_BOUNDS, STEP_BOUNDS = (7, 20), (600, 3_000)


def _drawn_neighbours(graph: csr_array, rng: np.random.Generator) -> np.ndarray:
    """Return (draws, rows) neighbours, each as often as its weight says (systematic sampling)."""
    totals = np.r_[0, graph.data.cumsum()]
    marks = totals[graph.indptr[:-1]] + np.outer((np.arange(N_DRAWS) + 0.5) / N_DRAWS, graph.sum(axis=1))
    return rng.permuted(graph.indices[np.searchsorted(totals, marks) - 1], axis=0)


def _attract(places: np.ndarray, neighbours: np.ndarray, rate: np.float32) -> None:
    towards = places.take(neighbours, axis=1) - places
    squared = np.einsum("ij,ij->j", towards, towards) + 1e-6
    places += towards * np.minimum(4 * rate * B / (squared + squared ** (1 - B) / A), MAX_PULL)


def _repel(places: np.ndarray, others: np.ndarray, rate: np.float32) -> None:
    away = places - places.take(others, axis=1)
    squared = np.einsum("ij,ij->j", away, away) + 1e-3
    push = 2 * REPULSION * B / (squared * (1 + A * squared**B))
    places += away * (rate * np.minimum(push, MAX_PUSH / np.sqrt(squared)))


class Forces(Manifold):
    """UMAP's forces, applied to all rows at once, so that nothing needs compiling.

    At each step every row moves towards one neighbour, drawn by weight, and away from one random row.

    Parameters
    ----------
    n_neighbors
        By default a fifth of the square root of the rows, within 7 to 20. At most a third of them.
    steps
        By default a quarter as many as there are rows, within 600 to 3,000.
    whiten
        Take neighbours among the first 20 principal components, half whitened. That suits raw columns.
    n_components
        The dimensions: a number, "n_clusters", or "auto" for that within 2 to 10.
    random_state
        The seed. The pipeline sets it from its own.
    """

    n_components: Dimensions = 10
    n_neighbors: Count | None = None
    steps: Count | None = None
    whiten: bool = False
    random_state: int | None = None

    def fit_transform(self, codes: np.ndarray) -> np.ndarray:
        return self.embed(Space(codes))

    def embed(self, space: Space) -> np.ndarray:
        """Return the rows' places."""
        rng = np.random.default_rng(self.random_state)
        n_rows = len(space)
        if self.whiten:
            space = Space(half_whitened(pca_scores(space.values, WHITENED_DIMENSIONS)))
        n_neighbours = self.n_neighbors or int(np.clip(n_rows**0.5 / 5, *NEIGHBOUR_BOUNDS))
        graph = space.nearest_rows(max(min(n_neighbours, n_rows // 3), 3)).memberships()
        neighbours = _drawn_neighbours(graph, rng)
        places = self._start(flat(space.values), graph, rng)  # (dimensions, rows)
        steps = self.steps or int(np.clip(n_rows / 4, *STEP_BOUNDS))
        for step, rate in enumerate(np.linspace(1, 0, steps, endpoint=False, dtype=np.float32)):
            _attract(places, neighbours[step % N_DRAWS], rate)
            _repel(places, rng.permutation(n_rows), rate)
        return np.ascontiguousarray(places.T)

    def _start(self, points: np.ndarray, graph: csr_array, rng: np.random.Generator) -> np.ndarray:
        """Return principal components, smoothed over the graph so that neighbours start together."""
        dimensions = int(self.n_components)
        places = rng.normal(0, 0.01, (len(points), dimensions))
        scores = pca_scores(points, dimensions)
        places[:, : scores.shape[1]] += scores / (scores[:, 0].std() + 1e-30)
        walk = csr_array(graph / graph.sum(axis=1)[:, None])
        for _ in range(SMOOTHING_STEPS):
            places = walk @ places
        places -= places.mean(axis=0)
        return np.ascontiguousarray(START_SPREAD * places.T / (places.std(axis=0).max() + 1e-30), np.float32)
