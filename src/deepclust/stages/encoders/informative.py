"""Leaving out columns of noise."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np

from deepclust.geometry.columns import dithered
from deepclust.rows import distinct, flat, sample
from deepclust.selection.noise import informative
from deepclust.selection.structure import MAX_ROWS, structure_of, without_copies
from deepclust.settings import Count
from deepclust.stages.base import COLUMNS
from deepclust.stages.encoders.base import Encoder
from deepclust.training.trainer import Context


class Informative(Encoder):
    """Leaves out columns that have one peak and no tie to any other, if the rest then hold separate groups.

    Without such groups every column stays: a segmentation should use all that the user gave.

    Parameters
    ----------
    distinct_rows
        The rest must still tell so many rows apart. "auto" is the number of clusters.
    keep
        The positions of features that stay in any case, as a table's weighted columns do.

    Attributes
    ----------
    kept_
        The positions of the features that are the codes.
    """

    distinct_rows: Count | Literal["auto"] = "auto"
    keep: Sequence[int] = ()

    learns = False
    uses_torch = False
    gives = (COLUMNS,)

    def fit(self, values: np.ndarray, context: Context) -> Self:
        columns = without_copies(flat(values)[sample(len(values), MAX_ROWS, context.seed)])
        is_varying = np.ptp(flat(values), axis=0) > 0
        is_informative = informative(columns, context.seed)
        if is_informative.any():
            is_informative[list(self.keep)] |= is_varying[list(self.keep)]
        has_noise = 0 < is_informative.sum() < is_varying.sum()
        drops_noise = has_noise and self._hold_groups(columns, is_informative, context.seed)
        self.kept_ = np.flatnonzero(is_informative if drops_noise else is_varying)
        return self

    def _hold_groups(self, columns: np.ndarray, is_chosen: np.ndarray, seed: int) -> bool:
        """Say whether the chosen columns tell enough rows apart, and part them into separate groups."""
        chosen = columns[:, is_chosen]
        if len(distinct(chosen)) < int(self.distinct_rows):
            return False
        return structure_of(columns, dithered(chosen, seed), seed).verdict == "separate"

    def transform(self, values: np.ndarray, device: object = "cpu") -> np.ndarray:
        return flat(values) if len(self.kept_) == values[0].size else flat(values)[:, self.kept_]
