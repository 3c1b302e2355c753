"""Score `auto` on windows of a smartwatch's six channels, by shape alone and as it is.

    pip install seglearn
    python scripts/benchmark_levels.py

The data is that of Burns, Leung, Hardisty, Whyne, Henry and McLachlin (2018): seven shoulder exercises.
"""

import numpy as np
from seglearn.datasets import load_watch
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster
from deepclust.stages.prepare import Prepare

MIN_SHARED = 128

if __name__ == "__main__":
    watch = load_watch()
    cut = [
        (recording[start : start + MIN_SHARED].T, exercise)
        for recording, exercise in zip(watch["X"], watch["y"], strict=True)
        for start in range(0, len(recording) - MIN_SHARED, MIN_SHARED)
    ]
    rows, truth = map(np.array, zip(*cut, strict=True))
    for normalise in ("series", "auto"):
        models = (
            AutoCluster(7, prepare=Prepare(normalise=normalise), random_state=seed) for seed in range(3)
        )
        scores = [adjusted_rand_score(truth, model.fit(rows).labels_) for model in models]
        print(f"normalise={normalise}: ARI {np.mean(scores):.3f} ± {np.std(scores, ddof=1):.3f}")
