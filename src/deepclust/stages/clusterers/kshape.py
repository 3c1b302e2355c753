"""k-Shape."""

import warnings
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.preprocessing import normalize

from deepclust.errors import InputError
from deepclust.rows import flat
from deepclust.settings import Count
from deepclust.stages.base import INPUT, SERIES, Need
from deepclust.stages.clusterers.base import Clusterer

SHARPNESS = 10
"""A lead of 0.1 in correlation then makes a cluster e times as likely."""


class KShape(Clusterer):
    """k-Shape (Paparrizos and Gravano 2015) through tslearn. It takes whole series, with no encoder.

    Parameters
    ----------
    n_init, max_iter
        How many starts to take the best of, and the most rounds in each.
    """

    n_init: Count = 10
    max_iter: Count = 100

    takes = SERIES

    def needs(self) -> tuple[Need, ...]:
        return (INPUT,)

    def fit(self, series: np.ndarray) -> Self:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # tslearn remarks on optional packages that we do not use.
            from tslearn import clustering

        kshape = clustering.KShape(
            self.n_clusters, n_init=self.n_init, max_iter=self.max_iter, random_state=self.random_state
        )
        centres = kshape.fit(series.transpose(0, 2, 1).astype(np.float64)).cluster_centers_
        if centres is None:
            raise InputError(f"k-Shape could not fill {self.n_clusters} clusters. Ask for fewer.")
        self.centres_ = centres.transpose(0, 2, 1)
        return self

    def predict_proba(self, series: np.ndarray) -> np.ndarray:
        """Return a softmax of each centre's best normalised cross-correlation, over all shifts."""
        size = 2 * series.shape[-1] - 1
        spectra = np.fft.rfft(normalize(flat(series).astype(np.float64)).reshape(series.shape), size)
        centres = np.fft.rfft(normalize(flat(self.centres_)).reshape(self.centres_.shape), size).conj()
        best = [np.fft.irfft((spectra * centre).sum(axis=1), size).max(axis=1) for centre in centres]
        return softmax(SHARPNESS * np.stack(best, axis=1), axis=1)
