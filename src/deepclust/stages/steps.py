"""The steps of a fit, in order. Each takes what earlier ones returned, and changes none of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from deepclust.errors import InputError
from deepclust.judging.confidence import Closeness
from deepclust.judging.count import choose_n_clusters
from deepclust.judging.neighbours import Placement
from deepclust.judging.outliers import Novelty, Outliers
from deepclust.judging.prototypes import Prototypes
from deepclust.rows import distinct, flat, sample
from deepclust.stages.base import CENTRES, Stage
from deepclust.stages.clusterers.keeping import Vote, fit_clusterer
from deepclust.stages.forward import Forward, Stages
from deepclust.stages.manifolds.base import fit_manifold
from deepclust.stages.plan import Plan, configured
from deepclust.stages.runner import Runner
from deepclust.training.trainer import Context

Array = np.ndarray
LARGEST_COMPARED = 3 * 64 * 64
"""Larger rows, such as photos, are compared by their codes alone."""


def encode(runner: Runner, plan: Plan, values: Array, n_clusters: int | None) -> tuple[Any, Array]:
    """Return the fitted encoder, and every row's code."""
    if plan.encoder is None:
        return None, np.asarray(values)
    encoder = configured(plan.encoder, n_clusters=n_clusters, seed=runner.seed("encoder"))

    def fit(context: Context) -> tuple[Any, Array]:
        encoder.fit(values, context)
        return encoder, np.asarray(encoder.transform(values, context.trainer.device))

    return runner.run("encoder", encoder, fit, seeded=encoder.seeded)


def find_inliers(runner: Runner, points: Array, share: float) -> Array:
    """Return the positions of all rows but the far ones, which would take a centre or drag one."""
    if not share:
        return np.arange(len(points))
    with runner.timed("outliers"):
        return np.flatnonzero(~Outliers(share=share).fit(points, runner.seed("outliers")).predict(points))


def draw_sample(runner: Runner, codes: Array, inliers: Array, size: int, least: int) -> tuple[Array, Array]:
    """Return the rows that networks train on, and those that the manifold and the clusterer are fitted on."""
    sampled = inliers[sample(len(inliers), size, runner.seed("sample"))]
    if len(distinct(codes[sampled])) >= least:
        return inliers, sampled
    different = distinct(codes)  # The clusters asked for can be had only with the rare rows.
    if len(different) < least:
        raise InputError(f"The encoder tells only {len(different)} row(s) apart. Ask for fewer clusters.")
    return np.arange(len(codes)), np.union1d(sampled, different[: max(size, least)])


def count(runner: Runner, points: Array, asked: int | None, most: int) -> tuple[int, dict[str, Any] | None]:
    """Return the number of clusters, and unless it was asked for, how it was chosen."""
    if asked:
        return asked, None
    with runner.timed("n_clusters"):
        choice = choose_n_clusters(points, most, runner.seed("count"))
    return choice["choice"], choice


def finetune(
    runner: Runner, plan: Plan, encoder: Any, values: Array, codes: Array, inliers: Array, n_clusters: int
) -> tuple[Any, Array]:
    """Return the fitted tuner, and every row's code from the encoder that it tuned."""
    tuner = configured(plan.finetune, n_clusters=n_clusters, seed=0)

    def fit(context: Context) -> tuple[Any, Array]:
        tuner.fit(encoder, values[inliers], codes[inliers], n_clusters, context)
        return tuner, tuner.encoder_.transform(values, context.trainer.device)

    return runner.run("finetune", [tuner, plan.encoder, n_clusters, inliers], fit)


def lay_out(runner: Runner, plan: Plan, codes: Array, n_clusters: int) -> tuple[Any, Array]:
    """Return the manifold if it can project new rows by itself, and the layout of the sample's codes."""
    if plan.manifold is None:
        return None, codes
    stage = configured(plan.manifold, n_clusters=n_clusters, seed=runner.seed("manifold"))
    return runner.run("manifold", [stage, codes], lambda c: fit_manifold(stage, codes, c.seed))


def cluster(
    runner: Runner, plan: Plan, tuner: Any, codes: Array, layout: Array, n_clusters: int
) -> tuple[Any, Prototypes, int]:
    """Return what labels new points, unless the tuner does; the sample's prototypes; and the count."""
    if isinstance(plan.clusterer, Stage) and CENTRES in plan.clusterer.needs():
        labels = tuner.assignments(codes, runner.trainer.device).argmax(axis=1)
        return None, Prototypes.find(codes, labels), n_clusters
    stage = configured(
        plan.clusterer, n_clusters=n_clusters, seed=runner.seed("clusterer"), is_clusterer=True
    )
    kept, (labels, found) = runner.run(
        "clusterer", [stage, layout], lambda c: fit_clusterer(stage, layout, c.seed)
    )
    prototypes = Prototypes.find(codes, labels)
    if kept is None:
        kept = Vote().fit(prototypes.means(layout), prototypes.clusters, found, nearest_only=True)
    return kept, prototypes, found


def place(prototypes: Prototypes, codes: Array, layout: Array) -> Placement:
    """Return what puts any code on a manifold that cannot do so itself."""
    return Placement().fit(prototypes.means(codes), flat(prototypes.means(layout)), prototypes.clusters)


def refine(runner: Runner, plan: Plan, found: Forward, inliers: Array) -> Stages:
    """Return the stages with the refiner, trained on the clusters that the others found."""
    if plan.refine is None:
        return found.stages
    stage = configured(plan.refine, n_clusters=found.stages.n_clusters, seed=0)
    rows = found.values[inliers], found.codes[inliers], found.labels[inliers], found.stages.n_clusters
    refiner, _ = runner.run("refine", [stage, rows], lambda context: (stage.fit(*rows, context), None))
    return replace(found.stages, refine=refiner)


def judge(runner: Runner, stages: Stages, prototypes: Prototypes, rows: Forward, *, outliers: bool) -> Stages:
    """Return the stages with what gives confidence, unless a refiner does, and what flags odd rows."""
    values, codes, seed = rows.values, rows.codes, runner.seed("judges")
    # Training can make junk look usual, and fixed features can be blind to it.
    fixed = stages.encoder is not None and not stages.encoder.learns
    spaces = {False: codes} if fixed else {}
    spaces |= {True: values} if not fixed or values[0].size <= LARGEST_COMPARED else {}
    detectors = [Novelty(on_input=on).fit(each, prototypes, seed) for on, each in spaces.items() if outliers]
    closeness = None if stages.refine else Closeness().fit(codes, prototypes, stages.n_clusters, seed)
    return replace(stages, closeness=closeness, detectors=detectors)
