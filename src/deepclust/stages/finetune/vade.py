"""VaDE: a variational autoencoder whose prior is a mixture of Gaussians."""

from typing import Literal

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from torch import Tensor, nn

from deepclust.rows import sample
from deepclust.settings import Positive
from deepclust.stages.base import POSTERIOR, Need
from deepclust.stages.finetune.base import Tuner
from deepclust.stages.finetune.starts import layout_labels
from deepclust.training.finetuning import Batch, State


def gaussian_divergences(mean: Tensor, log_variance: Tensor, means: Tensor, log_variances: Tensor) -> Tensor:
    """Return (rows, clusters): KL from each row's diagonal Gaussian to each cluster's."""
    ratios, offsets = log_variance[:, None] - log_variances, mean[:, None] - means
    return (ratios.exp() + offsets.square() / log_variances.exp() - 1 - ratios).sum(dim=2) / 2


class VaDETuner(Tuner):
    """-log p(x | z) + Σ_c γ_c KL(q(z | x) ‖ N(μ_c, σ_c²)) + KL(γ ‖ π), where γ_c = p(c | z) at a sampled z.

    A row is labelled at its mean code. Weights and variances are learned as logarithms, so they stay valid.

    Parameters
    ----------
    noise
        Under a Gaussian likelihood, the variance of a value about its reconstruction.
    init
        Whose clusters the prior starts from: a "layout" of the codes, "kmeans", or a diagonal "mixture".

    References
    ----------
    Jiang, Zheng, Tan, Tang and Zhou (2017). Variational Deep Embedding. arXiv:1611.05148.
    """

    noise: Positive = 0.25
    init: Literal["layout", "kmeans", "mixture"] = "layout"

    optimiser = "adam"
    learning_rate = 1e-3
    decay = "one_cycle"
    max_steps = 1_200

    def needs(self) -> tuple[Need, ...]:
        return (POSTERIOR,)

    def start(self, codes: Tensor, n_clusters: int, seed: int) -> dict[str, Tensor]:
        codes = codes[sample(len(codes), 20_000, seed)]
        floor = 1e-3 * float(codes.var()) + 1e-12
        if self.init == "layout":
            codes, labels = layout_labels(codes, n_clusters, seed)
            shares = np.eye(n_clusters)[labels]
        elif self.init == "kmeans":
            labels = KMeans(n_clusters, n_init=20, random_state=seed).fit_predict(codes.numpy())
            shares = np.eye(n_clusters)[labels]
        else:
            mixture = GaussianMixture(n_clusters, covariance_type="diag", reg_covar=floor, random_state=seed)
            shares = mixture.fit(codes.double().numpy()).predict_proba(codes.numpy())
        members = torch.tensor(shares.T + 1e-9).float()  # (clusters, rows)
        weights = members.mean(dim=1)
        averaging = members / members.sum(dim=1, keepdim=True)
        means = averaging @ codes
        variances = (averaging @ codes.square() - means.square()).clamp_min(0) + floor
        learned = {"centres": means, "log_variances": variances.log(), "log_weights": weights.log()}
        # A plain autoencoder has not trained its variances. They start well inside a cluster's own.
        shift = (variances / 10).mean(dim=0).log()
        return {name: nn.Parameter(each) for name, each in learned.items()} | {"shift": shift}

    def logits(self, state: State, codes: Tensor) -> Tensor:
        squares = (codes[:, None] - state.centres).square() / state.log_variances.exp()
        return state.log_weights - (squares + state.log_variances).sum(dim=2) / 2

    def loss(self, state: State, batch: Batch) -> dict[str, Tensor]:
        mean, log_variance = batch.posterior()
        log_variance = log_variance + state.shift
        codes = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        log_shares = self.logits(state, codes).log_softmax(dim=1)
        costs = gaussian_divergences(mean, log_variance, state.centres, state.log_variances)
        log_weights = state.log_weights.log_softmax(dim=0)
        prior = (log_shares.exp() * (costs + log_shares - log_weights)).sum(dim=1).mean()
        error = batch.reconstruction_error(codes) * batch.rows[0].numel()
        error = error / (2 * self.noise) if batch.likelihood == "gaussian" else error
        return {"loss": error + prior, "reconstruction": error, "prior": prior}
