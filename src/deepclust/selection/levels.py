"""One hierarchy around a fit's clusters, and the few levels of it that are worth showing.

Two rows are as close as the ensemble's partitions often put them together (Fred and Jain 2005). The hierarchy
is Ward's under that distance. How its levels are picked is ours.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import coo_array

from deepclust.geometry.linkage import constrained_ward
from deepclust.geometry.mixtures import nearest_centres
from deepclust.geometry.partitions import (
    adjusted_rand_indices,
    indicators_of,
    means,
    one_hot,
    renumbered,
    squared_distances,
)
from deepclust.geometry.ward import WardTree
from deepclust.rows import MIN_SHARED, flat
from deepclust.selection.ensembles.base import Ensemble

USEFUL_COUNTS = range(4, 9)
"""A person can act on so many clusters, so one level always has them."""
MIN_LEAVES, LEAVES_PER_CLUSTER = 24, 2
MIN_STEP = 1.4
"""A level has at least this many times the clusters of the one above it."""
SPACED_STEPS = (2, 1 / 2, 4)
MATCH_POWER = 3
"""One level that many partitions match exactly is worth more than two that lie to either side of it."""
TREE_ROWS = 1_000


@dataclass(frozen=True)
class Leaves:
    """The smallest parts of the hierarchy, each within one of the clusterer's clusters.

    Attributes
    ----------
    labels
        The leaf of each row of the sample, or -1 for noise.
    parents
        Each leaf's cluster.
    centres
        Each leaf's mean indicators of the ensemble's clusters.
    """

    labels: np.ndarray
    parents: np.ndarray
    centres: np.ndarray

    @classmethod
    def whole(cls, clusters: np.ndarray, n_clusters: int) -> Self:
        """Return each cluster as one leaf, for a fit that wants no hierarchy."""
        return cls(clusters, np.arange(n_clusters), np.zeros((n_clusters, 1)))

    @classmethod
    def find(cls, ensemble: Ensemble, clusters: np.ndarray, n_clusters: int) -> Self:
        """Cut each of the sample's `clusters` where the ensemble's finer partitions do."""
        n_leaves = min(max(MIN_LEAVES, LEAVES_PER_CLUSTER * n_clusters), len(clusters) // MIN_SHARED)
        indicators, _ = indicators_of(_partitions(ensemble, n_leaves))
        apart = np.sqrt(indicators.size, dtype=np.float32)  # No merge within a cluster costs as much.
        with_clusters = np.hstack([indicators, apart * one_hot(clusters[ensemble.voters] + 1)])
        pieces = WardTree(with_clusters, TREE_ROWS).cut(max(n_leaves, 1))[ensemble.proxies]

        labels = np.full(len(clusters), -1)
        parents: list[int] = []
        for cluster in range(n_clusters):
            rows = np.flatnonzero(clusters == cluster)
            own = _without_slivers(pieces[rows], ensemble.proxies[rows], indicators) if len(rows) else rows
            labels[rows] = len(parents) + own
            parents += [cluster] * (own.max(initial=0) + 1)
        is_clustered = labels >= 0
        centres = _mean_indicators(
            labels[is_clustered], ensemble.proxies[is_clustered], indicators, len(parents)
        )
        return cls(labels, np.array(parents), centres)

    def cuts(self, parents: np.ndarray, sizes: np.ndarray, min_size: int) -> dict[int, np.ndarray]:
        """Return each leaf's cluster, for every count at which no cluster's `sizes` are under `min_size`."""
        weights = np.bincount(self.labels[self.labels >= 0], minlength=len(parents))
        return constrained_ward(self.centres, weights, parents, sizes, min_size)

    def large_parents(self, codes: np.ndarray, sizes: np.ndarray, min_size: int) -> np.ndarray:
        """Return the parents, once each that is too small has joined that of the leaf nearest to it."""
        in_sample = np.unique(self.labels[self.labels >= 0])
        places = means(flat(codes)[self.labels >= 0], renumbered(self.labels[self.labels >= 0]))
        gaps = np.full((len(self.parents),) * 2, np.finfo(float).max)
        gaps[np.ix_(in_sample, in_sample)] = squared_distances(places)
        parents = self.parents
        while parents.any() and (totals := np.bincount(parents, sizes)).min() < min_size:
            is_small = parents == totals.argmin()
            nearest = gaps[is_small][:, ~is_small].min(axis=0).argmin()
            parents = renumbered(np.where(is_small, parents[~is_small][nearest], parents))
        return parents


def _partitions(ensemble: Ensemble, finest: int) -> list[np.ndarray]:
    counts = ensemble.usual_counts
    if max(counts, default=0) < finest * 2 / 3 and finest > 1:
        counts = [*counts, finest]
    return [labels for count in counts or [2] for labels in ensemble.partitions(count)]


def _mean_indicators(
    labels: np.ndarray, proxies: np.ndarray, indicators: np.ndarray, count: int
) -> np.ndarray:
    tallies = coo_array(
        (np.ones(len(labels), np.float32), (labels, proxies)), (count, len(indicators))
    ).tocsr()
    return tallies @ indicators / np.bincount(labels, minlength=count).clip(1)[:, None]


def _without_slivers(pieces: np.ndarray, proxies: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    """Return one cluster's pieces, with each that is too small for a prototype joined to the nearest."""
    pieces = renumbered(pieces)
    is_large = np.bincount(pieces) >= MIN_SHARED
    if is_large.all() or not is_large.any():
        return pieces * is_large.any()
    centres = _mean_indicators(pieces, proxies, indicators, len(is_large))
    return renumbered(nearest_centres(centres, centres[is_large])[pieces])


def choose_levels(
    ensemble: Ensemble, leaves: Leaves, cuts: dict[int, np.ndarray], default: int, most: int
) -> list[int]:
    """Return the counts of at most `most` levels, coarse to fine, with the `default` among them.

    They are the cuts that best stand for all of the ensemble's partitions. A partition counts by its score,
    and by its highest ARI against any of the levels.
    """
    votes = ensemble.votes(ensemble.usual_counts or [2])
    tried = {*range(2, MIN_LEAVES + 1), *votes.counts.tolist(), max(cuts)}
    counts = sorted((tried & cuts.keys()) - {1} | {default})
    of_voters = leaves.labels[ensemble.voters]
    partitions = [renumbered(np.r_[cuts[count], count][of_voters]) for count in counts]
    matches = adjusted_rand_indices(partitions, votes.partitions).clip(0) ** MATCH_POWER
    match_of = dict(zip(counts, matches, strict=True))

    def merit(levels: list[int]) -> tuple[bool, float]:
        is_useful = any(count in USEFUL_COUNTS for count in levels)
        return is_useful, float(np.max([match_of[count] for count in levels], axis=0) @ votes.scores)

    others = [count for count in counts if _ratio(count, default) >= MIN_STEP]
    if not any(count in USEFUL_COUNTS for count in (default, *others)):
        others = sorted({*others, *(count for count in counts if count in USEFUL_COUNTS)})
    options = longest = [[default]]
    for _ in range(most - 1):
        longest = [
            [*levels, count]
            for levels in longest
            for count in others
            if len(levels) == 1 or count >= MIN_STEP * levels[-1]
        ]
        options = options + longest
    return sorted(max(options, key=merit))


def spaced_levels(counts: list[int], default: int, most: int) -> list[int]:
    """Return at most `most` of these counts, a useful one among them, at even steps around the `default`."""
    levels = [default]
    useful = [count for count in counts if count in USEFUL_COUNTS]
    if useful and default not in USEFUL_COUNTS and most > 1:
        levels.append(
            min(useful, key=lambda count: (_ratio(count, default) < MIN_STEP, _ratio(count, default)))
        )
    for target in default * np.array(SPACED_STEPS):
        options = [
            count for count in counts if count > 1 and all(_ratio(count, each) >= MIN_STEP for each in levels)
        ]
        if options and len(levels) < most:
            levels.append(min(options, key=lambda count: _ratio(count, target)))
    return sorted(levels)


def _ratio(first: float, second: float) -> float:
    return max(first, second) / min(first, second)
