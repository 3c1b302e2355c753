"""The small CNN of self-training, and the warps that it learns to ignore."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WARP_LIMITS = (0.3, 0.25, 0.18, 0.25, 0.15, 0.15)
"""The angle in radians, the logarithms of the two stretches, the shear, and the two shifts in half sides."""


def small_cnn(shape: tuple[int, ...], n_clusters: int) -> nn.Module:
    """Return four convolutions and a hidden layer, from (channels, height, width) to logits."""
    channels, height, width = shape
    layers: list[nn.Module] = []
    for filters, kernel, stride in ((16, 5, 2), (32, 3, 1), (64, 3, 2), (64, 3, 2)):
        convolution = nn.Conv2d(channels, filters, kernel, stride, kernel // 2, bias=False)
        layers += [convolution, nn.BatchNorm2d(filters), nn.ReLU(inplace=True)]
        channels = filters
        height = math.ceil(height / stride)
        width = math.ceil(width / stride)
    hidden = [nn.Linear(channels * height * width, 128, bias=False), nn.BatchNorm1d(128), nn.ReLU()]
    network = nn.Sequential(*layers, nn.Flatten(), *hidden, nn.Linear(128, n_clusters))
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def warp(images: Tensor, strength: float = 1.0) -> Tensor:
    """Return the images, each rotated, stretched, sheared and shifted at random."""
    limits = strength * torch.tensor(WARP_LIMITS)[:, None]
    angle, across, down, shear, right, below = limits * (2 * torch.rand(6, len(images)) - 1)
    cos = angle.cos()
    sin = angle.sin()
    across = across.exp()
    down = down.exp()
    matrices = torch.stack(
        [across * cos, across * (shear - sin), right, down * sin, down * cos, below], dim=1
    ).view(-1, 2, 3)
    grid = F.affine_grid(matrices.to(images), list(images.shape), align_corners=False)
    return F.grid_sample(images, grid, align_corners=False)
