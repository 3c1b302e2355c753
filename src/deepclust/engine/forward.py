"""The fitted stages, and the one way from prepared rows through them to labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import BaseEstimator

from deepclust.diagnostics.confidence import ConfidenceCalibrator, SoftMembership
from deepclust.diagnostics.outliers import Detector
from deepclust.engine.numbering import Numbering
from deepclust.geometry.spaces import Metric, has_content
from deepclust.rows import flat
from deepclust.stages.base import COLUMNS, uses_torch
from deepclust.stages.clusterers.fitting import NearestPrototype, predict_in_chunks
from deepclust.training.trainer import Device

if TYPE_CHECKING:
    from deepclust.stages.encoders.base import Encoder
    from deepclust.stages.finetune.base import Tuner
    from deepclust.stages.refine.base import Refiner

LEAD = 1.001
"""A row's own cluster is given at least this many times the probability of any other."""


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
    prepared, codes, embedding
        The rows before and after the encoder, and after the manifold.
    initial_probabilities
        For the training rows of a model that was fine-tuned, the assignments before that.
    is_training
        Whether these are known to be the rows that the model was fitted on.
    """

    prepared: np.ndarray
    codes: np.ndarray
    embedding: np.ndarray
    initial_probabilities: np.ndarray | None = None
    is_training: bool = False


@dataclass(eq=False, kw_only=True)
class Stages:
    """Each stage as fitted, or None where it is left out. With no `clusterer`, the learned centres label.

    They find `n_clusters`, which the `numbering` turns into those that the user sees.
    """

    n_clusters: int
    numbering: Numbering
    encoder: "Encoder | None" = None
    finetune: "Tuner | None" = None
    manifold: BaseEstimator | None = None
    clusterer: BaseEstimator | None = None
    refine: "Refiner | None" = None
    membership: SoftMembership | None = None
    calibrator: ConfidenceCalibrator | None = None
    detectors: Sequence[Detector] = ()
    metric: Metric = "euclidean"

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
        return isinstance(self.clusterer, NearestPrototype) and self.clusterer.space == "codes"


class Forward:
    """Prepared rows on their way through the stages. Each result is worked out once, when first asked for."""

    def __init__(
        self,
        stages: Stages,
        values: np.ndarray,
        device: Device,
        *,
        codes: np.ndarray | None = None,
        embedding: np.ndarray | None = None,
    ) -> None:
        self.stages = stages
        self.values = values
        self.device = device
        self._codes = codes
        self._embedding = embedding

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
            manifold = self.stages.manifold
            self._embedding = manifold.transform(self.codes) if manifold else self.codes
        return self._embedding

    @cached_property
    def _last_stage(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The last stage's labels, and its probabilities if it has any that can be believed."""
        stages = self.stages
        if stages.refine is not None:
            probabilities = stages.refine.predict_proba(self.values, self.device)
            return probabilities.argmax(axis=1), probabilities
        if stages.clusterer is None:
            assert stages.finetune is not None
            probabilities = stages.finetune.assignments(self.codes, self.device)
            return probabilities.argmax(axis=1), probabilities
        labels, own = predict_in_chunks(
            stages.clusterer, self.codes if stages.labels_by_codes else self.embedding
        )
        return labels, None if stages.manifold else own  # After a manifold, a mixture is always sure.

    @property
    def found(self) -> np.ndarray:
        """Each row's cluster, as the stages number them."""
        return np.where(
            has_content(self.values, self.stages.metric), self._last_stage[0].astype(np.int64), -1
        )

    @cached_property
    def parts(self) -> np.ndarray:
        """Each row's part of its cluster."""
        return self.stages.numbering.parts(self.found, self.codes)

    @property
    def labels(self) -> np.ndarray:
        """Each row's cluster, as the user sees them."""
        return self.stages.numbering.labels(self.parts)

    @cached_property
    def membership(self) -> np.ndarray | None:
        """(rows, clusters) shares by the distance to each cluster's prototypes, if the model keeps any."""
        return self.stages.membership.transform(self.codes) if self.stages.membership else None

    @property
    def shares(self) -> np.ndarray:
        """(rows, clusters) shares that change smoothly with the row, as the stages number them."""
        own = None if self.stages.manifold and self.stages.membership else self._last_stage[1]
        return np.asarray(self.membership if own is None else own)

    @cached_property
    def _calibrated(self) -> np.ndarray:
        """(rows, clusters) shares in which a row's own cluster has its confidence, and the others
        the rest.
        """
        shares = self.shares if self.membership is None else self.membership
        if self.stages.calibrator is None:
            return shares
        is_own = self.found[:, None] == np.arange(self.stages.n_clusters)
        confidence = self.stages.calibrator.predict(np.where(is_own, shares, 0).sum(axis=1), self.found)[
            :, None
        ]
        others = np.where(is_own, 0, shares + 1e-30)
        others = others * (1 - confidence) / (others.sum(axis=1, keepdims=True) + 1e-300)
        return np.where(is_own, confidence, others)

    @property
    def _probabilities(self) -> np.ndarray:
        """The one source of probabilities: the last stage's own, or else the calibrated shares."""
        own = self._last_stage[1]
        if own is not None:
            return own
        if self.stages.calibrator is not None:
            return self._calibrated
        is_own = self.found[:, None] == np.arange(self.stages.n_clusters)
        return np.where(is_own, self._calibrated + 1, self._calibrated)  # Uncalibrated, the label has half.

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
            confidence=confidence.clip(max=1),
            outliers=np.any([labels < 0, *flags], axis=0),
        )

    def batch(self) -> Batch:
        """Return the assignment, with the rows in each space."""
        return Batch(
            **vars(self.assignment()), prepared=self.values, codes=self.codes, embedding=flat(self.embedding)
        )
