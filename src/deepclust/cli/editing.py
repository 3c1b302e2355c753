"""`deepclust edit`. A result holds none of the rows, so they are read again."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepclust.cli.config import CONFIGS, build, compose, settings_of
from deepclust.cli.destinations import JOINED, written_files
from deepclust.cli.job import Job
from deepclust.cli.own_data import checked_fingerprint, load_model, open_for, options_for, run
from deepclust.errors import InputError
from deepclust.experiments.sweeps import Result, read_result
from deepclust.io.escaping import for_spreadsheet
from deepclust.io.joins import Join
from deepclust.kinds.streams import Stream
from deepclust.pipeline import DeepClustering
from deepclust.revising.editing import edit

MIN_AGREEMENT = 0.999
"""The share of the labels that must come out as they were. Another machine may round a few differently."""


def edit_result(
    old: Path,
    folder: Path,
    edits: dict[str, Any],
    *,
    data: Path | None,
    trusted: list[str],
    text_model: str | None,
    join: bool,
    overwrite: bool,
) -> None:
    """Fill `folder` with a result whose clusters are edited."""
    start, record = time.perf_counter(), read_result(old)
    if not record or "metrics" not in record:
        raise InputError(f"{old} holds no finished result. Give the folder that has result.json and model/.")
    model = load_model(old, trusted, text_model)
    if not edits["split"]:
        edit(model, **edits)  # A wrong number is refused before a large file is read.
    source = data or _source(old, record)
    if source is None:
        if join:
            raise InputError(
                "--join adds columns to a table of yours, and this result is of a named data set."
            )
        stream, joiner, fingerprint = Stream.of(build(_benchmark(record))), None, None
    else:
        if folder.resolve().is_relative_to(source.resolve()):
            raise InputError(f"Writing to {folder} would change the input. Choose another --out.")
        fingerprint = checked_fingerprint(source)
        if record.get("source_fingerprint", fingerprint) != fingerprint:
            raise _changed(source.name, old)
        stated = {name: record["settings"]["data"].get(name) for name in ("decimal", "dayfirst")}
        options = options_for(model, stated)
        size = record.get("n_rows_fitted") or _max_rows(record)
        stream = open_for(model, source, options, record["settings"].get("seed") or 0, size)
        was_joined = any((old / name).exists() for name in written_files(record) if name in JOINED)
        joiner = Join(source, options) if join or was_joined else None

    def revise(model: DeepClustering, rows: Any) -> DeepClustering:
        applied = model.applied_to(rows, check=False)
        if "source_fingerprint" not in record and not _gives_the_same_labels(
            old, record, stream, model, applied
        ):
            raise _changed(stream.sample.name, old)
        applied.seconds_, applied.cached_ = {}, []
        return edit(applied, rows, **edits)

    job = Job(
        folder=folder,
        settings=record["settings"],
        load=stream,
        start=start,
        earlier=model,
        revise=revise,
        source=source,
        source_fingerprint=fingerprint,
        join=joiner,
        about={"choices": record.get("choices", {})},
    )
    run(job, overwrite=overwrite)


def _changed(name: str, old: Path) -> InputError:
    return InputError(
        f"{name} is not what {old} was made from, or has changed since. "
        "Give the original with --data, or fit the new rows with `cluster --like`."
    )


def _max_rows(record: Result) -> int:
    """Return how many rows the input can have. A result may list empty texts as left out or skipped."""
    n_left_out = sum(len(each["lines"]) for each in record.get("left_out", []))
    return record["n_rows"] + n_left_out + len(record.get("notes", []))


def _gives_the_same_labels(
    old: Path, record: Result, stream: Stream, model: DeepClustering, applied: DeepClustering
) -> bool:
    """Say whether rows are those of a result that has no fingerprint: by their IDs, or else by
    their places.
    """
    if (
        not record["n_rows"]
        <= stream.count
        <= (_max_rows(record) if model.kind_ == "text" else record["n_rows"])
    ):
        return False
    order = stream.sample.input_order
    labels, expected = applied.labels_[order], model.labels_
    ids = np.array(for_spreadsheet([str(each) for each in stream.sample.row_ids[order]]), dtype=object)
    if model.kind_ == "text":
        ids, labels, expected = ids[labels >= 0], labels[labels >= 0], expected[expected >= 0]
    written = _written_labels(old)
    if written.index.is_unique and pd.Index(ids).isin(written.index).all():
        expected = written.loc[ids].to_numpy()
    return len(labels) == len(expected) and bool(np.mean(labels == expected) >= MIN_AGREEMENT)


def _written_labels(old: Path) -> pd.Series:
    """Return the clusters in labels.csv by their IDs, or none if the user has removed or changed
    that file.
    """
    try:
        table = pd.read_csv(old / "labels.csv", usecols=["id", "cluster"], dtype={"id": str}, na_filter=False)
    except (OSError, ValueError):
        return pd.Series(dtype=int)
    return table.set_index("id")["cluster"]


def _source(old: Path, record: Result) -> Path | None:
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


def _benchmark(record: Result) -> dict[str, Any]:
    """Return a named data set's settings. Our config, and not the record, says which code reads it."""
    name, asked = record.get("choices", {}).get("data"), record["settings"]["data"]
    if name not in {path.stem for path in (CONFIGS / "data").glob("*.yaml")}:
        raise InputError(f"There is no data set {name!r} to read the rows from. Give their file with --data.")
    own = settings_of(compose([f"data={name}"]))["data"]
    plain = [key for key in own.keys() & asked.keys() if key[0] != "_" and not isinstance(asked[key], dict)]
    return own | {key: asked[key] for key in plain}
