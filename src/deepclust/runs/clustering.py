"""Clustering a file or a folder: afresh, or like an earlier model."""

import copy
import math
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.base import clone

from deepclust.engine.plan import SLOTS
from deepclust.io.dataset import Dataset
from deepclust.io.joins import Join
from deepclust.io.options import ReadOptions
from deepclust.io.series.recordings import with_hint
from deepclust.kinds.streams import Stream, open_data
from deepclust.pipeline import DeepClustering
from deepclust.progress import watcher
from deepclust.results.refitting import refit
from deepclust.runs.job import UNFINISHED, Job, Outcome, Tracking, no_tracking
from deepclust.runs.models import n_clusters_for, named_model
from deepclust.runs.sources import checked_fingerprint, data_settings, open_for, options_for

SAMPLING_ERRORS = 4


def cluster_file(
    source: Path,
    folder: Path,
    options: ReadOptions | None = None,
    *,
    model: str = "auto",
    kind: str = "auto",
    n_clusters: int | str | None = None,
    min_size: int | float | None = None,
    seed: int = 0,
    prepare: Mapping[str, Any] | None = None,
    join: bool = False,
    overwrite: bool = False,
    tracking: Tracking = no_tracking,
) -> Outcome:
    """Cluster a file or a folder with a named model, and fill `folder`.

    `min_size` is a number of rows or a share of them, and `prepare` has settings of `Prepare`.
    """
    start = time.perf_counter()
    options = options or ReadOptions()
    unfitted = named_model(model, kind, **prepare or {})
    fingerprint = checked_fingerprint(source, options if join else None)
    watcher().stage("read")
    stream = open_data(source, options, kind, seed)
    if kind == "auto" and not stream.is_sampled:
        stream = replace(stream, sample=with_hint(stream.sample))

    def model_for(dataset: Dataset) -> DeepClustering:
        count = n_clusters_for(dataset, n_clusters)
        return clone(unfitted).set_params(
            n_clusters=count,
            min_cluster_size=_in_sample(min_size, stream),
            random_state=seed,
            cache_dir=str(folder / UNFINISHED),
        )

    stages = {slot: getattr(unfitted, slot) for slot in SLOTS}
    settings: dict[str, Any] = {"seed": seed, "n_clusters": n_clusters, "min_cluster_size": min_size}
    settings |= {"data": data_settings(source, options), "kind": kind}
    settings |= stages | {"prepare": unfitted.prepare and unfitted.prepare.get_params()}
    choices = {"data": "file", "model": model, "kind": kind}
    choices |= {slot: stage or "none" for slot, stage in stages.items()}
    job = Job(
        folder=folder,
        settings=settings,
        data=stream,
        model_for=model_for,
        start=start,
        source=source,
        source_fingerprint=fingerprint,
        join=Join(source, options) if join else None,
        about={"choices": choices},
        tracking=tracking,
    )
    return job.run_alone(overwrite=overwrite)


def refit_file(
    source: Path,
    folder: Path,
    old: DeepClustering,
    changes: Mapping[str, Any] | None = None,
    *,
    n_clusters: int | str | None = None,
    min_size: int | float | None = None,
    seed: int = 0,
    join: bool = False,
    overwrite: bool = False,
) -> Outcome:
    """Cluster a file as an old model's was, and give the clusters that are still there their numbers.

    `changes` has the `ReadOptions` in which this file differs from the old one.
    """
    start = time.perf_counter()
    options = options_for(old, changes or {})
    fingerprint = checked_fingerprint(source, options if join else None)
    stream = open_for(old, source, options, seed)
    settings = {"random_state": seed, "cache_dir": str(folder / UNFINISHED)}
    sizes = {"min_cluster_size": _in_sample(min_size, stream)} if min_size else {}
    job = Job(
        folder=folder,
        settings={"data": data_settings(source, options), "seed": seed, "n_clusters": n_clusters},
        data=stream,
        model_for=lambda _: copy.copy(old).set_params(**settings, **sizes),
        fit=partial(refit, n_clusters=n_clusters),
        keeps_numbers=True,
        start=start,
        source=source,
        source_fingerprint=fingerprint,
        join=Join(source, options) if join else None,
    )
    return job.run_alone(overwrite=overwrite)


def _in_sample(min_size: int | float | None, stream: Stream) -> int | float | None:
    """Return the share of a sample that a cluster needs, to be sure of `min_size` in the whole file."""
    if min_size is None or not stream.is_sampled:
        return min_size
    share = min_size if min_size < 1 else min_size / stream.count
    n_sampled = len(stream.sample.rows)
    error = math.sqrt(max(share, 1 / n_sampled) / n_sampled)
    return min(share + SAMPLING_ERRORS * error, 1 - 1 / n_sampled)
