"""Encoders that are trained to reconstruct their input."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Literal, Self

import numpy as np
import torch
from torch import nn

from deepclust.errors import InputError
from deepclust.nn.inference import in_batches, restore, weights_of
from deepclust.nn.losses import Likelihood
from deepclust.nn.mlp import GaussianCode, WeightInit, mlp_decoder, mlp_encoder
from deepclust.nn.temporal import TemporalDecoder, TemporalEncoder
from deepclust.settings import Count, NonNegative, Positive, Share
from deepclust.stages.encoders.base import Encoder
from deepclust.training.phase import Curve, Decay, Optimiser, Schedule
from deepclust.training.pretraining import Pretraining, pretrain_layer_by_layer
from deepclust.training.trainer import Run

Shape = tuple[int, ...]


class Autoencoder(Encoder):
    """An encoder with a decoder. A subclass supplies `build`, and gets training, caching and saving.

    Parameters
    ----------
    epochs, steps : the schedule's length; `epochs` wins. With neither, 50 epochs, but no fewer than
        400 steps and no more than 6,000, which suits 40 rows and 70,000 alike.
    likelihood : "gaussian" is squared error; "bernoulli" is cross-entropy, for values from 0 to 1.
    noise : the share of input values dropped while pretraining.
    """

    epochs: Count | None = None
    steps: Count | None = None
    batch_size: Count = 256
    learning_rate: Positive = 2e-3
    optimiser: Optimiser = "adam"
    decay: Decay = "one_cycle"
    likelihood: Likelihood = "gaussian"
    noise: Share = 0.0

    mixed_precision: ClassVar[bool] = False

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        """Return a new encoder for batches of rows of this shape, and a decoder that gives it back."""
        raise NotImplementedError

    def schedule(self, n_rows: int) -> Schedule:
        """Return the pretraining schedule for a data set of this size."""
        epoch = math.ceil(n_rows / self.batch_size)
        return Schedule(
            steps=self.epochs * epoch if self.epochs else self.steps or min(max(50 * epoch, 400), 6_000),
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            optimiser=self.optimiser,
            decay=self.decay,
            mixed_precision=self.mixed_precision,
        )

    def fit(self, values: np.ndarray, run: Run) -> Self:
        if self.likelihood == "bernoulli" and not 0 <= values.min() <= values.max() <= 1 + 1e-6:
            raise InputError(
                f"A Bernoulli likelihood needs values from 0 to 1, but these run from {values.min():.3g} to "
                f"{values.max():.3g}. Use encoder.likelihood=gaussian, or prepare.scale=shared."
            )
        self.shape_ = values.shape[1:]
        torch.manual_seed(run.seed)
        encoder, decoder = self.build(self.shape_)
        self.curves_ = self.pretrain(encoder, decoder, values, run)
        return self.keep(encoder, decoder)

    def pretrain(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, run: Run
    ) -> dict[str, Curve]:
        """Train the networks in place, and return each phase's curve."""
        return {"pretrain": self.phase(encoder, decoder, values, run).fit()}

    def phase(self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, run: Run) -> Pretraining:
        """Return the Lightning module that trains end to end."""
        schedule = self.schedule(len(values))
        return Pretraining(
            encoder, decoder, values, schedule, run, likelihood=self.likelihood, noise=self.noise
        )

    def keep(self, encoder: nn.Module, decoder: nn.Module) -> Self:
        """Take these networks' weights as the fitted state."""
        self.weights_ = [weights_of(encoder), weights_of(decoder)]
        return self

    def networks(self) -> tuple[nn.Module, nn.Module]:
        """Return fresh copies of the fitted encoder and decoder."""
        with torch.random.fork_rng(devices=[]):
            encoder, decoder = self.build(self.shape_)
        return restore(encoder, self.weights_[0]), restore(decoder, self.weights_[1])

    def transform(self, values: np.ndarray, device: torch.device | str = "cpu") -> np.ndarray:
        return in_batches(self.networks()[0].to(device), values, self.batch_size, device)

    def decode(self, codes: np.ndarray) -> np.ndarray:
        """Return the prepared rows that these codes stand for."""
        link = nn.Sigmoid() if self.likelihood == "bernoulli" else nn.Identity()
        return in_batches(nn.Sequential(self.networks()[1], link), codes, 32)


class MLP(Autoencoder):
    """The d-500-500-2000-code autoencoder of DEC (Xie et al. 2016) and N2D (McConville et al. 2020).

    Parameters
    ----------
    code_size : a number, or "n_clusters" as in N2D. Two clusters would make that too narrow for general use.
    layer_steps, layer_noise : DEC's layer-by-layer denoising pretraining, which 0 steps leaves out.
    """

    hidden: Sequence[Count] = (500, 500, 2000)
    code_size: Count | Literal["n_clusters"] = 10
    init: WeightInit = "small"
    layer_steps: Count | Literal[0] = 0
    layer_noise: Share = 0.2

    mixed_precision = True

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        size = int(self.code_size)
        return mlp_encoder(shape, self.hidden, size, self.init), mlp_decoder(
            shape, self.hidden, size, self.init
        )

    def pretrain(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, run: Run
    ) -> dict[str, Curve]:
        curves = {}
        if self.layer_steps:
            schedule = replace(self.schedule(len(values)), steps=self.layer_steps)
            curves = pretrain_layer_by_layer(encoder, decoder, values, schedule, run, noise=self.layer_noise)
        return curves | super().pretrain(encoder, decoder, values, run)


class VAE(Autoencoder):
    """A variational autoencoder (Kingma and Welling 2014) on the same network. Codes are posterior means.

    Parameters
    ----------
    beta : the weight of the prior. 1 is the plain lower bound for a Bernoulli likelihood. Under squared
        error it stands for twice the noise variance, where 1 would drown data scaled to 0-1.
    """

    hidden: Sequence[Count] = (500, 500, 2000)
    code_size: Count | Literal["n_clusters"] = 10
    init: WeightInit = "small"
    beta: NonNegative = 0.05

    mixed_precision = True

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        size = int(self.code_size)
        return GaussianCode(mlp_encoder(shape, self.hidden, 2 * size, self.init)), mlp_decoder(
            shape, self.hidden, size, self.init
        )

    def phase(self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, run: Run) -> Pretraining:
        phase = super().phase(encoder, decoder, values, run)
        phase.prior_weight = self.beta
        return phase


class Temporal(Autoencoder):
    """DTC's temporal autoencoder (Madiraju et al. 2018). Its code is a shorter series.

    Parameters
    ----------
    code_steps : the pool size is the smallest that makes the code no longer than this.
    width : the code's channels; by default as many as the series have.
    """

    filters: Count = 50
    kernel: Count = 10
    units: Count = 50
    code_steps: Count = 32
    width: Count | None = None
    steps: Count | None = 300
    batch_size: Count = 32
    learning_rate: Positive = 5e-3

    kinds = ("series",)

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        channels, length = shape
        sizes = {
            "kernel": self.kernel,
            "pool": math.ceil(length / self.code_steps),
            "width": self.width or channels,
        }
        encoder = TemporalEncoder(channels, filters=self.filters, units=self.units, **sizes)
        return encoder, TemporalDecoder(channels, length, **sizes)
