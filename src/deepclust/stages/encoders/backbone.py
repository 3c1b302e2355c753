"""A pretrained network, for photos."""

from typing import ClassVar, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchvision.transforms.functional import center_crop

from deepclust.errors import InputError, suggest
from deepclust.memo import built_once
from deepclust.nn.devices import Device
from deepclust.nn.inference import in_batches, restore, weights_of
from deepclust.nn.precision import gains_from_bfloat16
from deepclust.settings import Count
from deepclust.stages.base import IMAGES
from deepclust.stages.encoders.base import Encoder
from deepclust.training.trainer import Context


def cropped(images: Tensor, share: float, mode: str, fill: Tensor) -> Tensor:
    """Return the part of the images that timm's `crop_mode` shows a network.

    "center" cuts a square of this share of the shorter side. "squash" keeps this share of each side. "border"
    takes a square of this share of the longer side, and pads it with the colour `fill`.
    """
    height, width = images.shape[2:]
    square_side = max(height, width) if mode == "border" else min(height, width)
    sides = (height, width) if mode == "squash" else (square_side, square_side)
    size = [max(round(side * share), 1) for side in sides]
    return center_crop(images - fill, size) + fill if mode == "border" else center_crop(images, size)


class Backbone(Encoder):
    """A pretrained timm network, for photos. Its weights are fetched once, and saved with the model.

    Parameters
    ----------
    name
        Any pretrained model in timm's list. The default is DINOv2-small (Oquab et al. 2023).
    size
        The side in pixels to which images are brought. Time grows with its square.
    crop
        Crop as the network's own data config says, which is mostly to the middle. False squashes the whole
        image.

    Attributes
    ----------
    bfloat16_
        Whether the network runs in that precision. It does wherever the saved model goes, so that labels
        stay.
    """

    name: str = "vit_small_patch14_dinov2.lvd142m"
    size: Count = 168
    crop: bool = True

    takes = IMAGES
    learns = False
    seeded = False
    batch_size: ClassVar[int] = 16

    def _create(self, *, pretrained: bool) -> nn.Module:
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

    def fit(self, values: np.ndarray, context: Context) -> Self:
        network = self._create(pretrained=True).eval()
        config: dict = network.pretrained_cfg  # type: ignore[assignment]
        try:
            with torch.no_grad():
                network(torch.zeros(1, 3, self.size, self.size))
        except (RuntimeError, AssertionError) as error:
            raise InputError(
                f"{self.name} cannot take images of size {self.size}. Give it "
                f"size={config['input_size'][-1]}."
            ) from error
        self.crop_mode_: str = config.get("crop_mode") or "center"
        self.bfloat16_ = context.trainer.bfloat16 and gains_from_bfloat16(network)
        self.weights_ = weights_of(network)
        return self

    @built_once
    def _network(self, device: Device) -> nn.Module:
        with torch.random.fork_rng(devices=[]):
            return restore(self._create(pretrained=False), self.weights_, device).to(self._dtype)

    @property
    def _dtype(self) -> torch.dtype:
        return torch.bfloat16 if self.bfloat16_ else torch.float32

    def transform(self, values: np.ndarray, device: Device = "cpu") -> np.ndarray:
        network = self._network(device)
        config: dict = network.pretrained_cfg  # type: ignore[assignment]
        mean, deviation = (
            torch.tensor(config[name], device=device)[:, None, None] for name in ("mean", "std")
        )

        share = config["crop_pct"]
        mode = config["interpolation"] if self.crop else "bicubic"

        def encode(images: Tensor) -> Tensor:
            images = images[:, :3] if images.shape[1] >= 3 else images[:, :1]
            if self.crop:
                images = cropped(images, share, self.crop_mode_, mean)
            images = F.interpolate(images, (self.size, self.size), mode=mode, antialias=True)
            return F.normalize(network(((images - mean) / deviation).to(self._dtype)).float())

        return in_batches(encode, values, self.batch_size, device)
