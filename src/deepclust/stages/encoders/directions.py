"""Wide rows as directions from their mean."""

from typing import Self

import numpy as np

from deepclust.geometry.projections import principal_axes, unit_rows
from deepclust.rows import distinct, evenly, flat
from deepclust.settings import Count
from deepclust.stages.base import DIRECTIONS
from deepclust.stages.encoders.base import Encoder
from deepclust.training.trainer import Context

MIN_PROJECTED_ROWS, FITTED_ROWS = 5_000, 10_000
"""Fewer rows are quick to compare as they are, and a principal axis of so few could be one of them."""
BLOCK_ROWS = 256


class Directions(Encoder):
    """Each row less the mean, at unit length. Past 5,000 rows, that is taken on the first principal axes.

    Parameters
    ----------
    code_size
        The most axes.
    """

    code_size: Count = 64

    learns = False
    seeded = False
    uses_torch = False
    gives = (DIRECTIONS,)

    def fit(self, values: np.ndarray, context: Context) -> Self:
        rows = flat(values[evenly(len(values), FITTED_ROWS)])
        rows = rows[distinct(rows)]
        rows = rows[rows.any(axis=1)] if rows.any() else rows  # Zeros stand for an empty text.
        self.mean_ = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.axes_ = None
        if len(rows) > MIN_PROJECTED_ROWS and rows.shape[1] > self.code_size:
            self.axes_ = np.ascontiguousarray(principal_axes(rows - self.mean_, self.code_size))
        return self

    def transform(self, values: np.ndarray, device: object = "cpu") -> np.ndarray:
        values = flat(values)
        if self.axes_ is None:
            return unit_rows(values - self.mean_)
        codes = np.empty((len(values), self.axes_.shape[1]), np.float32)
        block = np.zeros((BLOCK_ROWS, values.shape[1]), np.float32)  # One shape rounds a row in one way.
        for start in range(0, len(values), BLOCK_ROWS):
            rows = values[start : start + BLOCK_ROWS]
            np.subtract(rows, self.mean_, out=block[: len(rows)])
            codes[start : start + BLOCK_ROWS] = (block @ self.axes_)[: len(rows)]
        return unit_rows(codes)
