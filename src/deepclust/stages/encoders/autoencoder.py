"""The base of encoders that are trained to reconstruct their input."""

import copy
import math
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from deepclust.errors import InputError
from deepclust.memo import built_once
from deepclust.nn.devices import Device, seed_torch
from deepclust.nn.inference import in_batches, restore, weights_of
from deepclust.nn.losses import Likelihood
from deepclust.settings import Count, Positive, Share
from deepclust.stages.base import DECODER, NETWORK, SERIES_CODE, Need
from deepclust.stages.encoders.base import Encoder
from deepclust.training.phase import Curve, Decay, Optimiser, Schedule
from deepclust.training.pretraining import Pretraining
from deepclust.training.trainer import Context

Shape = tuple[int, ...]

USUAL_EPOCHS, MIN_STEPS, MAX_STEPS = 50, 400, 6_000
ENCODING_BATCH, DECODING_BATCH = 16, 32


class Autoencoder(Encoder):
    """An encoder with a decoder. A subclass supplies `build`, and gets training, caching and saving.

    Parameters
    ----------
    epochs, steps
        The schedule's length; `epochs` wins. With neither, 50 epochs, but no fewer than 400 steps and no more
        than 6,000, which suits 40 rows and 70,000 alike.
    likelihood
        "gaussian" is squared error; "bernoulli" is cross-entropy, for values from 0 to 1.
    noise
        The share of input values dropped while pretraining.
    batch_size, learning_rate, optimiser
        As in torch.
    decay
        How the learning rate changes: "none", "one_cycle", "step" or "gradual".
    """

    epochs: Count | None = None
    steps: Count | None = None
    batch_size: Count = 256
    learning_rate: Positive = 2e-3
    optimiser: Optimiser = "adam"
    decay: Decay = "one_cycle"
    likelihood: Likelihood = "gaussian"
    noise: Share = 0.0

    gives: ClassVar[tuple[Need, ...]] = (NETWORK, DECODER, SERIES_CODE)
    mixed_precision: ClassVar[bool] = False

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        """Return a new encoder for batches of rows of this shape, and a decoder that gives it back."""
        raise NotImplementedError

    def augment(self, rows: Tensor) -> Tensor:
        """Return a batch as pretraining and fine-tuning should see it, such as shifted at random."""
        return rows

    def schedule(self, n_rows: int) -> Schedule:
        """Return the pretraining schedule for a data set of this size."""
        epoch = math.ceil(n_rows / self.batch_size)
        usual_steps = min(max(USUAL_EPOCHS * epoch, MIN_STEPS), MAX_STEPS)
        return Schedule(
            steps=self.epochs * epoch if self.epochs else self.steps or usual_steps,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            optimiser=self.optimiser,
            decay=self.decay,
            mixed_precision=self.mixed_precision,
        )

    def fit(self, values: np.ndarray, context: Context) -> Self:
        if self.likelihood == "bernoulli" and not 0 <= values.min() <= values.max() <= 1 + 1e-6:
            raise InputError(
                f"A Bernoulli likelihood needs values from 0 to 1, but these run from {values.min():.3g} to "
                f"{values.max():.3g}. Use encoder.likelihood=gaussian, or prepare.scale=shared."
            )
        self.shape_ = values.shape[1:]
        seed_torch(context.seed, context.trainer.device)
        encoder, decoder = copy.deepcopy(self.build(self.shape_))  # `build` may hand out a setting.
        self.curves_ = self.pretrain(encoder, decoder, values, context)
        return self.keep(encoder, decoder)

    def pretrain(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, context: Context
    ) -> dict[str, Curve]:
        """Train the networks in place, and return each phase's curve."""
        return {"pretrain": self.phase(encoder, decoder, values, context).fit()}

    def phase(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, context: Context
    ) -> Pretraining:
        """Return the Lightning module that trains end to end."""
        schedule = self.schedule(len(values))
        return Pretraining(
            encoder,
            decoder,
            values,
            schedule,
            context,
            likelihood=self.likelihood,
            noise=self.noise,
            augment=self.augment,
        )

    def keep(self, encoder: nn.Module, decoder: nn.Module) -> Self:
        """Take these networks' weights as the fitted state."""
        self.weights_ = [weights_of(encoder), weights_of(decoder)]
        return self

    def networks(self, device: Device = "cpu") -> tuple[nn.Module, nn.Module]:
        """Return fresh copies of the fitted encoder and decoder."""
        with torch.random.fork_rng(devices=[]):
            encoder, decoder = copy.deepcopy(self.build(self.shape_))
        return restore(encoder, self.weights_[0], device), restore(decoder, self.weights_[1], device)

    _networks = built_once(networks)

    def transform(self, values: np.ndarray, device: Device = "cpu") -> np.ndarray:
        return in_batches(self._networks(device)[0], values, min(self.batch_size, ENCODING_BATCH), device)

    def decode(self, codes: np.ndarray, device: Device = "cpu") -> np.ndarray:
        """Return the prepared rows that these codes stand for."""
        link = nn.Sigmoid() if self.likelihood == "bernoulli" else nn.Identity()
        return in_batches(nn.Sequential(self._networks(device)[1], link), codes, DECODING_BATCH, device)
