"""Running a fit's steps, each with its own seed, timing and cache entry."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from deepclust.progress import watcher
from deepclust.storage.cache import StageCache
from deepclust.storage.fingerprint import derive_seed
from deepclust.training.trainer import Context, Trainer


class Runner:
    """Runs the steps, and keeps the record: `seconds`, which were `cached`, and the training `curves`."""

    def __init__(self, seed: int, trainer: Trainer) -> None:
        self._seed, self.trainer, self.cache = seed, trainer, StageCache(None)
        self.seconds: dict[str, float] = {}
        self.cached: list[str] = []
        self.curves: dict[str, Any] = {}

    def use_cache(self, folder: str | Path | None, values: Any) -> None:
        """Keep the later steps in this folder, under the data and what else decides their results."""
        limits = self.trainer.max_steps, self.trainer.max_epochs
        path = Path(folder).expanduser() if folder else None
        self.cache = StageCache(path, values, limits)

    def seed(self, name: str) -> int:
        """Return a step's own seed."""
        return derive_seed(self._seed, name)

    def run(
        self, name: str, key: Any, fit: Callable[[Context], tuple[Any, Any]], *, seeded: bool = True
    ) -> Any:
        """Return a fitted stage and its output, from `fit` or from the cache. They depend on `key`.

        The hardware is asked for only now, as the plan's stages have by then imported torch if they need it.
        """
        seed = self.seed(name)
        with self.timed(name):
            (stage, output), reused = self.cache.fetch(
                name,
                [key, seed if seeded else None, self.trainer.hardware()],
                lambda folder: fit(Context(seed=seed, trainer=self.trainer, checkpoints=folder)),
            )
        self.curves |= (curves := getattr(stage, "curves_", {}))
        if reused:
            self.cached.append(name)
            for phase, curve in curves.items():  # Replayed, so that every run's log has its curves.
                for point in curve:
                    watcher().curve(phase, point["step"], {k: v for k, v in point.items() if k != "step"})
        return stage, output

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        """Announce a step, and time it."""
        watcher().stage(name)
        start = time.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - start
