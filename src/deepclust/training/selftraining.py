"""Teaching a classifier the clusters that were found, under warps that should not change them."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from deepclust.nn.convnet import warp
from deepclust.training.phase import Phase, Schedule
from deepclust.training.trainer import Context

SMOOTHING = 0.1


class SelfTraining(Phase):
    """Cross-entropy against the rows' clusters, on warped copies of them."""

    labels: Tensor

    def __init__(
        self,
        network: nn.Module,
        values: np.ndarray,
        labels: np.ndarray,
        schedule: Schedule,
        context: Context,
        *,
        strength: float,
    ) -> None:
        super().__init__("refine", values, schedule, context)
        self.network = network
        self.strength = strength
        self.register_buffer("labels", torch.tensor(labels), persistent=False)

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        images = warp(self.rows[batch], self.strength)
        with self.autocast():
            logits = self.network(images)
        return {"loss": F.cross_entropy(logits.float(), self.labels[batch], label_smoothing=SMOOTHING)}
