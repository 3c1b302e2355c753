"""Training an encoder to bring two views of a row together."""

from collections.abc import Callable

import numpy as np
from torch import Tensor, nn

from deepclust.nn.losses import info_nce
from deepclust.training.phase import Phase, Schedule
from deepclust.training.trainer import Context


class Contrasting(Phase):
    """InfoNCE between two random views of each row of a batch."""

    def __init__(
        self,
        encoder: nn.Module,
        values: np.ndarray,
        schedule: Schedule,
        context: Context,
        view: Callable[[Tensor], Tensor],
        temperature: float,
    ) -> None:
        super().__init__("pretrain", values, schedule, context)
        self.encoder = encoder
        self.view = view
        self.temperature = temperature

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        views = self.view(self.rows[batch.repeat(2)])
        with self.autocast():
            codes = self.encoder(views)
        return {"loss": info_nce(codes.float(), self.temperature)}
