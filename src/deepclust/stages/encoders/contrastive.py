"""An encoder that learns to know a row again in another view of it."""

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn

from deepclust.nn.convolutional import convolutional_pair
from deepclust.nn.mlp import mlp_encoder
from deepclust.nn.views import VIEWS
from deepclust.settings import Count, Positive
from deepclust.stages.base import NETWORK
from deepclust.stages.encoders.autoencoder import Autoencoder, Shape
from deepclust.training.contrasting import Contrasting
from deepclust.training.phase import Curve
from deepclust.training.trainer import Context


class UnitLength(nn.Module):
    """Puts codes on the sphere, where InfoNCE compares them."""

    def forward(self, codes: Tensor) -> Tensor:
        return F.normalize(codes.float())


class Contrastive(Autoencoder):
    """Two augmented views of each row and InfoNCE, after SimCLR (Chen et al. 2020). It has no decoder.

    Images and series get a convolutional network, and tables a dense one. `nn/views.py` has their views.

    Parameters
    ----------
    strength
        Scales every change that a view makes.
    code_size
        The length of a code.
    temperature
        InfoNCE's. A lower one pushes close rows apart harder.
    """

    code_size: Count = 32
    temperature: Positive = 0.5
    strength: Positive = 1.0

    gives = (NETWORK,)
    mixed_precision = True

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        if len(shape) == 1:
            body = mlp_encoder(shape, (256, 256), self.code_size, "small")
        else:
            body = convolutional_pair(shape, (32, 64, 128), (5, 5, 3), self.code_size)[0]
        return nn.Sequential(body, UnitLength()), nn.Identity()

    def augment(self, rows: Tensor) -> Tensor:
        return VIEWS[rows.ndim](rows, self.strength)

    def pretrain(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, context: Context
    ) -> dict[str, Curve]:
        schedule = self.schedule(len(values))
        phase = Contrasting(encoder, values, schedule, context, self.augment, self.temperature)
        return {"pretrain": phase.fit()}
