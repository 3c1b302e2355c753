"""Measure the time and peak memory of whole commands, in pairs.

    python scripts/benchmark_cost.py [mnist] [npy] [parquet] [csv] [mixed] [wide] [picture] [formatted] [keys]

"mnist" holds model=auto against model=n2d, and "wide" a CSV against the same array. "picture" holds
texts with an inline picture against those with a tenth of it, and "formatted" a workbook with a formatted
cell far below its table against one without. The others hold a made-up table against one with a tenth of the
rows.
 Each run is a new process with an empty cache, and leaves
its result in outputs/benchmarks/.
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet
from sklearn.datasets import make_blobs


def numbers(suffix: str, n_rows: int, folder: Path) -> list[str]:
    """Write seven groups in 30 columns, sorted by group. The last has one row in 200."""
    rng, rare = np.random.default_rng(0), n_rows // 200
    groups = np.r_[np.arange(n_rows - rare) * 6 // (n_rows - rare), np.full(rare, 6)]
    values = rng.normal(0, 2, (7, 30)).astype(np.float32)[groups] + rng.standard_normal(
        (n_rows, 30), np.float32
    )
    table = pa.table({f"x{column}": values[:, column].round(3) for column in range(30)})
    if suffix == "npy":
        np.save(folder / "rows.npy", values)
    else:
        (csv.write_csv if suffix == "csv" else parquet.write_table)(table, folder / f"rows.{suffix}")
    return ["cluster", f"rows.{suffix}"]


def wide(suffix: str, folder: Path) -> list[str]:
    """Write three groups in 100 rows of 2,000 columns."""
    np.save(folder / "rows.npy", values := make_blobs(100, 2_000, random_state=0)[0].round(3))
    pd.DataFrame(values).add_prefix("gene").to_csv(folder / "rows.csv", index=False)
    return ["cluster", f"rows.{suffix}"]


def mnist(model: str, folder: Path) -> list[str]:
    return ["train", f"model={model}", "data=mnist"]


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


def picture(length: int, folder: Path) -> list[str]:
    """Write short texts, and one that holds a picture of so many characters."""
    encoded = base64.b64encode(np.random.default_rng(0).bytes(length * 3 // 4)).decode()
    texts = [f"The {thing} number {n} came late" for n in range(30) for thing in ("parcel", "refund")]
    (folder / "texts.txt").write_text("\n".join([*texts, f"See ![](data:image/png;base64,{encoded})"]))
    return ["cluster", "texts.txt", "-k", "2"]


def formatted(last_row: int, folder: Path) -> list[str]:
    """Write a workbook of 300 rows, with an empty cell in bold on this row."""
    book = openpyxl.Workbook()
    for row in [["x", "y"], *make_blobs(300, random_state=0)[0].tolist()]:
        book.active.append(row)
    book.active.cell(last_row, 26).font = openpyxl.styles.Font(bold=True)
    book.save(folder / "rows.xlsx")
    return ["cluster", "rows.xlsx", "--join"]


def keys(n_rows: int, folder: Path) -> list[str]:
    """Write JSON Lines whose inner keys are as many as its rows."""
    values, products = (
        make_blobs(n_rows, random_state=0)[0],
        np.random.default_rng(0).integers(n_rows, size=n_rows),
    )
    records = (
        {"x": x, "y": y, "items": {f"sku{n}": 1}} for (x, y), n in zip(values.tolist(), products, strict=True)
    )
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, records)))
    return ["cluster", "rows.jsonl"]


def measure(name: str, arguments: Callable[[Path], list[str]]) -> np.ndarray:
    out = Path("outputs", "benchmarks", name).resolve()
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as writer:  # A child inherits its parent's peak of memory.
            command = [
                Path(sys.executable).with_name("deepclust"),
                *writer.submit(arguments, Path(folder)).result(),
            ]
        command += [f"hydra.run.dir={out}"] if "train" in command else ["--out", out, "--overwrite"]
        start, environment = time.perf_counter(), os.environ | {"DEEPCLUST_CACHE": folder}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{name} failed.")
    result = json.loads((out / "result.json").read_text())
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    found = f"clusters of {result['cluster_sizes']}, ACC {result['metrics'].get('acc', float('nan')):.3f}"
    print(f"{name}: {seconds:.0f} s, {gigabytes:.2f} GB, {found}", result["seconds"], flush=True)
    return np.array([seconds, gigabytes])


PAIRS = {
    "mnist": {name: partial(mnist, name) for name in ("n2d", "auto")},
    **{
        end: {rows: partial(numbers, end, rows) for rows in (500_000, 5_000_000)}
        for end in ("npy", "parquet", "csv")
    },
    "wide": {end: partial(wide, end) for end in ("npy", "csv")},
    "mixed": {rows: partial(mixed, rows) for rows in (50_000, 500_000)},
    "picture": {length: partial(picture, length) for length in (200_000, 2_000_000)},
    "formatted": {row: partial(formatted, row) for row in (2, 1_000_000)},
    "keys": {rows: partial(keys, rows) for rows in (4_000, 40_000)},
}

if __name__ == "__main__":
    for pair in sys.argv[1:] or PAIRS:
        first, second = (measure(f"{pair}_{name}", arguments) for name, arguments in PAIRS[pair].items())
        print(
            "{}: the second took {:.2f} times the time, and {:.2f} times the memory".format(
                pair, *second / first
            )
        )
