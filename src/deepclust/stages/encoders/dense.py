"""Fully connected autoencoders."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from torch import nn

from deepclust.nn.mlp import GaussianCode, WeightInit, mlp_decoder, mlp_encoder
from deepclust.settings import Count, NonNegative, Share
from deepclust.stages.base import DECODER, NETWORK, POSTERIOR
from deepclust.stages.encoders.autoencoder import Autoencoder, Shape
from deepclust.training.phase import Curve
from deepclust.training.pretraining import Pretraining, pretrain_layer_by_layer
from deepclust.training.trainer import Context


class MLP(Autoencoder):
    """The d-500-500-2000-code autoencoder of DEC (Xie et al. 2016) and N2D (McConville et al. 2020).

    Parameters
    ----------
    code_size
        A number, or "n_clusters" as in N2D. Two clusters would make that too narrow for general use.
    layer_steps, layer_noise
        DEC's layer-by-layer denoising pretraining, which 0 steps leaves out.
    hidden
        The widths of the encoder's layers, which the decoder mirrors.
    init
        The first weights: "small" or "glorot".
    """

    hidden: Sequence[Count] = (500, 500, 2000)
    code_size: Count | Literal["n_clusters"] = 10
    init: WeightInit = "small"
    layer_steps: Count | Literal[0] = 0
    layer_noise: Share = 0.2

    gives = (NETWORK, DECODER)
    mixed_precision = True

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        size = int(self.code_size)
        encoder = mlp_encoder(shape, self.hidden, size, self.init)
        return encoder, mlp_decoder(shape, self.hidden, size, self.init)

    def pretrain(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, context: Context
    ) -> dict[str, Curve]:
        curves = {}
        if self.layer_steps:
            schedule = replace(self.schedule(len(values)), steps=self.layer_steps)
            curves = pretrain_layer_by_layer(
                encoder, decoder, values, schedule, context, noise=self.layer_noise
            )
        return curves | super().pretrain(encoder, decoder, values, context)


class VAE(Autoencoder):
    """A variational autoencoder (Kingma and Welling 2014) on the same network. Codes are posterior means.

    Parameters
    ----------
    beta
        The weight of the prior. 1 is the plain lower bound for a Bernoulli likelihood. Under squared error it
        stands for twice the noise variance, where 1 would drown data scaled to 0-1. 0 trains a plain
        autoencoder.
    hidden
        The widths of the encoder's layers, which the decoder mirrors.
    init
        The first weights: "small" or "glorot".
    code_size
        A number, or "n_clusters".
    """

    hidden: Sequence[Count] = (500, 500, 2000)
    code_size: Count | Literal["n_clusters"] = 10
    init: WeightInit = "small"
    beta: NonNegative = 0.05

    gives = (NETWORK, DECODER, POSTERIOR)
    mixed_precision = True

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        size = int(self.code_size)
        encoder = GaussianCode(mlp_encoder(shape, self.hidden, 2 * size, self.init))  # A mean and a variance.
        return encoder, mlp_decoder(shape, self.hidden, size, self.init)

    def phase(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, context: Context
    ) -> Pretraining:
        phase = super().phase(encoder, decoder, values, context)
        phase.prior_weight = self.beta
        return phase


class PlainVAE(VAE):
    """A VAE's networks, pretrained as a plain autoencoder. VaDE starts from it."""

    beta = 0.0
