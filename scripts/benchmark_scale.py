"""Time `deepclust cluster` on made-up tables, each against one with a tenth of the rows.

    python scripts/benchmark_scale.py [numbers] [mixed]

Each run is a new process with an empty cache, and includes reading the file and writing the report.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs


def numbers(n_rows: int, folder: Path) -> list[str]:
    """Write ten blobs in 50 columns."""
    np.save(folder / "rows.npy", make_blobs(n_rows, 50, centers=10, random_state=0)[0].astype(np.float32))
    return ["rows.npy", "-k", "10"]


def mixed(n_rows: int, folder: Path) -> list[str]:
    """Write five segments in 20 columns: numbers, amounts, categories, a date, an ID and free text."""
    rng = np.random.default_rng(0)
    values, segment = make_blobs(n_rows, 12, centers=5, center_box=(-4, 4), random_state=0)
    table = pd.DataFrame(np.hstack([values[:, :8], np.exp(values[:, 8:] / 2 + 4)]).round(2)).add_prefix("x")
    table = table.mask(rng.random(table.shape) < 0.02)
    for count in (2, 3, 5, 12, 300):
        table[f"one of {count}"] = [f"kind {each}" for each in rng.integers(count, size=n_rows)]
    table["since"] = np.datetime64("2020-01-01") + rng.integers(1_500, size=n_rows)
    table["customer"] = [f"C{row:07d}" for row in range(n_rows)]
    table["remark"] = [f"order {each} came in by post" for each in rng.integers(10**6, size=n_rows)]
    table.assign(segment=segment).to_csv(folder / "rows.csv", index=False)
    return ["rows.csv", "-k", "auto", "--labels", "segment"]


def measure(write, n_rows: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        command = [Path(sys.executable).with_name("deepclust"), "cluster", *write(n_rows, Path(name))]
        start, environment = time.perf_counter(), os.environ | {"DEEPCLUST_CACHE": f"{name}/cache"}
        process = subprocess.Popen(
            [*command, "--out", "out"], cwd=name, env=environment, stdout=subprocess.DEVNULL
        )
        usage, seconds = os.wait4(process.pid, 0)[2], time.perf_counter() - start
        result = json.loads(Path(name, "out", "result.json").read_text())
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    found = f"{result['n_clusters']} clusters, ARI {result['metrics'].get('ari', float('nan')):.3f}"
    print(
        f"{write.__name__}, {n_rows:,} rows: {seconds:.0f} s, {gigabytes:.1f} GB, {found}", result["seconds"]
    )
    return seconds


def main() -> None:
    tables = {"numbers": (numbers, 100_000), "mixed": (mixed, 50_000)}
    for name in sys.argv[1:] or tables:
        write, n_rows = tables[name]
        small, large = measure(write, n_rows), measure(write, 10 * n_rows)
        print(f"{name}: ten times the rows took {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
