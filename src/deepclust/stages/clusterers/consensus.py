"""The clusterer that tries many methods, for tables. How it picks among them is ours."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from deepclust.geometry.mixtures import full_mixture, lloyd, tied_mixture
from deepclust.geometry.neighbours import NeighbourIndex, neighbour_graph
from deepclust.geometry.partitions import (
    adjusted_rand_indices,
    means,
    members_of,
    one_hot,
    renumbered,
    silhouettes,
)
from deepclust.geometry.ward import WardTree
from deepclust.rows import flat
from deepclust.selection.candidates import CandidatePartitions
from deepclust.selection.valleys import NEIGHBOURS, link_counts, merge_by_density
from deepclust.settings import Count
from deepclust.stages.clusterers.base import Clusterer, Clustering
from deepclust.stages.manifolds.forces import Forces


def normalised_cut(labels: np.ndarray, positions: np.ndarray) -> float:
    """Return the sum, over clusters, of the share of their links to neighbours that leave them (Shi and Malik
    2000).
    """
    links = link_counts(labels, positions)
    return float((1 - links.diagonal() / links.sum(axis=1)).sum())


def merged_down_to(points: np.ndarray, labels: np.ndarray, positions: np.ndarray, count: int) -> np.ndarray:
    """Join the two most linked clusters, or else the two nearest, until there are `count`."""
    while labels.max() >= count:
        links = link_counts(labels, positions)
        centres = means(points, labels)
        gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
        ties = links / np.minimum.outer(links.sum(axis=1), links.sum(axis=1)) + 1e-6 / (1 + gaps)
        first, second = np.unravel_index(np.triu(ties, 1).argmax(), ties.shape)
        labels = renumbered(np.where(labels == second, first, labels))
    return labels


def split_up_to(points: np.ndarray, labels: np.ndarray, positions: np.ndarray, count: int) -> np.ndarray:
    """Halve the cluster whose halving cuts least, until there are `count`. It is for a few more only."""
    for new in range(labels.max() + 1, min(count, labels.max() + 6)):
        options = [labels]
        for rows in (rows for rows in members_of(labels) if len(rows) > 3):
            options.append(labels.copy())
            options[-1][rows[lloyd(points[rows], WardTree(points[rows]).cut(2)) == 1]] = new
        labels = min(options, key=lambda each: (-each.max(), normalised_cut(each, positions)))
    return labels


class Consensus(Clusterer):
    """Tries k-means, mixtures, Ward's method and the layout, on two scalings of the columns.

    In up to three dimensions it keeps the partition that cuts the graph of neighbours least. In more, where
    classes overlap and that judge fails, it keeps what the partitions have in common.

    Parameters
    ----------
    max_rows
        The most rows that it is fitted on.
    """

    max_rows: Count = 3_000

    def cluster(self, candidates: CandidatePartitions) -> Clustering:
        """Return the sample's clusters. New rows are labelled among the codes."""
        return Clustering(self._labels(candidates), self.n_clusters, labels_by="codes")

    def _labels(self, candidates: CandidatePartitions) -> np.ndarray:
        rows, subsample = candidates.subsample(self.max_rows, self.random_state or 0)
        labels = (
            self._least_normalised_cut(subsample)
            if subsample.is_low_dimensional
            else self._consensus(subsample)
        )
        if not subsample.is_low_dimensional and subsample.deep_groups.max() + 1 == self.n_clusters:
            # Deep valleys may part so many groups by coincidence, with several classes in the largest.
            by_valleys, in_common = subsample.silhouette_scores([subsample.deep_groups, labels])
            if by_valleys >= in_common or subsample.groups.max() == subsample.deep_groups.max() == 1:
                labels = subsample.deep_groups
        if not subsample.is_low_dimensional and len(rows) >= 1_000:
            # With enough rows, a layout that shows islands knows their shapes better than any Gaussian.
            islands = lloyd(candidates.embedding_scores, self._kmeans(candidates.embedding_scores))
            scores = (
                silhouettes(subsample.embedding_scores, [islands[rows]])[0],
                adjusted_rand_indices([islands[rows], labels])[0, 1],
            )
            if (
                min(scores) > 0.7
                and labels is not subsample.deep_groups
                and islands.max() + 1 == self.n_clusters
            ):
                return islands
        if labels.max() + 1 < self.n_clusters:  # Too few distinct rows for the others to fill every cluster.
            return self._kmeans(flat(candidates.codes))
        if subsample is candidates:
            return labels
        return labels[NeighbourIndex(candidates.scalings[0][rows]).closest(candidates.scalings[0])]

    def _kmeans(self, points: np.ndarray) -> np.ndarray:
        restarts = 6 if self.n_clusters <= 30 else 2
        kmeans = KMeans(self.n_clusters, n_init=restarts, random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return renumbered(kmeans.fit_predict(points))

    def _second_layout(self, points: np.ndarray, layout: Forces) -> np.ndarray:
        embedding_scores = layout.fit_transform(points).astype(np.float64) if len(points) > 10 else points
        return lloyd(embedding_scores, WardTree(embedding_scores).cut(self.n_clusters), 3)

    def _consensus(self, candidates: CandidatePartitions) -> np.ndarray:
        """Return k-means' clusters of all the partitions' indicators (Topchy, Jain and Punch 2005)."""
        layout = Forces(
            n_neighbors=15, whiten=not candidates.space.is_weighted, random_state=self.random_state
        )
        second = self._second_layout(candidates.scalings[-1], layout)
        found = [
            *candidates.partitions(self.n_clusters, 30),
            second,
            tied_mixture(candidates.scalings[-1], second, 30),
        ]
        return self._kmeans(np.hstack([one_hot(labels) for labels in found]))

    def _least_normalised_cut(self, candidates: CandidatePartitions) -> np.ndarray:
        """Return whichever of many partitions, of any shape, cuts the neighbour graph least."""
        points = candidates.scalings[0]
        count = self.n_clusters
        distances, positions = neighbour_graph(points, NEIGHBOURS + 1)
        # A sparse cluster's rows have neighbours in a dense one. Such links are dropped.
        positions = np.where(distances <= 1.5 * distances[positions, -1], positions, positions[:, :1])
        starts = [self._kmeans(points), lloyd(points, WardTree(points).cut(count))]
        shaped = [
            candidates.groups,
            *(merge_by_density(points, *scale) for scale in ((6, 3), (8, 2), (12, 1.5))),
        ]
        shaped = [
            merged_down_to(points, labels, positions, count)
            for labels in shaped
            if labels.max() < 3 * count + 20
        ]
        shaped += [
            self._second_layout(points, Forces(n_neighbors=size, random_state=self.random_state))
            for size in (7, 15)
        ]
        if 0 < candidates.groups.max() < count:
            shaped.append(split_up_to(points, candidates.groups, positions, count))
        mixtures = [full_mixture(points, labels, 30, ridge=1e-4) for labels in (*starts, shaped[0])]

        def cut(labels: np.ndarray) -> float:
            """At two scales: thin arms that lie side by side are parted only among the nearest few."""
            return float(np.prod([normalised_cut(labels, positions[:, :size]) + 0.01 for size in (5, None)]))

        # A boundary that winds between single rows cuts a little less by luck, so smooth ones get a start.
        found = [(0.5 * cut(labels), labels) for labels in mixtures]
        found += [(cut(labels), labels) for labels in (*shaped, *starts)]
        return min(found, key=lambda each: (count - each[1].max(), each[0]))[1]
