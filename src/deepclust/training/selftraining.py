"""Teaching a classifier the clusters that were found, under warps that should not change them."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from deepclust.nn.convnet import warp
from deepclust.training.phase import Phase, Schedule
from deepclust.training.trainer import Run


class SelfTraining(Phase):
    """Cross-entropy against the cluster labels of trusted rows, on warped copies of them.

    The schedule is cut into `rounds`. After each, the network labels the unwarped rows itself, and the
    surest `keep` of each cluster become the trusted rows.
    """

    labels: Tensor
    trusted: Tensor

    def __init__(
        self,
        network: nn.Module,
        values: np.ndarray,
        labels: np.ndarray,
        trusted: np.ndarray,
        schedule: Schedule,
        run: Run,
        *,
        rounds: int,
        keep: float,
        strength: float,
    ) -> None:
        super().__init__("refine", values, schedule, run)
        self.network, self.keep, self.strength = network, keep, strength
        self.round_steps = -(-self.steps // rounds)
        self.register_buffer("labels", torch.tensor(labels))
        self.register_buffer("trusted", torch.tensor(trusted))

    def on_train_batch_start(self, *_: Any) -> None:
        if self.global_step and self.global_step % self.round_steps == 0:
            sureness, self.labels = self.over_all_rows(self.network).softmax(dim=1).max(dim=1)
            for cluster in self.labels.unique():
                members = self.labels == cluster
                self.trusted[members] = sureness[members] >= sureness[members].quantile(1 - self.keep)

    def batch_at(self, step: int) -> Tensor:
        pool = self.trusted.nonzero()[:, 0]
        return pool[torch.randint(len(pool), (self.schedule.batch_size,))]

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        images = warp(self.rows[batch], self.strength)
        with self.autocast():
            logits = self.network(images)
        return {"loss": F.cross_entropy(logits.float(), self.labels[batch], label_smoothing=0.1)}
