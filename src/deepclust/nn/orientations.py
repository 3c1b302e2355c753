"""Histograms of signed gradient orientation: fixed features for small grey images."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

SIDE, WINDOW, STRIDE, ORIENTATIONS = 28, 8, 4, 12
MIN_SIDE_WITH_MARGIN = 24


def to_canvas(images: Tensor) -> Tensor:
    """Return grey 28 x 28 images. Smaller ones are usually cropped tight, so they are given a margin."""
    images = images.mean(dim=1, keepdim=True)
    if max(images.shape[2:]) < MIN_SIDE_WITH_MARGIN:
        return F.pad(F.interpolate(images, (22, 22), mode="bilinear"), (3, 3, 3, 3))
    if images.shape[2:] == (SIDE, SIDE):
        return images
    return F.interpolate(images, (SIDE, SIDE), mode="bilinear", antialias=True)


def orientation_features(images: Tensor) -> Tensor:
    """Return unit-length features: each gradient votes magnitude · cos⁶ for 12 directions, pooled locally."""
    sobel = torch.tensor([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]])
    angles = (torch.arange(ORIENTATIONS) * 2 * math.pi / ORIENTATIONS).view(-1, 1, 1, 1)
    filters = (angles.cos() * sobel + angles.sin() * sobel.T).to(images)
    slopes = F.conv2d(to_canvas(images), filters, padding=1)  # (rows, orientations, side, side)
    magnitude = torch.hypot(slopes[:, :1], slopes[:, ORIENTATIONS // 4, None]) + 1e-6
    votes = slopes.div_(magnitude).relu_().square_().pow_(3).mul_(magnitude)
    pooling = _pooling().to(images)
    return F.normalize((pooling.T @ votes @ pooling).sqrt().flatten(1))


def _pooling() -> Tensor:
    """Return a (side, cells) matrix whose columns are overlapping Hann windows."""
    margin = (WINDOW - STRIDE) // 2
    matrix = torch.zeros(SIDE + 2 * margin, SIDE // STRIDE)
    for cell in range(SIDE // STRIDE):
        matrix[cell * STRIDE : cell * STRIDE + WINDOW, cell] = torch.hann_window(WINDOW + 2, False)[1:-1]
    return matrix[margin:-margin]
