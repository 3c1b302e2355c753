"""KL fine-tuning: the one module behind DEC, IDEC and DTC."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from deepclust.nn.centres import ClusteringLayer
from deepclust.nn.losses import DIVERGENCES, Divergence, Likelihood, reconstruction_loss, sharpen
from deepclust.training.phase import Phase, Schedule
from deepclust.training.trainer import Run


class FineTuning(Phase):
    """Pull the soft assignments Q towards the sharper P, moving the encoder and the centres together.

    P is computed over the whole set every `refresh_interval` steps, and held fixed in between. Training
    stops early when fewer than `tolerance` of the labels changed since the last refresh.
    """

    target: Tensor
    labels: Tensor

    def __init__(
        self,
        encoder: nn.Module,
        decoder: nn.Module,
        layer: ClusteringLayer,
        values: np.ndarray,
        schedule: Schedule,
        run: Run,
        *,
        divergence: Divergence,
        divergence_weight: float,
        reconstruction_weight: float,
        likelihood: Likelihood,
        refresh_interval: int,
        tolerance: float,
    ) -> None:
        super().__init__("finetune", values, schedule, run)
        self.encoder, self.decoder, self.layer = encoder, decoder, layer
        self.divergence, self.divergence_weight = DIVERGENCES[divergence], divergence_weight
        self.likelihood, self.reconstruction_weight = likelihood, reconstruction_weight
        self.refresh_interval, self.tolerance = refresh_interval, tolerance
        self.register_buffer("target", torch.zeros(len(values), len(layer.centres)))
        self.register_buffer("labels", torch.full((len(values),), -1))
        self.converged, self.revived = False, 0

    def on_train_batch_start(self, *_: Any) -> int | None:
        if self.global_step % self.refresh_interval == 0:
            self.refresh()
        self.trainer.should_stop = self.converged
        return -1 if self.converged else None

    @torch.no_grad()
    def refresh(self) -> None:
        """Start any empty cluster again, recompute P, and decide whether the labels have settled."""
        codes = self.over_all_rows(self.encoder)
        revived = self.layer.revive(codes)
        distances = self.layer.distances(codes)
        assignments, labels = self.layer.assign(distances), distances.argmin(dim=1)
        changed = (labels != self.labels).float().mean().item()
        self.target, self.labels = sharpen(assignments), labels
        self.converged = changed < self.tolerance and not revived
        self.revived += revived

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        rows = self.rows[batch]
        with self.autocast():
            codes = self.encoder(rows)
            outputs = self.decoder(codes) if self.reconstruction_weight else None
        divergence = self.divergence(self.target[batch], self.layer(codes.float()))
        if outputs is None:
            return {"loss": self.divergence_weight * divergence}
        observed = None if self.observed is None else self.observed[batch]
        error = reconstruction_loss(outputs, rows, self.likelihood, observed)
        loss = self.divergence_weight * divergence + self.reconstruction_weight * error
        return {"loss": loss, "divergence": divergence, "reconstruction": error}

    def get_extra_state(self) -> int:
        return self.revived

    def set_extra_state(self, state: int) -> None:
        self.revived = state
