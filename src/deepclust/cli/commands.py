"""What the commands on a file or a result do once their arguments are parsed: call `runs`, and print."""

import sys
import webbrowser
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import typer

from deepclust.cli.terminal import show_outcome, show_prediction, showing_progress
from deepclust.cli.tracking import Wandb, tracking
from deepclust.io.dataset import Dataset
from deepclust.io.options import ReadOptions
from deepclust.pipeline import DeepClustering
from deepclust.results.editing import Edit, Merge, Rename, Split, TakeLevel
from deepclust.results.records import Record
from deepclust.runs.agreement import contradictions
from deepclust.runs.clustering import cluster_file, refit_file
from deepclust.runs.editing import edit_result
from deepclust.runs.models import load_model
from deepclust.runs.predicting import predict_file


def saved_model(path: Path, trusted: Sequence[str] | None, text_model: str | None) -> DeepClustering:
    """Read a saved model. The user's trusted classes are looked for in the current folder."""
    sys.path.append(str(Path.cwd()))
    return load_model(path, trusted or (), text_model)


def cluster(source: Path, folder: Path, read_options: Mapping[str, Any], **settings: Any) -> None:
    """Cluster a file afresh. The keywords are those of `cluster_file`."""
    with showing_progress():
        outcome = cluster_file(
            source,
            folder,
            ReadOptions(**read_options),
            tracking=partial(tracking, Wandb.from_environment()),
            **settings,
        )
    show_outcome(outcome, folder)


def check_agreement(old: DeepClustering, **asked: Any) -> None:
    """Refuse options that `--like` cannot follow. The keywords are those of `contradictions`."""
    flag = next(contradictions(old, **asked), None)
    if flag:
        message = f"it takes the old model's settings, which {flag} contradicts. Leave that out."
        raise typer.BadParameter(message, param_hint="--like")


def refit(
    source: Path, folder: Path, old: DeepClustering, read_options: Mapping[str, Any], **settings: Any
) -> None:
    """Cluster a file like an old model. The keywords are those of `refit_file`."""
    with showing_progress():
        outcome = refit_file(source, folder, old, read_options, **settings)
    show_outcome(outcome, folder)


def predict(
    model: DeepClustering, source: Path, out: Path, read_options: Mapping[str, Any], **settings: Any
) -> None:
    """Label a file. The keywords are those of `predict_file`."""
    with showing_progress():
        counts, drift = predict_file(model, source, out, read_options, **settings)
    show_prediction(counts, drift, out)


def edit(
    old: Path,
    folder: Path,
    level: int | None,
    merge: Sequence[Sequence[int]],
    split: Mapping[int, int],
    names: Mapping[int, str],
    **settings: Any,
) -> None:
    """Edit a result. The keywords are those of `edit_result`."""
    sys.path.append(str(Path.cwd()))
    with showing_progress():
        edits: list[Edit] = [TakeLevel(level)] if level else []
        edits += [Merge(merge), Split(split), Rename(names)]
        outcome = edit_result(old, folder, edits, read_named=_read_named, **settings)
    show_outcome(outcome, folder)


def explore(result: Path, port: int, *, browser: bool, **opening: Any) -> None:
    """Serve a result until the user stops it. The keywords are those of `open_result`."""
    from deepclust.explorer.server import Explorer

    sys.path.append(str(Path.cwd()))
    with showing_progress(quiet=True):
        explorer = Explorer(result, port, read_named=_read_named, **opening)
    with explorer, suppress(KeyboardInterrupt):
        print(explorer.url, flush=True)
        print(
            "Press Ctrl-C to stop. Unsaved changes are kept for the next time.", file=sys.stderr, flush=True
        )
        if browser:
            webbrowser.open(explorer.url)
        explorer.wait()


def _read_named(record: Record) -> Dataset:
    from deepclust.cli.config import read_named_data  # Only a result of `train` needs Hydra.

    return read_named_data(record)
