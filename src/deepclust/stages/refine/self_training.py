"""Self-training on the clusters of small images."""

from typing import Annotated, Self

import numpy as np
import torch
from pydantic import Field

from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.memo import built_once
from deepclust.nn.convnet import small_cnn
from deepclust.nn.devices import Device, seed_torch
from deepclust.nn.inference import in_batches, restore, weights_of
from deepclust.rows import sample
from deepclust.settings import Count, NonNegative, Positive
from deepclust.stages.base import SMALL_IMAGES
from deepclust.stages.refine.base import Refiner
from deepclust.training.phase import Schedule
from deepclust.training.selftraining import SMOOTHING, SelfTraining
from deepclust.training.trainer import Context

Fraction = Annotated[float, Field(gt=0, le=1)]

MAX_VOTERS, N_NEIGHBOURS = 15_000, 20
PREDICTED_ROWS = 32


def agreed_by_neighbours(codes: np.ndarray, labels: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Return True for rows whose 20 neighbours agree with their label at `share` or more.

    The better half of each cluster always counts, so that a small or loose one is not trained away.
    """
    voters = sample(len(codes), MAX_VOTERS, seed)
    votes = np.concatenate(
        [
            labels[voters][positions]
            for _, positions in NeighbourIndex(codes[voters]).chunks(codes, N_NEIGHBOURS)
        ]
    )
    agreement = (votes == labels[:, None]).mean(axis=1)
    trusted = agreement >= share
    for cluster in np.unique(labels):
        members = labels == cluster
        trusted[members] |= agreement[members] >= np.median(agreement[members])
    return trusted & (labels >= 0)


class SelfTrain(Refiner):
    """Train a small CNN on the clusters of small images, under random warps, and let it label them all.

    Parameters
    ----------
    steps
        By default 1,200 for up to 10,000 rows, rising to 3,000 at 70,000.
    agreement
        The share of a row's neighbours that must share its cluster for it to be trained on.
    strength
        Scales the warps.
    batch_size, learning_rate
        As in torch.

    Attributes
    ----------
    floor_
        The share that label smoothing taught the network to give every cluster, whatever the image.
    """

    steps: Count | None = None
    batch_size: Annotated[int, Field(ge=2)] = 128
    learning_rate: Positive = 8e-3
    agreement: Fraction = 0.9
    strength: NonNegative = 1.0

    takes = SMALL_IMAGES

    def fit(
        self, images: np.ndarray, codes: np.ndarray, labels: np.ndarray, n_clusters: int, context: Context
    ) -> Self:
        self.shape_ = images.shape[1:]
        self.n_clusters_ = n_clusters
        seed_torch(context.seed, context.trainer.device)
        network = small_cnn(self.shape_, n_clusters)
        schedule = Schedule(
            steps=self.steps or int(np.interp(len(images), [10_000, 70_000], [1_200, 3_000])),
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            optimiser="adamw",
            decay="one_cycle",
            mixed_precision=True,
        )
        trusted = agreed_by_neighbours(codes, labels, self.agreement, context.seed)
        phase = SelfTraining(
            network, images[trusted], labels[trusted], schedule, context, strength=self.strength
        )
        self.curves_ = {"refine": phase.fit()}
        self.weights_ = weights_of(network)
        self.floor_ = SMOOTHING / n_clusters
        return self

    @built_once
    def _network(self, device: Device) -> torch.nn.Module:
        with torch.random.fork_rng(devices=[]):
            return restore(small_cnn(self.shape_, self.n_clusters_), self.weights_, device)

    def predict_proba(self, images: np.ndarray, device: Device = "cpu") -> np.ndarray:
        shares = in_batches(
            lambda batch: self._network(device)(batch).softmax(dim=1), images, PREDICTED_ROWS, device
        )
        shares = np.maximum(shares - self.floor_, shares / 100)
        return shares / shares.sum(axis=1, keepdims=True)
