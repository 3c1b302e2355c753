"""Files of any size: a fair sample of one, and its rows a chunk at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.dataset import Dataset, whole
from deepclust.io.options import ReadOptions
from deepclust.io.sampling import draw_sample
from deepclust.kinds import Kind
from deepclust.kinds.files import claiming_kind, is_array_of_series_or_images, kind_to_reread, read, reading

CHUNK_SHARE = 0.2
"""A chunk has about this share of the sample's rows."""


@dataclass(frozen=True)
class Stream:
    """A file that has been read through once.

    Attributes
    ----------
    sample
        All its rows, or a fair sample of them, with the notes on the whole file.
    positions, count
        Where those rows are among all, and how many there are in all.
    parts
        Reads it again.
    line_ids
        Reads whose each line is, if a row sums up many lines.
    """

    sample: Dataset
    positions: np.ndarray
    count: int
    parts: Callable[[], Iterator[Dataset]] = lambda: iter(())
    line_ids: Callable[[], pd.Series | None] = lambda: None

    @classmethod
    def of(cls, dataset: Dataset) -> "Stream":
        """Return a data set that is all in memory."""
        return cls(dataset, np.arange(len(dataset.rows)), len(dataset.rows))

    @property
    def is_sampled(self) -> bool:
        """Whether the file has more rows than the sample."""
        return self.count > len(self.positions)

    def chunks(self) -> Iterator[Dataset]:
        """Read the file again, and yield its rows in order."""
        waiting: list[Dataset] = []
        n_waiting, n_read = 0, 0
        for part in self.parts():
            waiting.append(part)
            n_waiting += len(part.rows)
            n_read += len(part.rows)
            if n_waiting and (n_waiting >= CHUNK_SHARE * len(self.positions) or n_read == self.count):
                yield whole(waiting)
                waiting = []
                n_waiting = 0
        if n_read != self.count:
            raise InputError(f"{self.sample.name} changed while it was read. Run the command again.")


def open_as(path: Path, options: ReadOptions, kind: Kind, seed: int = 0, size: int | None = None) -> Stream:
    """Read through a file as this kind of data, and keep `size` rows, or as many as the limits allow."""
    is_streamed = kind.is_streamed and not (
        options.window or options.stride or (options.per and kind.name != "log")
    )
    if not is_streamed or is_array_of_series_or_images(path):
        return Stream.of(read(path, options, kind))

    def parts() -> Iterator[Dataset]:
        with reading(path):
            yield from kind.parts(path, options.check())

    sample = draw_sample(parts(), seed, size)
    if not sample.n_rows:
        raise InputError(f"{path.name} has no rows of data. {' '.join(sample.dataset.remarks[:3])}")
    return Stream(
        sample.dataset, sample.positions, sample.n_rows, parts, partial(kind.line_ids, path, options)
    )


def open_data(path: Path, options: ReadOptions, asked: str, seed: int) -> Stream:
    """Read through a file. Where only its rows show their kind, it is read again as that kind."""
    claimed = claiming_kind(path, options, asked)
    stream = open_as(path, options, claimed, seed)
    other = kind_to_reread(path, options, stream.sample, claimed, asked)
    return open_as(path, options, other, seed) if other else stream
