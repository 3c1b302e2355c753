"""A run's labels, model and report."""

import copy
from pathlib import Path

import numpy as np

from deepclust.experiments.sweeps import Result
from deepclust.kinds.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.report.findings import Findings


def write_model(model: DeepClustering, dataset: Dataset, folder: Path) -> None:
    """Write model/."""
    saved = copy.copy(model)  # Its rows are to be in the order of labels.csv, too.
    for name in ("labels_", "confidence_", "outliers_"):
        setattr(saved, name, getattr(model, name)[dataset.input_order])
    saved.save(folder / "model")


def write_page(findings: Findings, result: Result, folder: Path) -> None:
    """Write report.html and figures/, and heatmap.npy for series that were fine-tuned."""
    from deepclust.report.page import write_report

    if findings.heatmap is not None:
        np.save(folder / "heatmap.npy", findings.heatmap[findings.dataset.input_order])
    write_report(findings, result, folder)
