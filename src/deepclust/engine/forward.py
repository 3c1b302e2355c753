"""The fitted stages, and the one way from prepared rows through them to labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from deepclust.diagnostics.confidence import SoftMembership, shares_by_distance
from deepclust.diagnostics.outliers import Detector
from deepclust.engine.levels import Level
from deepclust.engine.numbering import Numbering, summed_by_number
from deepclust.geometry.partitions import members_of
from deepclust.geometry.spaces import Metric, has_content
from deepclust.guidance.likeness import Likeness
from deepclust.guidance.student import Student
from deepclust.rows import flat
from deepclust.stages.base import COLUMNS, uses_torch
from deepclust.stages.clusterers.discriminant import Discriminant
from deepclust.stages.clusterers.fitting import NearestLeaf, NearestPrototype, predict_in_chunks
from deepclust.training.trainer import Device

if TYPE_CHECKING:
    from deepclust.stages.encoders.base import Encoder
    from deepclust.stages.finetune.base import Tuner
    from deepclust.stages.refine.base import Refiner

LEAD = 1.001
"""A row's own cluster is given at least this many times the probability of any other."""
FAR = 1e300
"""Stands for the infinite distance to a leaf that has no prototype."""
_UP_TO_LEAVES = ("_last_stage", "_leaf_distances", "leaves")


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """What a model says about some rows.

    Attributes
    ----------
    labels
        Each row's cluster. An outlier gets the nearest. HDBSCAN's noise, an empty text and an embedding of
        zeros get -1.
    probabilities
        (rows, clusters), largest at the label.
    confidence
        The chance that the row would keep its cluster if the fit were repeated on a resample.
    outliers
        True for a row unlike the training rows.
    """

    labels: np.ndarray
    probabilities: np.ndarray
    confidence: np.ndarray
    outliers: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Batch(Assignment):
    """An `Assignment`, with the rows in each space on their way.

    Attributes
    ----------
    level_labels
        (rows, levels): each row's cluster at every level.
    prepared, codes, embedding
        The rows before and after the encoder; and after the manifold, if their labels needed that.
    initial_probabilities
        For the training rows of a model that was fine-tuned, the assignments before that.
    known
        Where the user has put some of the rows in groups, each row's guided cluster as it was found, or -1.
    is_training
        Whether these are known to be the rows that the model was fitted on.
    """

    level_labels: np.ndarray
    prepared: np.ndarray
    codes: np.ndarray
    embedding: np.ndarray | None
    initial_probabilities: np.ndarray | None = None
    known: np.ndarray | None = None
    is_training: bool = False

    @property
    def is_known(self) -> np.ndarray:
        """True for each row whose cluster the user gave."""
        return np.zeros(len(self.labels), bool) if self.known is None else self.known >= 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Guidance:
    """What the user's knowledge has taught, on top of the `unaided` stages.

    Attributes
    ----------
    of_numbers
        Each unaided number, and last -1, as the classifier has it.
    on_input
        Whether the classifier looks at the prepared rows, and not at the codes.
    of_classes
        The cluster of each of its classes, or -1 for one that was given up.
    groups
        The names of its first classes, which are also the first clusters as they were found.
    """

    unaided: "Stages"
    of_numbers: np.ndarray
    on_input: bool
    classifier: Student | Likeness
    of_classes: np.ndarray
    groups: list[str]

    def shares(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the classifier's probabilities as those of the clusters."""
        is_kept = self.of_classes >= 0
        shares = summed_by_number(
            probabilities[:, is_kept] + 1e-12, self.of_classes[is_kept], self.of_classes.max() + 1
        )
        return shares / shares.sum(axis=1, keepdims=True)


@dataclass(eq=False, kw_only=True)
class Stages:
    """Each stage as fitted, or None where it is left out.

    The last stage gives a row its cluster, and the nearest prototype within that cluster gives it its leaf of
    the hierarchy. Each level groups the leaves.

    Attributes
    ----------
    clusterer
        With none, the learned centres label.
    parents
        The last stage's cluster of each leaf.
    membership
        Each leaf's prototypes.
    levels, chosen
        The levels from coarse to fine, and the position of the one in use.
    """

    parents: np.ndarray
    levels: tuple[Level, ...]
    chosen: int = 0
    encoder: "Encoder | None" = None
    finetune: "Tuner | None" = None
    manifold: BaseEstimator | None = None
    clusterer: BaseEstimator | None = None
    refine: "Refiner | None" = None
    guidance: Guidance | None = None
    membership: SoftMembership | None = None
    detectors: Sequence[Detector] = ()
    metric: Metric = "euclidean"

    @property
    def level(self) -> Level:
        """The level in use."""
        return self.levels[self.chosen]

    @property
    def numbering(self) -> Numbering:
        """What turns the clusters that were found at that level into those that the user sees."""
        return self.level.numbering

    @property
    def gives_confidence(self) -> bool:
        """Whether the last stage's own probabilities say more than a row's distance to the prototypes."""
        return bool(self.refine or self.guidance or getattr(self.clusterer, "gives_confidence", False))

    def with_level(self, **changes: Any) -> Self:
        """Return the stages with these fields of the level in use changed."""
        levels = list(self.levels)
        levels[self.chosen] = replace(self.level, **changes)
        return replace(self, levels=tuple(levels))

    def embedded(self, codes: np.ndarray) -> np.ndarray:
        """Return the codes after the manifold."""
        return self.manifold.transform(codes) if self.manifold else codes

    @property
    def uses_torch(self) -> bool:
        """Whether any stage runs a network."""
        return uses_torch(self.encoder, self.finetune, self.refine)

    @property
    def has_own_codes(self) -> bool:
        """Whether the codes are more than the prepared rows, or some of their columns."""
        return self.encoder is not None and COLUMNS not in self.encoder.gives

    @property
    def labels_by_codes(self) -> bool:
        """Whether the clusterer looks at the codes, even if there is a manifold."""
        is_nearest = isinstance(self.clusterer, NearestPrototype) and self.clusterer.space == "codes"
        return is_nearest or isinstance(self.clusterer, NearestLeaf | Discriminant)


class Forward:
    """Prepared rows on their way through the stages. Each result is worked out once, when first asked for.

    Parameters
    ----------
    codes, embedding, unaided
        What is at hand already. The last are the labels without guidance.
    known
        For each row, the guided cluster that the user has put it in, or -1.
    """

    def __init__(
        self,
        stages: Stages,
        values: np.ndarray,
        device: Device,
        *,
        codes: np.ndarray | None = None,
        embedding: np.ndarray | None = None,
        known: np.ndarray | None = None,
        unaided: np.ndarray | None = None,
    ) -> None:
        self.stages = stages
        self.values = values
        self.device = device
        self._codes = codes
        self._embedding = embedding if stages.manifold else None  # Else it is the codes, in their own shape.
        self._known = known
        self._unaided = unaided

    @property
    def codes(self) -> np.ndarray:
        """The rows after the encoder."""
        if self._codes is None:
            encoder = self.stages.encoder
            self._codes = np.asarray(encoder.transform(self.values, self.device) if encoder else self.values)
        return self._codes

    @property
    def embedding(self) -> np.ndarray:
        """The rows after the manifold."""
        if self._embedding is None:
            self._embedding = self.stages.embedded(self.codes)
        return self._embedding

    @cached_property
    def _last_stage(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The last stage's labels, and its probabilities if it has any that can be believed."""
        stages = self.stages
        if stages.guidance is not None:
            return self._guided(stages.guidance)
        if stages.refine is not None:
            probabilities = stages.refine.predict_proba(self.values, self.device)
            return probabilities.argmax(axis=1), probabilities
        if stages.clusterer is None:
            assert stages.finetune is not None
            probabilities = stages.finetune.assignments(self.codes, self.device)
            return probabilities.argmax(axis=1), probabilities
        if isinstance(stages.clusterer, NearestLeaf):
            return stages.parents[self._leaf_distances.argmin(axis=1)], None
        points = self.codes if stages.labels_by_codes else self.embedding
        labels, own = predict_in_chunks(stages.clusterer, points)
        return labels, None if stages.manifold else own  # After a manifold, a mixture is always sure.

    @cached_property
    def _without_guidance(self) -> "Forward":
        """The same rows under the stages that the guidance was built on."""
        assert self.stages.guidance is not None
        return Forward(self.stages.guidance.unaided, self.values, self.device, codes=self.codes)

    def _guided(self, guidance: Guidance) -> tuple[np.ndarray, np.ndarray]:
        """Return the guided labels and probabilities. Noise stays noise, unless its group is known."""
        unaided = self._without_guidance.labels if self._unaided is None else self._unaided
        points = flat(self.values if guidance.on_input else self.codes)
        shares = guidance.shares(guidance.classifier.predict_proba(points, guidance.of_numbers[unaided]))
        if self._known is not None:
            shares[self._is_known] = self._known[self._is_known, None] == np.arange(shares.shape[1])
        return np.where((unaided >= 0) | self._is_known, shares.argmax(axis=1), -1), shares

    @property
    def _is_known(self) -> np.ndarray:
        return np.zeros(len(self.values), bool) if self._known is None else self._known >= 0

    @cached_property
    def _leaf_distances(self) -> np.ndarray:
        assert self.stages.membership is not None
        return self.stages.membership.distances(self.codes)

    @property
    def _is_subdivided(self) -> bool:
        """Whether any of the last stage's clusters has several leaves."""
        return len(self.stages.parents) > self.stages.parents.max() + 1

    @cached_property
    def leaves(self) -> np.ndarray:
        """Each row's leaf of the hierarchy, or -1 for noise and for a row with no content."""
        labels = self._last_stage[0].astype(np.int64)
        leaves = labels
        if self._is_subdivided:
            leaves = labels.copy()
            for cluster, own in enumerate(members_of(self.stages.parents)):
                rows = np.flatnonzero(labels == cluster)
                leaves[rows] = own[self._leaf_distances[np.ix_(rows, own)].argmin(axis=1)]
        return np.where(
            (has_content(self.values, self.stages.metric) | self._is_known) & (labels >= 0), leaves, -1
        )

    def through(self, stages: Stages) -> "Forward":
        """Return the same rows under stages that differ only in their levels and detectors."""
        other = Forward(
            stages, self.values, self.device, codes=self._codes, embedding=self._embedding, known=self._known
        )
        vars(other).update({name: value for name, value in vars(self).items() if name in _UP_TO_LEAVES})
        return other

    @cached_property
    def found(self) -> np.ndarray:
        """Each row's cluster at the level in use, as it was found."""
        return self.stages.level.found(self.leaves)

    @cached_property
    def parts(self) -> np.ndarray:
        """Each row's part of its cluster."""
        return self.stages.numbering.parts(self.found, self.codes)

    @property
    def labels(self) -> np.ndarray:
        """Each row's cluster, as the user sees them."""
        return self.stages.numbering.labels(self.parts)

    @property
    def level_labels(self) -> np.ndarray:
        """(rows, levels): each row's cluster at every level, as the user sees them."""
        columns = []
        for level in self.stages.levels:
            parts = (
                self.parts
                if level is self.stages.level
                else level.numbering.parts(level.found(self.leaves), self.codes)
            )
            columns.append(level.numbering.labels(parts))
        return np.stack(columns, axis=1, dtype=np.int32)

    def _by_distance(self, of_leaves: np.ndarray) -> np.ndarray:
        """Return the shares of these groups of leaves, by the distance to the nearest prototype of each."""
        nearest = [self._leaf_distances[:, leaves].min(axis=1) for leaves in members_of(of_leaves)]
        return shares_by_distance(np.stack(nearest, axis=1))

    @cached_property
    def membership(self) -> np.ndarray | None:
        """(rows, clusters) shares by the distance to each cluster's prototypes, if the model keeps any."""
        return self._by_distance(self.stages.level.of_leaves) if self.stages.membership else None

    @property
    def shares(self) -> np.ndarray:
        """Shares of the last stage's clusters that change smoothly with the row."""
        own = self._last_stage[1]
        has_distances = self.stages.manifold and self.stages.membership and not self.stages.guidance
        return self._by_distance(self.stages.parents) if own is None or has_distances else own

    @cached_property
    def _own_probabilities(self) -> np.ndarray | None:
        """The last stage's probabilities at the level in use. A cluster's leaves share it by distance."""
        own = self._last_stage[1]
        if own is None:
            return None
        if self._is_subdivided:
            own = own[:, self.stages.parents]
            for leaves in members_of(self.stages.parents):
                own[:, leaves] *= shares_by_distance(self._leaf_distances[:, leaves].clip(max=FAR))
        level = self.stages.level
        return summed_by_number(own, level.of_leaves, level.n_found)

    @cached_property
    def _calibrated(self) -> np.ndarray:
        """(rows, clusters) shares in which a row's own cluster has its confidence."""
        calibrator = self.stages.level.calibrator
        trusts_own = self.stages.membership is None or self.stages.gives_confidence
        shares = np.asarray(self._own_probabilities if trusts_own else self.membership)
        if calibrator is None:
            return shares
        is_own = self.found[:, None] == np.arange(shares.shape[1])
        confidence = calibrator.predict(np.where(is_own, shares, 0).sum(axis=1), self.found)[:, None]
        others = np.where(is_own, 0, shares + 1e-30)
        others *= (1 - confidence) / (others.sum(axis=1, keepdims=True) + 1e-300)
        return np.where(is_own, confidence, others)

    @property
    def _probabilities(self) -> np.ndarray:
        """The one source of probabilities: the last stage's own, or else the calibrated shares."""
        if self._own_probabilities is not None:
            return self._own_probabilities
        if self.stages.level.calibrator is not None:
            return self._calibrated
        is_own = self.found[:, None] == np.arange(self.stages.level.n_found)
        return np.where(is_own, self._calibrated + 1, self._calibrated)  # Uncalibrated, the label has half.

    @property
    def _confidence_ceiling(self) -> np.ndarray | float:
        """Where one group alone is known, the other rows are no surer than they were without it."""
        guidance = self.stages.guidance
        if guidance is None or not isinstance(guidance.classifier, Likeness):
            return 1.0
        is_in_group = self._last_stage[0] == guidance.of_classes[0]
        return np.where(is_in_group, 1.0, self._without_guidance.assignment().confidence)

    def assignment(self) -> Assignment:
        """Return everything that the model says about the rows."""
        numbering, labels = self.stages.numbering, self.labels
        is_own = labels[:, None] == np.arange(numbering.count)
        probabilities = numbering.shares(self._probabilities, self.codes).astype(np.float64)
        is_beaten = is_own & (probabilities.argmax(axis=1) != labels)[:, None]
        probabilities = np.where(is_beaten, LEAD * probabilities.max(axis=1, keepdims=True), probabilities)
        confidence = np.where(is_own, numbering.shares(self._calibrated, self.codes), 0).sum(axis=1)
        flags = [each.predict(self.values if each.on_input else self.codes) for each in self.stages.detectors]
        return Assignment(
            labels=labels,
            probabilities=probabilities / probabilities.sum(axis=1, keepdims=True),
            confidence=np.minimum(confidence, self._confidence_ceiling),
            outliers=np.any([labels < 0, *flags], axis=0),
        )

    def batch(self) -> Batch:
        """Return the assignment, with the rows in each space."""
        return Batch(
            **vars(self.assignment()),
            level_labels=self.level_labels,
            known=self._known,
            prepared=self.values,
            codes=self.codes,
            embedding=None if self._embedding is None else flat(self._embedding),
        )
