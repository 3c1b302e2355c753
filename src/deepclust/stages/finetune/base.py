"""The base of every fine-tuner."""

import copy
import math
from typing import ClassVar, Self

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn

from deepclust.nn.centres import initial_centres
from deepclust.nn.devices import Device, seed_torch
from deepclust.nn.distances import euclidean
from deepclust.nn.inference import in_batches, weights_of
from deepclust.settings import Count, Positive, Share
from deepclust.stages.base import CENTRES, NETWORK, Need, Stage
from deepclust.stages.encoders import Autoencoder
from deepclust.training.finetuning import Batch, State, TuningPhase
from deepclust.training.phase import Decay, Optimiser, Schedule
from deepclust.training.trainer import Context

MIN_INTERVAL, MAX_INTERVAL = 20, 140
ASSIGNED_ROWS = 64


class Tuner(Stage):
    """Trains the encoder together with parameters of its own, which by default are the clusters' centres.

    A subclass supplies `loss`, and may change `start`, `logits`, `refresh` and `after_step`. It gets the
    loop, checkpoints, the cache, curves and saving.

    Parameters
    ----------
    max_steps
        The step limit.
    refresh_interval
        Steps between refreshes; by default an epoch, within 20 to 140 steps.
    tolerance
        Stop when a smaller share of the labels changed between two refreshes.
    batch_size, learning_rate, optimiser
        As in torch.
    decay
        How the learning rate changes: "none", "one_cycle", "step" or "gradual".

    Attributes
    ----------
    encoder_
        The fine-tuned autoencoder.
    tunes_encoder
        False if the codes stay as they are. They are then refreshed only once.
    initial_, state_
        What `start` gave, as arrays, before and after training.
    stop_reason_, steps_
        "converged" or "step limit", and the steps taken.
    revived_
        How often the centre of an empty cluster was started again.
    """

    optimiser: Optimiser = "sgd"
    learning_rate: Positive = 0.005
    decay: Decay = "none"
    batch_size: Count = 256
    max_steps: Count = 2_000
    refresh_interval: Count | None = None
    tolerance: Share = 0.001

    slot = "finetune"
    gives = (CENTRES,)
    uses_torch = True
    tunes_encoder: ClassVar[bool] = True

    def needs(self) -> tuple[Need, ...]:
        return (NETWORK,)

    def start(self, codes: Tensor, n_clusters: int, seed: int) -> dict[str, Tensor]:
        """Return the tensors that become attributes of `state`. Each `nn.Parameter` is trained."""
        centres = initial_centres(codes, n_clusters, init="kmeans", distance="eucl", seed=seed)
        return {"centres": nn.Parameter(centres)}

    def logits(self, state: State, codes: Tensor) -> Tensor:
        """Return (rows, clusters) scores, whose softmax is the soft assignment."""
        return -euclidean(codes, state.centres).square()

    def refresh(self, state: State, codes: Tensor) -> Tensor | None:
        """See every row's code, without gradients. What it returns for each row becomes `batch.target`."""
        return None

    def loss(self, state: State, batch: Batch) -> Tensor | dict[str, Tensor]:
        """Return a batch's loss, or a dict of "loss" and any parts of it worth a curve."""
        raise NotImplementedError

    def after_step(self, state: State, batch: Batch) -> None:
        """Change what gets no gradient, such as running means."""

    @property
    def centres_(self) -> np.ndarray:
        """The learned centres."""
        return self.state_["centres"]

    def fit(
        self, encoder: Autoencoder, values: np.ndarray, codes: np.ndarray, n_clusters: int, context: Context
    ) -> Self:
        """Fine-tune a copy of the pretrained `encoder`, whose `codes` for `values` are given."""
        seed_torch(context.seed, context.trainer.device)
        state = State(self.start(torch.from_numpy(codes), n_clusters, context.seed))
        self.initial_ = weights_of(state)
        schedule = Schedule(
            steps=self.max_steps,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            optimiser=self.optimiser,
            decay=self.decay,
            mixed_precision=encoder.mixed_precision,
        )
        epoch = math.ceil(len(values) / self.batch_size)
        interval = self.refresh_interval or min(max(epoch, MIN_INTERVAL), MAX_INTERVAL)
        if not self.tunes_encoder:
            interval = self.max_steps
        phase = TuningPhase(self, encoder, state, values, schedule, context, refresh_interval=interval)
        self.curves_ = {"finetune": phase.fit()}
        self.stop_reason_ = "converged" if phase.converged else "step limit"
        self.steps_ = phase.global_step
        self.revived_ = phase.revived
        self.state_ = weights_of(state)
        if self.tunes_encoder:
            self.encoder_ = copy.copy(encoder).keep(phase.encoder, phase.decoder)
        return self

    def assignments(self, codes: np.ndarray, device: Device = "cpu", *, initial: bool = False) -> np.ndarray:
        """Return Q for fine-tuned codes, or with `initial`, for pretrained codes and the starting state."""
        arrays = self.initial_ if initial else self.state_
        state = State({name: torch.tensor(array, device=device) for name, array in arrays.items()})
        logits = in_batches(lambda batch: self.logits(state, batch), codes, ASSIGNED_ROWS, device)
        return softmax(logits.astype(np.float64), axis=1)  # In float32, close codes would all tie.
