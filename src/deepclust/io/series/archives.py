"""The `.ts` and `.tsv` formats of the UCR and UEA archives."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.dataset import Dataset
from deepclust.io.decoding import suffix_of
from deepclust.io.series.panels import padded
from deepclust.rows import sample

Labelled = tuple[list[np.ndarray], list[str] | None]

MIN_STEPS, MAX_CLASSES, SURVEYED_ROWS = 12, 100, 200
MEAN_TOLERANCE, DEVIATION_TOLERANCE = 0.01, 0.1
"""How far a z-normalised series may be from a mean of 0 and a deviation of 1."""


def is_ucr_table(path: Path, dataset: Dataset) -> bool:
    """Say whether a table with no header has a class, and then a series, on each line.

    The file must be named as the archive's are, or be a `.tsv` whose rows are smooth or z-normalised.
    """
    frame = dataset.rows
    if not isinstance(frame, pd.DataFrame) or frame.shape[1] <= MIN_STEPS or path.is_dir():
        return False
    has_no_header = frame.columns.tolist() == [str(position) for position in range(frame.shape[1])]
    if not has_no_header or suffix_of(path) == ".npy" or any(dtype.kind != "f" for dtype in frame.dtypes[1:]):
        return False
    classes = pd.to_numeric(frame["0"], errors="coerce")
    if not (classes % 1 == 0).all() or classes.nunique() > MAX_CLASSES:
        return False
    if re.search(r"_(TRAIN|TEST)\b", path.name):
        return True
    series = frame.iloc[sample(len(frame), SURVEYED_ROWS, seed=0), 1:]
    is_smooth = (series.diff(axis=1).var(axis=1) < series.var(axis=1)).mean() > 0.5
    is_normalised = (
        series.mean(axis=1).abs().max() < MEAN_TOLERANCE
        and (series.std(axis=1) - 1).abs().max() < DEVIATION_TOLERANCE
    )
    has_fractions = (series.fillna(0) % 1 != 0).any(axis=None)
    return bool(suffix_of(path) == ".tsv" and has_fractions and (is_smooth or is_normalised))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip() and not line.lstrip().startswith(("#", "%")):
            yield number, line.strip()


def _readings(fields: Iterable[str], where: str) -> np.ndarray:
    try:
        return np.array([np.nan if field.strip() in ("?", "") else float(field) for field in fields])
    except ValueError as error:
        raise InputError(f"{where}: {error}.") from None


def _checked(series: np.ndarray, earlier: list[np.ndarray], where: str) -> np.ndarray:
    if np.isnan(series).all() or np.isinf(series).any():
        raise InputError(f"{where}: the series is all NaN, or holds infinity.")
    if earlier and len(series) != len(earlier[0]):
        raise InputError(
            f"{where}: {len(series)} channel(s), where the series before have {len(earlier[0])}."
        )
    return series


def parse_tsv(text: str, name: str) -> Labelled:
    """Parse the UCR archive's format: a series a line, its label first."""
    rows: list[np.ndarray] = []
    labels = []
    for number, line in _lines(text):
        label, *fields = line.split("\t")
        where = f"{name}, line {number}"
        rows.append(_checked(_readings(fields, where)[None], rows, where))
        labels.append(label)
    if not rows:
        raise InputError(f"{name} holds no series.")
    return rows, labels


def parse_ts(text: str, name: str) -> Labelled:
    """Parse the `.ts` format: @ headers, then a series a line, its channels and label split by colons."""
    header: dict[str, list[str]] = {}
    rows: list[np.ndarray] = []
    labels = []
    for number, line in _lines(text):
        where = f"{name}, line {number}"
        if "@data" not in header:
            if not line.startswith("@"):
                raise InputError(f"{where}: expected a header that starts with @, up to @data.")
            tag, *values = line.lower().split()
            header[tag] = values
            continue
        if header.get("@timestamps") == ["true"]:
            raise InputError(f"{name} has time stamps. Save it as a long table, and use --id and --time.")
        parts = line.split(":")
        stated = [header[tag][:1] for tag in ("@classlabel", "@targetlabel") if tag in header]
        if ["true"] in stated or (not stated and "," in parts[0] and "," not in parts[-1]):
            labels.append(parts.pop().strip())
        if not parts:
            raise InputError(f"{where}: expected readings, a colon and a label.")
        rows.append(_checked(padded([_readings(part.split(","), where) for part in parts]), rows, where))
    if not rows:
        raise InputError(f"{name} holds no series.")
    return rows, labels if len(labels) == len(rows) and header.get("@targetlabel") != ["true"] else None
