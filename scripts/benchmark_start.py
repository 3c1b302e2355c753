"""Time `deepclust cluster` on a table of 5,000 rows, from start to report, against a plain script.

The two take turns, each in a new process. numba gets an empty cache, as on a fresh install.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_blobs

TURNS = 3
PLAIN = """
import matplotlib.pyplot as plt, pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
X = pd.read_csv("table.csv")
plt.plot(range(2, 13), [silhouette_score(X, KMeans(k, random_state=0).fit_predict(X)) for k in range(2, 13)])
plt.savefig("plot.png")
"""
COMMANDS = {
    "plain script": [sys.executable, "-c", PLAIN],
    "deepclust": [Path(sys.executable).with_name("deepclust"), "cluster", "table.csv"],
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(make_blobs(5_000, 16, centers=6, cluster_std=4, random_state=0)[0])
        table.add_prefix("x").to_csv(Path(folder, "table.csv"), index=False, float_format="%.4f")
        seconds = {name: [] for name in COMMANDS}
        for turn in range(TURNS):
            for name, command in COMMANDS.items():
                start, environment = (
                    time.perf_counter(),
                    os.environ | {"NUMBA_CACHE_DIR": f"{folder}/numba{turn}"},
                )
                subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
                seconds[name].append(time.perf_counter() - start)
    plain, ours = map(statistics.median, seconds.values())
    print(f"plain script {plain:.1f} s, deepclust {ours:.1f} s, ratio {ours / plain:.2f}")
