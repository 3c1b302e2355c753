"""Running a fit's steps, each with its own seed, timing and cache entry."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from deepclust.progress import watcher
from deepclust.storage.cache import StageCache
from deepclust.storage.fingerprint import derive_seed
from deepclust.training.trainer import Context, Hardware, Trainer

if TYPE_CHECKING:
    from deepclust.training.phase import Curve

FittedStage = TypeVar("FittedStage")
Output = TypeVar("Output")


class Runner:
    """Runs the steps, and keeps the record: `seconds`, which were `cached`, and the training `curves`.

    Attributes
    ----------
    hardware
        Where the steps run. It is set anew once the plan shows whether any of them needs torch.
    """

    def __init__(self, seed: int, trainer: Trainer, encoder_seed: int | None = None) -> None:
        self._seed = seed
        self._encoder_seed = seed if encoder_seed is None else encoder_seed
        self._start = time.perf_counter()
        self._seconds_saved = 0.0
        self._cache = StageCache(None)
        self._announced = ""
        self.trainer = trainer
        self.hardware = Hardware(trainer, uses_torch=False)
        self.seconds: dict[str, float] = {}
        self.cached: list[str] = []
        self.curves: dict[str, Curve] = {}

    def use_cache(self, folder: str | Path | None, data: object) -> None:
        """Keep the later steps in this folder, under the data and the limits on training."""
        path = Path(folder).expanduser() if folder else None
        self._cache = StageCache(path, data, self.trainer.max_steps, self.trainer.max_epochs)

    def seed(self, name: str) -> int:
        """Return a step's own seed."""
        return derive_seed(self._encoder_seed if name == "encoder" else self._seed, name)

    def seconds_without_cache(self) -> float:
        """Return the seconds so far, with each reused stage counted at the time that it took to fit."""
        return time.perf_counter() - self._start + self._seconds_saved

    def run(
        self,
        name: str,
        key: object,
        fit: Callable[[Context], tuple[FittedStage, Output]],
        *,
        seeded: bool = True,
    ) -> tuple[FittedStage, Output]:
        """Return a fitted stage and its output, from `fit` or from the cache. They depend on `key`."""
        seed = self.seed(name)

        def compute(checkpoints: Path | None) -> tuple[FittedStage, Output, float]:
            began = time.perf_counter()
            stage, output = fit(Context(seed=seed, trainer=self.trainer, checkpoints=checkpoints))
            return stage, output, time.perf_counter() - began

        start = time.perf_counter()
        with self.timed(name):
            full_key = [key, seed if seeded else None, self.hardware.summary()]
            (stage, output, seconds_to_fit), was_cached = self._cache.fetch(name, full_key, compute)
        self._seconds_saved += seconds_to_fit - (time.perf_counter() - start)
        curves = getattr(stage, "curves_", {})
        self.curves |= curves
        if was_cached:
            self.cached.append(name)
            _replay(curves)
        return stage, output

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        """Announce a step, unless it merely goes on, and time it."""
        if name != self._announced:
            watcher().stage(name)
            self._announced = name
        start = time.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - start


def _replay(curves: "dict[str, Curve]") -> None:
    """Report a cached stage's curves again, so that every run's log has them."""
    for phase, curve in curves.items():
        for point in curve:
            losses = {name: value for name, value in point.items() if name != "step"}
            watcher().curve(phase, int(point["step"]), losses)
