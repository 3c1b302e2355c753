"""Exact nearest neighbours, and placing new rows by them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np

from deepclust.memo import built_once
from deepclust.progress import track
from deepclust.rows import flat
from deepclust.settings import Settings

CHUNK_ROWS = 16_384
BLOCK_VALUES = 500_000
"""So many distances are worked out at a time, which keeps them in the processor's cache."""
FIRST_TRIED, GROWTH = 64, 4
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
        self.squares = np.square(self.points).sum(axis=1)

    def chunks(self, rows: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield, some rows at a time, the distances to and the positions of their `count` nearest points."""
        count = min(count, len(self.points))
        for squares, offsets in self._blocks(rows, slice(None)):
            if count == 1:
                positions = squares.argmin(axis=1, keepdims=True)
            else:
                positions = squares.argpartition(count - 1, axis=1)[:, :count]
            nearest = np.take_along_axis(squares, positions, axis=1) + offsets
            order = nearest.argsort(axis=1)
            distances = np.sqrt(np.take_along_axis(nearest, order, axis=1).clip(0))
            yield distances, np.take_along_axis(positions, order, axis=1)

    def _blocks(
        self, rows: np.ndarray, points: slice | np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield |p|² - 2 x·p for some rows x and these points p, and the |x|² that makes that |x - p|²."""
        scaled = -2 * self.points[points].T
        size = max(BLOCK_VALUES // max(scaled.shape), 1)
        for start in track(range(0, len(rows), size)):
            queries = flat(rows[start : start + size]) - self.centre
            squares = queries @ scaled
            squares += self.squares[points]
            yield squares, np.einsum("ij,ij->i", queries, queries)[:, None]

    def has_within(self, rows: np.ndarray, radius: float, count: int = 1) -> np.ndarray:
        """Return True for each row that has `count` points within the radius.

        Most rows have them among the first few points, and only the others are compared with more.
        """
        n_within = np.zeros(len(rows), int)
        open_rows = np.arange(len(rows))
        start = 0
        stop = FIRST_TRIED * count
        while start < len(self.points) and len(open_rows):
            blocks = self._blocks(rows if start == 0 else rows[open_rows], self._spread[start:stop])
            found = [np.count_nonzero(squares <= radius**2 - offsets, axis=1) for squares, offsets in blocks]
            n_within[open_rows] += np.concatenate(found)
            open_rows = open_rows[n_within[open_rows] < count]
            start, stop = stop, GROWTH * stop
        return n_within >= count

    @cached_property
    def _spread(self) -> np.ndarray:
        """An order of the points in which the first few lie all over the data."""
        return np.random.default_rng(0).permutation(len(self.points))

    def nearest(self, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the same for all rows at once."""
        distances, positions = zip(*self.chunks(rows, count), strict=True)
        return np.concatenate(distances), np.concatenate(positions)

    def closest(self, rows: np.ndarray) -> np.ndarray:
        """Return the position of each row's nearest point."""
        return self.nearest(rows, 1)[1][:, 0]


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
