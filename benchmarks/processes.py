"""Timing a whole command."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from deepclust.errors import DeepclustError

DEEPCLUST = str(Path(sys.executable).with_name("deepclust"))
BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1_024
"""The unit in which the system reports a peak of memory."""


def measure(command: Sequence[str], folder: Path) -> dict[str, float]:
    """Run a command in `folder`, with an empty stage cache, and return its seconds and its peak of memory.

    That peak is at least this process's own, which a child inherits.
    """
    environment = os.environ | {"DEEPCLUST_CACHE": str(folder / "cache")}
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise DeepclustError(f"This command failed: {' '.join(command)}")
    return {"seconds": time.perf_counter() - start, "gigabytes": usage.ru_maxrss * BYTES_A_UNIT / 1e9}
