"""The ensemble for long, bent clusters, which only the neighbour graph can follow."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array
from sklearn.cluster import KMeans

from deepclust.geometry.graph import merged_links, modularity
from deepclust.geometry.linkage import paris
from deepclust.geometry.mixtures import kmeans_cells
from deepclust.geometry.partitions import means, one_hot, renumbered
from deepclust.geometry.spaces import Space
from deepclust.rows import evenly
from deepclust.selection.ensembles.base import Ensemble

MAX_CELLS, ROWS_PER_CELL = 400, 5
MAX_VOTERS = 1_000
NEIGHBOURS = 11
DENSITY_FLOOR = 0.01
"""Links this sparse, against chance, are as good as none."""
VOTE_POWER = 2
MAX_LEAK, MAX_LEAK_RATIO = 0.07, 0.95
"""The graph is followed if at most this share of its links run between its clusters, and fewer than between
round ones. Among digits 1% to 7% do, and among broad topics or in one cloud over 12%.
"""
KMEANS_STARTS, KMEANS_ROWS = 6, 15_000
SMOOTHING_ROUNDS = 3


class CommunityEnsemble(Ensemble):
    """The cuts of one hierarchy, which `paris` builds on small cells of the embedding.

    A cut's vote is how far the density of links falls there, times the square of its modularity.

    Parameters
    ----------
    rival
        The ensemble of round clusters that this one is held against.
    """

    counts = (*range(2, 25), *range(26, 50, 3), *range(50, 151, 10))

    def __init__(self, space: Space, embedding: np.ndarray, rival: Ensemble) -> None:
        self.graph = space.nearest_rows(NEIGHBOURS)
        self.embedding = embedding
        self.rival = rival
        self.cells = kmeans_cells(embedding, min(MAX_CELLS, max(len(space) // ROWS_PER_CELL, 1)))
        self._links = self.graph.links(self.cells)
        merges = list(paris(self._links, means(embedding, self.cells)))[::-1]
        # By the number of clusters: each cell's cluster, and how densely the closest two are linked.
        self._cuts = [np.zeros(len(self._links), int)] * 2 + [clusters for clusters, _ in merges]
        self._densities = np.array([0, 0, *(density for _, density in merges)])
        first_rows = np.unique(self.cells, return_index=True)[1]
        self.voters = np.union1d(evenly(len(space), MAX_VOTERS), first_rows)

    @property
    def usual_counts(self) -> list[int]:
        return [count for count in super().usual_counts if count < len(self._links)]

    @cached_property
    def own_count(self) -> int:
        """The count that its votes choose, or 0 if there are too few rows for any."""
        if not self.usual_counts:
            return 0
        votes = self.votes(self.usual_counts)
        return int(votes.counts[votes.support().argmax()])

    def is_better(self) -> bool:
        """Say whether few links run between its own clusters, and fewer than between the rival's."""
        own_leak = self._leak(self._cut(self.own_count)) if self.own_count else 1
        return own_leak <= MAX_LEAK and own_leak < MAX_LEAK_RATIO * self._leak(
            self.rival.clusters(self.own_count)
        )

    def _leak(self, labels: np.ndarray) -> float:
        links = self.graph.links(self._smoothed(labels))
        return 1 - links.trace() / links.sum()

    def _modularity(self, labels: np.ndarray) -> float:
        return modularity(self.graph.links(labels))

    def _cut(self, count: int) -> np.ndarray:
        return self._cuts[min(count, len(self._links))][self.cells]

    def _partitions(self, count: int) -> list[np.ndarray]:
        return [self._cut(count)[self.voters]]

    def replicates(self, count: int) -> list[np.ndarray]:
        return [self.partitions(each)[0] for each in (max(count - 1, 2), count, count + 1)]

    def scores(self, partitions: list[np.ndarray]) -> np.ndarray:
        """Return each partition's modularity."""
        cells = self._first_voters
        return np.array([modularity(merged_links(self._links, each[cells])) for each in partitions]).clip(
            0.001
        )

    def weights(self, counts: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Each count takes the falls in density from there to the next count that is tried."""
        tried = np.unique(counts)
        following = np.r_[tried[1:], tried[-1] + 1][np.searchsorted(tried, counts)]
        logs = np.log(self._densities + DENSITY_FLOOR)
        falls = logs.take(following, mode="clip") - logs.take(counts, mode="clip")
        return falls.clip(1e-9) * scores**VOTE_POWER

    def clusters(self, count: int) -> np.ndarray:
        """Return the cut at its own count.

        At another, k-means and the rival compete with the cut by modularity.
        """
        if count == self.own_count:
            return self._smoothed(self._cut(count))
        fitted_on = self.embedding[evenly(len(self.embedding), KMEANS_ROWS)]
        kmeans = KMeans(count, n_init=KMEANS_STARTS, random_state=0).fit(fitted_on)
        found = [self._cut(count), renumbered(kmeans.predict(self.embedding)), self.rival.clusters(count)]
        return max(map(self._smoothed, found), key=lambda labels: (labels.max(), self._modularity(labels)))

    def _smoothed(self, labels: np.ndarray) -> np.ndarray:
        """Move each row to the cluster that has most of its links, which mends a cell that straddles two."""
        for _ in range(SMOOTHING_ROUNDS):
            labels = renumbered((self._neighbours @ one_hot(labels)).argmax(axis=1))
        return labels

    @cached_property
    def _neighbours(self) -> csr_array:
        links = self.graph.adjacency()
        return csr_array(links + links.T + eye_array(len(self.graph), dtype=np.float32) / 2)

    @cached_property
    def _first_voters(self) -> np.ndarray:
        """A voter in each cell."""
        return np.unique(self.cells[self.voters], return_index=True)[1]

    @property
    def proxies(self) -> np.ndarray:
        return self._first_voters[self.cells]
