"""The stages of a guided model: its guidance, and a hierarchy around the guided clusters."""

from dataclasses import replace

import numpy as np

from deepclust.diagnostics.confidence import SoftMembership
from deepclust.engine.forward import Batch, Forward, Guidance, Stages
from deepclust.engine.levels import Level
from deepclust.engine.numbering import sizes_of
from deepclust.geometry.linkage import constrained_ward
from deepclust.geometry.partitions import means, renumbered
from deepclust.guidance.pool import Pool
from deepclust.rows import MIN_SHARED
from deepclust.selection.levels import spaced_levels


def guided_stages(guidance: Guidance, pool: Pool, shares: np.ndarray, unaided: Batch) -> Stages:
    """Return stages with one level, given the pool's `shares` of the guided clusters.

    A leaf is a guided cluster's part of one of the finest unaided clusters.
    """
    finest = unaided.level_labels[pool.rows, -1] + 1
    groups = pool.prototypes.groups
    pairs = [
        (int(shares[rows].sum(axis=0).argmax()), int(np.bincount(finest[rows]).argmax())) for rows in groups
    ]
    without_prototypes = set(range(shares.shape[1])) - {cluster for cluster, _ in pairs}
    pairs += [(cluster, 0) for cluster in without_prototypes]
    leaves, of_pairs = np.unique(pairs, axis=0, return_inverse=True)
    parents = leaves[:, 0]

    by_leaf = replace(pool.prototypes, clusters=of_pairs[: len(groups)])
    membership = SoftMembership(keeps_all=True).fit(unaided.codes[pool.rows], by_leaf, len(parents), seed=0)
    levels = (Level.plain(parents),)
    return replace(
        guidance.unaided, guidance=guidance, membership=membership, parents=parents, levels=levels, chosen=0
    )


def with_guided_levels(forward: Forward, pool: Pool, max_levels: int, min_size: int) -> Stages:
    """Return the stages with levels around the guided clusters.

    If one of those is too small, they stand alone.
    """
    parents = forward.stages.parents
    n_clusters = int(parents.max()) + 1
    sizes = sizes_of(forward.leaves, len(parents))
    smallest = int(np.bincount(parents, sizes).min())
    cuts = {}
    if max_levels > 1 and smallest >= max(min_size, 1):
        centres = _leaf_centres(pool.places, forward.leaves[pool.rows], len(parents))
        cuts = constrained_ward(centres, sizes, parents, sizes, max(min_size, min(MIN_SHARED, smallest)))
    cuts[n_clusters] = parents
    counts = spaced_levels(sorted(cuts), n_clusters, max_levels)
    levels = tuple(Level.by_size(cuts[count], forward.leaves) for count in counts)
    return replace(forward.stages, levels=levels, chosen=counts.index(n_clusters))


def _leaf_centres(places: np.ndarray, leaves: np.ndarray, n_leaves: int) -> np.ndarray:
    has_leaf = leaves >= 0
    centres = np.zeros((n_leaves, places.shape[1]))
    centres[np.unique(leaves[has_leaf])] = means(places[has_leaf], renumbered(leaves[has_leaf]))
    return centres
