"""Labelling a whole file, a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.experiments.sweeps import Result
from deepclust.io.dataset import Dataset
from deepclust.kinds.streams import Stream
from deepclust.pipeline import DeepClustering
from deepclust.progress import Watcher, watcher, watching
from deepclust.report.labels import (
    as_written,
    label_table,
    renumber_labels,
    renumbered_table,
    verdicts,
    write_labels,
)
from deepclust.stages.numbering import by_size, sizes_of


@dataclass
class Totals:
    """How many rows there are, how many each cluster got, and how many were flagged.

    Attributes
    ----------
    by_line
        If asked for, the labels of each line of the file.
    """

    count: int
    sizes: np.ndarray
    outliers: int = 0
    by_line: pd.DataFrame | None = None

    def in_place_of(self, result: Result) -> Result:
        """Return the whole file's counts, for a result that has those of a sample."""
        sizes = self.sizes.tolist()
        return {
            "n_rows": self.count,
            "n_rows_fitted": result["n_rows"],
            "n_outliers": self.outliers,
            "cluster_sizes": sizes,
            "clusters": [each | {"size": size} for each, size in zip(result["clusters"], sizes, strict=True)],
        }

    def sort(self, model: DeepClustering, path: Path) -> None:
        """Number the clusters by their size in the whole file, where the sample had them in another order."""
        if (np.diff(self.sizes) <= 0).all():
            return
        numbers, self.sizes = by_size(self.sizes), np.sort(self.sizes)[::-1]
        renumber_labels(path, model.renumber(numbers), numbers)
        if self.by_line is not None:
            self.by_line = renumbered_table(self.by_line, model, numbers)


def label_all(
    model: DeepClustering,
    stream: Stream,
    path: Path,
    *,
    holds_sample: bool,
    by_line: bool = False,
    separator: str = ",",
) -> Totals:
    """Write a line for each of the stream's rows. Those that the model holds are known already."""
    totals, tables = Totals(stream.count, np.zeros(model.stages_.numbering.count, int)), []
    with path.open("w", encoding="utf-8", newline="") as file:
        for chunk, found in _assigned(model, stream, holds_sample=holds_sample):
            table = label_table(model, chunk, found)
            write_labels(file, table.iloc[chunk.input_order], separator)
            totals.sizes += sizes_of(table["cluster"].to_numpy(), len(totals.sizes))
            totals.outliers += int(table["outlier"].sum())
            if by_line:
                owners = pd.Series(range(len(table)), chunk.lines) if chunk.owners is None else chunk.owners
                own = as_written(table).drop(columns=["id", "start", "end"], errors="ignore")
                tables.append(own.iloc[owners].set_axis(owners.index))
    totals.by_line = pd.concat(tables) if by_line else None
    return totals


def _assigned(
    model: DeepClustering, stream: Stream, *, holds_sample: bool
) -> Iterator[tuple[Dataset, pd.DataFrame]]:
    sample = stream.sample
    if not stream.is_sampled:
        yield sample, verdicts(model if holds_sample else model.applied_to(sample.rows), sample)
        return
    known = verdicts(model, sample).set_axis(stream.positions) if holds_sample else pd.DataFrame()
    if not holds_sample:
        model.preparer_.check_batch(model.preparer_.rows(sample.rows))
    done = 0
    for chunk in stream.chunks():
        positions = done + np.arange(len(chunk.rows))
        found = [known.iloc[slice(*known.index.searchsorted([done, done + len(positions)]))]]
        if len(new := np.setdiff1d(positions, found[0].index)):
            rest = chunk.at(new - done)
            with watching(Watcher()):
                found.append(verdicts(model.applied_to(rest.rows, check=False), rest).set_axis(new))
        yield chunk, pd.concat([each for each in found if len(each)]).sort_index()
        watcher().advance(done := done + len(positions), stream.count)
