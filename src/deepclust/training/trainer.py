"""Where and how precisely networks train."""

import functools
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, Self

from threadpoolctl import threadpool_info, threadpool_limits

from deepclust.errors import InputError
from deepclust.settings import Count, NonNegative, Settings


@functools.cache
def _available(device: str) -> bool:
    return getattr(import_module("torch"), device).is_available()


_in_use: ContextVar["Trainer | None"] = ContextVar("trainer", default=None)


def trainer_in_use() -> "Trainer":
    """Return the trainer of the model at work, for a kind of data that runs a network."""
    return _in_use.get() or Trainer()


class Trainer(Settings):
    """The hardware, and limits that hold for every training phase.

    Parameters
    ----------
    accelerator
        "auto" takes a CUDA GPU where there is one.
    devices
        Must be 1. Spread a sweep's jobs over several devices instead.
    precision
        "auto" trains dense and 2-D convolutional networks in mixed bfloat16 on a CPU that has instructions
        for it, which is about twice as fast. Prediction is always in float32.
    threads
        The CPU threads that a job may use; by default, what torch takes.
    max_steps, max_epochs
        Shorten every phase, for a quick trial.
    checkpoint_seconds
        How often a phase saves its state, where there is a cache to save it in.
    """

    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    devices: Any = 1
    precision: Literal["auto", 32] = "auto"
    threads: Count | None = None
    max_steps: Count | None = None
    max_epochs: Count | None = None
    checkpoint_seconds: NonNegative = 10.0

    def check(self) -> Self:
        super().check()
        if self.devices != 1:
            raise InputError(
                f"trainer.devices is {self.devices!r}, but a run trains on one device. "
                "Use a sweep to keep several busy."
            )
        if self._type != "cpu" and not _available(self._type):
            raise InputError(f"trainer.accelerator is {self.accelerator!r}, but torch finds no such device.")
        return self

    @property
    def _type(self) -> str:
        if (
            self.accelerator == "auto"
        ):  # Until something imports torch, which takes seconds, there is no network.
            return "cuda" if "torch" in sys.modules and _available("cuda") else "cpu"
        return "cuda" if self.accelerator == "gpu" else self.accelerator

    @property
    def device(self) -> Any:
        """The `torch.device` that networks run on, or its name if no stage uses torch."""
        return sys.modules["torch"].device(self._type) if "torch" in sys.modules else self._type

    @property
    def usable_device(self) -> Any:
        """The device for prediction: the same, or the CPU on a machine that lacks it."""
        return self.on_this_machine().device

    def on_this_machine(self) -> Self:
        """Return these settings, for the CPU if this machine lacks their accelerator."""
        is_usable = self._type == "cpu" or _available(self._type)
        return self if is_usable else replace(self, accelerator="cpu")  # type: ignore[type-var]

    @property
    def bfloat16(self) -> bool:
        """Whether to train in mixed precision. Without the instructions it is many times slower."""
        on_cpu = self.precision == "auto" and self._type == "cpu" and "torch" in sys.modules
        return on_cpu and sys.modules["torch"].cpu._is_avx512_bf16_supported()

    def hardware(self) -> dict[str, Any]:
        """Return what must match, besides the seed, for two runs to give the same labels."""
        pools = (pool["num_threads"] for pool in threadpool_info())
        usual = sys.modules["torch"].get_num_threads() if "torch" in sys.modules else max(pools, default=1)
        return {"device": self._type, "threads": self.threads or usual, "bfloat16": self.bfloat16}

    def limit(self, steps: int, steps_per_epoch: int) -> int:
        """Return a phase's length after `max_steps` and `max_epochs`."""
        return min(steps, self.max_steps or steps, (self.max_epochs or steps) * steps_per_epoch)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Be the `trainer_in_use` inside the block."""
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)

    @contextmanager
    def confined(self) -> Iterator[None]:
        """Inside the block, use `threads` and deterministic kernels, and spare the caller's
        random numbers.
        """
        with ExitStack() as stack:
            stack.enter_context(self._thread_budget())
            if "torch" in sys.modules:
                from deepclust.nn.devices import deterministic_kernels, forked_random_state

                stack.enter_context(forked_random_state(self.device))
                stack.enter_context(deterministic_kernels())
            yield

    @contextmanager
    def _thread_budget(self) -> Iterator[None]:
        if self.threads is None:
            yield
            return
        import numba
        import torch

        before = torch.get_num_threads(), numba.get_num_threads()
        with threadpool_limits(self.threads):
            torch.set_num_threads(self.threads)
            numba.set_num_threads(min(self.threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
            try:
                yield
            finally:
                torch.set_num_threads(before[0])
                numba.set_num_threads(before[1])


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a stage needs for one fit, beyond its own settings.

    Parameters
    ----------
    seed
        The stage's own seed.
    trainer
        Where it trains.
    checkpoints
        Where its checkpoints go, if anywhere.
    """

    seed: int = 0
    trainer: Trainer = field(default_factory=Trainer)
    checkpoints: Path | None = None
