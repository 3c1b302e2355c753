"""`deepclust cluster` and `deepclust predict`. File and column names never pass through Hydra's grammar."""

import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from deepclust.cli.config import GROUPS, named_model_config, settings_of
from deepclust.cli.destinations import check_labels_file, claimed, model_folder, pictured_runs
from deepclust.cli.job import Job
from deepclust.cli.labelling import label_all
from deepclust.cli.terminal import Display, console, plain, show_grid, show_summary
from deepclust.describing.drift import FEWEST_ROWS, Drift
from deepclust.errors import DeepclustError, InputError
from deepclust.experiments.sweeps import read_result
from deepclust.io.checksums import source_fingerprint
from deepclust.io.decoding import printable_name
from deepclust.io.formats import is_text_name
from deepclust.io.joins import Join, check_joined_name, joined_suffix
from deepclust.io.options import ReadOptions
from deepclust.io.series.recordings import with_hint
from deepclust.kinds.files import reading
from deepclust.kinds.streams import Stream, open_as, open_data
from deepclust.kinds.text.kind import Text
from deepclust.pipeline import DeepClustering, load
from deepclust.progress import watching
from deepclust.revising.batches import drift_of
from deepclust.revising.refitting import refit
from deepclust.stages.prepare import Prepare
from deepclust.storage.files import remove, replacing

UNFINISHED = ".unfinished-stages"
"""The user's data stays out of the shared cache. A stopped run's checkpoints wait here, in its folder."""
MOST_CLUSTERS = 30


def cluster_file(
    source: Path,
    folder: Path,
    options: ReadOptions,
    model: str,
    *,
    kind: str,
    n_clusters: int | str | None,
    seed: int,
    prepare: dict[str, Any],
    join: bool,
    overwrite: bool,
) -> None:
    """Cluster a file or a folder with a named model, and fill `folder`."""
    start = time.perf_counter()
    config = named_model_config(model, kind)
    Prepare(**prepare).check()
    fingerprint = _checked_source(source, options, join=join)
    with Display() as display, watching(display):
        display.stage("read")
        stream = open_data(source, options, kind, seed)
    if kind == "auto" and not stream.is_sampled:
        stream = replace(stream, sample=with_hint(stream.sample))
    settings = settings_of(config)
    settings |= {"seed": seed, "n_clusters": n_clusters}
    settings["data"] |= _as_settings(source, options)
    settings["prepare"] |= prepare
    job = Job(
        folder=folder,
        settings=settings,
        load=stream,
        start=start,
        source=source,
        source_fingerprint=fingerprint,
        join=Join(source, options) if join else None,
        about={"choices": {group: config.hydra.runtime.choices[group] for group in GROUPS}},
        logger=OmegaConf.to_container(config.logger, resolve=True),  # type: ignore[arg-type]
        cache_dir=str(folder / UNFINISHED),
    )
    run(job, overwrite=overwrite)


def checked_fingerprint(source: Path) -> str:
    """Return the fingerprint of the user's file or folder, or say why it cannot be read."""
    with reading(source):
        return source_fingerprint(source)


def _checked_source(source: Path, options: ReadOptions, *, join: bool) -> str:
    """Refuse what cannot be joined before it is read, and return its fingerprint."""
    if join:
        with reading(source):
            joined_suffix(source, options)
    return checked_fingerprint(source)


def _as_settings(source: Path, options: ReadOptions) -> dict[str, Any]:
    """Return what `configs/data/file.yaml` would say of a file."""
    learned = ("new", "required", "channels", "parsers")
    given = {name: value for name, value in vars(options).items() if name not in learned}
    return {"path": printable_name(source.name)} | given


def run(job: Job, *, overwrite: bool) -> None:
    """Run a lone job in its folder, and print what it found."""
    with claimed(job.folder, overwrite=overwrite, joined=job.joined_name):
        replaced_runs = pictured_runs(job.folder) if "metrics" in (read_result(job.folder) or {}) else set()
        result = job.run()
        for path in [job.folder / UNFINISHED, *(() if "error" in result else replaced_runs)]:
            remove(path)
    if "error" in result:
        raise DeepclustError(result["error"])
    show_summary(result, job.folder)
    if job.join_failure:
        raise DeepclustError(
            f"The result is saved, but {job.joined_name} could not be written: {job.join_failure}"
        )


def load_model(path: Path, trusted: list[str], text_model: str | None = None) -> DeepClustering:
    """Read a model's folder, or the one in a result, for use on this machine."""
    sys.path.append(str(Path.cwd()))  # Where a user's trusted stages are.
    model = load(model_folder(path), trusted)
    model.trainer = model.trainer and model.trainer.on_this_machine()
    if text_model and isinstance(model.preparer_, Text):
        model.preparer_.model_ = text_model
    return model


def options_for(model: DeepClustering, changes: dict[str, Any]) -> ReadOptions:
    """Return how the model's training data was read, with the `changes` that the user has just given."""
    learned = dict(model.reading_)
    earlier = learned.pop("options", {})
    given = {name: value for name, value in changes.items() if value not in (None, [])}
    ignored_before = list(earlier.get("ignore", ()))
    newly_ignored = [name for name in given.get("ignore", ()) if name not in ignored_before]
    named = [given[name] for name in ("id", "time", "labels") if name in given]
    required = [*named, *given.get("describe", ()), *given.get("text", ()), *newly_ignored]
    settled = {"new": True, "required": required, "ignore": [*ignored_before, *newly_ignored]}
    return ReadOptions(**earlier | learned | given | settled)


def open_for(
    model: DeepClustering, source: Path, options: ReadOptions, seed: int = 0, size: int | None = None
) -> Stream:
    """Read a file or a folder as the model's kind of data."""
    with Display() as display, watching(display):
        display.stage("read")
        return open_as(source, options, model.preparer_, seed, size)


def refit_file(
    source: Path,
    folder: Path,
    old: DeepClustering,
    changes: dict[str, Any],
    *,
    n_clusters: int | str | None,
    seed: int,
    join: bool,
    overwrite: bool,
) -> None:
    """Cluster a file as an old model's was, and give the clusters that are still there their numbers."""
    start = time.perf_counter()
    options = options_for(old, changes)
    fingerprint = _checked_source(source, options, join=join)
    job = Job(
        folder=folder,
        settings={"data": _as_settings(source, options), "seed": seed, "n_clusters": n_clusters},
        load=open_for(old, source, options, seed),
        start=start,
        earlier=old.set_params(random_state=seed, cache_dir=str(folder / UNFINISHED)),
        revise=partial(refit, n_clusters=n_clusters),
        source=source,
        source_fingerprint=fingerprint,
        join=Join(source, options) if join else None,
    )
    run(job, overwrite=overwrite)


def predict_file(
    model: DeepClustering, source: Path, out: Path, changes: dict[str, Any], *, join: bool, overwrite: bool
) -> None:
    """Label a file or a folder, and say how it differs from the training data."""
    options = options_for(model, changes)
    if join:
        with reading(source):
            check_joined_name(source, options, out)
    elif not is_text_name(out):
        raise InputError(
            f"The labels are written as CSV, so --out should end in .csv or .tsv, and not in {out.suffix}. "
            "--join writes the input's format."
        )
    with replacing(out) as temporary:
        stream = open_for(model, source, options)
        joiner = Join(source, options) if join else None
        with Display() as display, watching(display):
            for note in stream.sample.remarks:
                display.note(note)
            display.stage("predict")
            separator = "\t" if out.suffix.lower() == ".tsv" else ","
            totals = label_all(
                model, stream, temporary, holds_sample=False, by_line=join, separator=separator
            )
        if joiner:
            joiner.write(totals.by_line, temporary, out.suffix.lower())
        check_labels_file(out, [], overwrite=overwrite)  # Another run may have written it meanwhile.
    _show_drift(drift_of(model, stream.sample, totals.sizes, totals.outliers, stream.count))
    flagged = f"{totals.outliers:,} unlike the training data"
    console.print(plain(f"Labelled {stream.count:,} rows, {flagged}. Saved in {out}"))


def _show_drift(drift: Drift) -> None:
    if drift.n_rows >= FEWEST_ROWS:
        shares = [
            (row.name, row.training, row.now) for row in drift.clusters.head(MOST_CLUSTERS).itertuples()
        ]
        shares.append(("outliers", drift.outliers["training"], drift.outliers["now"]))
        lines = [(name, f"{before:.1%}", f"{now:.1%}") for name, before, now in shares]
        show_grid([("", "training", "this batch"), *lines], title="Shares")
    console.print("\n".join(map(plain, str(drift).splitlines())))
