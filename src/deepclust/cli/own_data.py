"""`deepclust cluster` and `deepclust predict`. File and column names never pass through Hydra's grammar."""

import sys
import time
from pathlib import Path
from typing import Any

import hydra
from omegaconf import OmegaConf

from deepclust.cli.config import CONFIGS, GROUPS, settings_of
from deepclust.cli.destinations import check_labels_file, claimed
from deepclust.cli.job import Job
from deepclust.cli.terminal import Display, console, plain, show_summary
from deepclust.errors import DeepclustError, InputError, suggest
from deepclust.kinds.dataset import Layout
from deepclust.kinds.files import kind_of, read
from deepclust.pipeline import load
from deepclust.progress import watching
from deepclust.report.labels import write_labels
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
    roles: dict[str, str],
    normalise: str,
    overwrite: bool,
) -> None:
    """Cluster a file or an image folder with a named model, and fill `folder`."""
    if model not in (models := sorted(path.stem for path in (CONFIGS / "model").glob("*.yaml"))):
        raise InputError(f"There is no model {model!r}. {suggest(model, models)}")
    start = time.perf_counter()
    with Display() as display, watching(display):
        display.stage("read")
        dataset = read(source, layout, kind_of(source, layout, kind))
    overrides = [f"model={model}", "data=file", f"kind={kind}"]
    with hydra.initialize_config_dir(str(CONFIGS), version_base="1.3"):
        config = hydra.compose("train", [*overrides, "data.path=''"], return_hydra_config=True)
    settings = settings_of(config)
    settings |= {"seed": seed, "n_clusters": n_clusters}
    settings["data"] |= {
        "path": source.name,
        **{name: v for name, v in vars(layout).items() if name in settings["data"]},
    }
    settings["prepare"] |= {"roles": roles or None, "normalise": normalise}
    job = Job(
        folder=folder,
        settings=settings,
        load=dataset,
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
    path: Path, source: Path, out: Path, trusted: list[str], *, overwrite: bool, **changes: Any
) -> None:
    """Label a file or an image folder, reading it as the training data was read, but for `changes`."""
    sys.path.append(str(Path.cwd()))  # Where a user's trusted stages are.
    model = load(path, trusted)
    settings = model.reading_.get("layout", {}) | {name: v for name, v in changes.items() if v is not None}
    layout = Layout(
        **settings
        | {
            "new": True,
        }
        | {name: v for name, v in model.reading_.items() if name != "layout"}
    )
    with Display() as display, watching(display):
        dataset = read(source, layout, model.preparer_)
        for note in dataset.remarks:
            display.note(note)
        display.stage("predict")
        assignment = model.assign(dataset.rows)
    with replacing(out) as temporary:
        check_labels_file(out, [], overwrite=overwrite)  # Another run may have written it meanwhile.
        write_labels(temporary, dataset, assignment)
    flagged = f"{assignment.outliers.sum():,} unlike the training data"
    console.print(plain(f"Labelled {len(assignment.labels):,} rows, {flagged}. Saved in {out}"))
