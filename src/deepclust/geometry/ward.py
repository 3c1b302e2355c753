"""Ward's hierarchy (Ward 1963)."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from deepclust.geometry.mixtures import nearest_centres
from deepclust.geometry.partitions import renumbered, squared_distances
from deepclust.rows import evenly

MAX_ROWS = 3_000
"""The tree's time and memory grow with the square of its rows."""
SAME_HEIGHT = 1e-6
"""A merge under this share of the highest joins copies, whose distance is rounding alone."""


class WardTree:
    """Ward's tree of these `rows`, or of at most `max_rows`.

    Every other row goes with the nearest of them.
    """

    def __init__(
        self, points: np.ndarray, max_rows: int = MAX_ROWS, *, rows: np.ndarray | None = None
    ) -> None:
        rows = evenly(len(points), max_rows) if rows is None else rows
        distances = np.sqrt(squareform(squared_distances(points[rows]), checks=False))
        self.merges = linkage(distances, "ward") if len(rows) > 1 else np.zeros((0, 4))
        self.leaves = rows if len(rows) == len(points) else nearest_centres(points, points[rows])

    def cut(self, count: int) -> np.ndarray:
        """Return the labels of `count` clusters, or of fewer if there are fewer distinct rows."""
        n_leaves = len(self.merges) + 1
        heights = self.merges[:, 2]
        n_merges = max(n_leaves - count, int((heights <= SAME_HEIGHT * heights.max(initial=0)).sum()))
        parents = np.arange(n_leaves + n_merges)
        parents[self.merges[:n_merges, :2].astype(int)] = n_leaves + np.arange(n_merges)[:, None]
        for _ in range(int(n_merges).bit_length()):  # Each round doubles how far up a node points.
            parents = parents[parents]
        return renumbered(parents[self.leaves])

    def elbows(self, fewest: int, most: int, count: int) -> list[int]:
        """Return the `count` numbers of clusters k with the largest √k log(h(k - 1) / h(k)).

        Here h(k) is the height of the merge that leaves k clusters. The factor √k is ours: heights lie closer
        together further down the tree.
        """
        heights = self.merges[::-1, 2] + SAME_HEIGHT * self.merges[:, 2].max(initial=0) + 1e-300
        counts = np.arange(max(fewest, 2), min(most, len(heights)) + 1)
        drops = np.log(heights[counts - 2] / heights[counts - 1]) * np.sqrt(counts)
        return counts[np.argsort(-drops, kind="stable")[:count]].tolist()
