"""Random convolution kernels for series, after ROCKET (Dempster et al. 2020)."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTH, DILATIONS, THRESHOLDS = 9, 8, 3


class RandomKernels(nn.Module):
    """Zero-mean kernels at several dilations. Each reads one channel, and has thresholds of its own.

    A feature is the share of observed steps at which a kernel's output is above a threshold.
    """

    weights: Tensor
    thresholds: Tensor

    def __init__(self, shape: tuple[int, ...], kernels: int) -> None:
        super().__init__()
        self.channels, length = shape
        widest = max((length - 1) / (WIDTH - 1), 1)
        self.dilations = np.unique(np.geomspace(1, widest, DILATIONS).astype(int)).tolist()
        self.per_channel = max(kernels // self.channels, 4)
        weights = torch.randn(len(self.dilations), self.channels * self.per_channel, 1, WIDTH)
        self.register_buffer("weights", weights - weights.mean(dim=-1, keepdim=True))
        self.register_buffer("thresholds", torch.zeros(*weights.shape[:2], THRESHOLDS))

    def responses(self, series: Tensor, level: int) -> Tensor:
        """Return (rows, kernels, time) outputs at one dilation."""
        dilation = self.dilations[level]
        return F.conv1d(series, self.weights[level], dilation=dilation, padding="same", groups=self.channels)

    def calibrate(self, series: Tensor) -> None:
        """Draw each kernel's thresholds from its own outputs: one from each third of their range."""
        for level, thresholds in enumerate(self.thresholds):
            outputs = self.responses(series, level).transpose(0, 1).flatten(1).sort().values
            quantiles = (torch.arange(THRESHOLDS) + torch.rand_like(thresholds)) / THRESHOLDS
            thresholds[:] = outputs.gather(1, (quantiles * (outputs.shape[1] - 1)).long())

    def forward(self, stacked: Tensor) -> Tensor:
        """Return features for (rows, 2, channels, time): the series, and 1 where they were observed."""
        series, observed = stacked.unbind(dim=1)
        share = (observed / observed.sum(dim=-1, keepdim=True).clamp_min(1))[..., None]
        features = []
        for level, thresholds in enumerate(self.thresholds):
            above = self.responses(series, level)[:, :, None] > thresholds[..., None]
            features.append(above.view(*series.shape[:2], -1, series.shape[-1]).float() @ share)
        return torch.cat(features, dim=2).flatten(1)
