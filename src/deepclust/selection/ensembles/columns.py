"""The ensemble for a table's own columns, whose scales are open to question."""

from functools import cached_property

import numpy as np

from deepclust.geometry.columns import by_range, by_range_and_dependence, dithered, ranks_of, repeat_weights
from deepclust.geometry.mixtures import full_mixture, lloyd, tied_mixture
from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import indicators_of, renumbered, silhouettes
from deepclust.geometry.projections import half_whitened, pca_scores
from deepclust.geometry.spaces import Space
from deepclust.geometry.spectral import spectral_clusters, spectral_coordinates
from deepclust.geometry.ward import WardTree
from deepclust.rows import evenly
from deepclust.selection.ensembles.base import Ensemble

MAX_ROWS, MAX_VOTERS, TREE_ROWS = 3_000, 1_000, 1_000
DIMENSIONS, WHITENED_DIMENSIONS, FULL_MIXTURE_DIMENSIONS = 30, 20, 10
MAX_SPECTRAL_CLUSTERS = 50
ROWS_PER_NEIGHBOUR = 5
VOTE_STEPS, FINAL_STEPS = 8, 20
"""The steps of k-means or EM in a partition that only votes, and in one that makes the clusters."""
VOTE_POWER = 2
RESCALINGS = (by_range_and_dependence, by_range, ranks_of)


class Scaling:
    """A table's principal scores under one scaling of its columns, and five methods that partition them."""

    def __init__(self, columns: np.ndarray, *, whiten: bool) -> None:
        self.space = Space(pca_scores(columns, DIMENSIONS).astype(np.float32))
        self.whitened = (
            half_whitened(self.space.values[:, :WHITENED_DIMENSIONS]) if whiten else self.space.values
        )
        self.tree = WardTree(self.whitened, TREE_ROWS)
        self._coordinates = np.zeros((len(columns), 0), np.float32)

    def partitions(self, count: int, rows: np.ndarray, steps: int) -> list[np.ndarray]:
        """Return these rows' clusters by k-means, by spectral clustering, and by mixtures from those."""
        scores = self.space.values[rows]
        kmeans = lloyd(self.whitened[rows], renumbered(self.tree.cut(count)[rows]), steps)
        found = [
            kmeans,
            tied_mixture(scores, kmeans, steps),
            full_mixture(scores[:, :FULL_MIXTURE_DIMENSIONS], kmeans, steps // 2),
        ]
        if count <= min(MAX_SPECTRAL_CLUSTERS, len(rows) // ROWS_PER_NEIGHBOUR):
            spectral = spectral_clusters(self._spectral_coordinates(count)[rows], count)
            found += [spectral, tied_mixture(scores, spectral, steps)]
        return found

    def _spectral_coordinates(self, count: int) -> np.ndarray:
        if self._coordinates.shape[1] < count:
            graph = self.space.graph.first(max(len(self.space) // ROWS_PER_NEIGHBOUR, 3))
            self._coordinates = spectral_coordinates(graph, max(count, *ColumnEnsemble.counts))
        return self._coordinates


class ColumnEnsemble(Ensemble):
    """Five methods, each under the columns' own scales and under three others.

    No method is best on most tables, and what they have in common is better than each (Topchy, Jain and
    Punch 2005). Nothing in it is random.
    """

    counts = (2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24)

    def __init__(self, space: Space, max_rows: int = MAX_ROWS) -> None:
        self.space = space
        self.rows = evenly(len(space), max_rows)
        self._voting = evenly(len(self.rows), MAX_VOTERS)
        self.voters = self.rows[self._voting]

    @cached_property
    def scalings(self) -> list[Scaling]:
        """The scalings in use. The user's weights settle the question, and leave one."""
        columns = self.space.values[self.rows]
        if self.space.is_weighted:
            return [Scaling(columns, whiten=False)]
        rescaled = [rescale(columns) * self._repeat_weights for rescale in RESCALINGS]
        return [Scaling(each, whiten=True) for each in (columns, *rescaled)]

    @cached_property
    def _repeat_weights(self) -> np.ndarray:
        return repeat_weights(self.space.values[self.rows])

    def _partitions(self, count: int) -> list[np.ndarray]:
        return [
            labels for each in self.scalings for labels in each.partitions(count, self._voting, VOTE_STEPS)
        ]

    def scores(self, partitions: list[np.ndarray]) -> np.ndarray:
        """Return the mean silhouette under two scalings.

        The columns are dithered first, or each combination of categories would be a perfect cluster.
        """
        blurred = dithered(self.space.values[self.voters], seed=0)
        spaces = [pca_scores(blurred, WHITENED_DIMENSIONS)]
        if not self.space.is_weighted:
            rescaled = by_range_and_dependence(blurred) * self._repeat_weights
            spaces.append(half_whitened(pca_scores(rescaled, WHITENED_DIMENSIONS)))
        return np.mean([silhouettes(points, partitions) for points in spaces], axis=0).clip(0.001)

    def weights(self, counts: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (scores / scores.max()) ** VOTE_POWER

    def likely_counts(self, fewest: int, most: int) -> list[int]:
        return self.scalings[0].tree.elbows(fewest, most, 1)

    def clusters(self, count: int) -> np.ndarray:
        """Return k-means' clusters of all the partitions' indicators."""
        indicators, _ = indicators_of(self._final_partitions(count))
        return self._extended(lloyd(indicators, WardTree(indicators, TREE_ROWS).cut(count)))

    def _final_partitions(self, count: int) -> list[np.ndarray]:
        rows = np.arange(len(self.rows))
        return [labels for each in self.scalings for labels in each.partitions(count, rows, FINAL_STEPS)]

    def _extended(self, labels: np.ndarray) -> np.ndarray:
        """Return the whole sample's labels, from those of the rows that were partitioned."""
        return labels[self._nearest_among(self.rows)]

    @cached_property
    def proxies(self) -> np.ndarray:
        return self._nearest_among(self.voters)

    def _nearest_among(self, rows: np.ndarray) -> np.ndarray:
        if len(rows) == len(self.space):
            return rows
        return NeighbourIndex(self.space.values[rows]).closest(self.space.values)
