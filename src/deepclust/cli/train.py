"""`deepclust train` and `train.py`: Hydra composes each job, and runs it alone or in a sweep."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from deepclust.cli.config import CONFIGS, GROUPS, build, explain, settings_of
from deepclust.cli.destinations import claimed
from deepclust.cli.slurm import waiting_for_every_job
from deepclust.cli.terminal import (
    console,
    escape_what_cannot_be_printed,
    one_line_errors,
    plain,
    scores_line,
    show_error,
    show_summary,
)
from deepclust.errors import DeepclustError
from deepclust.storage.files import locked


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
    from joblib import effective_n_jobs

    from deepclust.cli.job import Job

    hydra_config = HydraConfig.get()
    sys.path.append(hydra_config.runtime.cwd)  # Where a user's own stages are.
    in_sweep, settings = hydra_config.mode == RunMode.MULTIRUN, settings_of(config)
    overrides = list(hydra_config.overrides.task)
    job = Job(
        folder=Path(hydra_config.runtime.output_dir),
        settings=settings,
        load=lambda: build(settings["data"]),
        about={
            "choices": {group: hydra_config.runtime.choices[group] for group in GROUPS},
            "overrides": [override.partition("=")[0].lstrip("+~") for override in overrides],
            "position": hydra_config.job.num if in_sweep else 0,
        },
        logger=OmegaConf.to_container(config.logger, resolve=True),  # type: ignore[arg-type]
        cache_dir=config.cache_dir,
        report=config.report,
        sweep=Path(hydra_config.sweep.dir).name if in_sweep else None,
        workers=effective_n_jobs(getattr(hydra_config.launcher, "n_jobs", 1)) if in_sweep else 1,
    )
    if not in_sweep:
        with claimed(job.folder, overwrite=True):
            result = job.run()
        if "error" in result:
            raise DeepclustError(result["error"])
        show_summary(result, job.folder)
        return
    with locked(job.folder / ".run.lock"):  # Two spellings of one job share a folder.
        result = job.run()
    name = " ".join([f"#{hydra_config.job.num}", *(o for o in overrides if not o.startswith("experiment="))])
    if "error" in result:
        show_error(f"{name}: {result['error']}")
    else:
        took = "already done" if result.get("skipped") else f"{result['seconds']['total']:.0f} s"
        console.print(plain(f"{name}: {scores_line(result['metrics'])} ({result['status']}, {took})"))


def main() -> None:
    """Run what the command line's overrides ask for."""
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors, and we word them.
    start, SweepStart.sweep = time.time(), None
    escape_what_cannot_be_printed()
    with _worded_errors():
        try:
            with waiting_for_every_job():
                hydra.main(config_path=str(CONFIGS), config_name="train", version_base="1.3")(run_job)()
        finally:
            if SweepStart.sweep is not None:
                from deepclust.cli.sweep import finish

                finish(*SweepStart.sweep, since=start)
