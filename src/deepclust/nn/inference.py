"""Running a network over arrays, and keeping its weights as arrays."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from deepclust.nn.devices import Device, deterministic_kernels, full_precision
from deepclust.progress import track

Weights = dict[str, np.ndarray]


@torch.no_grad()
@full_precision()
@deterministic_kernels()
def in_batches(
    function: Callable[[Tensor], Tensor], values: np.ndarray, size: int, device: Device
) -> np.ndarray:
    """Apply `function` to `size` rows at a time.

    A short batch is padded. Matrix products round differently for different shapes, so one shape
    keeps a row's result the same whichever rows come with it.
    """
    results = np.empty(0, np.float32)
    for start in track(range(0, len(values), size)):
        rows = np.asarray(values[start : start + size])
        batch = np.zeros((size, *rows.shape[1:]), np.float32)
        batch[: len(rows)] = rows
        output = function(torch.from_numpy(batch).to(device))[: len(rows)].float().cpu().numpy()
        if start == 0:
            results = np.empty((len(values), *output.shape[1:]), np.float32)
        results[start : start + size] = output
    return results


def weights_of(network: nn.Module) -> Weights:
    """Return a copy of the network's state as plain arrays, which can be saved without pickle."""
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def restore(network: nn.Module, weights: Mapping[str, np.ndarray], device: Device) -> nn.Module:
    """Load `weights` into the network, and return it ready for inference."""
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network.to(device).eval()
