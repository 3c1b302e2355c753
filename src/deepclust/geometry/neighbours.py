"""Exact nearest neighbours, and placing new rows by them."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from deepclust.memo import built_once
from deepclust.progress import track
from deepclust.rows import flat
from deepclust.settings import Settings

CHUNK_ROWS, CHUNK_VALUES = 16_384, 16_384 * 512
"""Rows are searched for this many at a time, or fewer if they are wide."""
MAX_DIRECT_PAIRS = 20_000
"""For no more pairs than this, starting scikit-learn's search takes longer than comparing them all."""
TIE_BREAK = 1e-9
SAME_POINT = 1e-4
"""A neighbour that is this much nearer than the farthest one is the row itself, but for rounding."""


class NeighbourIndex:
    """Exact search among some points, by Euclidean distance."""

    def __init__(self, points: np.ndarray) -> None:
        points = flat(points).astype(np.float64)
        self.centre = points.mean(axis=0)
        # A fixed nudge breaks ties the same way however the search is split over rows and threads.
        nudge = TIE_BREAK * points.std() * np.random.default_rng(0).standard_normal((len(points), 1))
        self.points = points - self.centre + nudge
        self.search = NearestNeighbors(algorithm="brute").fit(self.points)

    def chunks(self, rows: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield, some rows at a time, the distances to and the positions of their `count` nearest points."""
        size = max(1, min(CHUNK_ROWS, CHUNK_VALUES // len(self.centre)))
        count = min(count, len(self.points))
        for start in track(range(0, len(rows), size)):
            queries = flat(rows[start : start + size]) - self.centre
            if len(queries) * len(self.points) > MAX_DIRECT_PAIRS:
                yield self.search.kneighbors(queries, count)
            else:
                distances = cdist(queries, self.points)
                positions = distances.argsort(axis=1)[:, :count]
                yield np.take_along_axis(distances, positions, axis=1), positions

    def nearest(self, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the same for all rows at once."""
        distances, positions = zip(*self.chunks(rows, count), strict=True)
        return np.concatenate(distances), np.concatenate(positions)

    def closest(self, rows: np.ndarray) -> np.ndarray:
        """Return the position of each row's nearest point."""
        return self.nearest(rows, 1)[1][:, 0]


def neighbour_graph(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances to and the positions of each row's `count` nearest rows, itself first."""
    return NeighbourIndex(rows).nearest(rows, count)


class StoredPoints(Settings):
    """A fitted object that searches among its `rows_`."""

    @built_once
    def index(self) -> NeighbourIndex:
        """Return the search."""
        return NeighbourIndex(vars(self)["rows_"])


class NeighbourInterpolation(StoredPoints):
    """Gives a row a weighted mean of the values of its nearest stored points.

    A point at distance d weighs (1 / d - 1 / R)², where R is the distance to the first neighbour that is left
    out (Franke and Little's modification of Shepard's method). So a stored point gets its own values back. If
    the points have `clusters`, only those of the nearest one's count, so that no row is put in the empty
    space between two clusters.
    """

    n_neighbors: int = 5

    def fit(self, rows: np.ndarray, values: np.ndarray, clusters: np.ndarray | None = None) -> Self:
        """Store the points with their (points, dimensions) values."""
        self.rows_ = flat(rows)
        self.values_ = values
        self.clusters_ = clusters
        return self

    def transform(self, rows: np.ndarray) -> np.ndarray:
        """Return (rows, dimensions) values."""
        placed = []
        for distances, positions in self.index().chunks(rows, self.n_neighbors + 1):
            relative = distances / (distances[:, -1:] + 1e-300)
            weights = np.square(1 / (relative + 1e-12) - 1) + 1e-12
            weights[relative[:, 0] < SAME_POINT, 1:] = 0
            if self.clusters_ is not None:
                weights *= self.clusters_[positions] == self.clusters_[positions[:, :1]]
            weights /= weights.sum(axis=1, keepdims=True)
            placed.append(np.einsum("rn,rnv->rv", weights, self.values_[positions]).astype(np.float32))
        return np.concatenate(placed)
