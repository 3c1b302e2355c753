"""Reconstruction losses, and DEC's soft assignment, target and divergences."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor

Likelihood = Literal["gaussian", "bernoulli"]
Divergence = Literal["kl", "js"]


def reconstruction_loss(
    outputs: Tensor, rows: Tensor, likelihood: Likelihood, observed: Tensor | None = None
) -> Tensor:
    """Return the squared error, or the cross-entropy of logits, averaged over the observed values."""
    loss = F.mse_loss if likelihood == "gaussian" else F.binary_cross_entropy_with_logits
    if observed is None:
        return loss(outputs.float(), rows)
    return (loss(outputs.float(), rows, reduction="none") * observed).sum() / observed.sum()


def info_nce(codes: Tensor, temperature: float) -> Tensor:
    """Return how badly each unit code picks its twin among all the others. Twins are half a batch apart."""
    rows = torch.arange(len(codes), device=codes.device)
    logits = (codes @ codes.T / temperature).masked_fill(rows[:, None] == rows, -torch.inf)
    return F.cross_entropy(logits, rows.roll(len(codes) // 2))


def student(distances: Tensor, alpha: float = 1.0) -> Tensor:
    """Return logits whose softmax is q_ij ∝ (1 + d_ij / α)^(-(α + 1) / 2). DEC's d is a squared norm."""
    return -(alpha + 1) / 2 * torch.log1p(distances / alpha)


def sharpen(assignments: Tensor) -> Tensor:
    """Return DEC's target, p_ij ∝ q_ij² / Σ_i q_ij.

    Pass the whole data set: dividing by each cluster's total keeps large clusters from swallowing small ones.
    """
    weights = assignments.square() / assignments.sum(dim=0).clamp_min(1e-30)  # (rows, clusters)
    return weights / weights.sum(dim=1, keepdim=True)


def kullback_leibler(target: Tensor, assignments: Tensor) -> Tensor:
    """Return KL(P ‖ Q), summed over clusters and averaged over rows."""
    log_target, log_assignments = (torch.log(each.clamp_min(1e-30)) for each in (target, assignments))
    return (target * (log_target - log_assignments)).sum(dim=1).mean()


def jensen_shannon(target: Tensor, assignments: Tensor) -> Tensor:
    """Return the mean of KL(P ‖ M) and KL(Q ‖ M), where M = (P + Q) / 2."""
    middle = (target + assignments) / 2
    return (kullback_leibler(target, middle) + kullback_leibler(assignments, middle)) / 2


DIVERGENCES = {"kl": kullback_leibler, "js": jensen_shannon}
