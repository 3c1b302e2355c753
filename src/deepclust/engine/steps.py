"""The steps of a fit, in order. Each takes what earlier ones returned, and changes none of it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np
from sklearn.base import BaseEstimator

from deepclust.diagnostics.confidence import ConfidenceCalibrator
from deepclust.diagnostics.outliers import Detector, NoveltyDetector, OffTopicDetector, SignalRangeCheck
from deepclust.diagnostics.screening import far_rows, near_duplicates
from deepclust.engine.forward import Forward, Stages
from deepclust.engine.plan import Plan, configured
from deepclust.engine.request import Request
from deepclust.engine.runner import Runner
from deepclust.errors import InputError
from deepclust.geometry.neighbours import NeighbourIndex, NeighbourInterpolation
from deepclust.geometry.prototypes import Prototypes
from deepclust.geometry.spaces import Space, has_content
from deepclust.rows import MIN_SHARED, distinct, evenly, flat, sample
from deepclust.selection.candidates import CandidatePartitions
from deepclust.selection.copies import content_order, counted_rows
from deepclust.selection.count import Choice, choose_n_clusters
from deepclust.selection.ensembles.columns import MAX_ROWS
from deepclust.selection.levels import Leaves
from deepclust.selection.rare_groups import sampling_weights
from deepclust.selection.structure import Structure, Verdict, find_structure
from deepclust.stages.base import CENTRES, COLUMNS, DIRECTIONS, Stage
from deepclust.stages.clusterers.base import Clustering
from deepclust.stages.clusterers.consensus import Consensus
from deepclust.stages.clusterers.discriminant import Discriminant
from deepclust.stages.clusterers.fitting import NearestLeaf, NearestPrototype, cluster_sample
from deepclust.stages.manifolds.base import fit_manifold
from deepclust.training.trainer import Context

if TYPE_CHECKING:
    from deepclust.stages.encoders.autoencoder import Autoencoder
    from deepclust.stages.encoders.base import Encoder
    from deepclust.stages.finetune.base import Tuner

SCREENED_ROWS = 75_000
"""Unless a network will train on all rows, so many are screened, or as many as the sample has."""
MAX_LABELLING_PROTOTYPES = 5_000
"""A longer sample has larger groups behind its prototypes, as every row is compared with all of them."""
MAX_DISCRIMINANT_WIDTH, CHECKED_ROWS = 1_000, 3_000
RUNNER_UP_DIVISOR = 3
MAX_COMPARED_VALUES = 3 * 64 * 64
"""Larger rows, such as photos, are compared by their codes alone."""


@dataclass(frozen=True)
class Encoded:
    """All rows as prepared and as codes, and the fitted encoder between the two, if there is one."""

    prepared: Space
    encoder: "Encoder | None"
    codes: Space

    @property
    def has_fixed_features(self) -> bool:
        """Whether the codes come from an encoder that learns nothing."""
        return self.encoder is not None and not self.encoder.learns

    @property
    def reference_space(self) -> Space:
        """The last space that no training has shaped. Training can make groups out of noise."""
        return self.codes if self.has_fixed_features else self.prepared


@dataclass(frozen=True)
class Screening:
    """The data's structure, the rows that may shape clusters, and the weight of each in a sample."""

    structure: Structure
    inliers: np.ndarray
    weights: np.ndarray


def encode(runner: Runner, plan: Plan, prepared: Space, n_clusters: int | None) -> Encoded:
    """Fit the encoder, and encode every row."""
    if plan.encoder is None:
        return Encoded(prepared, None, prepared.mapped(np.asarray(prepared.values), are_columns=True))
    unfitted = configured(plan.encoder, n_clusters=n_clusters, seed=runner.seed("encoder"))

    def fit(context: Context) -> tuple["Encoder", np.ndarray]:
        unfitted.fit(prepared.values, context)
        return unfitted, np.asarray(unfitted.transform(prepared.values, runner.hardware.device))

    encoder, codes = runner.run("encoder", unfitted, fit, seeded=unfitted.seeded)
    space = prepared.mapped(codes, are_columns=COLUMNS in encoder.gives)
    return Encoded(
        prepared, encoder, replace(space, metric="cosine") if DIRECTIONS in encoder.gives else space
    )


def assess_structure(
    runner: Runner, plan: Plan, data: Encoded, outlier_share: float, sample_size: int
) -> Screening:
    """Find whether there are groups, and set aside copies, far rows and a row's many near-copies."""
    space = data.reference_space
    seed = runner.seed("outliers")
    rows = np.flatnonzero(has_content(data.prepared.values, data.prepared.metric))
    if not (plan.finetune or plan.refine):
        rows = rows[sample(len(rows), max(sample_size, SCREENED_ROWS), seed)]
    points = space.values if len(rows) == len(space) else space.values[rows]
    order = content_order(points)
    order = order[np.isin(order, counted_rows(points, are_columns=space.are_columns))]
    rows, points = rows[order], points[order]
    with runner.timed("structure"):
        is_set_aside = near_duplicates(points, seed) if outlier_share else np.zeros(len(points), bool)
        usual = np.flatnonzero(~is_set_aside)
        weights = np.ones(len(points))
        if data.prepared.values.ndim == 2 and outlier_share:
            weights[usual] = sampling_weights(points[usual] if is_set_aside.any() else points, seed)
        structure = find_structure(
            points, runner.seed("structure"), columns=space.are_columns, rows=usual, weights=weights
        )
        if outlier_share:
            is_in_rare_group = weights > 1
            is_set_aside |= far_rows(points, structure, outlier_share, seed) & ~is_in_rare_group
    return Screening(structure, rows[~is_set_aside], weights[~is_set_aside])


def unscreened(data: Encoded, verdict: Verdict) -> Screening:
    """Return all rows, under a verdict that is known already."""
    one_group = np.zeros(1, int)
    structure = Structure(
        verdict=verdict, points=data.codes.values[:1], groups=one_group, deep_groups=one_group
    )
    return Screening(structure, np.arange(len(data.codes)), np.ones(len(data.codes)))


def draw_sample(
    runner: Runner, plan: Plan, codes: np.ndarray, screening: Screening, request: Request
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows that networks train on, and those that the manifold and the clusterer are fitted on."""
    inliers = screening.inliers
    size = request.sample_size
    min_clusters = request.fewest
    sampled = inliers[sample(len(inliers), size, runner.seed("sample"), screening.weights)]
    if len(distinct(codes[sampled])) >= min_clusters:
        # The ensemble keeps the order by content. Any other clusterer sees the user's, as it would alone.
        return np.sort(inliers), sampled if isinstance(plan.clusterer, Consensus) else np.sort(sampled)
    different = distinct(codes)  # The clusters asked for can be had only with the rare rows.
    if len(different) < min_clusters:
        raise InputError(f"The encoder tells only {len(different)} row(s) apart. Ask for fewer clusters.")
    return np.arange(len(codes)), np.union1d(sampled, different[: max(size, min_clusters)])


def candidates_of(
    plan: Plan, data: Encoded, structure: Structure, sampled: np.ndarray
) -> CandidatePartitions:
    """Return the sample as the choice of a count, the clusterer, the levels and the confidence all see it."""
    return CandidatePartitions(
        space=data.codes.at(sampled),
        places=None,
        structure=structure,
        reference=data.reference_space.values,
        positions=sampled,
        follows_graph=getattr(plan.clusterer, "follows_graph", False),
        max_rows=plan.clusterer.max_rows if isinstance(plan.clusterer, Consensus) else MAX_ROWS,
    )


def choose_count(
    runner: Runner, candidates: CandidatePartitions, fewest: int, most: int | None
) -> tuple[int, Choice | None]:
    """Return the number of clusters, and how it was chosen, if there was any choice."""
    if fewest == most:
        return fewest, None
    with runner.timed("n_clusters"):
        choice = choose_n_clusters(candidates, fewest, most)
    return choice["choice"], choice


def finetune(
    runner: Runner, plan: Plan, data: Encoded, inliers: np.ndarray, n_clusters: int
) -> tuple["Tuner", Encoded]:
    """Return the fitted tuner, and the rows under the encoder that it tuned."""
    assert plan.finetune is not None
    pretrained = cast("Autoencoder", data.encoder)  # The plan has checked that it gives a network.
    unfitted = configured(plan.finetune, n_clusters=n_clusters, seed=0)
    values = data.prepared.values

    def fit(context: Context) -> tuple["Tuner", np.ndarray | None]:
        unfitted.fit(pretrained, values[inliers], data.codes.values[inliers], n_clusters, context)
        if not unfitted.tunes_encoder:
            return unfitted, None
        return unfitted, unfitted.encoder_.transform(values, runner.hardware.device)

    tuner, codes = runner.run("finetune", [unfitted, plan.encoder, n_clusters, inliers], fit)
    if codes is None:
        return tuner, data
    return tuner, Encoded(data.prepared, tuner.encoder_, data.prepared.mapped(codes))


def embed(
    runner: Runner, plan: Plan, candidates: CandidatePartitions, n_clusters: int
) -> tuple[BaseEstimator | None, CandidatePartitions]:
    """Return the manifold if it can project new rows by itself, and the sample with its places on it."""
    if plan.manifold is None:
        return None, candidates
    stage = configured(plan.manifold, n_clusters=n_clusters, seed=runner.seed("manifold"))
    manifold, places = runner.run(
        "manifold",
        [stage, candidates.codes],
        lambda context: fit_manifold(stage, candidates.space, context.seed),
    )
    return manifold, replace(candidates, places=places)


def cluster(
    runner: Runner, plan: Plan, tuner: "Tuner | None", candidates: CandidatePartitions, n_clusters: int | None
) -> Clustering:
    """Return the sample's clusters: from the learned centres, or else from the clusterer."""
    if tuner is not None and isinstance(plan.clusterer, Stage) and CENTRES in plan.clusterer.needs():
        shares = tuner.assignments(candidates.codes, runner.hardware.device)
        return Clustering(shares.argmax(axis=1), shares.shape[1], labels_by="centres")
    stage = configured(
        plan.clusterer, n_clusters=n_clusters, seed=runner.seed("clusterer"), is_clusterer=True
    )
    key = [stage, candidates.embedding, candidates.positions]
    _, clustering = runner.run(
        "clusterer", key, lambda context: (None, cluster_sample(stage, candidates, context.seed))
    )
    if not clustering.n_clusters:
        raise InputError(f"The {type(stage).__name__} clusterer calls every row noise. Loosen its settings.")
    return clustering


def find_prototypes(clustering: Clustering, leaves: Leaves, candidates: CandidatePartitions) -> Prototypes:
    """Return the groups that stand for the sample's rows in a saved model, each within one leaf."""
    n_rows = len(leaves.labels) if clustering.labels_by == "codes" else 0
    return Prototypes.find(
        candidates.codes, leaves.labels, max(MIN_SHARED, n_rows // MAX_LABELLING_PROTOTYPES)
    )


def fit_labeller(
    clustering: Clustering, prototypes: Prototypes, candidates: CandidatePartitions
) -> BaseEstimator | None:
    """Return what labels new rows, or None if the learned centres do."""
    if clustering.labels_by == "centres" or clustering.predictor is not None:
        return clustering.predictor
    if clustering.labels_by == "codes" and (clustering.labels >= 0).all():
        return _closer_labeller(clustering.labels, prototypes, candidates)
    points = candidates.codes if clustering.labels_by == "codes" else candidates.embedding
    labeller = NearestPrototype(space=clustering.labels_by)
    return labeller.fit(prototypes.means(points), prototypes.clusters, clustering.n_clusters, n_neighbors=0)


def _closer_labeller(
    labels: np.ndarray, prototypes: Prototypes, candidates: CandidatePartitions
) -> BaseEstimator:
    """Return straight boundaries or the nearest prototype, whichever fits more of the sample."""
    codes = flat(candidates.codes)
    sizes = np.bincount(labels)
    if codes.shape[1] > MAX_DISCRIMINANT_WIDTH or sizes.min() < MIN_SHARED:  # A tiny cluster's mean is a row.
        return NearestLeaf()
    rows = evenly(len(codes), CHECKED_ROWS)
    discriminant = Discriminant().fit(codes, labels)
    straight = discriminant.predict(codes[rows])
    nearest = prototypes.clusters[NeighbourIndex(prototypes.means(codes)).closest(codes[rows])]
    is_as_close = np.sum(straight == labels[rows]) >= np.sum(nearest == labels[rows])
    return discriminant if is_as_close and len(np.unique(straight)) == len(sizes) else NearestLeaf()


def fit_out_of_sample(prototypes: Prototypes, candidates: CandidatePartitions) -> NeighbourInterpolation:
    """Return what puts any code on a manifold that cannot do so itself."""
    places = flat(prototypes.means(candidates.embedding))
    return NeighbourInterpolation().fit(prototypes.means(candidates.codes), places, prototypes.clusters)


def refine(runner: Runner, plan: Plan, forward: Forward, inliers: np.ndarray) -> Stages:
    """Return the stages with the refiner, trained on the clusters that the others found."""
    assert plan.refine is not None
    n_clusters = int(forward.stages.parents.max()) + 1
    unfitted = configured(plan.refine, n_clusters=n_clusters, seed=0)
    labels = np.r_[forward.stages.parents, -1][forward.leaves]
    examples = forward.values[inliers], forward.codes[inliers], labels[inliers], n_clusters
    refiner, _ = runner.run(
        "refine", [unfitted, examples], lambda context: (unfitted.fit(*examples, context), None)
    )
    return replace(forward.stages, refine=refiner)


def fit_confidence(
    stages: Stages, leaves: Leaves, candidates: CandidatePartitions, choice: Choice | None
) -> Stages:
    """Return the stages with what gives each level its confidence, unless the last stage does."""
    if stages.gives_confidence:
        return stages
    ensemble = candidates.ensemble
    levels = []
    for level in stages.levels:
        replicates = ensemble.replicates(level.n_found)
        if level is stages.level and choice and choice["close"] and choice["runner_up"]:
            rivals = ensemble.partitions(choice["runner_up"])  # A repeat may well choose that count.
            replicates = [*replicates, *rivals[: max(len(replicates) // RUNNER_UP_DIVISOR, 1)]]
        labels = level.found(leaves.labels[ensemble.voters])
        levels.append(
            replace(level, calibrator=ConfidenceCalibrator().fit(labels, level.n_found, replicates))
        )
    return replace(stages, levels=tuple(levels))


def fit_outlier_detectors(runner: Runner, data: Encoded, prototypes: Prototypes) -> list[Detector]:
    """Return what flags odd rows. Training can make junk look usual, and fixed features can miss it."""
    values = data.prepared.values
    seed = runner.seed("novelty")
    if data.prepared.metric == "cosine":
        return [OffTopicDetector().fit(values, prototypes, seed)]
    detectors: list[Detector] = []
    compares_codes = data.has_fixed_features and values.ndim > 2
    if compares_codes:
        detectors.append(NoveltyDetector(on_input=False).fit(data.codes.values, prototypes, seed))
    if not compares_codes or values[0].size <= MAX_COMPARED_VALUES:
        detectors.append(NoveltyDetector(on_input=True).fit(values, prototypes, seed))
    if values.ndim > 2:
        detectors.append(SignalRangeCheck().fit(values, seed))
    return detectors
