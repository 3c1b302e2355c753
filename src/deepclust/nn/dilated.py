"""TS2Vec's network and loss (Yue et al. 2022). Series are (rows, channels, time)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

KERNEL = 3
MIN_VARIANCE = 1e-8
"""The root of a variance of 0 would have no gradient."""


def _residual_branch(width: int, dilation: int) -> nn.Module:
    first, second = (nn.Conv1d(width, width, KERNEL, padding=dilation, dilation=dilation) for _ in range(2))
    return nn.Sequential(nn.GELU(), first, nn.GELU(), second)


class DilatedNetwork(nn.Module):
    """Residual blocks of convolutions, whose dilation doubles from one block to the next.

    Attributes
    ----------
    difference_scale
        The changes from one step to the next are read as further channels, divided by this.
    mean, axes
        The projection from pooled features to a code. It is set once the convolutions are trained.
    """

    difference_scale: Tensor
    mean: Tensor
    axes: Tensor

    def __init__(self, channels: int, *, width: int, blocks: int, outputs: int, code_size: int) -> None:
        super().__init__()
        self.projection = nn.Conv1d(2 * channels, width, 1)
        self.branches = nn.ModuleList(_residual_branch(width, 2**depth) for depth in range(blocks))
        self.head = nn.Conv1d(width, outputs, 1)
        n_features = outputs + 2 * blocks * width
        self.register_buffer("difference_scale", torch.tensor(1.0))
        self.register_buffer("mean", torch.zeros(n_features))
        self.register_buffer("axes", torch.zeros(n_features, code_size))

    def _block_outputs(self, series: Tensor, is_shown: Tensor | None) -> list[Tensor]:
        differences = series.diff(prepend=series[..., :1]) / self.difference_scale
        hidden = self.projection(torch.cat([series, differences], dim=1))
        if is_shown is not None:
            hidden = hidden * is_shown[:, None]
        outputs = []
        for branch in self.branches:
            hidden = hidden + branch(hidden)
            outputs.append(hidden)
        return outputs

    def step_codes(self, series: Tensor, is_shown: Tensor) -> Tensor:
        """Return a code for each step, where the network sees only the (rows, time) steps that are shown."""
        return self.head(self._block_outputs(series, is_shown)[-1])

    def features(self, series: Tensor) -> Tensor:
        """Return the maximum over time of the steps' codes, and the maximum and deviation of each block's."""
        blocks = self._block_outputs(series, None)
        maxima = [each.amax(dim=2) for each in (self.head(blocks[-1]), *blocks)]
        deviations = [(each.var(dim=2, correction=0) + MIN_VARIANCE).sqrt() for each in blocks]
        return torch.cat([*maxima, *deviations], dim=1)

    def forward(self, series: Tensor) -> Tensor:
        return F.normalize((self.features(series) - self.mean) @ self.axes)


def twin_loss(codes: Tensor) -> Tensor:
    """Return how badly each of (sets, 2 n, size) codes picks its twin, n places on, within its set."""
    count = codes.shape[1]
    places = torch.arange(count, device=codes.device)
    logits = (codes @ codes.mT).masked_fill(places[:, None] == places, -torch.inf)
    log_shares = logits.log_softmax(dim=2)
    twins = [log_shares.diagonal(offset, dim1=1, dim2=2) for offset in (count // 2, -count // 2)]
    return -torch.cat(twins).mean()


def hierarchical_contrast(first: Tensor, second: Tensor) -> Tensor:
    """Return TS2Vec's loss for two (rows, size, time) codes of the same steps.

    A step's two codes are to be nearer to each other than to the same step of other series, and than to other
    steps of the same series. That is averaged over scales, each of which max-pools the last in twos.
    """
    losses = []
    while first.shape[2] > 1:
        across_series = twin_loss(torch.cat([first, second]).permute(2, 0, 1))
        across_steps = twin_loss(torch.cat([first, second], dim=2).mT)
        losses.append((across_series + across_steps) / 2)
        first, second = F.max_pool1d(first, 2), F.max_pool1d(second, 2)
    losses.append(twin_loss(torch.cat([first, second]).permute(2, 0, 1)) / 2)
    return torch.stack(losses).mean()
