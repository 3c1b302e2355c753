"""Reading a folder of images of mixed sizes and colour modes."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from deepclust.errors import InputError
from deepclust.kinds.dataset import Dataset
from deepclust.progress import track
from deepclust.rows import MAX_VALUES, check_size, sample

MAX_SIDE, MIN_SIDE = 224, 64
UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def read_images(folder: Path, shape: tuple[int, ...] | None = None) -> Dataset:
    """Return every readable image under `folder`, by file name. First-level subfolders are labels.

    Images are brought to `shape`, or else to the folder's median size, and to grey if nearly all are.
    """
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    shape = shape or _common_shape(files, folder)
    check_size(len(files) * int(np.prod(shape)))
    images, names, notes = np.empty((len(files), *shape), np.uint8), list[str](), []
    for path in track(files):
        name = path.relative_to(folder).as_posix()
        try:
            if any(part.startswith(".") or part == "__MACOSX" for part in name.split("/")):
                raise OSError("hidden")
            image = _upright(path).convert("L" if shape[0] == 1 else "RGB")
            resized = image.resize((shape[2], shape[1]), Image.Resampling.BICUBIC)
        except UNREADABLE:
            notes.append(f"Skipped {name}: hidden, damaged or not an image.")
            continue
        images[len(names)] = np.atleast_3d(np.asarray(resized)).transpose(2, 0, 1)
        names.append(name)
    if not names:
        raise InputError(f"{folder} holds no readable images.")
    labels = np.array([name.partition("/")[0] if "/" in name else None for name in names], dtype=object)
    return Dataset(
        name=folder.resolve().name,
        rows=images[: len(names)],
        labels=labels if len(set(labels) - {None}) > 1 else None,
        ids=np.array(names, dtype=object),
        notes=notes,
    )


def _upright(path: Path) -> Image.Image:
    """Return the image as a viewer shows it: rotated by its EXIF tag, in 8 bits, on white."""
    with Image.open(path) as file:
        file.draft(None, (2 * MAX_SIDE, 2 * MAX_SIDE))  # A large JPEG decodes far faster at reduced size.
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    elif image.mode == "F":
        pixels = np.nan_to_num(np.asarray(image))
        image = Image.fromarray((255 * pixels.clip(0) / max(pixels.max(), 1)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _common_shape(files: list[Path], folder: Path) -> tuple[int, int, int]:
    sizes, coloured = [], []
    for position in sample(len(files), 100, seed=0):
        try:
            image = _upright(files[position])
        except UNREADABLE:
            continue
        sizes.append(image.size)
        coloured.append(np.ptp(np.asarray(image.resize((16, 16))), axis=2).max() > 8)
    if not sizes:
        raise InputError(f"{folder} holds no readable images.")
    channels = 3 if np.mean(coloured) > 0.1 else 1
    width, height = np.median(sizes, axis=0)
    # A large folder is read at a smaller size, rather than refused, while the pictures stay usable.
    side = np.clip((MAX_VALUES / 2 / channels / len(files)) ** 0.5, MIN_SIDE + 1, MAX_SIDE)
    shrink = min(side / max(width, height), 1)
    return channels, max(int(height * shrink), 1), max(int(width * shrink), 1)
