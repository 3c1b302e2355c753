"""What the pipeline asks of an encoder."""

from typing import ClassVar, Self

import numpy as np

from deepclust.stages.base import Stage
from deepclust.training.trainer import Context, Device


class Encoder(Stage):
    """Settings that learn, at fit time, to turn prepared rows into codes."""

    slot = "encoder"
    uses_torch = True
    learns: ClassVar[bool] = True
    """False for fixed features.

    Those cannot make groups out of noise, so structure is judged on their codes.
    """
    seeded: ClassVar[bool] = True
    """False if the codes do not depend on the seed, so that all seeds share one cache entry."""
    has_heatmap: ClassVar[bool] = False
    """True if a result on series gets a heatmap even with no fine-tuning."""

    def preparation(self) -> dict[str, object]:
        """Return the settings of `Prepare` that it decides."""
        return {}

    def fit(self, values: np.ndarray, context: Context) -> Self:
        """Learn from the prepared rows."""
        raise NotImplementedError

    def transform(self, values: np.ndarray, device: Device = "cpu") -> np.ndarray:
        """Return a code for each row, which must not depend on the other rows."""
        raise NotImplementedError
