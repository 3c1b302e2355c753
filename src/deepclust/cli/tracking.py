"""Weights & Biases: one closed run a job, offline unless the user asks otherwise."""

import netrc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

import pandas as pd

from deepclust.errors import InputError
from deepclust.io.decoding import printable_name
from deepclust.progress import watcher
from deepclust.runs.tracking import Tracker
from deepclust.settings import Settings
from deepclust.storage.files import remove

_DISCREET: dict[str, Any] = {
    "host": "",
    "console": "off",
    "symlink": False,
    "disable_git": True,
    "x_disable_stats": True,
    "x_disable_meta": True,
    "x_save_requirements": False,
}


class _WandbTracker(Tracker):
    def __init__(self, run: Any) -> None:
        self.run = run
        self.phases: set[str] = set()

    def curve(self, phase: str, step: int, values: Mapping[str, float]) -> None:
        if phase not in self.phases:  # Each phase counts its steps from 0, so each has its own axis.
            self.run.define_metric(f"{phase}/*", step_metric=f"{phase}/step")
            self.phases.add(phase)
        self.run.log({f"{phase}/{name}": value for name, value in {"step": step, **values}.items()})

    def finish(
        self, summary: Mapping[str, Any], pictures: list[Path], table: pd.DataFrame | None = None
    ) -> None:
        import wandb

        media: dict[str, Any] = {f"figures/{path.stem}": wandb.Image(str(path)) for path in pictures}
        if table is not None:
            media["table"] = wandb.Table(dataframe=table.map(_without_folders))
            # Bound to the run, it is a file in it. Unbound, it is an artifact staged under an absolute path.
            media["table"].bind_to_run(self.run, "table", 0)
        self.run.log({**summary, **media})


class Wandb(Settings):
    """Where runs are recorded. Only `mode="online"` sends anything."""

    mode: Literal["offline", "online", "disabled", "dryrun"] = "offline"
    project: str = "deepclust"
    entity: str | None = None

    @classmethod
    def from_environment(cls) -> Self:
        """Return the settings that WANDB_MODE and WANDB_PROJECT give."""
        named = {"mode": "WANDB_MODE", "project": "WANDB_PROJECT"}
        return cls().set_params(**{name: os.environ[key] for name, key in named.items() if key in os.environ})


@contextmanager
def tracking(
    logger: Wandb | None, folder: Path, config: dict[str, Any], group: str | None = None
) -> Iterator[Tracker]:
    """Open a run in `folder`, and close it however the block ends."""
    if logger is None or logger.check().mode == "disabled":
        yield Tracker()
        return
    if printable_name(str(folder.resolve())) != str(folder.resolve()):
        watcher().note("Going on without W&B, which cannot write to a folder whose name is not UTF-8.")
        yield Tracker()
        return
    online = logger.mode == "online"
    with _confined(folder, online=online):
        import wandb

        # Left to itself, wandb would ask for a key and wait for ever.
        if online and not _has_key():
            raise InputError(
                "W&B is set to online, but has no API key. Run `wandb login`, or use logger.mode=offline."
            )
        run = wandb.init(
            dir=folder,
            mode="online" if online else "offline",
            project=logger.project,
            entity=logger.entity,
            name=folder.resolve().name,
            group=group,
            config=_without_folders(config),
            settings=wandb.Settings(**_DISCREET),
        )
        exit_code = 1
        try:  # Not `with run`, which prints a traceback for every error that passes.
            yield _WandbTracker(run)
            exit_code = 0
        finally:
            run.finish(exit_code)


@contextmanager
def _confined(folder: Path, *, online: bool) -> Iterator[None]:
    """Keep W&B's helper process inside `folder`, then delete its logs, which are full of absolute paths."""
    scratch = (folder / "wandb" / ".scratch").resolve()
    environment = {"WANDB_ERROR_REPORTING": "false", "WANDB_MODE": "online" if online else "offline"}
    environment |= {"WANDB_CACHE_DIR": str(scratch), "WANDB_DATA_DIR": str(scratch)}
    with _environment({"WANDB_SILENT": "true"} | os.environ | environment):
        import wandb

        try:
            yield
        finally:
            wandb.teardown()
            for path in [scratch, *folder.glob("wandb/*run-*/logs")]:
                remove(path)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables inside the block. Afterwards those that W&B has set are gone, too."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _without_folders(value: Any) -> Any:
    """Return settings with each absolute path cut down to its last name."""
    if isinstance(value, dict):
        return {key: _without_folders(each) for key, each in value.items()}
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def _has_key() -> bool:
    import wandb

    if any(os.environ.get(name) for name in ("WANDB_API_KEY", "WANDB_IDENTITY_TOKEN_FILE")):
        return True
    server = urlsplit(wandb.setup().settings.base_url).netloc  # `wandb login` files the key with the port.
    for path in [os.environ["NETRC"]] if os.environ.get("NETRC") else ["~/.netrc", "~/_netrc"]:
        with suppress(OSError, netrc.NetrcParseError):
            return netrc.netrc(Path(path).expanduser()).authenticators(server) is not None
    return False
