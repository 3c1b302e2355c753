"""The fields of result.json, and reading one."""

import json
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from deepclust.engine.numbering import Change
from deepclust.selection.count import Choice
from deepclust.training.trainer import HardwareSummary

Record = dict[str, Any]
"""A whole result.json: a `Summary`, and how the run was asked for. A failed run has only the latter."""
Scores = dict[str, Any]
"""Scores by their names. One that is not defined for these labels is None."""


class ClusterRecord(TypedDict):
    """What is said of one cluster. A number that is out of use has only a name and a size of 0."""

    name: str
    size: int
    earlier_size: NotRequired[int]
    description: NotRequired[str]
    confidence: NotRequired[float]
    rule: NotRequired[str]
    precision: NotRequired[float]
    recall: NotRequired[float]
    totals: NotRequired[dict[str, float]]
    keywords: NotRequired[list[str]]
    typical: NotRequired[list[str]]
    described: NotRequired[dict[str, dict[str, Any]]]


class BranchRecord(TypedDict):
    """A cluster of one level, which is named by its count. Its `parent` is its cluster one level up."""

    level: int
    cluster: int
    parent: int | None
    share: float
    name: str
    is_named: bool
    description: str


class FineTuning(TypedDict):
    """How fine-tuning went, with the scores and the clusters' sizes on either side of it."""

    stop_reason: str
    steps: int
    centres_restarted: int
    before: Scores
    after: Scores


class LeftOut(TypedDict):
    """The lines of the input that are no rows, for one reason."""

    reason: str
    lines: list[int]


class Summary(TypedDict):
    """What a model makes of some rows, in plain values. docs/reading-a-result.md explains each field."""

    status: str
    data: str
    n_rows: int
    n_clusters: int
    levels: list[int]
    n_outliers: int
    cluster_sizes: list[int]
    clusters: list[ClusterRecord]
    structure: str | None
    has_structure: bool
    verdict: str
    metrics: Scores
    stages: dict[str, str]
    cached: list[str]
    hardware: HardwareSummary
    columns: list[tuple[str, ...]]
    notes: list[str]
    left_out: list[LeftOut]
    tree: NotRequired[list[BranchRecord]]
    n_known: NotRequired[int]
    n_rows_fitted: NotRequired[int]
    n_test_rows: NotRequired[int]
    train_metrics: NotRequired[Scores]
    n_clusters_choice: NotRequired[Choice]
    restated_columns: NotRequired[list[str]]
    noise_columns: NotRequired[list[str]]
    text_model: NotRequired[dict[str, str]]
    changes: NotRequired[list[Change]]
    finetune: NotRequired[FineTuning]


def read_result(folder: Path) -> Record | None:
    """Return a run's record, or None if it has none that can be read."""
    try:
        record = json.loads((folder / "result.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and {"settings", "status"} <= record.keys() else None


def is_finished(record: Record | None) -> bool:
    """Say whether a run came to its end."""
    return record is not None and "metrics" in record
