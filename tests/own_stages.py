"""Stages as a user would write them. Saved models in storage/ name these classes, so never rename them."""

import numpy as np
import torch
from sklearn.base import BaseEstimator
from torch import nn

from deepclust.stages.encoders import Autoencoder, Encoder
from deepclust.stages.finetune import FineTune


class Narrow(Autoencoder):
    width: int = 3

    def build(self, shape):
        return nn.Linear(shape[0], self.width), nn.Linear(self.width, shape[0])


class Brief(FineTune):
    max_steps: int = 5


class Net(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.layer, self.activation = nn.Linear(inputs, 4), torch.tanh

    def forward(self, rows):
        return self.activation(20 * self.layer(rows))


class Holder(Encoder):
    """Holds a network, given or made. It saturates, so it makes groups out of anything."""

    given: nn.Module | None = None

    def fit(self, values, run):
        torch.manual_seed(run.seed)
        self.network_ = self.given or Net(values.shape[1])
        return self

    @torch.no_grad()
    def transform(self, values, device="cpu"):
        return self.network_(torch.tensor(values)).numpy()


class Cuts(BaseEstimator):
    def __init__(self, n_clusters=2, hoards=False):
        self.n_clusters, self.hoards = n_clusters, hoards

    def fit(self, points):
        self.edges_ = np.quantile(points[:, 0], np.linspace(0, 1, self.n_clusters + 1)[1:-1])
        self.seen_ = points.copy() if self.hoards else None
        return self

    def predict(self, points):
        return np.searchsorted(self.edges_, points[:, 0])
