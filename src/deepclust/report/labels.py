"""What is said of each row: labels.csv, and the reasons for outliers."""

from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from deepclust.io.dataset import Dataset
from deepclust.io.escaping import for_spreadsheets
from deepclust.judging.outliers import Novelty
from deepclust.pipeline import DeepClustering
from deepclust.stages.numbering import Numbering
from deepclust.storage.files import replacing


def verdicts(model: DeepClustering, dataset: Dataset) -> pd.DataFrame:
    """Return each row's cluster, confidence, flag and reason, from a model that holds these rows."""
    reasons = np.full(len(model.labels_), "", dtype=object)
    if len(flagged := np.flatnonzero(model.outliers_)):
        reasons[flagged] = _reasons(model, dataset.at(flagged), flagged)
    found = {"cluster": model.labels_, "confidence": model.confidence_, "outlier": model.outliers_}
    return pd.DataFrame(found | {"reason": reasons})


def _reasons(model: DeepClustering, outliers: Dataset, positions: np.ndarray) -> list[str]:
    """Where the kind of data can point at a column or a stretch, that stands for the bare distance."""
    kind, values = model.preparer_, model.prepared_[positions]
    far, located, found = np.zeros(len(values), bool), None, []
    for detector in model.stages_.detectors:
        if isinstance(detector, Novelty) and detector.on_input:
            located = kind.reasons(
                replace(outliers, rows=kind.rows(outliers.rows)), values, detector.nearest(values)
            )
    for detector in model.stages_.detectors:
        seen = values if detector.on_input else model.codes_[positions]
        if located and isinstance(detector, Novelty):
            far |= detector.predict(seen)
        else:
            found.append(np.where(detector.predict(seen), detector.reasons(seen), ""))
    texts = [
        "; ".join(filter(None, own)) for own in zip(np.where(far, located or "", ""), *found, strict=True)
    ]
    unplaced = "it is empty" if kind.by_angle else "it is in no cluster"
    labels = model.labels_[positions]
    return [
        unplaced if n < 0 and (kind.by_angle or not text) else text or "it is far from the usual rows"
        for n, text in zip(labels, texts, strict=True)
    ]


def label_table(model: DeepClustering, dataset: Dataset, found: pd.DataFrame) -> pd.DataFrame:
    """Return `verdicts` with each row's ID, its cluster's name if clusters have any, and a window's span."""
    table = found.reset_index(drop=True)
    table.insert(0, "id", dataset.row_ids)
    if model.given_names_ or model.keywords_:
        table.insert(4, "name", names_of(model, table["cluster"]))
    return table if dataset.spans is None else table.join(dataset.spans.reset_index(drop=True))


def names_of(model: DeepClustering, labels: pd.Series | np.ndarray) -> np.ndarray:
    """Return each row's cluster's name."""
    return np.array([*model.names_, ""], dtype=object)[labels]


def as_written(table: pd.DataFrame) -> pd.DataFrame:
    """Return a `label_table` as files have it."""
    return table.assign(
        confidence=table["confidence"].astype(float).round(4), outlier=table["outlier"].astype(int)
    )


def write_labels(file: IO[str], table: pd.DataFrame, separator: str = ",") -> None:
    """Add the lines of a `label_table`, and a header if the file is empty."""
    for_spreadsheets(as_written(table)).to_csv(file, sep=separator, index=False, header=not file.tell())


def renumbered_table(table: pd.DataFrame, model: DeepClustering, numbers: np.ndarray) -> pd.DataFrame:
    """Return a `label_table` whose clusters have their new `numbers`, which the model has already."""
    labels = Numbering(numbers, len(numbers)).labels(table["cluster"].to_numpy(int))
    return table.assign(cluster=labels, **{"name": names_of(model, labels)} if "name" in table else {})


def renumber_labels(path: Path, model: DeepClustering, numbers: np.ndarray) -> None:
    """Do the same to a written file."""
    with replacing(path) as new, new.open("w", encoding="utf-8", newline="") as file:
        for table in pd.read_csv(path, dtype=str, na_filter=False, chunksize=100_000):
            for_spreadsheets(renumbered_table(table, model, numbers)).to_csv(
                file, index=False, header=not file.tell()
            )
