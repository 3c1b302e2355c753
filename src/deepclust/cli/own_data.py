"""`deepclust cluster` and `deepclust predict`. File and column names never pass through Hydra's grammar."""

import sys
import time
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from deepclust.cli.config import CONFIGS, GROUPS, compose, settings_of
from deepclust.cli.destinations import check_labels_file, claimed
from deepclust.cli.job import Job
from deepclust.cli.labelling import label_all
from deepclust.cli.terminal import Display, console, plain, show_summary
from deepclust.errors import DeepclustError, InputError, suggest
from deepclust.kinds.dataset import Layout
from deepclust.kinds.streams import open_as, open_data
from deepclust.pipeline import load
from deepclust.progress import watching
from deepclust.storage.files import remove, replacing

UNFINISHED = ".unfinished-stages"
"""The user's data stays out of the shared cache. A stopped run's checkpoints wait here, in its folder."""


def cluster_file(
    source: Path,
    folder: Path,
    layout: Layout,
    model: str,
    *,
    kind: str,
    n_clusters: int | str | None,
    seed: int,
    prepare: dict[str, Any],
    overwrite: bool,
) -> None:
    """Cluster a file or a folder with a named model, and fill `folder`."""
    if model not in (models := sorted(path.stem for path in (CONFIGS / "model").glob("*.yaml"))):
        raise InputError(f"There is no model {model!r}. {suggest(model, models)}")
    start = time.perf_counter()
    with Display() as display, watching(display):
        display.stage("read")
        stream = open_data(source, layout, kind, seed)
    config = compose([f"model={model}", "data=file", f"kind={kind}", "data.path=''"])
    settings = settings_of(config)
    settings |= {"seed": seed, "n_clusters": n_clusters}
    settings["data"] |= {
        "path": source.name,
        **{name: v for name, v in vars(layout).items() if name in settings["data"]},
    }
    settings["prepare"] |= prepare
    job = Job(
        folder=folder,
        settings=settings,
        load=stream,
        start=start,
        about={"choices": {group: config.hydra.runtime.choices[group] for group in GROUPS}},
        logger=OmegaConf.to_container(config.logger, resolve=True),  # type: ignore[arg-type]
        cache_dir=str(folder / UNFINISHED),
    )
    with claimed(folder, overwrite=overwrite):
        result = job.run()
        remove(folder / UNFINISHED)
    if "error" in result:
        raise DeepclustError(result["error"])
    show_summary(result, folder)


def predict_file(
    path: Path,
    source: Path,
    out: Path,
    trusted: list[str],
    *,
    overwrite: bool,
    text_model: str | None,
    **changes: Any,
) -> None:
    """Label a file or a folder, reading it as the training data was read, but for `changes`."""
    sys.path.append(str(Path.cwd()))  # Where a user's trusted stages are.
    model = load(path, trusted)
    if text_model:
        model.preparer_.model_ = text_model
    learned = dict(model.reading_)
    given = {name: value for name, value in changes.items() if value not in (None, [])}
    layout = Layout(**learned.pop("layout", {}) | learned | given | {"new": True})
    with Display() as display, watching(display):
        display.stage("read")
        stream = open_as(source, layout, model.preparer_)
        for note in stream.sample.remarks:
            display.note(note)
        display.stage("predict")
        with replacing(out) as temporary:
            totals = label_all(model, stream, temporary, fitted_on_it=False)
            check_labels_file(out, [], overwrite=overwrite)  # Another run may have written it meanwhile.
    flagged = f"{totals.outliers:,} unlike the training data"
    console.print(plain(f"Labelled {stream.count:,} rows, {flagged}. Saved in {out}"))
