"""A fair sample of rows that come part by part."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from deepclust.io.cells.words import key
from deepclust.io.dataset import Dataset, whole
from deepclust.progress import watcher
from deepclust.rows import Rows

SAMPLE_ROWS, SAMPLE_BYTES, MIN_SAMPLE_ROWS = 200_000, 320_000_000, 2_000
"""A larger file is fitted on a sample of this many rows, or bytes if they are long, but on no fewer rows."""
CELL_BYTES, MAX_SHORT_TEXT = 8, 32
"""A short text weighs what a number does. So it makes no difference whether a column of numbers is typed."""
KNOWN_ROWS, KNOWN_ADVANTAGE = 200, 1e-12
SLACK = 1.2
"""The rows that are held may outgrow the sample by this factor before they are thinned."""


@dataclass(frozen=True)
class Sample:
    """Some rows of a file in their order, with their `positions` among all `n_rows`."""

    dataset: Dataset
    positions: np.ndarray
    n_rows: int


def draw_sample(parts: Iterable[Dataset], seed: int, size: int | None = None) -> Sample:
    """Return `size` rows, or by default as many as the limits allow.

    Each row draws a number, and the lowest numbers stay (bottom-k sampling). So where a row stands, and where
    the parts end, make no difference. But the first rows of each known group always stay.
    """
    rng = np.random.default_rng(seed)
    reservoir = _Reservoir(size)
    n_rows = 0
    n_known: Counter[str] = Counter()
    for part in parts:
        draws = rng.random(len(part.rows))
        if part.known is not None:
            draws[_first_of_their_groups(part.known, n_known)] *= KNOWN_ADVANTAGE
        reservoir.add(part, draws, n_rows)
        n_rows += len(part.rows)
        watcher().advance(n_rows, 0)
    reservoir.thin()
    return Sample(reservoir.parts[0], reservoir.positions, n_rows)


def _first_of_their_groups(known: np.ndarray, n_seen: Counter[str]) -> list[int]:
    """Return the known rows that are among the first of their groups, and count them all in `n_seen`."""
    first = []
    for row in np.flatnonzero(pd.notna(known)).tolist():
        group = key(str(known[row]))
        n_seen[group] += 1
        if n_seen[group] <= KNOWN_ROWS:
            first.append(row)
    return first


class _Reservoir:
    """The rows whose draws are under a bar, which falls whenever there are too many."""

    def __init__(self, size: int | None) -> None:
        self.size = size
        self.bar = 1.0
        self.parts: list[Dataset] = []
        self.draws = np.empty(0)
        self.positions = np.empty(0, int)
        self.row_bytes = np.empty(0, int)

    def add(self, part: Dataset, draws: np.ndarray, start: int) -> None:
        chosen = np.flatnonzero(draws < self.bar)
        part = part.at(chosen)
        self.parts.append(part)
        self.draws = np.r_[self.draws, draws[chosen]]
        self.positions = np.r_[self.positions, start + chosen]
        self.row_bytes = np.r_[self.row_bytes, _row_bytes(part.rows) + _row_bytes(part.extras)]
        has_too_many = len(self.draws) > SLACK * (self.size or SAMPLE_ROWS)
        is_too_large = (
            self.row_bytes.sum() > SLACK * SAMPLE_BYTES and len(self.draws) > SLACK * MIN_SAMPLE_ROWS
        )
        if has_too_many or (is_too_large and not self.size):
            self.thin()

    def thin(self) -> None:
        """Keep the rows with the lowest draws that fit, as one part."""
        order = np.argsort(self.draws)
        n_fitting = int(np.searchsorted(self.row_bytes[order].cumsum(), SAMPLE_BYTES, side="right"))
        size = self.size or min(max(n_fitting, MIN_SAMPLE_ROWS), SAMPLE_ROWS)
        if size < len(order):
            self.bar = self.draws[order[size]]
        stays = self.draws < self.bar
        ends = np.cumsum([len(part.rows) for part in self.parts])[:-1]
        for number, own in enumerate(np.split(stays, ends)):
            self.parts[number] = self.parts[number].at(np.flatnonzero(own))
        self.parts = [whole(self.parts)]
        self.draws = self.draws[stays]
        self.positions = self.positions[stays]
        self.row_bytes = self.row_bytes[stays]


def _row_bytes(rows: Rows | None) -> np.ndarray | int:
    """Return about how much memory each row takes."""
    if rows is None:
        return 0
    if isinstance(rows, np.ndarray) and rows.dtype != object:
        return np.full(len(rows), rows[:1].nbytes)
    if not isinstance(rows, pd.DataFrame | pd.Series):
        return np.array([_cell_bytes(row) for row in rows], int)
    frame = pd.DataFrame(rows)
    sizes = np.zeros(len(frame), int)
    fixed = 0
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.StringDtype):
            lengths = frame.iloc[:, position].str.len().fillna(0).to_numpy(int)
            sizes += np.where(lengths > MAX_SHORT_TEXT, lengths, CELL_BYTES)
        elif dtype == np.dtype(object):
            sizes += np.array([_cell_bytes(cell) for cell in frame.iloc[:, position]], int)
        else:
            fixed += dtype.itemsize if dtype.kind == "f" else CELL_BYTES
    return sizes + fixed


def _cell_bytes(cell: object) -> int:
    if isinstance(cell, str) and len(cell) > MAX_SHORT_TEXT:
        return len(cell)
    return getattr(cell, "nbytes", CELL_BYTES)
