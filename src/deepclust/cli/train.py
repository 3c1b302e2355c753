"""`deepclust train` and `train.py`: Hydra composes each job, and runs it alone or in a sweep."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hydra
from hydra.conf import HydraConf
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from deepclust.cli.config import CONFIGS, GROUPS, build, build_model, explain, settings_of
from deepclust.cli.slurm import waiting_for_every_job
from deepclust.cli.terminal import (
    console,
    escape_what_cannot_be_printed,
    one_line_errors,
    plain,
    scores_line,
    show_error,
    show_outcome,
    showing_progress,
)
from deepclust.runs.destinations import claimed
from deepclust.storage.files import locked

if TYPE_CHECKING:
    from deepclust.io.dataset import Dataset
    from deepclust.pipeline import DeepClustering
    from deepclust.runs.job import Job


class SweepStart(Callback):
    """Tells `main` which folder Hydra chose. Hydra's own end-of-sweep hook is skipped when a worker dies."""

    sweep: tuple[Path, Any] | None = None

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        SweepStart.sweep = (
            Path(config.hydra.sweep.dir).resolve(),
            OmegaConf.to_container(config.logger, resolve=True),
        )
        console.print(f"Sweep in {SweepStart.sweep[0]}")


@contextmanager
def _worded_errors() -> Iterator[None]:
    with one_line_errors():
        try:
            yield
        except (HydraException, OmegaConfBaseException) as error:
            raise explain(error) from error


@_worded_errors()  # Here as well as in `main`, or Hydra would add a line of its own.
def run_job(config: DictConfig) -> None:
    """Run the job that Hydra composed."""
    hydra_config = HydraConfig.get()
    sys.path.append(hydra_config.runtime.cwd)  # Where a user's own stages are.
    job = _job_of(config, hydra_config)
    if not job.in_sweep:
        with claimed(job.folder, overwrite=True), showing_progress():
            outcome = job.run()
        show_outcome(outcome, job.folder)
        return
    # Two spellings of one job share a folder.
    with locked(job.folder / ".run.lock"), showing_progress(bars=_n_workers(hydra_config) == 1, quiet=True):
        outcome = job.run()
    varied = [override for override in hydra_config.overrides.task if not override.startswith("experiment=")]
    name = " ".join([f"#{hydra_config.job.num}", *varied])
    if outcome.error is not None:
        show_error(f"{name}: {outcome.error}")
        return
    record = outcome.record
    took = "already done" if outcome.was_done else f"{record['seconds']['total']:.0f} s"
    console.print(plain(f"{name}: {scores_line(record['metrics'])} ({record['status']}, {took})"))


def _job_of(config: DictConfig, hydra_config: HydraConf) -> "Job":
    import joblib

    from deepclust.cli.tracking import tracking
    from deepclust.runs.job import Job
    from deepclust.training.trainer import Trainer

    settings = settings_of(config)
    in_sweep = hydra_config.mode == RunMode.MULTIRUN
    sweep_name = Path(hydra_config.sweep.dir).name if in_sweep else None
    logger = OmegaConf.to_container(config.logger, resolve=True)
    n_workers = _n_workers(hydra_config)

    def model_for(dataset: "Dataset") -> "DeepClustering":
        model = build_model(settings, dataset, config.cache_dir)
        model.trainer = model.trainer or Trainer()
        if n_workers > 1 and model.trainer.threads is None:  # Jobs that share a machine share its cores.
            model.trainer.threads = max(joblib.cpu_count() // n_workers, 1)
        return model

    return Job(
        folder=Path(hydra_config.runtime.output_dir),
        settings=settings,
        data=lambda: build(settings["data"]),
        model_for=model_for,
        about={
            "choices": {group: hydra_config.runtime.choices[group] for group in GROUPS},
            "overrides": [
                override.partition("=")[0].lstrip("+~") for override in hydra_config.overrides.task
            ],
            "position": hydra_config.job.num if in_sweep else 0,
        },
        tracking=lambda folder, described: tracking(build(logger), folder, described, sweep_name),
        report=config.report,
        in_sweep=in_sweep,
    )


def _n_workers(hydra_config: HydraConf) -> int:
    """Return how many jobs run on this machine at once."""
    import joblib

    if hydra_config.mode != RunMode.MULTIRUN:
        return 1
    return int(joblib.effective_n_jobs(getattr(hydra_config.launcher, "n_jobs", 1)))


def main() -> None:
    """Run what the command line's overrides ask for."""
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors, and we word them.
    start = time.time()
    SweepStart.sweep = None
    escape_what_cannot_be_printed()
    with _worded_errors():
        try:
            with waiting_for_every_job():
                hydra.main(config_path=str(CONFIGS), config_name="train", version_base="1.3")(run_job)()
        finally:
            if SweepStart.sweep is not None:
                from deepclust.cli.sweep import finish

                finish(*SweepStart.sweep, since=start)
