"""The fitted stages, and the one way from prepared rows through them to labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from deepclust.rows import flat
from deepclust.settings import Settings
from deepclust.stages.clusterers import Labeller
from deepclust.stages.encoders import Autoencoder, Encoder
from deepclust.stages.finetune import FineTune
from deepclust.stages.refine import SelfTrain
from deepclust.stages.trust import Closeness, Novelty, Outliers

LARGEST_COMPARED = 3 * 64 * 64
"""Larger rows, such as photos, are compared by their codes alone."""


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """What a model says about some rows.

    Attributes
    ----------
    labels : each row's cluster. An outlier gets the nearest; only HDBSCAN's noise gets -1.
    probabilities : (rows, clusters), largest at the label.
    confidence : from 0 to 1, how clearly the row belongs to its cluster rather than another.
    outliers : True for a row unlike the training rows.
    """

    labels: np.ndarray
    probabilities: np.ndarray
    confidence: np.ndarray
    outliers: np.ndarray


class Stages(Settings):
    """Each stage as fitted, or None where it is left out. With no `clusterer`, the learned centres label."""

    encoder: Encoder | None = None
    outliers: Outliers | None = None
    novelties: Sequence[Novelty] = ()
    finetune: FineTune | None = None
    manifold: Any = None
    clusterer: Labeller | None = None
    refine: SelfTrain | None = None
    closeness: Closeness | None = None

    def encode(self, values: np.ndarray, device: torch.device | str = "cpu") -> np.ndarray:
        """Return the codes."""
        return np.asarray(values) if self.encoder is None else self.encoder.transform(values, device)

    def embed(self, codes: np.ndarray) -> np.ndarray:
        """Return what the clusterer sees."""
        return codes if self.manifold is None else self.manifold.transform(codes)

    @property
    def judges_input(self) -> bool:
        """Whether novelty and structure are judged on the input: training can make junk look usual."""
        return self.encoder is None or isinstance(self.encoder, Autoencoder)

    def evidence(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return the rows in the last space that no training has bent."""
        return flat(values if self.judges_input else codes)

    def views(self, values: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
        """Return the spaces to look for novel rows in. Fixed features can be blind to noise and scale."""
        if self.judges_input:
            return [flat(values)]
        return [flat(codes), flat(values)] if values[0].size <= LARGEST_COMPARED else [flat(codes)]

    def novel(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return True for each row that is unlike the training rows in some view."""
        flags = np.zeros(len(values), bool)
        for novelty, view in zip(self.novelties, self.views(values, codes), strict=False):
            flags |= novelty.predict(view)
        return flags

    def far(self, values: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return True for each row that lies far out, alone or in a tiny group."""
        if self.outliers is None:
            return np.zeros(len(values), bool)
        return self.outliers.predict(self.evidence(values, codes))

    def label(
        self, values: np.ndarray, embedding: np.ndarray, device: torch.device | str = "cpu"
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return labels, and probabilities where the last stage has any that can be believed."""
        if self.refine is not None:
            probabilities = self.refine.predict_proba(values, device)
        elif self.clusterer is not None:
            labels, own = self.clusterer.label(embedding)
            return (
                labels,
                own if self.manifold is None else None,
            )  # After a manifold, a mixture is always sure.
        else:
            assert self.finetune is not None
            probabilities = self.finetune.assignments(embedding)
        return probabilities.argmax(axis=1), probabilities

    def assess(
        self, codes: np.ndarray, labels: np.ndarray, probabilities: np.ndarray | None, outliers: np.ndarray
    ) -> Assignment:
        """Add confidence to labels, and probabilities where `label` gave none."""
        shares = probabilities if self.closeness is None else self.closeness.transform(codes)
        assert shares is not None
        chosen = labels[:, None] == np.arange(shares.shape[1])
        probabilities = (shares + chosen if probabilities is None else probabilities).astype(np.float64)
        return Assignment(
            labels=labels.astype(np.int64),
            probabilities=probabilities / probabilities.sum(axis=1, keepdims=True),
            confidence=(shares * chosen).sum(axis=1),
            outliers=outliers | (labels < 0),
        )

    def probabilities(self, values: np.ndarray, device: torch.device | str = "cpu") -> np.ndarray:
        """Return smooth (rows, clusters) shares, without the cost of looking for outliers."""
        codes = self.encode(values, device)
        own = None if self.manifold is not None else self.label(values, codes, device)[1]
        assert self.closeness is not None
        return self.closeness.transform(codes) if own is None else own

    def assign(self, values: np.ndarray, device: torch.device | str = "cpu") -> Assignment:
        """Run prepared rows through every stage."""
        codes = self.encode(values, device)
        outliers = self.far(values, codes) | self.novel(values, codes)
        return self.assess(codes, *self.label(values, self.embed(codes), device), outliers)
