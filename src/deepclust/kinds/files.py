"""A user's own file or folder, as a `Dataset`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepclust.errors import DeepclustError, InputError, suggest
from deepclust.io.dataset import Dataset
from deepclust.io.options import ReadOptions
from deepclust.io.series.archives import is_ucr_table
from deepclust.kinds import Kind, find_kind
from deepclust.rows import check_size

MAX_REPEATED_SHARE = 0.5


def load_file(path: str, kind: str | Kind = "auto", **options: Any) -> Dataset:
    """Read a file or a folder. The keywords are those of `ReadOptions`."""
    source = Path(str(path)).expanduser()
    read_options = ReadOptions(**options)
    claimed = claiming_kind(source, read_options, kind)
    dataset = read(source, read_options, claimed)
    other = kind_to_reread(source, read_options, dataset, claimed, kind)
    return read(source, read_options, other) if other else dataset


def claiming_kind(path: Path, options: ReadOptions, asked: str | Kind) -> Kind:
    """Return the kind of data that was asked for, or that claims this file."""
    with reading(path):
        return find_kind(asked, lambda each: each.claims(path, options.check()))


def kind_to_reread(
    path: Path, options: ReadOptions, dataset: Dataset, claimed: Kind, asked: str | Kind
) -> Kind | None:
    """Return the kind as which a file is to be read again, now that its rows show what they are."""
    if asked == "auto" and is_ucr_table(path, dataset):
        raise InputError(
            f"{path.name} seems to have a series on each line, after its class, as the UCR archive's files "
            "do. "
            "Give --series-rows --labels 0, or --kind table if it is a table."
        )
    found = find_kind(asked, lambda each: each.recognises(dataset.rows))
    if found.name == "table" and options.id is not None:
        _refuse_repeated_ids(dataset, options)
    return found if found.rereads and not claimed.rereads else None


def _refuse_repeated_ids(dataset: Dataset, options: ReadOptions) -> None:
    """Refuse a table whose IDs mostly repeat. Its lines would be clustered, and not what the IDs name."""
    ids = pd.Series(dataset.row_ids)
    ids = ids[ids != ""]
    if ids.duplicated(keep=False).mean() > MAX_REPEATED_SHARE:
        raise InputError(
            f"Column {options.id!r} repeats: {len(ids):,} lines have {ids.nunique():,} values. "
            f"For a log of events, give --per {options.id} in the place of --id. For series, add --time. "
            f"To cluster each line by itself, give --ignore {options.id}."
        )


def is_array_of_series_or_images(path: Path) -> bool:
    """Say whether a file is an `.npy` of more than two dimensions."""
    with reading(path):
        return path.suffix.lower() == ".npy" and np.load(path, mmap_mode="r").ndim > 2


def read(path: Path, options: ReadOptions, kind: Kind) -> Dataset:
    """Read a file or a folder as this kind of data."""
    with reading(path):
        if options.stride and not options.window:
            raise InputError("--stride is the step from one window to the next, so it needs --window.")
        if options.per is not None and kind.name != "log":
            raise InputError(f"--per sums up a log, and {path.name} is read as {kind.name}.")
        if options.window and not kind.timed:
            raise InputError(f"--window cuts series, and {path.name} is read as {kind.name}.")
        if is_array_of_series_or_images(path) and not options.window:
            array = np.load(path, mmap_mode="r")
            check_size(array.size)
            options.refuse_columns(path)
            return replace(kind.dataset(np.array(array)), name=path.name)
        return kind.read(path, options.check())


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line."""
    if not path.exists():
        beside = [each.name for each in path.parent.glob("*")]
        hint = suggest(path.name, beside) if beside else ""
        raise InputError(f"There is no file or folder {str(path)!r}. {hint}")
    try:
        yield
    except DeepclustError:
        raise
    except Exception as error:  # Each format's reader has errors of its own for a damaged file.
        raise InputError(f"{path.name} could not be read: {error or type(error).__name__}") from error
