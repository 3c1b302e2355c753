"""How a kind of data is told from the others, and read from a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from deepclust.errors import InputError
from deepclust.io.dataset import Dataset, whole
from deepclust.io.options import ReadOptions


class Reader:
    """A kind that reads files supplies either `read` or `parts`.

    Attributes
    ----------
    rereads
        Whether a table in which it recognises its rows is to be read again, its own way.
    """

    rereads: ClassVar[bool] = False

    @property
    def is_streamed(self) -> bool:
        """Whether it reads a file a piece at a time."""
        return type(self).parts is not Reader.parts

    def claims(self, path: Path, options: ReadOptions) -> bool:
        """Say whether a file is of this kind, where the user has not said."""
        return False

    def recognises(self, data: Any) -> bool:
        """Say whether data in memory is of this kind, where the user has not said."""
        return False

    def dataset(self, data: Any) -> Dataset:
        """Return data in memory as a data set, with whatever it says of its rows' IDs and times."""
        return Dataset(name="the data", rows=data)

    def line_ids(self, path: Path, options: ReadOptions) -> pd.Series | None:
        """Return the ID of each line's row, by the line's number, if a row sums up many lines."""
        return None

    def read(self, path: Path, options: ReadOptions) -> Dataset:
        """Read a file or a folder. Once fitted, read it as new data for the model."""
        if not self.is_streamed:
            raise InputError(f"{type(self).__name__} has no `read`, so it cannot read {path.name}.")
        return whole(self.parts(path, options))

    def parts(self, path: Path, options: ReadOptions) -> Iterator[Dataset]:
        """Yield what `read` gives, a piece at a time."""
        yield self.read(path, options)
