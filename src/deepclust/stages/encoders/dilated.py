"""An encoder for series whose code does not depend on their alignment."""

from typing import cast

import numpy as np
import torch
from torch import nn

from deepclust.nn.dilated import DilatedNetwork
from deepclust.nn.inference import in_batches
from deepclust.rows import sample
from deepclust.settings import Count, NonNegative, Share
from deepclust.stages.base import NETWORK, SERIES
from deepclust.stages.encoders.autoencoder import Autoencoder, Shape
from deepclust.stages.encoders.features import FITTED_SERIES, SERIES_BATCH, Reduction
from deepclust.training.cropping import CropContrasting
from deepclust.training.phase import Curve
from deepclust.training.trainer import Context

ROWS_A_DIMENSION, MIN_DIMENSIONS = 4, 10
"""A small set fills fewer of the code's places, as its later components would be noise."""


class Dilated(Autoencoder):
    """Dilated convolutions that are trained by contrast and pooled over time, after TS2Vec.

    A code is the principal components of the pooled features, at unit length. There is no decoder.

    Parameters
    ----------
    blocks, width
        The number of residual blocks, and their channels. A step sees 2^(blocks + 1) steps to either side.
    outputs
        The length of a step's code, which the loss compares.
    max_crop
        The most steps of a series that one step of training sees.
    masked
        The share of those steps that is hidden.
    code_size
        The length of a series' code.
    whitening
        How far the principal components are evened out. 0 leaves them as they are.

    References
    ----------
    Yue, Wang, Duan, Yang, Huang, Tong and Xu (2022). TS2Vec: Towards Universal Representation of Time Series.
    arXiv:2106.10466.
    """

    blocks: Count = 6
    width: Count = 32
    outputs: Count = 128
    max_crop: Count = 192
    masked: Share = 0.5
    code_size: Count = 32
    whitening: NonNegative = 0.25

    steps = 200
    batch_size = 8
    learning_rate = 1e-3
    optimiser = "adamw"
    decay = "none"

    takes = SERIES
    gives = (NETWORK,)
    has_heatmap = True

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        network = DilatedNetwork(
            shape[0], width=self.width, blocks=self.blocks, outputs=self.outputs, code_size=self.code_size
        )
        return network, nn.Identity()

    def pretrain(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, context: Context
    ) -> dict[str, Curve]:
        network = cast(DilatedNetwork, encoder)
        some = np.asarray(values[sample(len(values), FITTED_SERIES, context.seed)])
        network.difference_scale.fill_(float(np.diff(some, prepend=some[..., :1]).std()) or 1.0)
        schedule = self.schedule(len(values))
        phase = CropContrasting(
            network, values, schedule, context, max_crop=self.max_crop, masked=self.masked
        )
        curve = phase.fit()
        self._fit_projection(network, some, context)
        return {"pretrain": curve}

    def _fit_projection(self, network: DilatedNetwork, series: np.ndarray, context: Context) -> None:
        device = context.trainer.device
        features = in_batches(network.to(device).features, series, SERIES_BATCH, device)
        size = min(max(len(series) // ROWS_A_DIMENSION, MIN_DIMENSIONS), self.code_size)
        reduction = Reduction(size=size, whitening=self.whitening, standardise=True).fit(
            features, context.seed
        )
        network.mean.copy_(torch.from_numpy(reduction.mean_))
        network.axes[:, : reduction.axes_.shape[1]] = torch.from_numpy(reduction.axes_)
