"""The fine-tuning stage: DEC, IDEC and DTC are settings of it."""

import copy
import math
from typing import Self

import numpy as np
import torch

from deepclust.nn.centres import ClusteringLayer, Initialisation, initial_centres
from deepclust.nn.distances import Distance
from deepclust.nn.inference import in_batches
from deepclust.nn.losses import Divergence
from deepclust.settings import Count, NonNegative, Positive, Settings, Share
from deepclust.stages.encoders import Autoencoder
from deepclust.training.finetuning import FineTuning
from deepclust.training.phase import Optimiser, Schedule
from deepclust.training.trainer import Run


class FineTune(Settings):
    """Train the encoder and the cluster centres together, towards sharper assignments.

    The defaults are DEC's (Xie et al. 2016), on a short schedule.

    Parameters
    ----------
    distance : "eucl", or for a temporal code "cid", "cor" or "acf".
    squared : whether Student's kernel takes the squared distance (DEC) or the distance itself (DTC).
    spread : distances are scaled so that rows start this far from their centres, in the root mean square.
        The kernel has a fixed width, and a short pretraining leaves the codes' scale to chance. None
        leaves them as they are.
    init : where the centres start: the means of "kmeans" or of complete "linkage" under `distance`, or
        the "barycentres" of linkage's clusters under `distance`.
    max_steps : the step limit.
    refresh_interval : steps between refreshes of the target; by default an epoch, within 20 to 140 steps.
    tolerance : stop when a smaller share of the labels changed between two refreshes.

    Attributes
    ----------
    encoder_ : the fine-tuned autoencoder.
    centres_ : the learned centres.
    stop_reason_ : "converged" or "step limit".
    steps_, revived_ : the steps taken, and how often an empty cluster's centre was started again.
    """

    distance: Distance = "eucl"
    squared: bool = True
    alpha: Positive = 1.0
    spread: Positive | None = 3.0
    init: Initialisation = "kmeans"
    divergence: Divergence = "kl"
    divergence_weight: Positive = 1.0
    reconstruction_weight: NonNegative = 0.0
    optimiser: Optimiser = "sgd"
    learning_rate: Positive = 0.005
    batch_size: Count = 256
    max_steps: Count = 2_000
    refresh_interval: Count | None = None
    tolerance: Share = 0.001

    def fit(
        self, encoder: Autoencoder, values: np.ndarray, codes: np.ndarray, n_clusters: int, run: Run
    ) -> Self:
        """Fine-tune a copy of the pretrained `encoder`, whose `codes` for `values` are given."""
        start = initial_centres(
            torch.from_numpy(codes), n_clusters, init=self.init, distance=self.distance, seed=run.seed
        )
        self.initial_centres_, self.scale_ = start.numpy(), 1.0
        if self.spread:
            nearest = in_batches(self._layer(self.initial_centres_).distances, codes, 256).min(axis=1)
            # Rows that all sit on their centres must not blow the scale up.
            self.scale_ = self.spread / max(
                float(np.sqrt(np.mean(nearest**2))), float(codes.std()) / 10, 1e-6
            )
        interval = self.refresh_interval or min(max(math.ceil(len(values) / self.batch_size), 20), 140)
        schedule = Schedule(
            steps=self.max_steps,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            optimiser=self.optimiser,
            mixed_precision=encoder.mixed_precision,
        )
        phase = FineTuning(
            *encoder.networks(),
            self._layer(self.initial_centres_),
            values,
            schedule,
            run,
            divergence=self.divergence,
            divergence_weight=self.divergence_weight,
            reconstruction_weight=self.reconstruction_weight,
            likelihood=encoder.likelihood,
            refresh_interval=interval,
            tolerance=self.tolerance,
        )
        self.curves_ = {"finetune": phase.fit()}
        self.stop_reason_ = "converged" if phase.converged else "step limit"
        if not phase.converged:
            phase.refresh()  # The last steps may have emptied a cluster.
        self.steps_, self.revived_ = phase.global_step, phase.revived
        self.encoder_ = copy.copy(encoder).keep(phase.encoder, phase.decoder)
        self.centres_ = phase.layer.centres.detach().numpy()
        return self

    def _layer(self, centres: np.ndarray) -> ClusteringLayer:
        return ClusteringLayer(
            torch.tensor(centres),
            distance=self.distance,
            squared=self.squared,
            alpha=self.alpha,
            scale=self.scale_,
        )

    def assignments(self, codes: np.ndarray, *, initial: bool = False) -> np.ndarray:
        """Return Q for fine-tuned codes, or with `initial`, for pretrained codes and the starting centres."""
        layer = self._layer(self.initial_centres_ if initial else self.centres_)
        distances = torch.from_numpy(in_batches(layer.distances, codes, 256))
        return layer.assign(distances.double()).numpy()  # In float32, close codes would all tie.
