"""A whole fit, from prepared rows to fitted stages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from deepclust.diagnostics.confidence import SoftMembership
from deepclust.engine import steps
from deepclust.engine.forward import Batch, Forward, Stages
from deepclust.engine.levels import Level
from deepclust.engine.numbering import sizes_of
from deepclust.engine.plan import Plan
from deepclust.engine.runner import Runner
from deepclust.errors import InputError
from deepclust.geometry.prototypes import Prototypes
from deepclust.geometry.spaces import Space
from deepclust.selection.candidates import CandidatePartitions
from deepclust.selection.count import Choice
from deepclust.selection.levels import Leaves, choose_levels, default_count
from deepclust.selection.structure import Structure
from deepclust.stages.clusterers.base import Clustering
from deepclust.stages.clusterers.consensus import Consensus
from deepclust.stages.clusterers.fitting import NearestLeaf

if TYPE_CHECKING:
    from deepclust.stages.encoders.base import Encoder

USUAL_MAX_CLUSTERS = 12
"""What a manifold's size allows for, when the number of clusters is still open."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user asks of a fit, besides its stages.

    Attributes
    ----------
    fewest, most
        The bounds on the number of clusters.
    min_size
        The fewest rows that a cluster may have at any level, or 0.
    labels
        A cluster for each row, if those are settled already. They then take the clusterer's place.
    """

    fewest: int
    most: int | None
    sample_size: int
    outlier_share: float
    max_levels: int = 1
    min_size: int = 0
    labels: np.ndarray | None = None

    @property
    def n_clusters(self) -> int | None:
        """The number of clusters, if it is given."""
        return self.fewest if self.fewest == self.most else None

    def check_min_size(self, n_rows: int) -> None:
        """Refuse a smallest size that so many clusters cannot all have."""
        if self.fewest * self.min_size > n_rows:
            raise InputError(
                f"{self.fewest} clusters of at least {self.min_size:,} rows need "
                f"{self.fewest * self.min_size:,}, "
                f"and the data has {n_rows:,}. Lower the smallest size."
            )

    def check_labels(self, n_rows: int) -> None:
        """Refuse settled labels that do not give each row one of the clusters."""
        if self.labels is None:
            return
        if self.labels.shape != (n_rows,) or not np.isin(self.labels, np.arange(self.n_clusters or 0)).all():
            raise InputError(
                f"There must be {n_rows:,} labels, each a whole number under `n_clusters`, which is a number."
            )


@dataclass(frozen=True, kw_only=True)
class Fit:
    """What a fit found.

    Attributes
    ----------
    batch
        What the stages make of the training rows.
    pretrained
        The encoder before any fine-tuning.
    prototypes
        Their groups are positions among all the training rows.
    """

    stages: Stages
    batch: Batch
    pretrained: "Encoder | None"
    prototypes: Prototypes
    structure: Structure
    choice: Choice | None


def cluster_range(n_clusters: int | str | Sequence[int], max_clusters: int | None) -> tuple[int, int | None]:
    """Return the fewest and the most clusters that the estimator's settings allow."""
    if not isinstance(n_clusters, str | Sequence):
        return int(n_clusters), int(n_clusters)
    if n_clusters == "auto":
        return 2, max_clusters
    ends = n_clusters.split("..") if isinstance(n_clusters, str) else [str(end) for end in n_clusters]
    if not (len(ends) == 2 and all(map(str.isdecimal, ends)) and 2 <= int(ends[0]) <= int(ends[1])):
        raise InputError(
            f"n_clusters is {n_clusters!r}, but should be a number, 'auto', or a range like '2..20'."
        )
    return int(ends[0]), int(ends[1])


def fit_stages(runner: Runner, plan: Plan, prepared: Space, request: Request) -> Fit:
    """Encode, fine-tune, embed, cluster and refine; then fit what gives confidence and flags outliers."""
    device = runner.hardware.device
    data = pretrained = steps.encode(runner, plan, prepared, request.n_clusters)
    screening = steps.assess_structure(runner, plan, data, request.outlier_share, request.sample_size)
    structure = screening.structure
    inliers, sampled = steps.draw_sample(
        runner, data.codes.values, screening, request.sample_size, request.fewest
    )
    if not isinstance(plan.clusterer, Consensus):
        # Any other clusterer sees the rows in the user's order, as it would alone.
        sampled = np.sort(sampled)

    count = request.n_clusters
    choice = None
    tuner = None
    candidates = steps.candidates_of(plan, data, structure, sampled)
    if plan.finetune:  # It needs the number of clusters, which is otherwise chosen on the manifold.
        count, choice = steps.choose_count(runner, candidates, request.fewest, request.most)
        tuner, data = steps.finetune(runner, plan, data, inliers, count)
        candidates = steps.candidates_of(plan, data, structure, sampled)
    manifold, candidates = steps.embed(runner, plan, candidates, count or request.most or USUAL_MAX_CLUSTERS)
    if count is None and not getattr(plan.clusterer, "counts_itself", False):
        count, choice = steps.choose_count(runner, candidates, request.fewest, request.most)
    if request.labels is None:
        clustering = steps.cluster(runner, plan, tuner, candidates, count)
    else:
        clustering = Clustering(request.labels[sampled], request.fewest, labels_by="codes")

    with runner.timed("levels"):
        leaves = _leaves(candidates, clustering, request)
        by_leaf = steps.find_prototypes(clustering, leaves, candidates)
    prototypes = by_leaf.regrouped(leaves.parents)
    if plan.manifold and not manifold:
        manifold = steps.fit_out_of_sample(prototypes, candidates)
    labeller = steps.fit_labeller(clustering, prototypes, candidates)
    membership = SoftMembership(keeps_all=isinstance(labeller, NearestLeaf))
    stages = Stages(
        parents=leaves.parents,
        levels=(Level.plain(leaves.parents),),
        encoder=data.encoder,
        finetune=tuner,
        manifold=manifold,
        clusterer=labeller,
        membership=membership.fit(candidates.codes, by_leaf, len(leaves.parents), runner.seed("confidence")),
        metric=prepared.metric,
    )
    forward = Forward(stages, prepared.values, device, codes=data.codes.values)
    if plan.refine:
        stages = steps.refine(runner, plan, forward, inliers)
        forward = Forward(stages, prepared.values, device, codes=forward.codes, embedding=forward.embedding)
    with runner.timed("assign"):
        stages = _with_levels(forward, leaves, candidates, request)
        stages = steps.fit_confidence(stages, leaves, candidates, choice)
        if request.outlier_share:
            stages = replace(
                stages, detectors=steps.fit_outlier_detectors(runner, data, prototypes.at(sampled))
            )
        batch = forward.through(stages).batch()
    if tuner:
        initial = tuner.assignments(pretrained.codes.values, device, initial=True)
        batch = replace(batch, initial_probabilities=initial)
    return Fit(
        stages=stages,
        batch=batch,
        pretrained=pretrained.encoder,
        prototypes=prototypes.at(sampled),
        structure=structure,
        choice=choice,
    )


def _leaves(candidates: CandidatePartitions, clustering: Clustering, request: Request) -> Leaves:
    if request.max_levels == 1 and not request.min_size:
        return Leaves.whole(clustering.labels, clustering.n_clusters)
    return Leaves.find(candidates.ensemble, clustering.labels, clustering.n_clusters)


def _with_levels(
    forward: Forward, leaves: Leaves, candidates: CandidatePartitions, request: Request
) -> Stages:
    """Return the stages with their levels. A leaf's size is how many of all the rows it is given."""
    if request.max_levels == 1 and not request.min_size:
        return replace(forward.stages, levels=(Level.by_size(leaves.parents, forward.leaves),))
    sizes = sizes_of(forward.leaves, len(leaves.parents))
    if request.min_size:
        parents = leaves.large_parents(candidates.codes, sizes, request.min_size)
        cuts = leaves.cuts(parents, sizes, request.min_size)
        default = default_count(cuts, int(parents.max()) + 1, request.fewest, request.most, request.min_size)
    else:  # The clusterer's own clusters stand, even if one has ended empty.
        default = int(leaves.parents.max()) + 1
        has_empty = not np.bincount(leaves.parents, sizes).all()
        cuts = {default: leaves.parents} if has_empty else leaves.cuts(leaves.parents, sizes, 1)
    counts = choose_levels(candidates.ensemble, leaves, cuts, default, request.max_levels)
    levels = tuple(Level.by_size(cuts[count], forward.leaves) for count in counts)
    return replace(forward.stages, levels=levels, chosen=counts.index(default))
