"""Runs CLaP, in an environment of its own: `claspy` needs older libraries than deepclust does.

It takes an .npz of recordings, and writes another with each one's states and CPU seconds.
"""

import sys
import time

import numpy as np
from claspy.state_detection import AgglomerativeCLaPDetection


def states(readings: np.ndarray) -> np.ndarray:
    """Return a state for each reading, under CLaP's defaults but on one thread."""
    return AgglomerativeCLaPDetection(n_jobs=1).fit_predict(readings.squeeze())


def main(source: str, target: str) -> None:
    """Time each recording, after a first run has compiled the code."""
    recordings = dict(np.load(source))
    states(next(iter(recordings.values())))
    found = {}
    for name, readings in recordings.items():
        start = time.process_time()
        found[name] = states(readings)
        found[f"{name} seconds"] = np.array(time.process_time() - start)
    np.savez(target, **found)


if __name__ == "__main__":
    main(*sys.argv[1:])
