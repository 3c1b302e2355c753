"""Opening and editing a result's folder. A result holds none of the rows, so they are read again."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.fitted import MIN_AGREEMENT
from deepclust.io.dataset import Dataset
from deepclust.io.escaping import for_spreadsheet
from deepclust.io.joins import Join
from deepclust.io.options import ReadOptions
from deepclust.kinds.streams import Stream
from deepclust.pipeline import DeepClustering
from deepclust.progress import watcher
from deepclust.results.editing import Edit, Move, Split, apply_edits, continue_edits, with_training_rows
from deepclust.results.records import Record, is_finished, read_result
from deepclust.runs.destinations import JOINED, written_files
from deepclust.runs.job import Job, Outcome
from deepclust.runs.models import load_model
from deepclust.runs.sources import checked_fingerprint, open_for, options_for


@dataclass(frozen=True, kw_only=True)
class OpenedResult:
    """A finished result, with its rows read again.

    Attributes
    ----------
    model
        The saved model, with the stream's sample as its training rows.
    source, fingerprint, options
        The user's file, what identifies its content, and how it is read. A named data set has none of them.
    was_joined
        Whether the result has a joined file.
    """

    folder: Path
    record: Record
    model: DeepClustering
    stream: Stream
    source: Path | None
    fingerprint: str | None
    options: ReadOptions | None
    was_joined: bool

    def write(
        self,
        folder: Path,
        edited: Callable[[], DeepClustering],
        *,
        join: bool = False,
        overwrite: bool = False,
        start: float | None = None,
    ) -> Outcome:
        """Fill `folder` with the result of the model that `edited` gives. `start` is when the work began."""
        joiner = None
        if self.source and self.options:
            if folder.resolve().is_relative_to(self.source.resolve()):
                raise InputError(f"Writing to {folder} would change the input. Choose another --out.")
            joiner = Join(self.source, self.options) if join or self.was_joined else None
        elif join:
            raise InputError(
                "--join adds columns to a table of yours, and this result is of a named data set."
            )
        job = Job(
            folder=folder,
            settings=self.record["settings"],
            data=self.stream,
            model_for=lambda _: self.model,
            fit=lambda *_: edited(),
            keeps_numbers=True,
            start=start or time.perf_counter(),
            source=self.source,
            source_fingerprint=self.fingerprint,
            join=joiner,
            about={"choices": self.record.get("choices", {})},
        )
        return job.run_alone(overwrite=overwrite)

    def check_source(self) -> None:
        """Refuse to go on if a new result would read the input again, and that has moved or changed."""
        if self.source and (self.stream.is_sampled or self.was_joined):
            if not self.source.exists():
                raise InputError(
                    f"A new result needs the rows, and {self.source} is gone. Put it back first."
                )
            if checked_fingerprint(self.source) != self.fingerprint:
                raise InputError(
                    f"{self.source.name} has changed since it was opened. Put the original back."
                )


def edit_result(
    old: Path,
    folder: Path,
    edits: Sequence[Edit],
    *,
    join: bool = False,
    overwrite: bool = False,
    **opening: Any,
) -> Outcome:
    """Fill `folder` with the result in `old`, edited. The other keywords are for `open_result`."""
    start = time.perf_counter()

    def check(model: DeepClustering) -> None:
        if not any(isinstance(each, Move) or (isinstance(each, Split) and each.pieces) for each in edits):
            apply_edits(model, edits)

    opened = open_result(old, check=check, **opening)
    edited = partial(continue_edits, opened.model, edits, opened.stream.sample.rows)
    return opened.write(folder, edited, join=join, overwrite=overwrite, start=start)


def open_result(
    folder: Path,
    *,
    data: Path | None = None,
    read_named: Callable[[Record], Dataset] | None = None,
    trusted: Sequence[str] = (),
    text_model: str | None = None,
    keeps_ignored: bool = False,
    check: Callable[[DeepClustering], None] = lambda model: None,
) -> OpenedResult:
    """Read a result and its rows. `check` can refuse the model before a large file is read.

    The rows come from `data`, or else from the file that the result names. For a result of a named data set,
    `read_named` reads them.
    """
    record = read_result(folder)
    if record is None or not is_finished(record):
        raise InputError(
            f"{folder} holds no finished result. Give the folder that has result.json and model/."
        )
    model = load_model(folder, trusted, text_model)
    check(model)

    source = data or _source(folder, record)
    fingerprint = options = None
    if source is None:
        if read_named is None:
            raise InputError(f"{folder} was made from a named data set. Give the rows as a file.")
        stream = Stream.of(read_named(record))
    else:
        fingerprint = checked_fingerprint(source)
        if record.get("source_fingerprint", fingerprint) != fingerprint:
            raise _changed(source.name, folder)
        spelling = {name: record["settings"]["data"].get(name) for name in ("decimal", "dayfirst")}
        options = options_for(model, spelling | {"keeps_ignored": keeps_ignored})
        size = record.get("n_rows_fitted") or _max_rows(record)
        stream = open_for(model, source, options, record["settings"].get("seed") or 0, size)
    return OpenedResult(
        folder=folder,
        record=record,
        model=_restored(folder, record, model, stream),
        stream=stream,
        source=source,
        fingerprint=fingerprint,
        options=options,
        was_joined=any((folder / name).exists() for name in written_files(record) if name in JOINED),
    )


def _restored(folder: Path, record: Record, saved: DeepClustering, stream: Stream) -> DeepClustering:
    """Return the saved model with its training rows again, as if no stage had been fitted for it."""
    dataset = stream.sample
    watcher().stage("predict")
    is_guided = saved.known_clusters_ is not None and len(saved.labels_) == len(dataset.rows)
    in_order = saved.reordered(dataset.input_order.argsort()) if is_guided else saved
    restored = with_training_rows(in_order, dataset.rows, check=False)
    if "source_fingerprint" not in record and not _gives_the_same_labels(
        folder, record, stream, saved, restored
    ):
        raise _changed(dataset.name, folder)
    restored.seconds_ = {}
    restored.cached_ = []
    restored.changes_ = None
    return restored


def _changed(name: str, old: Path) -> InputError:
    return InputError(
        f"{name} is not what {old} was made from, or has changed since. "
        "Give the original with --data, or fit the new rows with `cluster --like`."
    )


def _max_rows(record: Record) -> int:
    """Return how many rows the input can have. A result may list empty texts as left out or skipped."""
    n_left_out = sum(len(each["lines"]) for each in record.get("left_out", []))
    return record["n_rows"] + n_left_out + len(record.get("notes", []))


def _gives_the_same_labels(
    old: Path, record: Record, stream: Stream, model: DeepClustering, restored: DeepClustering
) -> bool:
    """Say whether rows are those of a result that has no fingerprint.

    They are matched by ID, or else by place.
    """
    max_rows = _max_rows(record) if model.kind_ == "text" else record["n_rows"]
    if not record["n_rows"] <= stream.count <= max_rows:
        return False
    order = stream.sample.input_order
    labels = restored.labels_[order]
    expected = model.labels_
    ids = np.array(for_spreadsheet([str(each) for each in stream.sample.row_ids[order]]), dtype=object)
    if model.kind_ == "text":
        ids, labels, expected = ids[labels >= 0], labels[labels >= 0], expected[expected >= 0]
    written = _written_labels(old)
    if written.index.is_unique and pd.Index(ids).isin(written.index).all():
        expected = written.loc[ids].to_numpy()
    return len(labels) == len(expected) and bool(np.mean(labels == expected) >= MIN_AGREEMENT)


def _written_labels(old: Path) -> pd.Series:
    """Return the clusters in labels.csv by their IDs, or none if that file is gone or changed."""
    try:
        table = pd.read_csv(old / "labels.csv", usecols=["id", "cluster"], dtype={"id": str}, na_filter=False)
    except (OSError, ValueError):
        return pd.Series(dtype=int)
    return table.set_index("id")["cluster"]


def _source(old: Path, record: Record) -> Path | None:
    """Return the user's file that a result was made from, or None if it was made from a named data set."""
    name = record["settings"]["data"].get("path")
    if not name:
        return None
    places = [old / each for each in record.get("source", [])] or [Path(name).expanduser()]
    found = next((place for place in places if place.exists()), None)
    if found is None:
        raise InputError(
            f"A result holds none of its rows, and {places[0]} is gone. Say where it is with --data."
        )
    return found
