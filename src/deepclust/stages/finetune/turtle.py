"""TURTLE: the labels that a linear classifier learns most easily."""

import torch
from torch import Tensor

from deepclust.settings import Count, Positive
from deepclust.stages.finetune.heads import Heads, entropy_of_sizes
from deepclust.training.finetuning import Batch, State


def learned_logits(features: Tensor, labels: Tensor, steps: int, rate: float) -> Tensor:
    """Return the scores of a linear classifier after some steps of gradient descent on its cross-entropy.

    It starts from zero, and there is one for each head's soft `labels`, which are (heads, rows, clusters).
    """
    logits = torch.zeros_like(labels)
    for _ in range(steps):
        gradient = torch.einsum("rd,hrk->hdk", features, logits.softmax(dim=2) - labels) / len(features)
        logits -= rate * torch.einsum("rd,hdk->hrk", features, gradient)
    return logits


class TURTLETuner(Heads):
    """CE(τ, w) - γ H(mean τ), where τ are a head's soft labels, and w is a classifier just fitted to them.

    No gradient goes through the classifier's fit, which starts anew at each step.

    Parameters
    ----------
    inner_steps, inner_rate
        The classifier's steps of gradient descent, and their size.

    References
    ----------
    Gadetsky, Jiang and Brbić (2024). Let Go of Your Labels with Unsupervised Transfer. arXiv:2406.07236.
    """

    inner_steps: Count = 5
    inner_rate: Positive = 30.0

    heads = 8
    entropy_weight = 10.0
    learning_rate = 0.1
    batch_size = 1_024
    max_steps = 400

    def head_losses(self, state: State, batch: Batch) -> Tensor:
        labels = self.head_logits(state, batch.codes).softmax(dim=2)
        features = self.features(state, batch.codes)
        learned = learned_logits(features, labels.detach(), self.inner_steps, self.inner_rate)
        cross_entropy = -(labels * learned.log_softmax(dim=2)).sum(dim=2).mean(dim=1)
        return cross_entropy - self.entropy_weight * entropy_of_sizes(labels)
