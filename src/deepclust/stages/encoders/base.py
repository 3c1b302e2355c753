"""What the pipeline asks of an encoder."""

from typing import ClassVar, Self

import numpy as np
import torch

from deepclust.rows import Kind
from deepclust.settings import Settings
from deepclust.training.trainer import Run


class Encoder(Settings):
    """Settings that learn, at fit time, to turn prepared rows into codes."""

    kinds: ClassVar[tuple[Kind, ...]] = ("table", "series", "images")
    seeded: ClassVar[bool] = True
    """False if the codes do not depend on the seed, so that all seeds share one cache entry."""

    def fit(self, values: np.ndarray, run: Run) -> Self:
        """Learn from the prepared rows."""
        raise NotImplementedError

    def transform(self, values: np.ndarray, device: torch.device | str = "cpu") -> np.ndarray:
        """Return a code for each row, which must not depend on the other rows."""
        raise NotImplementedError
