"""Where a job's progress goes: to its log, to a tracker such as W&B, and on to whoever is watching."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from deepclust.progress import Watcher, watcher

log = logging.getLogger("deepclust")


class Tracker:
    """Records nothing. A subclass records a run's curves and its outcome."""

    def curve(self, phase: str, step: int, values: Mapping[str, float]) -> None:
        """Record a point on a phase's curves."""

    def finish(
        self, summary: Mapping[str, Any], pictures: list[Path], table: pd.DataFrame | None = None
    ) -> None:
        """Record the outcome."""


class Relay(Watcher):
    """Passes progress on to another watcher, and copies it to the log and to the `tracker`."""

    def __init__(self, onward: Watcher) -> None:
        self.onward = onward
        self.tracker = Tracker()

    def stage(self, name: str) -> None:
        log.info("Stage: %s", name)
        self.onward.stage(name)

    def advance(self, done: int, total: int) -> None:
        self.onward.advance(done, total)

    def note(self, text: str) -> None:
        log.info("%s", text)
        self.onward.note(text)

    def roles(self, lines: Sequence[tuple[str, ...]]) -> None:
        self.onward.roles(lines)

    def curve(self, phase: str, step: int, values: Mapping[str, float]) -> None:
        self.tracker.curve(phase, step, values)
        self.onward.curve(phase, step, values)


class _LogFile(logging.Handler):
    """The job's log. One that cannot be written costs a note, and not the run."""

    def __init__(self, path: Path, onward: Watcher) -> None:
        super().__init__()
        self.path = path
        self.onward = onward
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        try:
            with self.path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                print(self.format(record), file=file)
        except OSError as error:
            self.setLevel(logging.CRITICAL + 1)
            self.onward.note(f"Going on without {self.path}, which cannot be written: {error.strerror}.")


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    """Send our messages, and the libraries' warnings, to the job's log instead of the terminal."""
    handler = _LogFile(path.absolute(), watcher())
    log.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.root.removeHandler(handler)
