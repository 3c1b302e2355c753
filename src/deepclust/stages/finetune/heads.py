"""The base of methods that train linear heads on frozen codes."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from deepclust.geometry.projections import principal_axes
from deepclust.settings import Count, Positive
from deepclust.stages.base import Need
from deepclust.stages.encoders.autoencoder import Autoencoder
from deepclust.stages.finetune.base import Tuner
from deepclust.training.finetuning import Batch, State
from deepclust.training.trainer import Context, Device

MIN_AXES, AXES_PER_CLUSTER = 32, 3
"""The heads see only so many principal components, as the later ones lead to poor optima."""
LATEST_SHARE = 0.05
"""What the latest batch counts for in a head's running loss."""


def entropy_of_sizes(probabilities: Tensor) -> Tensor:
    """Return each head's -Σ_k p_k log p_k, where p is the mean over the rows of (heads, rows, clusters)."""
    sizes = probabilities.mean(dim=1)
    return -(sizes * sizes.clamp_min(1e-30).log()).sum(dim=1)


class _Identity(Autoencoder):
    """Stands in the encoder's place while the heads train on its codes."""

    def networks(self, device: Device = "cpu") -> tuple[nn.Module, nn.Module]:
        return nn.Identity(), nn.Identity()


class Heads(Tuner):
    """Several linear classifiers, each from a random start. The one with the lowest loss labels the rows.

    The encoder is left as it is, so any will do, or none. A subclass supplies `head_losses`.

    Parameters
    ----------
    heads
        How many train at once.
    entropy_weight
        What the entropy of the clusters' sizes counts for. It keeps all rows from going to one cluster, and
        it favours clusters of one size.
    """

    heads: Count = 16
    entropy_weight: Positive = 1.0

    optimiser = "adam"
    tolerance = 0.0
    tunes_encoder = False

    def needs(self) -> tuple[Need, ...]:
        return ()

    def fit(
        self, encoder: Autoencoder, values: np.ndarray, codes: np.ndarray, n_clusters: int, context: Context
    ) -> Self:
        return super().fit(_Identity(), codes, codes, n_clusters, context)

    def start(self, codes: Tensor, n_clusters: int, seed: int) -> dict[str, Tensor]:
        codes = codes.flatten(1)
        mean = codes.mean(dim=0)
        size = min(max(MIN_AXES, AXES_PER_CLUSTER * n_clusters), *codes.shape)
        axes = torch.tensor(principal_axes((codes - mean).numpy(), size).copy(), dtype=codes.dtype)
        return {
            "mean": mean,
            "axes": axes,
            "radius": ((codes - mean) @ axes).square().sum(dim=1).mean().sqrt().clamp_min(1e-12),
            "weights": nn.Parameter(torch.randn(self.heads, axes.shape[1], n_clusters)),
            "biases": nn.Parameter(torch.zeros(self.heads, 1, n_clusters)),
            "running_losses": torch.zeros(self.heads),
        }

    def features(self, state: State, codes: Tensor) -> Tensor:
        """Return the codes' principal components, with a length of 1 in the root mean square."""
        return (codes.flatten(1) - state.mean) @ state.axes / state.radius

    def head_logits(self, state: State, codes: Tensor) -> Tensor:
        """Return (heads, rows, clusters) scores."""
        return torch.einsum("rd,hdk->hrk", self.features(state, codes), state.weights) + state.biases

    def head_losses(self, state: State, batch: Batch) -> Tensor:
        """Return each head's loss on a batch."""
        raise NotImplementedError

    def loss(self, state: State, batch: Batch) -> Tensor:
        losses = self.head_losses(state, batch)
        state.running_losses.lerp_(losses.detach(), LATEST_SHARE)
        return losses.mean()

    def logits(self, state: State, codes: Tensor) -> Tensor:
        best = state.running_losses.argmin()
        return self.features(state, codes) @ state.weights[best] + state.biases[best]
