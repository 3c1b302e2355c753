"""DCN: k-means in the codes, while the autoencoder keeps reconstructing."""

from typing import Literal

import torch
from torch import Tensor

from deepclust.settings import Positive
from deepclust.stages.base import DECODER, NETWORK, Need
from deepclust.stages.finetune.base import Tuner
from deepclust.stages.finetune.starts import layout_centres
from deepclust.training.finetuning import Batch, State


def follow(centres: Tensor, counts: Tensor, codes: Tensor, labels: Tensor) -> None:
    """Move each centre towards each of its rows, by one over the number that it has ever been given."""
    members = (labels == torch.arange(len(centres), device=labels.device)[:, None]).to(codes)
    counts += members.sum(dim=1)
    pulls = members @ (codes - centres[labels]).flatten(1)
    centres += (pulls / counts[:, None]).view_as(centres)


class DCNTuner(Tuner):
    """|x - g(z)|² + (λ / 2) |z - μ|², where μ is the nearest centre. The centres get no gradient.

    Parameters
    ----------
    weight
        The loss's λ.
    prior_count
        How many rows each centre counts as having had at the start.
    init
        The centres start from the clusters of a "layout" of the codes, or from those of "kmeans".

    References
    ----------
    Yang, Fu, Sidiropoulos and Hong (2017). Towards K-means-friendly Spaces. arXiv:1610.04794.
    """

    weight: Positive = 1.0
    prior_count: Positive = 100.0
    init: Literal["layout", "kmeans"] = "layout"

    optimiser = "adam"
    learning_rate = 1e-4
    max_steps = 1_000

    def needs(self) -> tuple[Need, ...]:
        return (NETWORK, DECODER)

    def start(self, codes: Tensor, n_clusters: int, seed: int) -> dict[str, Tensor]:
        if self.init == "layout":
            centres = layout_centres(codes, n_clusters, seed)
        else:
            centres = super().start(codes, n_clusters, seed)["centres"].detach()
        return {"centres": centres, "counts": torch.full((n_clusters,), float(self.prior_count))}

    def loss(self, state: State, batch: Batch) -> dict[str, Tensor]:
        nearest = state.centres[self.logits(state, batch.codes.detach()).argmax(dim=1)]
        spread = (batch.codes - nearest).square().flatten(1).sum(dim=1).mean()
        error = batch.reconstruction_error() * batch.rows[0].numel()
        return {"loss": error + self.weight / 2 * spread, "reconstruction": error, "spread": spread}

    def after_step(self, state: State, batch: Batch) -> None:
        follow(state.centres, state.counts, batch.codes, self.logits(state, batch.codes).argmax(dim=1))
