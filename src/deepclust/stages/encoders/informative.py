"""Leaving out columns of noise."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np

from deepclust.geometry.columns import dithered, repeat_weights
from deepclust.rows import distinct, evenly, flat, sample
from deepclust.selection.copies import content_order, counted_rows
from deepclust.selection.noise import informative, informative_but_for_repeats
from deepclust.selection.structure import MAX_ROWS, structure_of
from deepclust.settings import Count
from deepclust.stages.base import COLUMNS
from deepclust.stages.encoders.base import Encoder
from deepclust.training.trainer import Context

DRAWN_ROWS = 15_000


class Informative(Encoder):
    """Leaves out columns that have one peak and no tie to any other, if the rest then hold separate groups.

    Without such groups every column stays: a segmentation should use all that the user gave. Columns that
    repeat one fact share one column's weight.

    Parameters
    ----------
    distinct_rows
        The rest must still tell so many rows apart. "auto" is the number of clusters.
    keep
        The positions of features that stay in any case, as a table's weighted columns do.

    Attributes
    ----------
    kept_, scales_
        The positions of the features that are the codes, and what each is multiplied by.
    """

    distinct_rows: Count | Literal["auto"] = "auto"
    keep: Sequence[int] = ()

    learns = False
    uses_torch = False
    gives = (COLUMNS,)

    def fit(self, values: np.ndarray, context: Context) -> Self:
        columns = flat(values)[sample(len(values), DRAWN_ROWS, context.seed)]
        columns = columns[counted_rows(columns, are_columns=True)]
        columns = columns[content_order(columns)[evenly(len(columns), MAX_ROWS)]]
        is_varying = np.ptp(flat(values), axis=0) > 0
        has_repeats = (repeat_weights(columns) < 1).any()
        tests = [informative_but_for_repeats, informative] if has_repeats else [informative]
        choices = (self._with_those_to_keep(test(columns, context.seed), is_varying) for test in tests)
        sifted = (each for each in choices if 0 < each.sum() < is_varying.sum())
        is_kept = next(
            (each for each in sifted if self._hold_groups(columns, each, context.seed)), is_varying
        )
        self.kept_ = np.flatnonzero(is_kept)
        self.scales_ = repeat_weights(columns[:, self.kept_]).astype(np.float32)
        return self

    def _with_those_to_keep(self, is_informative: np.ndarray, is_varying: np.ndarray) -> np.ndarray:
        if is_informative.any():
            is_informative[list(self.keep)] |= is_varying[list(self.keep)]
        return is_informative

    def _hold_groups(self, columns: np.ndarray, is_chosen: np.ndarray, seed: int) -> bool:
        """Say whether the chosen columns tell enough rows apart, and part them into separate groups."""
        chosen = columns[:, is_chosen]
        if len(distinct(chosen)) < int(self.distinct_rows):
            return False
        return structure_of(columns, dithered(chosen, seed), seed).verdict == "separate"

    def transform(self, values: np.ndarray, device: object = "cpu") -> np.ndarray:
        kept = flat(values) if len(self.kept_) == values[0].size else flat(values)[:, self.kept_]
        return kept if (self.scales_ == 1).all() else kept * self.scales_
