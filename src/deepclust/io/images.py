"""Reading a folder of images of mixed sizes, depths and colour modes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from deepclust.errors import InputError
from deepclust.io.dataset import Dataset
from deepclust.io.folders import classes_of, files_under, ids_of
from deepclust.io.pictures import Unreadable, open_picture
from deepclust.rows import SMALL_IMAGE_SIDE, from_tensor, sample

SIDE, BATCH = 224, 64
MIN_SIDE, MIN_OBLONG_SIDE, MAX_ASPECT = 8, 16, 2
COMPARED_IMAGES = 200
MAX_NEIGHBOUR_RATIO = 0.8
"""Neighbouring lines of a picture differ by less than this share of what lines half a picture apart do."""
MEASURED_FILES = 100
"""A folder's usual size and colour are taken from so many of its pictures."""
MIN_COLOURED_SHARE = 0.1
MAX_ASPECT_RANGE, MAX_LOG_ASPECT = 0.1, 0.7
"""Photos become square if the logarithms of their aspect ratios range wider than the first, or pass the
second.
"""
Shape = tuple[int, ...]


def are_grey_images(data: object) -> bool:
    """Say whether three axes are (images, height, width), and not (series, channels, time).

    Images are bytes; or they are square, or nearly so and not negative, and change as gradually from line to
    line as a picture does. The channels of a series have no such order.
    """
    data = from_tensor(data)
    if isinstance(data, list | tuple) and all(getattr(each, "dtype", None) == np.uint8 for each in data):
        data = np.array(data) if len({each.shape for each in data}) == 1 else None
    if not isinstance(data, np.ndarray) or data.ndim != 3 or not len(data) or min(data.shape[1:]) < MIN_SIDE:
        return False
    shorter, longer = sorted(data.shape[1:])
    if longer > MAX_ASPECT * shorter * (2 if data.dtype == np.uint8 else 1) or data.dtype.kind not in "buif":
        return False
    if data.dtype in (np.uint8, bool):
        return True
    if shorter < longer and shorter < MIN_OBLONG_SIDE:
        return False
    images = data[sample(len(data), COMPARED_IMAGES, seed=0)].astype(float)
    if not np.isfinite(images).all() or (images.min() < 0 and shorter < longer):
        return False
    half = images.shape[1] // 2
    near = np.abs(np.diff(images, axis=1)).mean()
    far = np.abs(images[:, half:] - images[:, :-half]).mean()
    return bool(near < MAX_NEIGHBOUR_RATIO * far)


def image_parts(
    folder: Path, shape: Shape | None, *, crop: bool, contrasting_ground: bool
) -> Iterator[Dataset]:
    """Yield the images under `folder` in batches, by file name. First-level subfolders are labels.

    Images are brought to `shape`, or else to what suits the folder. With `crop`, no photo is squashed.
    """
    names, notes = files_under(folder)
    shape = shape or _common_shape(folder, names)
    found = False
    crop = crop and (shape[0] > 1 or max(shape[1:]) > SMALL_IMAGE_SIDE)  # A glyph needs its edges.
    classes = classes_of(names)
    for start in range(0, len(names), BATCH):
        images, kept = [], []
        for position, name in enumerate(names[start : start + BATCH], start=start):
            try:
                picture = open_picture(folder / name, 2 * SIDE, contrasting_ground=contrasting_ground)
            except Unreadable as cause:
                notes.append(f"Skipped {name}: {cause}.")
                continue
            if picture.pages > 1:
                notes.append(f"Skipped the {picture.pages - 1} later page(s) or frame(s) of {name}.")
            images.append(picture.resized(shape, crop=crop))
            kept.append(position)
        found |= bool(kept)
        yield Dataset(
            name=folder.resolve().name,
            rows=np.stack(images) if kept else np.empty((0, *shape), np.uint8),
            labels=None if classes is None else classes[kept],
            ids=ids_of([names[position] for position in kept]),
            counts_classes=False,
            notes=notes,
        )
        notes = []
    if not found:
        raise InputError(f"{folder} holds no readable images.")


def _common_shape(folder: Path, names: list[str]) -> Shape:
    """Return the usual size, as a square if the pictures differ in form, and grey if nearly all are."""
    sizes, coloured = [], []
    cause = ""
    for position in np.random.default_rng(0).permutation(len(names)):
        try:
            picture = open_picture(folder / names[position], 2 * SIDE)
        except Unreadable as error:
            cause = f" {names[position]}: {error}."
            continue
        sizes.append(picture.size)
        coloured.append(np.ptp(picture.resized((3, 16, 16), crop=False), axis=0).max() > picture.tint)
        if len(sizes) == MEASURED_FILES:
            break
    if not sizes:
        raise InputError(f"{folder} holds no readable images.{cause}")
    channels = 3 if np.mean(coloured) > MIN_COLOURED_SHARE else 1
    width, height = np.median(sizes, axis=0)
    log_aspects = np.log([across / down for across, down in sizes])
    is_uneven = np.ptp(log_aspects) > MAX_ASPECT_RANGE or abs(log_aspects[0]) > MAX_LOG_ASPECT
    if max(width, height) > SMALL_IMAGE_SIDE and is_uneven:
        width = height = max(np.median(np.min(sizes, axis=1)), SMALL_IMAGE_SIDE + 1)
    shrink = min(SIDE / min(width, height), 1)
    return channels, max(round(height * shrink), 1), max(round(width * shrink), 1)
