"""The Gaussian mixture."""

from typing import Literal, Self

import numpy as np
from scipy.special import softmax
from sklearn import mixture

from deepclust.settings import Count, Positive
from deepclust.stages.clusterers.base import Clusterer

MAX_COVARIANCE_SIDE = 2_000
COSTLY_OPERATIONS = 5e8


class GMM(Clusterer):
    """A Gaussian mixture: the likeliest of `n_init` starts, since one start is a coin toss.

    Parameters
    ----------
    n_init, max_iter
        By default 10 and 100. Where an iteration is costly (rows x columns² over 500 million, as on raw
        pixels), 1 and 10.
    covariance
        "auto" is "full", or "diag" past 2,000 columns, where full matrices would not fit.
    regularisation
        What is added to each variance.
    """

    covariance: Literal["auto", "full", "tied", "diag", "spherical"] = "auto"
    n_init: Count | None = None
    max_iter: Count | None = None
    regularisation: Positive = 1e-6

    def fit(self, points: np.ndarray) -> Self:
        rows, columns = points.shape
        covariance = self.covariance
        if covariance == "auto":
            covariance = "full" if columns <= MAX_COVARIANCE_SIDE else "diag"
        costly = covariance in ("full", "tied") and max(rows, columns) * columns**2 > COSTLY_OPERATIONS
        fitted = mixture.GaussianMixture(
            self.n_clusters,
            covariance_type=covariance,
            n_init=self.n_init or (1 if costly else 10),
            max_iter=self.max_iter or (10 if costly else 100),
            reg_covar=self.regularisation,
            random_state=self.random_state,
        ).fit(points.astype(np.float64))
        return self.keep(fitted)

    def keep(self, fitted: mixture.GaussianMixture) -> Self:
        """Take a fitted mixture's numbers: `roots_` are the Cholesky factors of the precisions."""
        self.covariance_ = fitted.covariance_type
        self.weights_ = fitted.weights_
        self.means_ = fitted.means_
        self.roots_ = fitted.precisions_cholesky_
        return self

    def predict_proba(self, points: np.ndarray) -> np.ndarray:
        """Return the softmax of log w + log det R - |(x - μ) R|² / 2, where R is a component's root."""
        roots = [self.roots_] * len(self.means_) if self.covariance_ == "tied" else self.roots_
        logits = []
        for weight, mean, root in zip(self.weights_, self.means_, roots, strict=True):
            offsets = points.astype(np.float64) - mean
            whitened = offsets @ root if root.ndim == 2 else offsets * root
            scales = root.diagonal() if root.ndim == 2 else np.broadcast_to(root, mean.shape)
            logits.append(np.log(weight) + np.log(scales).sum() - np.square(whitened).sum(axis=1) / 2)
        return softmax(np.stack(logits, axis=1), axis=1)
