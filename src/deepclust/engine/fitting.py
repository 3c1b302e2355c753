"""A whole fit, from prepared rows to fitted stages."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from deepclust.diagnostics.confidence import SoftMembership
from deepclust.engine import steps
from deepclust.engine.forward import Batch, Forward, Stages
from deepclust.engine.hierarchy import find_leaves, with_levels
from deepclust.engine.levels import Level
from deepclust.engine.plan import Plan
from deepclust.engine.request import Request
from deepclust.engine.runner import Runner
from deepclust.geometry.prototypes import Prototypes
from deepclust.geometry.spaces import Space
from deepclust.selection.count import Choice
from deepclust.selection.structure import Structure
from deepclust.stages.clusterers.base import Clustering
from deepclust.stages.clusterers.fitting import NearestLeaf

if TYPE_CHECKING:
    from deepclust.stages.encoders.base import Encoder

USUAL_MAX_CLUSTERS = 12
"""What a manifold's size allows for, when the number of clusters is still open."""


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


def fit_stages(runner: Runner, plan: Plan, prepared: Space, request: Request) -> Fit:
    """Encode, fine-tune, embed, cluster and refine; then fit what gives confidence and flags outliers."""
    device = runner.hardware.device
    data = pretrained = steps.encode(runner, plan, prepared, request.n_clusters)
    if request.verdict:
        screening = steps.unscreened(data, request.verdict)
    else:
        screening = steps.assess_structure(runner, plan, data, request.outlier_share, request.sample_size)
    structure = screening.structure
    inliers, sampled = steps.draw_sample(runner, plan, data.codes.values, screening, request)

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
        leaves = find_leaves(candidates, clustering, request)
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
        stages = with_levels(forward, leaves, candidates, request)
        stages = steps.fit_confidence(stages, leaves, candidates, choice)
        if request.outlier_share:
            detectors = steps.fit_outlier_detectors(runner, data, prototypes.at(sampled))
            stages = replace(stages, detectors=detectors)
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
