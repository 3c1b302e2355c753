"""Random changes to a batch that should not change what its rows are."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from deepclust.nn.convnet import warp


def _even(rows: Tensor, *shape: int) -> Tensor:
    """Return numbers from -1 to 1, some for each row."""
    return 2 * torch.rand(len(rows), *shape, device=rows.device) - 1


def rotated_and_shifted(images: Tensor, degrees: float, share: float) -> Tensor:
    """Return the images, each turned within `degrees` and moved within `share` of its side."""
    angle, right, down = _even(images, 3).T
    cos, sin = (turn(angle * math.radians(degrees)) for turn in (torch.cos, torch.sin))
    matrices = torch.stack([cos, -sin, 2 * share * right, sin, cos, 2 * share * down], dim=1).view(-1, 2, 3)
    grid = F.affine_grid(matrices, list(images.shape), align_corners=False)
    # Held to the middles of the outermost pixels, the grid repeats the border. MPS has no such padding.
    edges = 1 - 1 / grid.new_tensor(images.shape[:1:-1])
    return F.grid_sample(images, grid.clamp(-edges, edges), align_corners=False)


def image_view(images: Tensor, strength: float) -> Tensor:
    """Return the images warped, and with each channel's contrast and brightness changed."""
    gain, offset = _even(images, 2, images.shape[1], 1, 1).unbind(dim=1)
    return warp(images, strength) * (1 + 0.3 * strength * gain) + 0.1 * strength * offset


def series_view(series: Tensor, strength: float) -> Tensor:
    """Return the series stretched and shifted in time, scaled, and with noise."""
    stretch, shift, gain = (strength * _even(series, 3, 1, 1)).unbind(dim=1)
    steps = series.shape[-1] - 1
    times = torch.linspace(-1, 1, steps + 1, device=series.device) * (1 + 0.15 * stretch) + 0.15 * shift
    places = ((times.clamp(-1, 1) + 1) * steps / 2).expand_as(series)
    moved = torch.lerp(
        series.gather(2, places.floor().long()), series.gather(2, places.ceil().long()), places.frac()
    )
    return moved * (1 + 0.2 * gain) + 0.1 * strength * series.std() * torch.randn_like(series)


def table_view(rows: Tensor, strength: float) -> Tensor:
    """Return the rows with some values taken from other rows, as SCARF does (Bahri et al. 2022)."""
    others = rows.gather(0, torch.randint_like(rows, len(rows), dtype=torch.long))
    return torch.where(torch.rand_like(rows) < 0.3 * strength, others, rows)


VIEWS = {2: table_view, 3: series_view, 4: image_view}
"""By a batch's number of axes."""
