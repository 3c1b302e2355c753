"""What is said of each row: labels.csv, and the reasons for outliers."""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from deepclust.diagnostics.outliers import NoveltyDetector
from deepclust.engine.forward import Batch
from deepclust.engine.numbering import Numbering
from deepclust.geometry.spaces import Metric
from deepclust.io.dataset import Dataset
from deepclust.io.writing import spelt, write_cells, write_csv
from deepclust.pipeline import DeepClustering
from deepclust.storage.files import replacing

CONFIDENCE_DECIMALS = 4
NAME_POSITION = 4
"""The column of names comes after the ID, the cluster, the confidence and the outlier flag."""


def verdicts(model: DeepClustering, dataset: Dataset, batch: Batch) -> pd.DataFrame:
    """Return each row's cluster, confidence, outlier flag and reason, and its cluster at each level."""
    reasons = np.full(len(batch.labels), "", dtype=object)
    flagged = np.flatnonzero(batch.outliers)
    if len(flagged):
        alarms = _alarms(model, dataset.at(flagged), batch.prepared[flagged], batch.codes[flagged])
        reasons[flagged] = [
            _reason(label, alarm, model.stages_.metric)
            for label, alarm in zip(batch.labels[flagged], alarms, strict=True)
        ]
    return pd.DataFrame(
        {
            "cluster": batch.labels,
            "confidence": batch.confidence,
            "outlier": batch.outliers,
            "reason": reasons,
            **({} if batch.known is None else {"known": batch.is_known}),
            **dict(zip(level_columns(model), batch.level_labels.T, strict=False)),
        }
    )


def level_columns(model: DeepClustering) -> list[str]:
    """Return the name of each level's column. A model with one level needs none."""
    return [f"level_{count}" for count in model.levels_] if len(model.levels_) > 1 else []


def _alarms(model: DeepClustering, outliers: Dataset, prepared: np.ndarray, codes: np.ndarray) -> list[str]:
    """Return what the detectors say of each outlier.

    Where the kind of data can point at a column or a stretch, that takes the place of a bare distance.
    """
    differences = _differences(model, outliers, prepared)
    is_far = np.zeros(len(prepared), bool)
    others = []
    for detector in model.stages_.detectors:
        points = prepared if detector.on_input else codes
        if differences and isinstance(detector, NoveltyDetector):
            is_far |= detector.predict(points)
        else:
            others.append(np.where(detector.predict(points), detector.reasons(points), ""))
    first = np.where(is_far, differences or "", "")
    return ["; ".join(filter(None, texts)) for texts in zip(first, *others, strict=True)]


def _differences(model: DeepClustering, outliers: Dataset, prepared: np.ndarray) -> list[str] | None:
    """Return how each outlier differs from the nearest prototype, if its kind of data can say."""
    kind = model.preparer_
    for detector in model.stages_.detectors:
        if isinstance(detector, NoveltyDetector) and detector.on_input:
            return kind.reasons(
                replace(outliers, rows=kind.rows(outliers.rows)), prepared, detector.nearest(prepared)
            )
    return None


def _reason(label: int, alarm: str, metric: Metric) -> str:
    if label >= 0:
        return alarm or "it is far from the usual rows"
    return "it is empty" if metric == "cosine" else alarm or "it is in no cluster"


def label_table(model: DeepClustering, dataset: Dataset, found: pd.DataFrame) -> pd.DataFrame:
    """Return `verdicts` with each row's ID, its cluster's name if clusters have any, and a window's span."""
    table = found.reset_index(drop=True)
    table.insert(0, "id", dataset.row_ids)
    if model.given_names_ or model.keywords_ or model.stages_.level.found_names:
        table.insert(NAME_POSITION, "name", names_of(model, table["cluster"]))
    if dataset.spans is None:
        return table
    levels = level_columns(model)
    return table.drop(columns=levels).join(dataset.spans.reset_index(drop=True)).join(table[levels])


def names_of(model: DeepClustering, labels: pd.Series | np.ndarray) -> np.ndarray:
    """Return each row's cluster's name."""
    return np.array([*model.names_, ""], dtype=object)[labels]


def as_written(table: pd.DataFrame) -> pd.DataFrame:
    """Return a `label_table` as files have it."""
    return table.assign(
        confidence=table["confidence"].astype(float).round(CONFIDENCE_DECIMALS),
        **{name: table[name].astype(int) for name in ("outlier", "known") if name in table},
    )


def write_labels(file: BinaryIO, table: pd.DataFrame, separator: str = ",") -> None:
    """Add the lines of a `label_table`, and a header if the file is empty."""
    write_csv(file, as_written(table), separator)


def renumbered_table(table: pd.DataFrame, model: DeepClustering, numbers: np.ndarray) -> pd.DataFrame:
    """Return a `label_table` whose clusters have their new `numbers`, which the model has already."""
    labels = Numbering(numbers, len(numbers)).labels(table["cluster"].to_numpy(int))
    copies = [name for name in ("cluster", f"level_{model.n_clusters_}") if name in table]
    table = table.assign(**dict.fromkeys(copies, labels))
    return table.assign(name=names_of(model, labels)) if "name" in table else table


def renumber_labels(path: Path, model: DeepClustering, numbers: np.ndarray) -> None:
    """Give the clusters in a written labels.csv their new `numbers`, which the model has already."""
    changed = ("cluster", "name", f"level_{model.n_clusters_}")
    with path.open(encoding="utf-8") as written:
        header = written.readline().strip().split(",")
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(header, pa.string()))
    multiline = csv.ParseOptions(newlines_in_values=True)
    with (
        replacing(path) as new,
        new.open("wb") as file,
        csv.open_csv(path, parse_options=multiline, convert_options=as_text) as batches,
    ):
        for batch in batches:
            cells = dict(zip(header, batch.columns, strict=True))
            old = pd.DataFrame(
                {name: pc.cast(cells["cluster"], pa.int64()) for name in header if name in changed}
            )
            changes = renumbered_table(old, model, numbers)
            write_cells(file, cells | {name: spelt(changes[name]) for name in changes})
