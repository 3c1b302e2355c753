"""One image file, as a viewer shows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageOps, UnidentifiedImageError

MAX_PIXELS = 400_000_000
"""Twice what the largest phone cameras give."""
LIGHT, LIGHT_SHARE = 225, 0.95
"""A drawing would vanish on white if this share of what it covers is as light as this in every channel."""
DEEP_PER_LEVEL = 65_535 / 255
GREY_TOLERANCE = 8
"""JPEG tints grey pixels by up to so many levels."""


class Unreadable(Exception):
    """Why a file gives no picture."""


@dataclass(frozen=True)
class Picture:
    """An upright picture: one RGB plane of 8 bits, or a float plane for each channel, on the same 0-255."""

    planes: list[Image.Image]
    pages: int

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height."""
        return self.planes[0].size

    @property
    def tint(self) -> float:
        """How far a grey pixel's channels may differ."""
        return GREY_TOLERANCE if self.planes[0].mode == "RGB" else 0

    def resized(self, shape: tuple[int, ...], *, crop: bool) -> np.ndarray:
        """Return (channels, height, width) pixels."""
        resize = ImageOps.fit if crop else Image.Image.resize
        planes = self.planes
        if planes[0].mode == "RGB" and shape[0] == 1:
            planes = [planes[0].convert("L")]
        pixels = np.dstack(
            [np.asarray(resize(each, (shape[2], shape[1]), Image.Resampling.BICUBIC)) for each in planes]
        )
        if pixels.shape[2] != shape[0]:
            pixels = pixels.mean(axis=2, keepdims=True).repeat(shape[0], axis=2)
        return pixels.transpose(2, 0, 1)


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """Lift Pillow's limit on pixels, which a phone's photo can pass. `MAX_PIXELS` holds instead."""
    limit = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = None
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = limit


def open_picture(path: Path, least_side: int, *, contrasting_ground: bool = True) -> Picture:
    """Return a file's first picture, turned by its EXIF tag. A JPEG may come smaller, down to `least_side`.

    What is transparent becomes white. With a `contrasting_ground`, it becomes black behind a white drawing.
    """
    try:
        with _without_pillows_limit(), Image.open(path) as file:
            pixels = file.width * file.height
            if pixels > MAX_PIXELS:
                raise Unreadable(f"it has {pixels:,} pixels, and the limit is {MAX_PIXELS:,}")
            pages = 1 if file.format == "MPO" else getattr(file, "n_frames", 1)  # MPO's others are previews.
            deep_colour = file.mode == "RGB" and ";16" in str(file.tile[0].args if file.tile else "")
            file.draft(None, (least_side, least_side))
            image = ImageOps.exif_transpose(file)
            if deep_colour:
                values = 256.0 * np.asarray(image) + _low_bytes(path)
                return Picture([_plane(each / DEEP_PER_LEVEL) for each in values.transpose(2, 0, 1)], pages)
    except UnidentifiedImageError:
        raise Unreadable(_what_it_is(path)) from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Unreadable(getattr(error, "strerror", None) or f"it is damaged ({error})") from None
    if image.mode == "F" or image.mode.startswith("I"):  # One fixed factor, so that images stay comparable.
        return Picture(
            [_plane(np.asarray(image) * (255 if image.mode == "F" else 1 / DEEP_PER_LEVEL))], pages
        )
    if image.has_transparency_data:
        image = image.convert("RGBA")
        ground = "black" if contrasting_ground and _is_light(image) else "white"
        image = Image.alpha_composite(Image.new("RGBA", image.size, ground), image)
    return Picture([image.convert("RGB")], pages)


def _is_light(image: Image.Image) -> bool:
    """Say whether nearly all that an RGBA image covers is white or close to it."""
    red, green, blue, opacity = image.split()
    darkest = ImageChops.darker(ImageChops.darker(red, green), blue)
    counts = darkest.histogram(mask=opacity)
    return sum(counts[LIGHT:]) > LIGHT_SHARE * sum(counts)


def _plane(values: np.ndarray) -> Image.Image:
    known = np.isfinite(values)
    return Image.fromarray(
        np.where(known, values, values[known].min() if known.any() else 0).astype(np.float32)
    )


def _low_bytes(path: Path) -> np.ndarray:
    """Pillow keeps the high byte of 16-bit colour. Told the opposite byte order, it keeps the low one."""

    def swapped(arguments: Any) -> Any:
        """Return a decoder's arguments, which are a raw mode such as "RGB;16B" or start with one."""
        if not isinstance(arguments, str):
            return (swapped(arguments[0]), *arguments[1:])
        return arguments[:-1] + ("L" if arguments.endswith("B") else "B")

    with Image.open(path) as file:
        file.tile = [tile._replace(args=swapped(tile.args)) for tile in file.tile]
        return np.asarray(ImageOps.exif_transpose(file))


def _what_it_is(path: Path) -> str:
    if path.suffix.lower() in (".heic", ".heif"):
        return "HEIC has no decoder with a permissive licence, so export it as JPEG"
    return "it is damaged" if path.suffix.lower() in Image.registered_extensions() else "it is not an image"
