"""A data set as the commands see it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from deepclust.describing.measures import Scale
from deepclust.io.cells.column import Cells, first_spellings
from deepclust.io.decoding import printable_name
from deepclust.rows import Rows, check_size, joined, taken

MAX_RANGES, MAX_LISTED_LINES = 100, 100_000
_EACH_ROW = ("rows", "labels", "known", "ids", "lines", "extras", "ignored", "times", "spans")


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """Rows to cluster, and what else is known about them.

    Parameters
    ----------
    name
        What messages and the report call it.
    rows
        In any form that `fit` takes.
    labels
        True classes, for scoring only; None or NaN where unknown.
    known
        The groups that the user knows, which guide the clusters; None or NaN where unknown.
    ids
        What names each row in the output; by default its position, from 0.
    counts_classes
        Whether there are to be as many clusters as classes, unless the user says otherwise.
    channels, parsers
        The names of series' channels, and how the file spelt their readings.
    extras
        Columns to profile the clusters by.
    ignored
        The columns that play no part, if the reader was asked to keep them.
    times, time_name, time_scale
        Each series' first and last time, and what the times are.
    spans
        Each window's "start" and "end", as the input wrote them.
    owners
        The series or window that each line of a long table belongs to.
    places
        Where each row first stood in the input, if the rows were sorted since.
    lines, left_out
        Each row's line in the file, and why each other line is no row, by its number.
    notes
        What the user should know of how the input was read, such as files that were skipped.
    test
        Other rows, which no fit sees. The scores are then those of `predict` on them.
    """

    name: str
    rows: Rows
    labels: np.ndarray | None = None
    known: np.ndarray | None = None
    ids: np.ndarray | None = None
    counts_classes: bool = True
    channels: list[str] = field(default_factory=list)
    parsers: dict[str, Any] = field(default_factory=dict)
    extras: pd.DataFrame | None = None
    ignored: pd.DataFrame | None = None
    times: np.ndarray | None = None
    time_name: str = "step"
    time_scale: Scale = "number"
    spans: pd.DataFrame | None = None
    owners: pd.Series | None = None
    places: np.ndarray | None = None
    lines: np.ndarray | None = None
    left_out: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    test: "Dataset | None" = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", printable_name(str(self.name)))
        object.__setattr__(self, "notes", [printable_name(note) for note in self.notes])

    @property
    def row_ids(self) -> np.ndarray:
        """Each row's ID."""
        return np.arange(len(self.rows)) if self.ids is None else self.ids

    def row_name(self, position: int) -> str:
        """Return what to call a row: by its ID, or if it has none of its own, by its line in the file.

        Parameters
        ----------
        position
            The row's, from 0.
        """
        own = position if self.ids is None else self.ids[position]
        if isinstance(own, str):
            return own
        return f"row {own}" if self.lines is None else f"line {self.lines[position]}"

    @property
    def input_order(self) -> np.ndarray:
        """The rows' positions, in the order in which the input had them."""
        return np.arange(len(self.rows)) if self.places is None else np.argsort(self.places, kind="stable")

    def at(self, positions: np.ndarray) -> "Dataset":
        """Return some of the rows, with all the notes.

        Parameters
        ----------
        positions
            The rows to keep, from 0.
        """
        if np.array_equal(positions, np.arange(len(self.rows))):
            return self
        each_row = {name: getattr(self, name) for name in _EACH_ROW if getattr(self, name) is not None}
        some = {name: taken(values, positions) for name, values in each_row.items()}
        return replace(self, **some, places=None, owners=None)

    @property
    def n_classes(self) -> int:
        """How many different true labels there are."""
        return 0 if self.labels is None else pd.Series(self.labels).nunique()

    @property
    def lines_left_out(self) -> dict[str, list[int]]:
        """The lines that are no rows, by the reason."""
        lines = defaultdict(list)
        for line, reason in self.left_out.items():
            lines[reason].append(line)
        return dict(lines)

    @property
    def remarks(self) -> list[str]:
        """The notes, and a sentence for each reason to leave a line out."""
        sentences = list(self.notes)
        for reason, lines in self.lines_left_out.items():
            sentences.append(f"Left out {'lines' if len(lines) > 1 else 'line'} {_ranges(lines)}: {reason}.")
        return sentences


def _ranges(numbers: list[int]) -> str:
    """Return rising numbers as "1-3, 7 and 12 more"."""
    first = np.array(numbers[:MAX_LISTED_LINES])
    runs = np.split(first, np.flatnonzero(np.diff(first) != 1)[:MAX_RANGES] + 1)[:MAX_RANGES]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    n_more = len(numbers) - sum(map(len, runs))
    return f"{shown} and {n_more:,} more" if n_more else shown


def whole(parts: Iterable[Dataset]) -> Dataset:
    """Return a data set's parts as one."""
    kept = []
    size = 0
    for part in parts:
        size += getattr(part.rows, "size", 0)
        check_size(size)
        kept.append(part)
    each_row = {name: [getattr(part, name) for part in kept] for name in _EACH_ROW}
    dataset = replace(
        kept[0],
        **{name: joined(pieces) for name, pieces in each_row.items() if pieces[0] is not None},
        left_out={line: reason for part in kept for line, reason in part.left_out.items()},
        notes=list(dict.fromkeys(itertools.chain.from_iterable(part.notes for part in kept))),
    )
    if len(kept) == 1:
        return dataset
    return replace(dataset, labels=_in_one_spelling(dataset.labels), known=_in_one_spelling(dataset.known))


def _in_one_spelling(groups: np.ndarray | None) -> np.ndarray | None:
    return None if groups is None else first_spellings(Cells(pd.Series(groups)))
