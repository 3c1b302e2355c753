"""A whole fit, from prepared rows to fitted stages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from deepclust.engine import steps
from deepclust.engine.forward import Batch, Forward, Stages
from deepclust.engine.numbering import Numbering
from deepclust.engine.plan import Plan
from deepclust.engine.runner import Runner
from deepclust.errors import InputError
from deepclust.geometry.prototypes import Prototypes
from deepclust.geometry.spaces import Space
from deepclust.selection.count import Choice
from deepclust.selection.structure import Structure
from deepclust.stages.clusterers.base import Clustering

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
    labels
        A cluster for each row, if those are settled already. They then take the clusterer's place.
    """

    fewest: int
    most: int | None
    sample_size: int
    outlier_share: float
    labels: np.ndarray | None = None

    @property
    def n_clusters(self) -> int | None:
        """The number of clusters, if it is given."""
        return self.fewest if self.fewest == self.most else None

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

    count = request.n_clusters
    choice = None
    tuner = None
    if plan.finetune:  # It needs the number of clusters, which is otherwise chosen on the manifold.
        candidates = steps.candidates_of(data, structure, sampled)
        count, choice = steps.choose_count(runner, candidates, request.fewest, request.most)
        tuner, data = steps.finetune(runner, plan, data, inliers, count)
    codes = data.codes.values
    manifold, embedding = steps.embed(
        runner, plan, codes[sampled], count or request.most or USUAL_MAX_CLUSTERS
    )
    candidates = steps.candidates_of(data, structure, sampled, embedding)
    if count is None and not getattr(plan.clusterer, "counts_itself", False):
        count, choice = steps.choose_count(runner, candidates, request.fewest, request.most)
    if request.labels is None:
        clustering = steps.cluster(runner, plan, tuner, candidates, count)
    else:
        clustering = Clustering(request.labels[sampled], request.fewest, labels_by="codes")

    prototypes = Prototypes.find(candidates.codes, clustering.labels)
    if plan.manifold and not manifold:
        manifold = steps.fit_out_of_sample(prototypes, candidates)
    stages = Stages(
        n_clusters=clustering.n_clusters,
        numbering=Numbering.plain(clustering.n_clusters),
        encoder=data.encoder,
        finetune=tuner,
        manifold=manifold,
        clusterer=steps.fit_labeller(clustering, prototypes, candidates),
        metric=prepared.metric,
    )
    unrefined = Forward(stages, prepared.values, device, codes=codes)
    stages = steps.refine(runner, plan, unrefined, inliers)
    with runner.timed("assign"):
        stages = steps.fit_confidence(runner, stages, prototypes, candidates, choice)
        if request.outlier_share:
            stages = replace(
                stages, detectors=steps.fit_outlier_detectors(runner, data, prototypes.at(sampled))
            )
        batch = Forward(stages, prepared.values, device, codes=codes, embedding=unrefined.embedding).batch()
    if tuner:
        batch = replace(
            batch, initial_probabilities=tuner.assignments(pretrained.codes.values, device, initial=True)
        )
    return Fit(
        stages=stages,
        batch=batch,
        pretrained=pretrained.encoder,
        prototypes=prototypes.at(sampled),
        structure=structure,
        choice=choice,
    )
