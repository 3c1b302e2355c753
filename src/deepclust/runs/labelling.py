"""Labelling a whole file, a chunk at a time."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.engine.numbering import by_size, sizes_of
from deepclust.io.dataset import Dataset
from deepclust.kinds.streams import Stream
from deepclust.pipeline import DeepClustering
from deepclust.progress import Watcher, watcher, watching
from deepclust.results.labels import (
    as_written,
    label_table,
    level_columns,
    renumber_labels,
    renumbered_table,
    write_labels,
)
from deepclust.results.result import Counts, Result


@dataclass(frozen=True, eq=False)
class Labelled:
    """The counts for a whole file, and if they were asked for, the labels of each of its lines."""

    counts: Counts
    by_line: pd.DataFrame | None


def label_all(
    model: DeepClustering,
    stream: Stream,
    path: Path,
    *,
    known: Result | None = None,
    by_line: bool = False,
    separator: str = ",",
) -> Labelled:
    """Write a line for each of the stream's rows. The result for its sample may be `known` already."""
    sizes = np.zeros(model.stages_.numbering.count, int)
    n_outliers = 0
    lines = []
    with path.open("wb") as file:
        for chunk, verdicts in _chunks_with_verdicts(model, stream, known):
            table = label_table(model, chunk, verdicts)
            write_labels(file, model.preparer_.written_labels(table, chunk), separator)
            sizes += sizes_of(table["cluster"].to_numpy(), len(sizes))
            n_outliers += int(table["outlier"].sum())
            if by_line:
                lines.append(_by_line(chunk, table.drop(columns=level_columns(model))))
    counts = Counts(stream.count, sizes, n_outliers)
    return Labelled(counts, _of_own_lines(pd.concat(lines), stream.line_ids()) if by_line else None)


def _of_own_lines(labels: pd.DataFrame, ids: pd.Series | None) -> pd.DataFrame:
    """Return labels that go by ID under the numbers of the lines that have each. A line with none has -1."""
    if ids is None:
        return labels
    nobodys = pd.DataFrame({"cluster": [-1], "confidence": 0.0, "outlier": 0})
    padded = pd.concat([labels, nobodys]).fillna({"known": 0}).fillna("")
    return padded.iloc[labels.index.get_indexer(ids)].set_axis(ids.index)


def numbered_by_size(
    model: DeepClustering, labelled: Labelled, path: Path
) -> tuple[DeepClustering, Labelled]:
    """Number the clusters by their size in the whole file, if the sample had them in another order.

    The labels at `path` are rewritten to match.
    """
    sizes = labelled.counts.sizes
    if (np.diff(sizes) <= 0).all():
        return model, labelled
    numbers = by_size(sizes)
    model = copy.copy(model).renumber(numbers)
    renumber_labels(path, model, numbers)
    by_line = None if labelled.by_line is None else renumbered_table(labelled.by_line, model, numbers)
    return model, Labelled(replace(labelled.counts, sizes=np.sort(sizes)[::-1]), by_line)


def _by_line(chunk: Dataset, table: pd.DataFrame) -> pd.DataFrame:
    """Return the labels by the file's lines. A series has many, and a log's row goes by ID."""
    places = chunk.row_ids if chunk.lines is None else chunk.lines
    owners = pd.Series(range(len(table)), places) if chunk.owners is None else chunk.owners
    labels = as_written(table).drop(columns=["id", "start", "end"], errors="ignore")
    return labels.iloc[owners].set_axis(owners.index)


def _chunks_with_verdicts(
    model: DeepClustering, stream: Stream, known: Result | None
) -> Iterator[tuple[Dataset, pd.DataFrame]]:
    if not stream.is_sampled:
        yield (
            stream.sample,
            (known or Result(model, stream.sample, model.forward(stream.sample.rows).batch())).verdicts,
        )
        return
    if known is None:  # A chunk of a sorted file may contradict training, but a fair sample may not.
        model.preparer_.check_batch(model.preparer_.rows(stream.sample.rows))
    ready = pd.DataFrame() if known is None else known.verdicts.set_axis(stream.positions)
    start = 0
    for chunk in stream.chunks():
        stop = start + len(chunk.rows)
        first, last = ready.index.searchsorted([start, stop])
        pieces = [ready.iloc[first:last]] if last > first else []
        new = np.delete(np.arange(start, stop), ready.index[first:last].to_numpy(int) - start)
        if len(new):
            with watching(Watcher()):
                pieces.append(
                    _result_of(model, chunk.at(new - start), is_training=known is not None).verdicts.set_axis(
                        new
                    )
                )
        yield chunk, pd.concat(pieces).sort_index()
        watcher().advance(stop, stream.count)
        start = stop


def _result_of(model: DeepClustering, chunk: Dataset, *, is_training: bool) -> Result:
    """In the file that was clustered, a known row keeps its group even if the sample did not have it."""
    if is_training and chunk.known is not None and model.known_clusters_ is not None:
        return Result(model, chunk, model.batch_with_known(chunk.rows, chunk.known))
    return Result(model, chunk, model.forward(chunk.rows, check=False).batch())
