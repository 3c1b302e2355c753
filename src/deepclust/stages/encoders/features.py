"""Encoders that need no training: fixed features, reduced by principal components."""

from typing import Literal, Self

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.decomposition import PCA
from torch import Tensor, nn

from deepclust.memo import built_once
from deepclust.nn.devices import Device, seed_torch
from deepclust.nn.inference import in_batches, restore, weights_of
from deepclust.nn.kernels import RandomKernels
from deepclust.nn.orientations import orientation_features
from deepclust.rows import sample
from deepclust.selection.series_levels import SeriesLevels, moments_of
from deepclust.settings import Count, NonNegative, Settings
from deepclust.stages.base import IMAGES, SERIES
from deepclust.stages.encoders.base import Encoder
from deepclust.training.trainer import Context

LEVEL_WEIGHT = 0.35
"""How long the levels' part of a code is within a group, where the shape's part has length 1."""
FITTED_IMAGES, FITTED_SERIES = 10_000, 2_000
"""The principal components are fitted on so many rows."""
CALIBRATING_SERIES = 32
IMAGE_BATCH, SERIES_BATCH = 64, 16


class Reduction(Settings):
    """Principal components, each divided by its variance to the power `whitening`, then unit length."""

    size: int
    whitening: float
    standardise: bool = False

    def fit(self, features: np.ndarray, seed: int) -> Self:
        self.mean_ = features.mean(axis=0)
        spread = features.std(axis=0) + 1e-3 if self.standardise else np.ones_like(self.mean_)
        size = max(min(self.size, len(features) - 1, features.shape[1]), 1)
        pca = PCA(size, svd_solver="randomized", random_state=seed).fit((features - self.mean_) / spread)
        variances = pca.explained_variance_ + 1e-6 * pca.explained_variance_[0] + 1e-20
        self.axes_ = (pca.components_ / spread).T / variances**self.whitening
        return self

    def __call__(self, features: Tensor) -> Tensor:
        mean, axes = (torch.tensor(each).to(features) for each in (self.mean_, self.axes_))
        return F.normalize((features - mean) @ axes)


class Orientations(Encoder):
    """Local histograms of gradient orientation, for small grey images.

    Parameters
    ----------
    code_size
        The length of a code.
    whitening
        How far the principal components are evened out. 0 leaves them as they are.
    """

    code_size: Count = 100
    whitening: NonNegative = 0.4

    takes = IMAGES
    learns = False

    def fit(self, values: np.ndarray, context: Context) -> Self:
        images = values[sample(len(values), FITTED_IMAGES, context.seed)]
        features = in_batches(orientation_features, images, IMAGE_BATCH, context.trainer.device)
        self.reduction_ = Reduction(size=self.code_size, whitening=self.whitening).fit(features, context.seed)
        return self

    def transform(self, values: np.ndarray, device: Device = "cpu") -> np.ndarray:
        return in_batches(
            lambda images: self.reduction_(orientation_features(images)), values, IMAGE_BATCH, device
        )


class Kernels(Encoder):
    """Random convolution kernels, for series, after ROCKET (Dempster et al. 2020) and R-Clustering.

    Parameters
    ----------
    kernels
        How many at each dilation, shared among the channels.
    code_size
        "auto" is the number of clusters, held within 10 to 30.
    differences
        Also read the steps from each value to the next, as more channels.
    levels
        Let the kernels see shapes alone, and add each channel's level and size to the code.
    whitening
        How far the principal components are evened out. 0 leaves them as they are.
    """

    kernels: Count = 64
    code_size: Count | Literal["auto"] = "auto"
    whitening: NonNegative = 0.25
    differences: bool = False
    levels: bool = False

    takes = SERIES
    learns = False

    def fit(self, values: np.ndarray, context: Context) -> Self:
        self.shape_ = self._stacked(values[:1]).shape[2:]
        seed_torch(context.seed, context.trainer.device)
        network = RandomKernels(self.shape_, self.kernels)
        network.calibrate(
            torch.tensor(self._stacked(values[sample(len(values), CALIBRATING_SERIES, context.seed)])[:, 0])
        )
        self.weights_ = weights_of(network)
        series = self._stacked(values[sample(len(values), FITTED_SERIES, context.seed)])
        device = context.trainer.device
        features = in_batches(network.to(device), series, SERIES_BATCH, device)
        self.reduction_ = Reduction(size=int(self.code_size), whitening=self.whitening, standardise=True)
        self.reduction_.fit(features, context.seed)
        if self.levels:
            self.levels_ = SeriesLevels().fit(values)
        return self

    @built_once
    def _network(self, device: Device) -> nn.Module:
        with torch.random.fork_rng(devices=[]):
            return restore(RandomKernels(self.shape_, self.kernels), self.weights_, device)

    def transform(self, values: np.ndarray, device: Device = "cpu") -> np.ndarray:
        network = self._network(device)
        codes = in_batches(
            lambda series: self.reduction_(network(series)), self._stacked(values), SERIES_BATCH, device
        )
        if not self.levels:
            return codes
        levels = self.levels_.transform(values)
        return np.hstack([codes, LEVEL_WEIGHT / np.sqrt(levels.shape[1]) * levels], dtype=np.float32)

    def _stacked(self, values: np.ndarray) -> np.ndarray:
        """Return (rows, 2, channels, time): the series, and 1 where they were observed."""
        series = np.asarray(values)
        observed = ~np.ma.getmaskarray(values)
        if self.levels:
            level, size = moments_of(values).astype(np.float32)[..., None]
            series = (series - level) / np.where(size > 1e-6 * np.abs(level), size, 1)
        if self.differences:
            series = np.concatenate([series, np.diff(series, prepend=series[..., :1])], axis=1)
            observed = np.concatenate([observed, observed], axis=1)
        return np.stack([series, observed], axis=1)
