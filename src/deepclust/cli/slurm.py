"""Sweeps under Hydra's submitit launcher."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from deepclust.errors import DeepclustError


@contextmanager
def waiting_for_every_job() -> Iterator[None]:
    """Let no killed job end the sweep. The launcher stops at the first, while the others still run."""
    if find_spec("submitit") is None:
        yield
        return
    from submitit.core.core import Executor
    from submitit.core.utils import UncompletedJobError

    submit = Executor.map_array

    def submit_and_wait(*arguments: Any) -> Any:
        jobs = submit(*arguments)
        lost = []
        for job in jobs:
            try:
                job.results()
            except UncompletedJobError:
                lost.append(job)
        if lost:
            raise DeepclustError(
                f"{len(lost)} job(s) were killed or never ran; see {lost[0].paths.stderr}. "
                "The same command runs them again."
            )
        return jobs

    # Hydra's launcher makes its own executor, and has no hook between submitting and collecting.
    Executor.map_array = submit_and_wait  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        Executor.map_array = submit  # type: ignore[method-assign]
