"""Ward's hierarchy (Ward 1963)."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import renumbered
from deepclust.rows import sample

MAX_ROWS = 3_000
"""The tree's time and memory grow with the square of its rows."""


class WardTree:
    """Ward's tree of a sample. Every other row goes with its nearest row of the sample."""

    def __init__(self, points: np.ndarray) -> None:
        rows = sample(len(points), MAX_ROWS, seed=0)
        self.merges = linkage(points[rows], "ward")
        self.leaves = rows if len(rows) == len(points) else NeighbourIndex(points[rows]).closest(points)

    def cut(self, count: int) -> np.ndarray:
        """Return the labels of at most `count` clusters."""
        return renumbered(fcluster(self.merges, count, "maxclust")[self.leaves])

    def elbows(self, fewest: int, most: int, count: int) -> list[int]:
        """Return the `count` numbers of clusters k with the largest √k log(h(k - 1) / h(k)).

        Here h(k) is the height of the merge that leaves k clusters. The factor √k is ours: heights lie closer
        together further down the tree.
        """
        heights = self.merges[::-1, 2] + 1e-12 * self.merges[-1, 2] + 1e-300
        counts = np.arange(max(fewest, 2), min(most, len(heights)) + 1)
        drops = np.log(heights[counts - 2] / heights[counts - 1]) * np.sqrt(counts)
        return counts[np.argsort(-drops, kind="stable")[:count]].tolist()
