"""The strided convolutional encoder of DEC-DA and its mirror, for images and for series."""

import math
from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

_LAYERS: dict[int, Any] = {1: (nn.Conv1d, nn.ConvTranspose1d), 2: (nn.Conv2d, nn.ConvTranspose2d)}


class ChannelsLast(nn.Module):
    """Lays images out as a CPU's convolutions are quickest on."""

    def forward(self, rows: Tensor) -> Tensor:
        return rows.movedim(1, -1).contiguous().movedim(-1, 1)


def convolutional_pair(
    shape: Sequence[int], filters: Sequence[int], kernels: Sequence[int], code_size: int
) -> tuple[nn.Sequential, nn.Sequential]:
    """Return an encoder that halves each side at each layer, and a decoder that gives `shape` back."""
    channels, *sides = shape
    down, up = _LAYERS[len(sides)]
    downs = list[nn.Module]()
    ups = list[nn.Module]()
    for count, kernel in zip(filters, kernels, strict=True):
        halves = [(side + 2 * (kernel // 2) - kernel) // 2 + 1 for side in sides]
        lost = tuple((side + 2 * (kernel // 2) - kernel) % 2 for side in sides)
        downs += [down(channels, count, kernel, 2, kernel // 2), nn.ReLU(inplace=True)]
        ups = [nn.ReLU(inplace=True), up(count, channels, kernel, 2, kernel // 2, lost), *ups]
        channels, sides = count, halves
    size = channels * math.prod(sides)
    return (
        nn.Sequential(*downs, nn.Flatten(), nn.Linear(size, code_size)),
        nn.Sequential(nn.Linear(code_size, size), nn.Unflatten(1, (channels, *sides)), ChannelsLast(), *ups),
    )
