"""Measure the time and peak memory of whole commands, in pairs.

    python scripts/benchmark_cost.py [mnist] [numbers] [mixed]

"mnist" holds model=auto against model=n2d. The others hold a made-up table against one with a tenth of the
rows. Each run is a new process with an empty cache, and leaves its result in outputs/benchmarks/.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs


def numbers(n_rows: int, folder: Path) -> list[str]:
    """Write ten blobs in 50 columns."""
    np.save(folder / "rows.npy", make_blobs(n_rows, 50, centers=10, random_state=0)[0].astype(np.float32))
    return ["cluster", "rows.npy", "-k", "10"]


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
    return ["cluster", "rows.csv", "-k", "auto", "--labels", "segment"]


def measure(name: str, arguments: Callable[[Path], list[str]]) -> float:
    out = Path("outputs", "benchmarks", name).resolve()
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("deepclust"), *arguments(Path(folder))]
        command += [f"hydra.run.dir={out}"] if "train" in command else ["--out", out, "--overwrite"]
        start, environment = time.perf_counter(), os.environ | {"DEEPCLUST_CACHE": folder}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{name} failed.")
    result = json.loads((out / "result.json").read_text())
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    found = f"{result['n_clusters']} clusters, ACC {result['metrics'].get('acc', float('nan')):.3f}"
    print(f"{name}: {seconds:.0f} s, {gigabytes:.1f} GB, {found}", result["seconds"], flush=True)
    return seconds


PAIRS = {
    "mnist": {
        name: lambda _, name=name: ["train", f"model={name}", "data=mnist"] for name in ("n2d", "auto")
    },
    "numbers": {rows: partial(numbers, rows) for rows in (100_000, 1_000_000)},
    "mixed": {rows: partial(mixed, rows) for rows in (50_000, 500_000)},
}

if __name__ == "__main__":
    for pair in sys.argv[1:] or PAIRS:
        first, second = (measure(f"{pair}_{name}", arguments) for name, arguments in PAIRS[pair].items())
        print(f"{pair}: the second took {second / first:.2f} times as long", flush=True)
