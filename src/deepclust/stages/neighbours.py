"""Nearest neighbours among stored rows, and placing new rows by them."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from deepclust.progress import track
from deepclust.rows import flat, hashes
from deepclust.settings import Settings

CHUNK = 16_384


def nearest(stored: np.ndarray, rows: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, a chunk of rows at a time, the distances to and positions of their nearest stored rows."""
    stored = flat(stored).astype(np.float64)
    centre = stored.mean(axis=0)
    # A fixed nudge breaks ties the same way however the search is split over rows and threads.
    nudge = 1e-9 * stored.std() * np.random.default_rng(0).standard_normal((len(stored), 1))
    index = NearestNeighbors(n_neighbors=min(count, len(stored)), algorithm="brute")
    index.fit(stored - centre + nudge)
    size = max(1, min(CHUNK, CHUNK * 512 // stored.shape[1]))
    for start in track(range(0, len(rows), size)):
        yield index.kneighbors(flat(rows[start : start + size]) - centre)


def neighbour_graph(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's `count` nearest rows, itself first: (distances, positions)."""
    distances, positions = map(np.concatenate, zip(*nearest(rows, rows, count), strict=True))
    return distances, positions


class Placement(Settings):
    """Give a row the average of what its nearest stored rows have, the nearer weighing more.

    A stored row gets its own values back. Weights are Franke and Little's, (1 / d - 1 / R)², where R is
    the distance to the first neighbour left out, so the result is continuous in the row.
    """

    n_neighbors: int = 5

    def fit(self, rows: np.ndarray, values: np.ndarray) -> Self:
        self.rows_, self.values_ = flat(rows), values
        return self

    def transform(self, rows: np.ndarray) -> np.ndarray:
        stored, first = np.unique(hashes(self.rows_), return_index=True)
        match = pd.Index(stored).get_indexer(hashes(rows))
        placed = self.values_[first[match]]
        if (new := match < 0).any():  # Stored rows skip the search, which is most of the cost of a fit.
            placed[new] = self._interpolated(rows if new.all() else rows[new])
        return placed

    def _interpolated(self, rows: np.ndarray) -> np.ndarray:
        placed = []
        for distances, positions in nearest(self.rows_, rows, self.n_neighbors + 1):
            relative = distances / (distances[:, -1:] + 1e-300)
            weights = np.square(1 / (relative + 1e-12) - 1) + 1e-12
            weights[relative[:, 0] < 1e-4, 1:] = 0  # The row itself, but for rounding.
            weights /= weights.sum(axis=1, keepdims=True)
            placed.append(np.einsum("rn,rnv->rv", weights, self.values_[positions]).astype(np.float32))
        return np.concatenate(placed)
