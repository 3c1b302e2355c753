"""Weights & Biases: one closed run a job, offline unless the user asks otherwise."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from deepclust.errors import InputError
from deepclust.settings import Settings


class Tracker:
    """Records nothing: what `logger=none` gives."""

    def curve(self, phase: str, step: int, values: Mapping[str, float]) -> None:
        """Record a point on a phase's curves."""

    def finish(self, summary: Mapping[str, Any], pictures: list[Path], table: Any = None) -> None:
        """Record the outcome."""


class _WandbTracker(Tracker):
    def __init__(self, run: Any) -> None:
        self.run, self.phases = run, set[str]()

    def curve(self, phase: str, step: int, values: Mapping[str, float]) -> None:
        if phase not in self.phases:  # Each phase counts its steps from 0, so each has its own axis.
            self.run.define_metric(f"{phase}/*", step_metric=f"{phase}/step")
            self.phases.add(phase)
        self.run.log({f"{phase}/{name}": value for name, value in {"step": step, **values}.items()})

    def finish(self, summary: Mapping[str, Any], pictures: list[Path], table: Any = None) -> None:
        import wandb

        media = {f"figures/{path.stem}": wandb.Image(str(path)) for path in pictures}
        self.run.log(
            {**summary, **media, **({} if table is None else {"table": wandb.Table(dataframe=table)})}
        )


class Wandb(Settings):
    """Where runs are recorded. Only `mode="online"` sends anything."""

    mode: Literal["offline", "online", "disabled", "dryrun"] = "offline"
    project: str = "deepclust"
    entity: str | None = None


@contextmanager
def tracking(
    logger: Wandb | None, folder: Path, config: dict[str, Any], group: str | None = None
) -> Iterator[Tracker]:
    """Open a run in `folder`, and close it however the block ends."""
    if logger is None or logger.check().mode == "disabled":
        yield Tracker()
        return
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    os.environ.setdefault("WANDB_SILENT", "true")
    online = logger.mode == "online"
    os.environ["WANDB_MODE"] = "online" if online else "offline"  # For the helper process that wandb starts.
    import wandb

    # Left to itself, wandb would ask for a key and wait for ever.
    if online and not _has_key():
        raise InputError(
            "W&B is set to online, but has no API key. Run `wandb login`, or use logger.mode=offline."
        )
    settings = wandb.Settings(
        console="off", disable_git=True, x_disable_stats=True, x_disable_meta=True, x_save_requirements=False
    )
    run = wandb.init(
        dir=folder,
        mode="online" if online else "offline",
        project=logger.project,
        entity=logger.entity,
        name=folder.name,
        group=group,
        config=config,
        settings=settings,
    )
    exit_code = 1
    try:  # Not `with run`, which prints a traceback for every error that passes.
        yield _WandbTracker(run)
        exit_code = 0
    finally:
        run.finish(exit_code)


def _has_key() -> bool:
    import wandb
    from requests.utils import get_netrc_auth

    in_environment = any(os.environ.get(name) for name in ("WANDB_API_KEY", "WANDB_IDENTITY_TOKEN_FILE"))
    return in_environment or get_netrc_auth(wandb.setup().settings.base_url) is not None
