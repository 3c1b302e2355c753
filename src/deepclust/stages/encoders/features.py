"""Encoders that need no training: fixed features, reduced by principal components."""

from typing import ClassVar, Literal, Self

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.decomposition import PCA
from torch import Tensor, nn

from deepclust.errors import InputError, suggest
from deepclust.nn.inference import in_batches, restore, weights_of
from deepclust.nn.kernels import RandomKernels
from deepclust.nn.orientations import orientation_features
from deepclust.rows import sample
from deepclust.settings import Count, NonNegative, Settings
from deepclust.stages.encoders.base import Encoder
from deepclust.training.trainer import Run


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
    """Local histograms of gradient orientation, for small grey images."""

    code_size: Count = 100
    whitening: NonNegative = 0.4

    kinds = ("images",)

    def fit(self, values: np.ndarray, run: Run) -> Self:
        features = in_batches(orientation_features, values[sample(len(values), 10_000, run.seed)], 64)
        self.reduction_ = Reduction(size=self.code_size, whitening=self.whitening).fit(features, run.seed)
        return self

    def transform(self, values: np.ndarray, device: torch.device | str = "cpu") -> np.ndarray:
        return in_batches(lambda images: self.reduction_(orientation_features(images)), values, 64, device)


class Kernels(Encoder):
    """Random convolution kernels, for series, after ROCKET and R-Clustering.

    Parameters
    ----------
    kernels : how many at each dilation, shared among the channels.
    code_size : "auto" is the number of clusters, held within 10 to 30.
    """

    kernels: Count = 64
    code_size: Count | Literal["auto"] = "auto"
    whitening: NonNegative = 0.25

    kinds = ("series",)

    def fit(self, values: np.ndarray, run: Run) -> Self:
        self.shape_ = values.shape[1:]
        torch.manual_seed(run.seed)
        network = RandomKernels(self.shape_, self.kernels)
        network.calibrate(torch.tensor(np.asarray(values[sample(len(values), 32, run.seed)])))
        self.weights_ = weights_of(network)
        features = in_batches(network, _with_mask(values[sample(len(values), 2_000, run.seed)]), 16)
        self.reduction_ = Reduction(size=int(self.code_size), whitening=self.whitening, standardise=True)
        self.reduction_.fit(features, run.seed)
        return self

    def transform(self, values: np.ndarray, device: torch.device | str = "cpu") -> np.ndarray:
        with torch.random.fork_rng(devices=[]):
            network = restore(RandomKernels(self.shape_, self.kernels), self.weights_).to(device)
        return in_batches(lambda series: self.reduction_(network(series)), _with_mask(values), 16, device)


def _with_mask(values: np.ndarray) -> np.ndarray:
    return np.stack([np.asarray(values), ~np.ma.getmaskarray(values)], axis=1)


class Backbone(Encoder):
    """A pretrained timm network, for photos. Its weights are fetched once, and saved with the model.

    Parameters
    ----------
    name : any pretrained model in timm's list. The default is DINOv2-small (Oquab et al. 2023).
    size : the side in pixels to which images are brought. Time grows with its square.
    """

    name: str = "vit_small_patch14_dinov2.lvd142m"
    size: Count = 168

    kinds = ("images",)
    seeded = False
    batch_size: ClassVar[int] = 16

    def _network(self, *, pretrained: bool) -> nn.Module:
        import timm

        # Only listed names: a "hf-hub:" name in a saved model would make loading it fetch from anywhere.
        if ":" in self.name or not timm.is_model(self.name):
            raise InputError(f"timm has no model {self.name!r}. {suggest(self.name, timm.list_pretrained())}")
        try:
            source = timm.get_pretrained_cfg(self.name)
            sized = {"img_size": self.size} if source.fixed_input_size else {}
            return timm.create_model(self.name, pretrained=pretrained, num_classes=0, **sized)
        except Exception as error:  # The hub's client has a different error for each way of being offline.
            raise InputError(
                f"The weights of {self.name} could not be loaded ({type(error).__name__}). On a machine that "
                f"is online, run `hf download timm/{self.name}`, and copy ~/.cache/huggingface/hub here."
            ) from error

    def fit(self, values: np.ndarray, run: Run) -> Self:
        self.weights_ = weights_of(self._network(pretrained=True))
        return self

    def transform(self, values: np.ndarray, device: torch.device | str = "cpu") -> np.ndarray:
        with torch.random.fork_rng(devices=[]):
            network = restore(self._network(pretrained=False), self.weights_).to(device)
        config: dict = network.pretrained_cfg  # type: ignore[assignment]
        mean, deviation = (
            torch.tensor(config[name], device=device)[:, None, None] for name in ("mean", "std")
        )

        def encode(images: Tensor) -> Tensor:
            images = images[:, :3] if images.shape[1] >= 3 else images[:, :1]
            images = F.interpolate(images, (self.size, self.size), mode="bicubic", antialias=True)
            return F.normalize(network((images - mean) / deviation))

        return in_batches(encode, values, self.batch_size, device)
