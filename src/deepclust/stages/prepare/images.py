"""Scaling images."""

from typing import Self

import numpy as np

from deepclust.errors import InputError
from deepclust.rows import flat
from deepclust.settings import Settings


class ImagePreparer(Settings):
    """Map (rows, channels, height, width) images to 0-1, with one scale for all."""

    scale: str = "auto"
    gain: float = 1.0

    def fit(self, images: np.ndarray) -> Self:
        if images.shape[1] > 4 >= images.shape[3]:
            raise InputError(
                f"Images of shape {images.shape} seem to have their channels last. "
                "Pass (rows, channels, height, width): X.transpose(0, 3, 1, 2)."
            )
        self.shape_ = images.shape[1:]
        self.offset_, self.spread_ = 0.0, 1.0
        if self.scale == "rms":
            squares = np.einsum("ij,ij->", flat(images), flat(images), dtype=np.float64)
            self.spread_ = float(np.sqrt(squares / images.size)) or 1.0
        elif self.scale != "none":
            self.offset_ = min(float(images.min()), 0.0)
            self.spread_ = (float(images.max()) - self.offset_) or 1.0
        return self

    def transform(self, images: np.ndarray) -> np.ndarray:
        if images.shape[1:] != self.shape_:
            raise InputError(f"The images have shape {images.shape[1:]}, but the model takes {self.shape_}.")
        values = np.subtract(images, self.offset_, dtype=np.float32, order="C")
        values /= self.spread_ / self.gain
        return values

    def describe(self) -> list[tuple[str, ...]]:
        """Return what was done, as rows of a small table."""
        channels, height, width = self.shape_
        return [("images", "grey" if channels == 1 else "colour", f"{width} x {height} pixels")]
