"""Images as a kind of data."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from deepclust.drawing import Figure, grid
from deepclust.errors import InputError
from deepclust.io.dataset import Dataset
from deepclust.io.formats import is_parquet_folder
from deepclust.io.images import are_grey_images, image_parts
from deepclust.io.options import ReadOptions
from deepclust.kinds.base import Kind
from deepclust.kinds.describer import Members
from deepclust.kinds.previews import thumbnail
from deepclust.rows import Rows, as_numbers, dimensions, finite, flat
from deepclust.stages.base import SMALL_IMAGES, forms
from deepclust.stages.manifolds import Forces
from deepclust.stages.prepare import Prepare

SINGLE_RANGE = (1e-30, 1e30)
"""Images on a scale within this range are scaled in float32, which needs no larger copy of them."""
MIN_REFINED_ROWS = 1_500
"""With fewer images, self-training has too little to learn from."""
MAX_CHANNELS = 4


class Images(Kind):
    """Images of (channels, height, width), mapped to 0-1 with one scale for all.

    Parameters
    ----------
    crop
        Whether a folder's photos are cropped to the model's shape, and not squashed.
    contrasting_ground
        Whether a white drawing on a transparent ground is put on black.
    """

    crop: bool = True
    contrasting_ground: bool = True

    unit = "image"

    def claims(self, path: Path, options: ReadOptions) -> bool:
        return path.is_dir() and not is_parquet_folder(path)

    def parts(self, path: Path, options: ReadOptions) -> Iterator[Dataset]:
        if not path.is_dir():
            raise InputError(f"{path.name} is a file. Images are read from a folder.")
        options.refuse_columns(path)
        shape = self.shape_ if options.new else None
        return image_parts(path, shape, crop=self.crop, contrasting_ground=self.contrasting_ground)

    def recognises(self, data: Any) -> bool:
        return dimensions(data) >= 4 or are_grey_images(data)

    def rows(self, data: Any) -> np.ndarray:
        images = finite(as_numbers(data, (3, 4), "a set of images"))
        return images[:, None] if images.ndim == 3 else images

    def fit(self, images: np.ndarray, prepare: Prepare) -> Self:
        if images.shape[1] > MAX_CHANNELS >= images.shape[3]:
            raise InputError(
                f"Images of shape {images.shape} seem to have their channels last. "
                "Pass (rows, channels, height, width): X.transpose(0, 3, 1, 2)."
            )
        self.shape_: tuple[int, ...] = images.shape[1:]
        self.offset_ = 0.0
        self.spread_ = 1.0
        if prepare.scale == "rms":
            squares = np.einsum("ij,ij->", flat(images), flat(images), dtype=np.float64)
            self.spread_ = float(np.sqrt(squares / images.size)) or 1.0
        elif prepare.scale != "none":
            self.offset_ = float(images.min())
            self.spread_ = (float(images.max()) - self.offset_) or 1.0
        return super().fit(images, prepare)

    def transform(self, images: np.ndarray) -> np.ndarray:
        if images.shape[1:] != self.shape_:
            raise InputError(f"The images have shape {images.shape[1:]}, but the model takes {self.shape_}.")
        if not SINGLE_RANGE[0] < self.spread_ < SINGLE_RANGE[1]:
            return ((images - self.offset_) / self.spread_ * self.prepare_.gain).astype(np.float32, order="C")
        values = np.subtract(images, self.offset_, dtype=np.float32, order="C")
        values /= self.spread_ / self.prepare_.gain
        return values

    def recipe(self, values: np.ndarray) -> dict[str, Any]:
        if values.shape[1] == 1 and SMALL_IMAGES in forms(values.shape[1:]):
            refine = "self_training" if len(values) > MIN_REFINED_ROWS else None
            return {"encoder": "orientations", "manifold": "forces", "clusterer": "gmm", "refine": refine}
        manifold = Forces(n_components=20, n_neighbors=10, steps=1_500)
        return {"encoder": "backbone", "manifold": manifold, "clusterer": "kmeans"}

    def describe(self) -> list[tuple[str, ...]]:
        channels, height, width = self.shape_
        return [(self.name, "grey" if channels == 1 else "colour", f"{width} x {height} pixels")]

    def previews(self, rows: Rows, values: np.ndarray, side: int) -> list[dict[str, Any]]:
        is_scaled = self.prepare_.scale not in ("none", "rms")
        pictures = (each / (self.prepare_.gain if is_scaled else each.max() or 1) for each in values)
        return [{"picture": thumbnail(each, side)} for each in pictures]

    def draw_rows(self, strips: dict[str, np.ndarray]) -> Figure:
        width = max(map(len, strips.values()))
        first_strip = next(iter(strips.values()))
        low = first_strip.min()
        high = first_strip.max()
        figure, axes = grid(len(strips), 1, 1.2 + 0.7 * width, 0.75 * len(strips))
        for [axis], (name, rows) in zip(axes, strips.items(), strict=True):
            pixels = np.clip((np.asarray(rows) - low) / (high - low or 1), 0, 1)
            pixels = pixels[:, :3] if pixels.shape[1] >= 3 else pixels[:, :1].repeat(3, axis=1)
            pixels = np.pad(pixels, ((0, width - len(rows)), (0, 0), (0, 0), (0, 1)), constant_values=1)
            axis.imshow(np.hstack(list(pixels.transpose(0, 2, 3, 1))))
            axis.set(xticks=[], yticks=[], frame_on=False)
            axis.set_ylabel(name, rotation=0, ha="right", va="center")
        return figure

    def draw_clusters(
        self, data: Dataset, values: np.ndarray, members: Members, typical: Members, names: list[str]
    ) -> Figure:
        return self.draw_rows({names[cluster]: values[rows] for cluster, rows in typical.items()})
