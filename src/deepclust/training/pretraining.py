"""Training an autoencoder to reconstruct its input."""

from collections.abc import Callable

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn

from deepclust.nn.inference import in_batches
from deepclust.nn.losses import Likelihood, reconstruction_loss
from deepclust.nn.mlp import GaussianCode
from deepclust.training.phase import Curve, Phase, Schedule
from deepclust.training.trainer import Context


class Pretraining(Phase):
    """Reconstruction, optionally from input with a share `noise` of its values dropped.

    With a `GaussianCode` encoder the loss is the negative evidence lower bound, per value.
    """

    def __init__(
        self,
        encoder: nn.Module,
        decoder: nn.Module,
        values: np.ndarray,
        schedule: Schedule,
        context: Context,
        *,
        likelihood: Likelihood = "gaussian",
        noise: float = 0.0,
        prior_weight: float = 0.0,
        augment: Callable[[Tensor], Tensor] = lambda rows: rows,
        name: str = "pretrain",
    ) -> None:
        super().__init__(name, values, schedule, context)
        self.encoder = encoder
        self.decoder = decoder
        self.augment = augment
        self.likelihood = likelihood
        self.noise = noise
        self.prior_weight = prior_weight

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        rows = self.augment(self.rows[batch])
        noisy = F.dropout(rows, self.noise)
        with self.autocast():
            if isinstance(self.encoder, GaussianCode) and self.prior_weight:
                codes, prior = self.encoder.sample(noisy)
            else:
                codes = self.encoder(noisy)
                prior = None
            outputs = self.decoder(codes)
        observed = None if self.observed is None else self.observed[batch]
        error = reconstruction_loss(outputs, rows, self.likelihood, observed)
        if prior is None:
            return {"loss": error}
        prior = prior / rows[0].numel()
        return {"loss": error + self.prior_weight * prior, "reconstruction": error, "prior": prior}


def pretrain_layer_by_layer(
    encoder: nn.Module,
    decoder: nn.Module,
    values: np.ndarray,
    schedule: Schedule,
    context: Context,
    *,
    noise: float,
) -> dict[str, Curve]:
    """Train each linear layer with its mirror as a denoising autoencoder of the layer below (DEC, §3.2).

    The code stays linear, and so does the reconstruction of the input, since both may be negative.
    """
    downs = [layer for layer in encoder.modules() if isinstance(layer, nn.Linear)]
    ups = [layer for layer in decoder.modules() if isinstance(layer, nn.Linear)][::-1]
    for layer in downs + ups:
        nn.init.normal_(layer.weight, std=0.01)
    curves = {}
    values = values.reshape(len(values), -1)
    for depth, (down, up) in enumerate(zip(downs, ups, strict=True), start=1):
        inner = nn.Sequential(down, nn.Identity() if depth == len(downs) else nn.ReLU())
        outer = nn.Sequential(nn.Dropout(noise), up, nn.Identity() if depth == 1 else nn.ReLU())
        phase = Pretraining(inner, outer, values, schedule, context, noise=noise, name=f"layer{depth}")
        curves[phase.name] = phase.fit()
        values = in_batches(inner.to(context.trainer.device), values, 256, context.trainer.device)
    return curves
