"""Labelling a whole file, a chunk at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from deepclust.experiments.sweeps import Result
from deepclust.kinds.dataset import Dataset
from deepclust.kinds.streams import Stream
from deepclust.pipeline import DeepClustering
from deepclust.progress import Watcher, watcher, watching
from deepclust.report.labels import Labelled, write_labels


@dataclass
class Totals:
    """How many rows each cluster got, and how many were flagged."""

    sizes: Counter[int] = field(default_factory=Counter)
    outliers: int = 0

    def in_place_of(self, result: Result) -> Result:
        """Return the whole file's counts, for a result that has those of a sample."""
        sizes = [self.sizes[cluster] for cluster in range(len(result["clusters"]))]
        return {
            "n_rows": self.sizes.total(),
            "n_rows_fitted": result["n_rows"],
            "n_outliers": self.outliers,
            "cluster_sizes": sizes,
            "clusters": [each | {"size": size} for each, size in zip(result["clusters"], sizes, strict=True)],
        }


def label_all(model: DeepClustering, stream: Stream, path: Path, *, fitted_on_it: bool) -> Totals:
    """Write a line for each of the stream's rows. Those just fitted on are known already."""
    totals = Totals()
    with path.open("w", encoding="utf-8", newline="") as file:
        for chunk, found in _assigned(model, stream, fitted_on_it=fitted_on_it):
            write_labels(file, chunk, found)
            totals.sizes.update(found.labels.tolist())
            totals.outliers += int(found.outliers.sum())
    return totals


def _assigned(
    model: DeepClustering, stream: Stream, *, fitted_on_it: bool
) -> Iterator[tuple[Dataset, Labelled]]:
    known = Labelled(model.labels_, model.confidence_, model.outliers_)
    if not stream.is_sampled:
        yield stream.sample, known if fitted_on_it else Labelled.of(model.assign(stream.sample.rows))
        return
    if not fitted_on_it:
        model.preparer_.check_batch(model.preparer_.rows(stream.sample.rows))
    done, positions = 0, stream.positions if fitted_on_it else stream.positions[:0]
    for chunk in stream.chunks():
        first, last = np.searchsorted(positions, [done, done + len(chunk.rows)])
        found = Labelled(*(np.zeros(len(chunk.rows), each.dtype) for each in known))
        new = np.ones(len(chunk.rows), bool)
        new[positions[first:last] - done] = False
        for ours, theirs in zip(found, known, strict=True):
            ours[~new] = theirs[first:last]
        if new.any():
            with watching(Watcher()):
                fresh = Labelled.of(model.assign(chunk.at(np.flatnonzero(new)).rows, check=False))
            for ours, theirs in zip(found, fresh, strict=True):
                ours[new] = theirs
        yield chunk, found
        watcher().advance(done := done + len(chunk.rows), stream.count)
