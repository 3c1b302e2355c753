"""The graph that links each row to its nearest rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from deepclust.geometry.mixtures import kmeans_cells
from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import means, members_of, one_hot
from deepclust.progress import track
from deepclust.rows import flat

MAX_TREE_DIMENSIONS = 6
"""In so few dimensions a k-d tree is quicker than comparing every two rows."""
MAX_EXACT_ROWS = 10_000
CELL_ROWS, PROBED_CELLS = 300, 6
"""With these, the approximate search finds 97% of the true neighbours among MNIST's 70,000 images."""
BISECTIONS = 14


@dataclass(frozen=True)
class NeighbourGraph:
    """Each row's nearest rows, the nearest first. That is the row itself, or a copy of it.

    Attributes
    ----------
    distances, positions
        (rows, neighbours): how far they are, and which they are.
    """

    distances: np.ndarray
    positions: np.ndarray

    def __len__(self) -> int:
        return len(self.positions)

    def first(self, count: int) -> Self:
        """Return the graph of the `count` nearest, a row itself included."""
        return type(self)(self.distances[:, :count], self.positions[:, :count])

    def adjacency(self, weights: np.ndarray | None = None) -> csr_array:
        """Return the (rows, rows) links to other rows, which weigh 1 unless they have `weights`."""
        others = self.positions[:, 1:]
        weights = np.ones(others.shape, np.float32) if weights is None else weights
        starts = np.arange(len(self) + 1) * others.shape[1]
        return csr_array((weights.ravel(), others.ravel(), starts), (len(self), len(self)))

    def memberships(self) -> csr_array:
        """Return UMAP's fuzzy graph (McInnes et al. 2018).

        A link weighs w = exp(-(d - ρ) / σ), where ρ is the distance to the nearest neighbour, and σ makes a
        row's weights add up to log2(neighbours). The two directions are then joined as w + wᵀ - w wᵀ.
        """
        total = np.log2(self.positions.shape[1])
        beyond_nearest = self.distances[:, 1:] - self.distances[:, 1:2]
        beyond_nearest /= beyond_nearest.mean(axis=1, keepdims=True) + 1e-30
        log_sigma = np.full((len(self), 1), -2.0)
        step = 3.0
        for _ in range(BISECTIONS):
            weights = np.exp(-beyond_nearest / np.exp(log_sigma))
            log_sigma += step * np.sign(total - weights.sum(axis=1, keepdims=True))
            step /= 2
        directed = self.adjacency(weights)
        return csr_array(directed + directed.T - directed * directed.T)

    def links(self, labels: np.ndarray) -> np.ndarray:
        """Return, for every two clusters, how many links run between them.

        One within a cluster counts twice.
        """
        count = labels.max() + 1
        pairs = labels[:, None] * count + labels[self.positions[:, 1:]]
        links = np.bincount(pairs.ravel(), minlength=count**2).reshape(count, count)
        return links + links.T


def merged_links(links: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Return the counts of links between groups, once the groups are joined into these clusters."""
    indicators = one_hot(clusters).astype(np.float64)
    return indicators.T @ links @ indicators


def modularity(links: np.ndarray) -> float:
    """Return the share of links within clusters, less what chance gives (Newman and Girvan 2004)."""
    shares = links / links.sum()
    return float(shares.trace() - np.square(shares.sum(axis=1)).sum())


def normalised_cut(links: np.ndarray) -> float:
    """Return the sum, over clusters, of the share of their links that leave them (Shi and Malik 2000)."""
    return float((1 - links.diagonal() / links.sum(axis=1)).sum())


def neighbour_graph(rows: np.ndarray, count: int) -> NeighbourGraph:
    """Return the graph of each row's `count` nearest. It is exact, unless the rows are many and wide."""
    points = flat(rows)
    count = min(count, len(points))
    if points.shape[1] <= MAX_TREE_DIMENSIONS:
        return NeighbourGraph(*KDTree(points).query(points, list(range(1, count + 1))))
    if len(points) <= MAX_EXACT_ROWS or count > CELL_ROWS / PROBED_CELLS:
        return NeighbourGraph(*NeighbourIndex(points).nearest(points, count))
    return _approximate_graph((points - points.mean(axis=0)).astype(np.float32), count)


def _approximate_graph(points: np.ndarray, count: int) -> NeighbourGraph:
    """Compare each row only with those in the nearest few cells (Jégou et al. 2011)."""
    cells = kmeans_cells(points, len(points) // CELL_ROWS)
    centres = means(points, cells)
    n_probed = min(PROBED_CELLS, len(centres))
    probed = NeighbourIndex(centres).nearest(points, n_probed)[1]  # (rows, probes)

    # Each probe finds its own nearest. A cell of too few rows leaves some places at infinity.
    squares = np.full((probed.size, count), np.inf, np.float32)
    positions = np.zeros((probed.size, count), np.int32)
    members = members_of(cells)
    for cell, probes in enumerate(track(members_of(probed.ravel()))):
        queries = points[probes // n_probed] - centres[cell].astype(np.float32)
        stored = points[members[cell]] - centres[cell].astype(np.float32)
        block = queries @ (-2 * stored.T)
        block += np.square(stored).sum(axis=1)
        n_found = min(count, len(stored))
        nearest = block.argpartition(n_found - 1, axis=1)[:, :n_found]
        own_squares = np.square(queries).sum(axis=1, keepdims=True)
        squares[probes, :n_found] = np.take_along_axis(block, nearest, axis=1) + own_squares
        positions[probes, :n_found] = members[cell][nearest]

    squares = squares.reshape(len(points), -1)
    order = squares.argsort(axis=1)[:, :count]
    distances = np.sqrt(np.take_along_axis(squares, order, axis=1).clip(0), dtype=np.float64)
    positions = np.take_along_axis(positions.reshape(len(points), -1), order, axis=1).astype(np.int64)
    lacking = np.flatnonzero(np.isinf(distances[:, -1]))
    if len(lacking):
        distances[lacking], positions[lacking] = NeighbourIndex(points).nearest(points[lacking], count)
    return NeighbourGraph(distances, positions)
