"""Where and how precisely networks train. torch takes seconds to import, so it is imported only
to run one.
"""

import functools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, TypedDict

from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

from deepclust.errors import InputError
from deepclust.settings import Count, NonNegative, Settings

if TYPE_CHECKING:
    import torch

Device: TypeAlias = "torch.device | str"


@functools.cache
def _is_available(device_type: str) -> bool:
    if device_type == "cpu":
        return True
    import torch

    return bool(getattr(torch, device_type).is_available())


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
        for it, which is about twice as fast. They predict in float32. On such a CPU, large pretrained
        networks run in bfloat16 throughout, and the model keeps to that.
    threads
        The CPU threads that a job may use; by default, what torch takes.
    max_steps, max_epochs
        Shorten every phase, for a quick trial.
    checkpoint_seconds
        How often a phase saves its state, where there is a cache to save it in.
    """

    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"] = "auto"
    devices: object = 1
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
        if not self._is_usable:
            raise InputError(f"trainer.accelerator is {self.accelerator!r}, but torch finds no such device.")
        return self

    @property
    def _device_type(self) -> str:
        if self.accelerator == "auto":
            return "cuda" if _is_available("cuda") else "cpu"
        return "cuda" if self.accelerator == "gpu" else self.accelerator

    @property
    def _is_usable(self) -> bool:
        return self.accelerator == "auto" or _is_available(self._device_type)

    @property
    def device(self) -> "torch.device":
        """The device that networks run on."""
        import torch

        return torch.device(self._device_type)

    def on_this_machine(self) -> Self:
        """Return these settings, for the CPU if this machine lacks their accelerator."""
        return self if self._is_usable else clone(self).set_params(accelerator="cpu")

    @property
    def bfloat16(self) -> bool:
        """Whether to train in mixed precision. Without the instructions it is many times slower."""
        import torch

        return (
            self.precision == "auto" and self._device_type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        )

    def limit(self, steps: int, steps_per_epoch: int) -> int:
        """Return a phase's length after `max_steps` and `max_epochs`."""
        return min(steps, self.max_steps or steps, (self.max_epochs or steps) * steps_per_epoch)


class HardwareSummary(TypedDict):
    """What must match, besides the seed, for two runs to give the same labels."""

    device: str
    threads: int
    bfloat16: bool


@dataclass(frozen=True)
class Hardware:
    """Where some work runs.

    Parameters
    ----------
    trainer
        The user's settings.
    uses_torch
        Whether the work runs a network. If it does not, it stays on the CPU, and torch is not imported.
    """

    trainer: Trainer
    uses_torch: bool

    @property
    def device(self) -> Device:
        """The device to hand to the stages."""
        return self.trainer.device if self.uses_torch else "cpu"

    def summary(self) -> HardwareSummary:
        """Return the device, the number of threads and the precision."""
        if not self.uses_torch:
            threads = self.trainer.threads or max(
                (pool["num_threads"] for pool in threadpool_info()), default=1
            )
            return HardwareSummary(device="cpu", threads=threads, bfloat16=False)
        import torch

        threads = self.trainer.threads or torch.get_num_threads()
        return HardwareSummary(
            device=self.trainer.device.type, threads=threads, bfloat16=self.trainer.bfloat16
        )

    @contextmanager
    def confined(self) -> Iterator[None]:
        """Inside the block, keep to the trainer's threads and to deterministic kernels.

        Afterwards the caller's settings and random numbers are as they were.
        """
        with ExitStack() as stack:
            if self.trainer.threads is not None:
                stack.enter_context(_limited_threads(self.trainer.threads))
            if self.uses_torch:
                from deepclust.nn import devices

                if self.trainer.threads is not None:
                    stack.enter_context(devices.limited_threads(self.trainer.threads))
                stack.enter_context(devices.forked_random_state(self.device))
                stack.enter_context(devices.deterministic_kernels())
            yield


@contextmanager
def _limited_threads(count: int) -> Iterator[None]:
    """Hold BLAS, OpenMP and numba to so many threads."""
    import numba

    before = numba.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    try:
        with threadpool_limits(count):
            yield
    finally:
        numba.set_num_threads(before)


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
