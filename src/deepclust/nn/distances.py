"""Differentiable distances from codes to centres.

Each takes codes (rows, ..., steps) and centres (clusters, ..., steps), and returns (rows, clusters).
`EPSILON` under every root keeps gradients finite for a flat series and for a code exactly on a centre.
"""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor

EPSILON = 1e-12
Distance = Literal["eucl", "cid", "cor", "acf"]


def _norm(values: Tensor) -> Tensor:
    return (values.square().sum(dim=-1) + EPSILON).sqrt()


def euclidean(codes: Tensor, centres: Tensor) -> Tensor:
    """Return |x - y|."""
    return _norm(codes.flatten(1)[:, None] - centres.flatten(1))


def complexity_invariant(codes: Tensor, centres: Tensor) -> Tensor:
    """Return |x - y| · max(CE) / min(CE), where CE is the norm of the first differences (Batista 2011)."""
    ours, theirs = (_norm(each.diff().flatten(1)) for each in (codes, centres))
    ratio = torch.maximum(ours[:, None], theirs) / torch.minimum(ours[:, None], theirs)
    return euclidean(codes, centres) * ratio


def _standardised(series: Tensor) -> Tensor:
    centred = (series - series.mean(dim=-1, keepdim=True)).flatten(1)
    return centred / _norm(centred)[:, None]


def correlation(codes: Tensor, centres: Tensor) -> Tensor:
    """Return √(2 (1 - r)) for Pearson's r, which is the distance between the standardised series."""
    return euclidean(_standardised(codes), _standardised(centres))


def autocorrelations(series: Tensor) -> Tensor:
    """Return the autocorrelation at lags 1 to steps - 1."""
    steps = series.shape[-1]
    spectrum = torch.fft.rfft(series - series.mean(dim=-1, keepdim=True), n=2 * steps)
    covariances = torch.fft.irfft(spectrum.real.square() + spectrum.imag.square(), n=2 * steps)
    return covariances[..., 1:steps] / (covariances[..., :1] + EPSILON)


def autocorrelation(codes: Tensor, centres: Tensor) -> Tensor:
    """Return √Σ_l (1 - l / steps) (ρ_x(l) - ρ_y(l))², over the lags l."""
    steps = codes.shape[-1]
    roots = (1 - torch.arange(1, steps, device=codes.device, dtype=codes.dtype) / steps).sqrt()
    return euclidean(roots * autocorrelations(codes), roots * autocorrelations(centres))


DISTANCES: dict[Distance, Callable[[Tensor, Tensor], Tensor]] = {
    "eucl": euclidean,
    "cid": complexity_invariant,
    "cor": correlation,
    "acf": autocorrelation,
}
