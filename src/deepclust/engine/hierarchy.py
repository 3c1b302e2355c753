"""The steps of a fit that build its hierarchy, and cut that into levels."""

from dataclasses import replace

import numpy as np

from deepclust.engine.forward import Forward, Stages
from deepclust.engine.levels import Level
from deepclust.engine.numbering import sizes_of
from deepclust.engine.request import Request
from deepclust.errors import InputError
from deepclust.selection.candidates import CandidatePartitions
from deepclust.selection.levels import Leaves, choose_levels
from deepclust.stages.clusterers.base import Clustering


def find_leaves(candidates: CandidatePartitions, clustering: Clustering, request: Request) -> Leaves:
    """Return the sample's leaves, which are its clusters if no hierarchy is needed."""
    if not request.needs_hierarchy:
        return Leaves.whole(clustering.labels, clustering.n_clusters)
    return Leaves.find(candidates.ensemble, clustering.labels, clustering.n_clusters)


def with_levels(
    forward: Forward, leaves: Leaves, candidates: CandidatePartitions, request: Request
) -> Stages:
    """Return the stages with their levels. A leaf's size is how many of all the rows it is given."""
    sizes = sizes_of(forward.leaves, len(leaves.parents))
    has_empty = not np.bincount(leaves.parents, sizes).all()
    keeps_empty_cluster = has_empty and not request.min_size
    if not request.needs_hierarchy or keeps_empty_cluster:
        return replace(forward.stages, levels=(Level.by_size(leaves.parents, forward.leaves),))
    parents = leaves.large_parents(candidates.codes, sizes, request.min_size)
    cuts = leaves.cuts(parents, sizes, max(request.min_size, 1))
    default = int(parents.max()) + 1
    if request.min_size:
        default = _with_enough(default, max(cuts), request)
    counts = choose_levels(candidates.ensemble, leaves, cuts, default, request.max_levels)
    levels = tuple(Level.by_size(cuts[count], forward.leaves) for count in counts)
    return replace(forward.stages, levels=levels, chosen=counts.index(default))


def _with_enough(n_large: int, finest: int, request: Request) -> int:
    """Return the default level's count.

    Large clusters are cut, if too few are left without the small ones.
    """
    if finest < request.fewest:
        raise InputError(
            f"The rows do not part into {request.fewest} clusters of at least {request.min_size:,} rows "
            "each. Ask for fewer clusters, or lower the smallest size."
        )
    return max(n_large, request.fewest)
