"""Fully connected encoders and decoders."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

WeightInit = Literal["small", "glorot"]


def stack(sizes: Sequence[int], init: WeightInit) -> list[nn.Module]:
    """Return linear layers through `sizes`, with ReLU between them and none at the end.

    "small" weights are torch's own, within ±1 / √inputs. On a short schedule they give better codes.
    """
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(sizes):
        linear = nn.Linear(inputs, outputs)
        if init == "glorot":
            nn.init.xavier_uniform_(linear.weight)
        nn.init.zeros_(linear.bias)
        layers += [linear, nn.ReLU(inplace=True)]
    return layers[:-1]


def mlp_encoder(
    shape: Sequence[int], hidden: Sequence[int], code_size: int, init: WeightInit
) -> nn.Sequential:
    """Return a network from rows of any `shape` to flat codes."""
    return nn.Sequential(nn.Flatten(), *stack([math.prod(shape), *hidden, code_size], init))


def mlp_decoder(
    shape: Sequence[int], hidden: Sequence[int], code_size: int, init: WeightInit
) -> nn.Sequential:
    """Return the mirror of `mlp_encoder`."""
    return nn.Sequential(
        *stack([code_size, *reversed(hidden), math.prod(shape)], init), nn.Unflatten(1, tuple(shape))
    )


class GaussianCode(nn.Module):
    """An encoder whose output is read as a mean and a log-variance (Kingma and Welling 2014).

    Calling it gives the mean, so that everything after pretraining sees an ordinary encoder.
    """

    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.body = body

    def forward(self, rows: Tensor) -> Tensor:
        return self.body(rows).chunk(2, dim=1)[0]

    def posterior(self, rows: Tensor) -> tuple[Tensor, ...]:
        """Return the codes' means and log-variances."""
        return self.body(rows).float().chunk(2, dim=1)

    def sample(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Return sampled codes, and the mean over rows of KL(posterior ‖ standard normal)."""
        mean, log_variance = self.posterior(rows)
        codes = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        return codes, (mean.square() + log_variance.exp() - 1 - log_variance).sum(dim=1).mean() / 2
