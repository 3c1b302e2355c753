"""What makes a result the same from one run to the next, on a CPU, a CUDA GPU or Apple's MPS.

Each of torch's switches is global, so each is put back afterwards.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

Device = torch.device | str
RandomState = tuple[Tensor, Tensor | None]
"""The state of the CPU's generator, and of an accelerator's if one is in use."""


def seed_torch(seed: int, device: Device) -> None:
    """Seed the generators of the CPU and of this device. `torch.manual_seed` would seed every device's."""
    torch.default_generator.manual_seed(seed)
    if (name := torch.device(device).type) != "cpu":
        getattr(torch, name).manual_seed(seed)


def random_state(device: Device) -> RandomState:
    """Return the state of the generators that `seed_torch` seeds."""
    name = torch.device(device).type
    return torch.get_rng_state(), None if name == "cpu" else getattr(torch, name).get_rng_state()


def set_random_state(state: RandomState, device: Device) -> None:
    """Put back what `random_state` returned."""
    cpu, accelerator = state
    torch.set_rng_state(cpu)
    if accelerator is not None:
        getattr(torch, torch.device(device).type).set_rng_state(accelerator)


@contextmanager
def forked_random_state(device: Device) -> Iterator[None]:
    """Leave the caller's random numbers as they were, whatever the block draws or seeds."""
    state = random_state(device)
    try:
        yield
    finally:
        set_random_state(state, device)


@contextmanager
def limited_threads(count: int) -> Iterator[None]:
    """Hold torch to so many threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _Switch:
    """A change to torch's settings that holds while any thread is inside it, and ends when the
    last leaves.
    """

    def __init__(self, turn_on: Callable[[], Callable[[], None]]) -> None:
        self._turn_on = turn_on
        self._lock = threading.Lock()
        self._n_inside = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._n_inside:
                self._put_back = self._turn_on()
            self._n_inside += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_inside -= 1
                if not self._n_inside:
                    self._put_back()


@_Switch
def deterministic_kernels() -> Callable[[], None]:
    """Ask for kernels that add up in a fixed order. An operation that has none warns, and still runs."""
    cudnn, memory = torch.backends.cudnn, torch.utils.deterministic
    before = cudnn.deterministic, cudnn.benchmark, memory.fill_uninitialized_memory  # type: ignore[attr-defined]
    mode = torch.get_deterministic_debug_mode()
    had_workspace = "CUBLAS_WORKSPACE_CONFIG" in os.environ
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # What cuBLAS needs to be deterministic.
    torch.set_deterministic_debug_mode(mode or "warn")
    cudnn.deterministic = True
    cudnn.benchmark = False
    memory.fill_uninitialized_memory = False  # type: ignore[attr-defined]

    def put_back() -> None:
        cudnn.deterministic, cudnn.benchmark, memory.fill_uninitialized_memory = before  # type: ignore[attr-defined]
        torch.set_deterministic_debug_mode(mode)
        if not had_workspace:
            os.environ.pop("CUBLAS_WORKSPACE_CONFIG", None)

    return put_back


@_Switch
def full_precision() -> Callable[[], None]:
    """Turn TF32 off, whose 10 bits would let a row's label depend on the GPU and on the kernel chosen."""
    cudnn = torch.backends.cudnn
    operations: list[Any] = [cudnn.conv, cudnn.rnn, torch.backends.cuda.matmul]  # type: ignore[attr-defined]
    before = [each.fp32_precision for each in operations]
    matmul_allows_tf32 = before[2] == "tf32"
    cudnn.allow_tf32 = False  # torch refuses to run if its older switches and its newer ones disagree.
    if matmul_allows_tf32:
        torch.backends.cuda.matmul.allow_tf32 = False
    for each in operations:
        each.fp32_precision = "ieee"

    def put_back() -> None:
        cudnn.allow_tf32 = before[0] == "tf32"
        if matmul_allows_tf32:
            torch.backends.cuda.matmul.allow_tf32 = True
        for each, precision in zip(operations, before, strict=True):
            each.fp32_precision = precision

    return put_back
