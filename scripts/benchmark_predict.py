"""Time `predict` on one row, here and at another commit: python scripts/benchmark_predict.py ce48d46

The two take turns, each in a process of its own, with a saved model that it has loaded and used once.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import timeit

from commits import environment_of

TURNS = 2


def seconds_a_row() -> dict[str, float]:
    import numpy as np
    import pandas as pd
    from sklearn.datasets import load_digits

    from deepclust import DEC, N2D, AutoCluster, load
    from deepclust.training.trainer import Trainer

    digits, seconds = load_digits(), {}
    cases = {
        "n2d, 64 columns": (N2D, digits.data),
        "n2d, a DataFrame": (N2D, pd.DataFrame(digits.data)),
        "n2d, 1,024 columns": (N2D, np.kron(digits.data, np.ones(16))),
        "n2d, 32 x 32 images": (N2D, np.kron(digits.images[:, None], np.ones((4, 4)))),
        "dec, 64 columns": (DEC, digits.data),
        "auto, 8 x 8 images": (AutoCluster, digits.images[:, None]),
    }
    for name, (method, rows) in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            method(10, trainer=Trainer(max_steps=5), random_state=0).fit(rows).save(folder)
            model, new = load(folder), rows[:1] + 0.5
        seconds[name] = statistics.median(timeit.repeat(lambda: model.predict(new), number=1, repeat=21)[1:])  # noqa: B023
    return seconds


def main(commit: str) -> None:
    runs: dict[str | None, list[dict[str, float]]] = {commit: [], None: []}
    for _ in range(TURNS):
        for which, found in runs.items():
            with environment_of(which) as environment:
                found.append(json.loads(subprocess.check_output([sys.executable, __file__], env=environment)))
    for name in runs[None][0]:
        before, now = (1000 * statistics.median(run[name] for run in found) for found in runs.values())
        print(f"{name}: {before:.1f} ms at {commit}, {now:.1f} ms now, ratio {now / before:.3f}")


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else print(json.dumps(seconds_a_row()))
