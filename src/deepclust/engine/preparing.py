"""The first step of a fit: from a kind's rows to scaled numbers."""

from pathlib import Path

import numpy as np

from deepclust.engine.runner import Runner
from deepclust.kinds import Kind
from deepclust.progress import watcher
from deepclust.rows import Rows
from deepclust.stages.prepare import Prepare


def prepare_rows(
    runner: Runner, kind: Kind, rows: Rows, prepare: Prepare, cache_dir: str | Path | None
) -> np.ndarray:
    """Fit the kind of data, and return the prepared rows. Later steps are cached under them.

    A costly kind's output is itself cached, so the key is then the rows as they were given.
    """
    with runner.timed("prepare"):
        kind.fit(rows, prepare)
        if kind.uses_torch and runner.trainer.bfloat16:
            kind.allow_bfloat16()
        watcher().roles(kind.describe())
        placed = kind.on(runner.hardware.device)
        if not kind.costly:
            values = placed.prepared(rows)
            runner.use_cache(cache_dir, values)
            return values
    runner.use_cache(cache_dir, [rows, vars(kind)])
    learned, values = runner.run("embed", None, lambda _: placed.fit_costly(rows), seeded=False)
    for name, value in (learned or {}).items():
        setattr(kind, name, value)
    return values
