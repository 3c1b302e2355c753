"""Making a fitted model follow what the user knows. `fit`, `refit` and `Guide` all go through this."""

import copy
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from deepclust.engine.forward import Forward, Guidance
from deepclust.engine.guiding import guided_stages, with_guided_levels
from deepclust.engine.numbering import sizes_of
from deepclust.engine.request import cluster_range
from deepclust.errors import InputError
from deepclust.fitted import Fitted
from deepclust.geometry.partitions import renumbered
from deepclust.geometry.spaces import has_content
from deepclust.guidance.classes import Classes, fit_classes
from deepclust.guidance.knowledge import Knowledge
from deepclust.guidance.pool import Pool
from deepclust.guidance.teaching import MAX_EXAMPLES, Teaching, from_every_class
from deepclust.rows import Rows, flat

POOL_ROWS = 5_000

Model = TypeVar("Model", bound=Fitted)


def check_groups(model: Fitted, knowledge: Knowledge) -> None:
    """Refuse more known groups than the model may have clusters."""
    n_groups = len(set(knowledge.answers.values()))
    _, most = cluster_range(model.n_clusters, model.max_clusters)
    if most and n_groups > most:
        raise InputError(f"{n_groups} groups are known, but at most {most} clusters were asked for.")


def without_guidance(model: Model) -> Model:
    """Return a model that has its training rows as it was before its last guidance."""
    assert model.stages_.guidance is not None
    unaided = copy.copy(model)
    unaided.stages_ = replace(model.stages_.guidance.unaided, detectors=model.stages_.detectors)
    unaided.knowledge_ = None
    unaided.known_clusters_ = None
    unaided.label_again()
    return unaided


class Guider(Generic[Model]):
    """Guides one fit, as often as the knowledge changes. It keeps what does not depend on that.

    Parameters
    ----------
    unaided, rows
        A model that has its training rows, and those rows as their kind has them.
    """

    def __init__(self, unaided: Model, rows: Rows) -> None:
        self.unaided = unaided
        self.rows = rows
        self._batch = unaided.training_batch
        stages = unaided.stages_
        # A table's answers may bring back columns that the fit left out.
        self._on_columns = (
            self._batch.prepared.ndim == 2 and stages.metric == "euclidean" and not stages.has_own_codes
        )
        has_rows = sizes_of(self._batch.labels, stages.numbering.count) > 0
        self._of_numbers = np.r_[np.where(has_rows, has_rows.cumsum() - 1, -1), -1]
        self._has_content = has_content(self._batch.prepared, stages.metric)
        filled = np.flatnonzero(self._has_content)
        self._sample = filled[from_every_class(renumbered(self._batch.labels[filled] + 1), POOL_ROWS)]
        self._pool: Pool | None = None

    def teaching(self, knowledge: Knowledge) -> Teaching:
        """Return what follows from the knowledge, for a pool that has the rows which it is about."""
        answered = np.array([row for row in knowledge.answers if self._has_content[row]], int)
        _, groups = np.unique([knowledge.answers[row] for row in answered], return_inverse=True)
        paired = np.array([row for chain in knowledge.chains for row in chain], int)
        rows = np.unique(np.r_[self._sample, answered[from_every_class(groups, MAX_EXAMPLES)], paired])
        if self._pool is None or not np.array_equal(rows, self._pool.rows):
            batch = self._batch
            points = flat((batch.prepared if self._on_columns else batch.codes)[rows])
            clusters = self._of_numbers[batch.labels[rows]]
            self._pool = Pool(rows, points, clusters, batch.confidence[rows], are_columns=self._on_columns)
        return Teaching(self._pool, knowledge)

    def model(self, teaching: Teaching, *, pinned: np.ndarray | None = None) -> Model:
        """Return a guided copy of the model. All known rows keep their groups, or only those `pinned`."""
        model = copy.copy(self.unaided)
        batch, pool = self._batch, teaching.pool
        min_size = model.min_size(len(batch.labels))
        classes = self._classes(teaching, min_size * len(pool) / len(batch.labels))
        guidance = Guidance(
            unaided=replace(model.stages_, detectors=()),
            of_numbers=self._of_numbers,
            on_input=self._on_columns,
            classifier=classes.classifier,
            of_classes=classes.clusters,
            groups=teaching.names,
        )
        known = _only(np.r_[classes.clusters, -1][teaching.known_classes], pinned)
        stages = guided_stages(guidance, pool, guidance.shares(classes.probabilities), batch)
        forward = Forward(
            stages, batch.prepared, model.device, codes=batch.codes, known=known, unaided=batch.labels
        )
        stages = with_guided_levels(forward, pool, model.max_levels, min_size)

        guided = forward.through(stages).batch()
        model.keep_training_batch(replace(guided, outliers=batch.outliers, embedding=batch.embedding))
        model.stages_ = replace(stages, detectors=self.unaided.stages_.detectors)
        model.given_names_ = {
            int(stages.numbering.numbers[each]): name for each, name in classes.names.items()
        }
        model.knowledge_ = teaching.knowledge if pinned is None else None
        self._describe(model, pool, forward.found)
        return model

    def _classes(self, teaching: Teaching, min_size: float) -> Classes:
        given = self.unaided.given_names_.items()
        names = {
            int(self._of_numbers[number]): name for number, name in given if self._of_numbers[number] >= 0
        }
        _, most = cluster_range(self.unaided.n_clusters, self.unaided.max_clusters)
        return fit_classes(teaching, names, min_size, most)

    def _describe(self, model: Model, pool: Pool, found: np.ndarray) -> None:
        """Bring what the model says of its clusters and its input up to date."""
        model.choice_ = None
        model.changes_ = None
        model.earlier_sizes_ = None
        model.find_keywords(self.rows)
        model.find_names(self.rows)
        if self._on_columns:
            model.preparer_ = copy.copy(model.preparer_)
            model.preparer_.mark_used(np.arange(self._batch.prepared.shape[1]))
        if model.preparer_.timed:
            in_pool = found[pool.rows].clip(0)
            clusters = np.array([np.bincount(in_pool[group]).argmax() for group in pool.prototypes.groups])
            prototypes = replace(pool.prototypes, clusters=clusters)
            model.mean_series_ = prototypes.centres(self._batch.prepared[pool.rows], model.n_clusters_)


def _only(known: np.ndarray, rows: np.ndarray | None) -> np.ndarray | None:
    """Return the known clusters of these rows alone, or None if there are no such rows."""
    if rows is None:
        return known
    return np.where(np.isin(np.arange(len(known)), rows), known, -1) if len(rows) else None
