"""When a pretrained network runs in bfloat16."""

from torch import nn

MIN_PARAMETERS = 5_000_000
"""A smaller network spends its time outside matrix products, and would lose digits for no gain."""


def gains_from_bfloat16(network: nn.Module) -> bool:
    """Say whether a network is large enough to be run in bfloat16, on a CPU that has instructions for it."""
    return sum(each.numel() for each in network.parameters()) >= MIN_PARAMETERS
