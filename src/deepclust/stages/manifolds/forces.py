"""A quick neighbour embedding in plain NumPy."""

import numpy as np
from scipy.sparse import csr_array

from deepclust.judging.neighbours import neighbour_graph
from deepclust.judging.views import half_whitened, principal
from deepclust.settings import Count
from deepclust.stages.manifolds.base import Dimensions, Manifold

A, B, REPULSION, DRAWS = np.float32(1.9), np.float32(0.8), 2.5, 64
"""Two places at a squared distance q attract as 1 / (1 + A q^B), which is UMAP's kernel at `min_dist=0`."""


def memberships(points: np.ndarray, count: int) -> csr_array:
    """Return UMAP's fuzzy graph. Before it is made symmetric, each row's weights add up to log2(count)."""
    distances, positions = neighbour_graph(points, count)
    beyond = distances[:, 1:] - distances[:, 1:2]
    beyond /= beyond.mean(axis=1, keepdims=True) + 1e-30
    log_width, step = np.full((len(points), 1), -2.0), 3.0
    for _ in range(14):  # Bisection.
        weights = np.exp(-beyond / np.exp(log_width))
        log_width += step * np.sign(np.log2(count) - weights.sum(axis=1, keepdims=True))
        step /= 2
    starts = np.arange(len(points) + 1) * (count - 1)
    graph = csr_array((weights.ravel(), positions[:, 1:].ravel(), starts), (len(points), len(points)))
    return csr_array(graph + graph.T - graph * graph.T)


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
        rng, count = np.random.default_rng(self.random_state), len(codes)
        points = half_whitened(principal(codes, 20)) if self.whiten else codes
        wanted = self.n_neighbors or int(np.clip(count**0.5 / 5, 7, 20))
        graph = memberships(points, max(min(wanted, count // 3), 3))
        totals = np.r_[0, graph.data.cumsum()]
        marks = totals[graph.indptr[:-1]] + np.outer((np.arange(DRAWS) + 0.5) / DRAWS, graph.sum(axis=1))
        neighbours = rng.permuted(graph.indices[np.searchsorted(totals, marks) - 1], axis=0)  # (draws, rows)
        places = self._start(points, graph, rng)  # (dimensions, rows)
        steps = self.steps or int(np.clip(count / 4, 600, 3_000))
        for step, rate in enumerate(np.linspace(1, 0, steps, endpoint=False, dtype=np.float32)):
            towards = places.take(neighbours[step % DRAWS], axis=1) - places
            squared = np.einsum("ij,ij->j", towards, towards) + 1e-6
            places += towards * np.minimum(4 * rate * B / (squared + squared ** (1 - B) / A), 0.6)
            away = places - places.take(rng.permutation(count), axis=1)
            squared = np.einsum("ij,ij->j", away, away) + 1e-3
            push = 2 * REPULSION * B / (squared * (1 + A * squared**B))
            places += away * (rate * np.minimum(push, 4 / np.sqrt(squared)))
        return np.ascontiguousarray(places.T)

    def _start(self, points: np.ndarray, graph: csr_array, rng: np.random.Generator) -> np.ndarray:
        """Return principal components, smoothed over the graph so that neighbours start together."""
        dimensions = int(self.n_components)
        places = rng.normal(0, 0.01, (len(points), dimensions))
        scores = principal(points, dimensions)
        places[:, : scores.shape[1]] += scores / (scores[:, 0].std() + 1e-30)
        walk = csr_array(graph / graph.sum(axis=1)[:, None])
        for _ in range(30):
            places = walk @ places
        places -= places.mean(axis=0)
        return np.ascontiguousarray(3 * places.T / (places.std(axis=0).max() + 1e-30), np.float32)
