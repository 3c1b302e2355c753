"""Training a network to give a step of a series the same code in two overlapping crops."""

import numpy as np
import torch
from torch import Tensor

from deepclust.nn.dilated import DilatedNetwork, hierarchical_contrast
from deepclust.training.phase import Phase, Schedule
from deepclust.training.trainer import Context


class CropContrasting(Phase):
    """TS2Vec's pretraining. A share `masked` of the steps is hidden at random, and a gap always is."""

    def __init__(
        self,
        network: DilatedNetwork,
        values: np.ndarray,
        schedule: Schedule,
        context: Context,
        *,
        max_crop: int,
        masked: float,
    ) -> None:
        super().__init__("pretrain", values, schedule, context)
        self.network = network
        self.max_crop = max_crop
        self.masked = masked

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        rng = np.random.default_rng([self.context.seed, self.global_step, len(batch)])
        length = self.rows.shape[2]
        longest = min(length, self.max_crop)
        overlap = int(rng.integers(min(2, longest), longest + 1))
        room_before = int(rng.integers(longest - overlap + 1))
        before = int(rng.integers(room_before + 1))
        after = int(rng.integers(longest - overlap - room_before + 1))
        starts = rng.integers(before, length - overlap - after + 1, len(batch))  # Of each series' overlap.

        first = self._step_codes(batch, starts - before, before + overlap)
        second = self._step_codes(batch, starts, overlap + after)
        return {"loss": hierarchical_contrast(first[..., before:], second[..., :overlap])}

    def _step_codes(self, batch: Tensor, starts: np.ndarray, length: int) -> Tensor:
        steps = torch.from_numpy(starts[:, None] + np.arange(length)).to(self.device)
        is_shown = torch.rand(steps.shape, device=self.device) >= self.masked
        if self.observed is not None:
            is_shown &= self.observed[batch[:, None], :, steps].any(dim=2)
        return self.network.step_codes(self.rows[batch[:, None], :, steps].mT, is_shown)
