"""How the time and the memory of `deepclust cluster` grow with its input."""

import json
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.processes import DEEPCLUST, measure
from benchmarks.records import Options, Run

LONG = (500_000, 5_000_000)
PAIRS: dict[str, tuple[Callable[[Path, int], Path], tuple[int, int], str]] = {
    "npy": (partial(inputs.numbers, suffix="npy"), LONG, "rows of an .npy"),
    "parquet": (partial(inputs.numbers, suffix="parquet"), LONG, "rows of Parquet"),
    "csv": (inputs.numbers, LONG, "rows of a CSV"),
    "wide": (inputs.wide, (200, 2_000), "columns of a CSV"),
    "keys": (inputs.many_keys, (4_000, 40_000), "JSON records, with as many keys"),
    "formatted": (inputs.formatted_workbook, (100_000, 1_000_000), "empty rows above a formatted cell"),
    "picture": (inputs.inline_picture, (200_000, 2_000_000), "characters of a picture in a text"),
    "log": (inputs.purchases, LONG, "lines of a log"),
    "recording": (inputs.recording, (320_000, 3_200_000), "readings of a recording"),
}
"""Each case's writer, its two sizes, and what they count."""
FLAGS = {"log": ["--per", "customer"], "recording": ["--time", "t"]}


def scale(options: Options) -> Iterator[Run]:
    """Time and peak memory of the whole command, on an input and on one ten times as large."""
    for name in filter(options.wants, PAIRS):
        write, sizes, _ = PAIRS[name]
        for variant, size in zip(("small", "large"), sizes, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                with ProcessPoolExecutor(1) as writer:  # Writing here would raise the peak that is inherited.
                    path = writer.submit(write, Path(folder), size).result()
                values = measure(
                    [DEEPCLUST, "cluster", path.name, *FLAGS.get(name, []), "--out", "result"], Path(folder)
                )
                n_clusters = json.loads(Path(folder, "result", "result.json").read_text())["n_clusters"]
            yield Run(name, "cluster", values | {"clusters": n_clusters}, variant)
