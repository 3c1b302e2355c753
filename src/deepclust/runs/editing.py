"""Editing a result's folder. A result holds none of the rows, so they are read again."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.fitted import MIN_AGREEMENT
from deepclust.io.dataset import Dataset
from deepclust.io.escaping import for_spreadsheet
from deepclust.io.joins import Join
from deepclust.kinds.streams import Stream
from deepclust.pipeline import DeepClustering
from deepclust.results.editing import Edit, Split, apply_edits, with_training_rows
from deepclust.results.records import Record, is_finished, read_result
from deepclust.runs.destinations import JOINED, written_files
from deepclust.runs.job import Job, Outcome
from deepclust.runs.models import load_model
from deepclust.runs.sources import checked_fingerprint, open_for, options_for


def edit_result(
    old: Path,
    folder: Path,
    edits: Sequence[Edit],
    *,
    data: Path | None = None,
    read_named: Callable[[Record], Dataset] | None = None,
    trusted: Sequence[str] = (),
    text_model: str | None = None,
    join: bool = False,
    overwrite: bool = False,
) -> Outcome:
    """Fill `folder` with the result in `old`, with its clusters edited.

    The rows come from `data`, or else from the file that the result names. For a result of a named data set,
    `read_named` reads them.
    """
    start = time.perf_counter()
    record = read_result(old)
    if record is None or not is_finished(record):
        raise InputError(f"{old} holds no finished result. Give the folder that has result.json and model/.")
    model = load_model(old, trusted, text_model)
    if not any(isinstance(each, Split) and each.pieces for each in edits):
        apply_edits(model, edits)  # A wrong number is refused before a large file is read.

    source = data or _source(old, record)
    joiner = fingerprint = None
    if source is None:
        if join:
            raise InputError(
                "--join adds columns to a table of yours, and this result is of a named data set."
            )
        if read_named is None:
            raise InputError(f"{old} was made from a named data set. Give the rows as a file.")
        stream = Stream.of(read_named(record))
    else:
        if folder.resolve().is_relative_to(source.resolve()):
            raise InputError(f"Writing to {folder} would change the input. Choose another --out.")
        fingerprint = checked_fingerprint(source)
        if record.get("source_fingerprint", fingerprint) != fingerprint:
            raise _changed(source.name, old)
        options = options_for(
            model, {name: record["settings"]["data"].get(name) for name in ("decimal", "dayfirst")}
        )
        size = record.get("n_rows_fitted") or _max_rows(record)
        stream = open_for(model, source, options, record["settings"].get("seed") or 0, size)
        was_joined = any((old / name).exists() for name in written_files(record) if name in JOINED)
        joiner = Join(source, options) if join or was_joined else None

    def edited(saved: DeepClustering, dataset: Dataset) -> DeepClustering:
        rows = dataset.rows
        is_guided = saved.known_clusters_ is not None and len(saved.labels_) == len(rows)
        restored = with_training_rows(
            saved.reordered(dataset.input_order.argsort()) if is_guided else saved, rows, check=False
        )
        if "source_fingerprint" not in record and not _gives_the_same_labels(
            old, record, stream, saved, restored
        ):
            raise _changed(stream.sample.name, old)
        restored.seconds_ = {}  # This run fits no stage.
        restored.cached_ = []
        return apply_edits(restored, edits, rows)

    job = Job(
        folder=folder,
        settings=record["settings"],
        data=stream,
        model_for=lambda _: model,
        fit=edited,
        keeps_numbers=True,
        start=start,
        source=source,
        source_fingerprint=fingerprint,
        join=joiner,
        about={"choices": record.get("choices", {})},
    )
    return job.run_alone(overwrite=overwrite)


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
            f"The new report needs the rows, and {places[0]} is gone. Say where it is with --data."
        )
    return found
