"""The clusterer that keeps what many methods have in common."""

import warnings

from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from deepclust.geometry.partitions import renumbered
from deepclust.rows import flat
from deepclust.selection.candidates import CandidatePartitions
from deepclust.settings import Count
from deepclust.stages.clusterers.base import Clusterer, Clustering


class Consensus(Clusterer):
    """Takes its clusters from the ensemble that also chooses their number.

    For a table, that is what k-means, spectral clustering and mixtures have in common, under two scalings of
    the columns. In up to three dimensions it is whichever partition cuts the neighbour graph least. On a
    manifold it is k-means, unless the graph shows that the clusters are bent.

    Parameters
    ----------
    max_rows
        The most rows of a table that are partitioned. Each other row goes with the nearest of them.
    """

    max_rows: Count = 3_000

    follows_graph = True

    def cluster(self, candidates: CandidatePartitions) -> Clustering:
        """Return the sample's clusters. New rows are labelled among the codes."""
        labels = candidates.clusters(self.n_clusters)
        if (
            labels.max() + 1 != self.n_clusters
        ):  # The clusters asked for need rows that the ensemble left out.
            kmeans = KMeans(self.n_clusters, n_init=1, random_state=self.random_state)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                labels = renumbered(kmeans.fit_predict(flat(candidates.codes)))
        return Clustering(labels, self.n_clusters, labels_by="codes")
