"""What the pipeline asks of a refiner."""

from typing import Self

import numpy as np

from deepclust.nn.devices import Device
from deepclust.stages.base import Stage
from deepclust.training.trainer import Context


class Refiner(Stage):
    """Learns the clusters that were found, and then labels every row from the prepared input alone."""

    slot = "refine"
    uses_torch = True

    def fit(
        self, values: np.ndarray, codes: np.ndarray, labels: np.ndarray, n_clusters: int, context: Context, /
    ) -> Self:
        """Learn from the prepared rows, their codes and their clusters."""
        raise NotImplementedError

    def predict_proba(self, values: np.ndarray, device: Device = "cpu", /) -> np.ndarray:
        """Return (rows, clusters) probabilities."""
        raise NotImplementedError
