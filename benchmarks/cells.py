"""From a suite's measurements to the cells of a table."""

import pandas as pd

from benchmarks.records import load

Table = list[list[str]]

MISSING = "not measured"
SET_TITLES = {
    "mnist": "MNIST",
    "mnist_test": "MNIST-test",
    "usps": "USPS",
    "fashion_mnist": "Fashion-MNIST",
    "pendigits": "pendigits",
    "photos": "CIFAR-10 photos",
}


def select(suite: str, **wanted: str) -> pd.DataFrame:
    """Return those of a suite's measurements that have these values in these columns."""
    lines = load(suite)
    for column, value in wanted.items():
        lines = lines[lines[column] == value]
    return lines


def over_seeds(lines: pd.DataFrame) -> str:
    """Return the mean and the standard deviation, over seeds, of the mean over the sets."""
    by_seed = lines.groupby("seed")["value"].mean()
    if by_seed.empty:
        return MISSING
    return f"{by_seed.mean():.3f} ± {by_seed.std():.3f}" if len(by_seed) > 1 else f"{by_seed.mean():.3f}"
