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
    """Time each recording, after first runs have compiled the code for one channel and for several."""
    recordings = dict(np.load(source))
    for has_one_channel in (True, False):
        alike = [each for each in recordings.values() if (each.squeeze().ndim == 1) == has_one_channel]
        if alike:
            states(min(alike, key=len))
    found = {}
    for name, readings in recordings.items():
        start = time.process_time()
        found[name] = states(readings)
        found[f"{name} seconds"] = np.array(time.process_time() - start)
    np.savez(target, **found)


if __name__ == "__main__":
    main(*sys.argv[1:])
