"""A table in an `.npy` file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.locale import Locale, set_locale
from deepclust.io.evidence import Evidence
from deepclust.io.parts import ColumnRequest, Part, block_rows, numbered_part
from deepclust.rows import check_columns

MIN_BLOCK_ROWS = 200


class ArrayReader:
    """An array of one or two dimensions. Its columns are named 0, 1, and so on."""

    def __init__(self, path: Path, stated: Locale) -> None:
        self._path = path
        self._shape = np.load(path, mmap_mode="r").shape
        if len(self._shape) not in (1, 2):
            raise InputError(f"{path.name} holds an array of shape {self._shape}, which is no table.")
        self._width = int(np.prod(self._shape[1:]))
        check_columns(self._width)
        infinite: set[int] = set()
        for _, block in self._blocks():
            if block.dtype.kind == "f":
                infinite.update(np.flatnonzero(np.isinf(block).any(axis=0)).tolist())
        evidence = Evidence()
        for column in infinite:
            evidence.add_infinity(column)
        self._types = evidence.conclude({column: str(column) for column in infinite}, stated)

    def _blocks(self) -> Iterator[tuple[int, np.ndarray]]:
        size = max(block_rows(self._width), MIN_BLOCK_ROWS)
        for start in range(0, self._shape[0], size):  # Mapped anew each time, so that read rows leave memory.
            yield start, np.array(np.load(self._path, mmap_mode="r")[start : start + size])

    def parts(self, request: ColumnRequest) -> Iterator[Part]:
        """Yield the rows in order, a block at a time."""
        for start, block in self._blocks():
            frame = pd.DataFrame(block).rename(columns=str)
            set_locale(frame, self._types.locale)
            yield numbered_part(frame, start, self._types)
