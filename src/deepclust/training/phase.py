"""What every training phase shares: batches cut from one tensor, a schedule in steps, and checkpoints."""

import itertools
import math
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException
from torch import Tensor

from deepclust.errors import TrainingError
from deepclust.nn.devices import deterministic_kernels, random_state, seed_torch, set_random_state
from deepclust.progress import silenced, watcher
from deepclust.storage.files import replacing
from deepclust.training.trainer import Context

Optimiser = Literal["adam", "adamw", "sgd"]
Decay = Literal["none", "one_cycle", "step", "gradual"]
Curve = list[dict[str, float]]
POINTS_PER_CURVE, MAX_STEPS_A_POINT = 100, 100
EVALUATED_ROWS = 512


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How long a phase trains, and with what.

    "step" decay takes a tenth every 20,000 steps, as DEC does. "gradual" takes 0.9 every ten epochs, down to
    a tenth, as VaDE does.
    """

    steps: int
    batch_size: int
    learning_rate: float
    optimiser: Optimiser = "adam"
    decay: Decay = "none"
    mixed_precision: bool = False


class Phase(pl.LightningModule):
    """A phase of training over rows held on the device. Subclasses supply `losses`.

    A step's batch depends on the seed and the step's number alone, so that a run that goes on from
    a checkpoint ends exactly where an unbroken one would.
    """

    rows: Tensor
    observed: Tensor | None

    def __init__(self, name: str, values: np.ndarray, schedule: Schedule, context: Context) -> None:
        super().__init__()
        self.name = name
        self.schedule = schedule
        self.context = context
        self.steps_per_epoch = math.ceil(len(values) / schedule.batch_size)
        self.steps = context.trainer.limit(schedule.steps, self.steps_per_epoch)
        self.mixed_precision = schedule.mixed_precision and context.trainer.bfloat16
        observed = torch.from_numpy(~np.ma.getmaskarray(values)) if np.ma.is_masked(values) else None
        self.register_buffer("rows", torch.from_numpy(np.asarray(values)), persistent=False)
        self.register_buffer("observed", observed, persistent=False)
        self.curve: Curve = []
        self._order = (-1, torch.empty(0))
        self._recent: list[dict[str, Tensor]] = []
        self._saved_at = time.monotonic()

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        """Return "loss", and any parts of it worth a curve, for the rows at the positions `batch`."""
        raise NotImplementedError

    def autocast(self) -> torch.autocast:
        """Return the context in which to call a network. Distances and losses stay outside it."""
        return torch.autocast("cpu", dtype=torch.bfloat16, enabled=self.mixed_precision)

    def batch_at(self, step: int) -> Tensor:
        """Return a step's positions. An epoch's last batch is filled from its first, so none is short."""
        epoch, batch = divmod(step, self.steps_per_epoch)
        size = min(self.schedule.batch_size, len(self.rows))
        if self._order[0] != epoch:
            order = np.random.default_rng([self.context.seed, epoch]).permutation(len(self.rows))
            self._order = epoch, torch.from_numpy(np.concatenate([order, order[:size]])).to(self.device)
        return self._order[1][batch * size : (batch + 1) * size]

    @torch.no_grad()
    def over_all_rows(self, network: torch.nn.Module) -> Tensor:
        """Return the network's output for every row, in evaluation mode."""
        network.eval()
        with self.autocast():
            outputs = torch.cat([network(rows).float() for rows in self.rows.split(EVALUATED_ROWS)])
        network.train()
        return outputs

    def train_dataloader(self) -> Iterator[int]:
        return itertools.count()

    def training_step(self, _: int) -> Tensor:
        losses = self.losses(self.batch_at(self.global_step))
        self._recent.append({name: value.detach() for name, value in losses.items()})
        return losses["loss"]

    def on_train_batch_end(self, *_: Any) -> None:
        due = time.monotonic() - self._saved_at >= self.context.trainer.checkpoint_seconds
        if (
            len(self._recent) >= min(self.steps / POINTS_PER_CURVE, MAX_STEPS_A_POINT)
            or self.global_step == self.steps
        ):
            self._record()
            if due and self.checkpoint:
                # A full disk costs the checkpoint, not the run. torch reports it as a RuntimeError.
                with suppress(OSError, RuntimeError), replacing(self.checkpoint) as temporary:
                    self.trainer.save_checkpoint(temporary, weights_only=False)
                self._saved_at = time.monotonic()

    def _record(self) -> None:
        means = {
            name: torch.stack([each[name] for each in self._recent]).mean().item() for name in self._recent[0]
        }
        self._recent.clear()
        if not math.isfinite(means["loss"]):
            raise TrainingError(
                f"The {self.name} loss became NaN or infinite by step {self.global_step}. "
                "Lower the learning rate, or scale the data."
            )
        self.curve.append({"step": self.global_step, **means})
        watcher().curve(self.name, self.global_step, means)
        watcher().advance(self.global_step, self.steps)

    def configure_optimizers(self) -> Any:
        rate, optimiser = self.schedule.learning_rate, self.schedule.optimiser
        solver: torch.optim.Optimizer
        if optimiser == "sgd":
            solver = torch.optim.SGD(self.parameters(), rate, momentum=0.9, fused=True)
        else:
            adam = torch.optim.Adam if optimiser == "adam" else torch.optim.AdamW
            solver = adam(self.parameters(), rate, fused=True)
        decay: torch.optim.lr_scheduler.LRScheduler
        if self.schedule.decay == "one_cycle":
            decay = torch.optim.lr_scheduler.OneCycleLR(solver, rate, total_steps=self.steps + 1)
        elif self.schedule.decay == "step":
            decay = torch.optim.lr_scheduler.StepLR(solver, 20_000, gamma=0.1)
        elif self.schedule.decay == "gradual":
            period = 10 * self.steps_per_epoch
            decay = torch.optim.lr_scheduler.LambdaLR(solver, lambda step: max(0.9 ** (step // period), 0.1))
        else:
            return solver
        return {"optimizer": solver, "lr_scheduler": {"scheduler": decay, "interval": "step"}}

    @property
    def checkpoint(self) -> Path | None:
        """Where this phase keeps its latest state, if anywhere."""
        return self.context.checkpoints / f"{self.name}.ckpt" if self.context.checkpoints else None

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint.update(curve=self.curve, random=random_state(self.device))

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.curve = checkpoint["curve"]
        self._random = checkpoint["random"]
        watcher().note(f"Resuming {self.name} from its checkpoint at step {checkpoint['global_step']}.")

    def on_train_start(self) -> None:
        seed_torch(self.context.seed, self.device)
        if self.global_step:
            set_random_state(self._random, self.device)

    def fit(self) -> Curve:
        """Train to the end, from the last checkpoint if there is one, and return the curve."""
        # Under Slurm, Lightning resumes from any hpc_ckpt_* in its root folder, so it gets an empty one.
        with (
            deterministic_kernels(),
            _quiet_lightning(),
            _ordinary_signals(),
            tempfile.TemporaryDirectory() as root,
        ):
            pl.Trainer(
                accelerator=self.context.trainer.device.type,
                devices=1,
                default_root_dir=root,
                max_steps=self.steps,
                barebones=True,
                plugins=[LightningEnvironment()],  # One process, even inside a Slurm job.
            ).fit(self.train(), ckpt_path=_if_readable(self.checkpoint), weights_only=True)
        self.cpu()
        return self.curve


def _if_readable(checkpoint: Path | None) -> Path | None:
    if checkpoint is None or not checkpoint.exists():
        return None
    try:
        torch.load(checkpoint, map_location="cpu", weights_only=True)
    except Exception:  # Damage shows as many kinds of error, and the cure is the same: start again.
        return None
    return checkpoint


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    with warnings.catch_warnings(), silenced("pytorch_lightning", "lightning_fabric"):
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        yield


@contextmanager
def _ordinary_signals() -> Iterator[None]:
    """Lightning answers Ctrl-C by ending the caller's program, and SIGTERM by ending it as a success."""
    try:
        yield
    except SIGTERMException:
        sys.exit(128 + signal.SIGTERM)
    except SystemExit as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
