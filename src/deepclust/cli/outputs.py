"""A run's labels, model and report."""

import copy
from pathlib import Path

import numpy as np

from deepclust.experiments.sweeps import Result
from deepclust.kinds.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.report.labels import write_labels
from deepclust.stages.forward import Assignment


def write_labels_and_model(model: DeepClustering, dataset: Dataset, folder: Path) -> None:
    """Write labels.csv and model/."""
    assignment = Assignment(
        labels=model.labels_,
        probabilities=model.probabilities_,
        confidence=model.confidence_,
        outliers=model.outliers_,
    )
    write_labels(folder / "labels.csv", dataset, assignment)
    saved = copy.copy(model)  # Its rows are to be in the order of labels.csv, too.
    for name in ("labels_", "confidence_", "outliers_"):
        setattr(saved, name, getattr(model, name)[dataset.input_order])
    saved.save(folder / "model")


def write_page(
    model: DeepClustering, dataset: Dataset, values: np.ndarray, result: Result, folder: Path
) -> None:
    """Write report.html and figures/, and heatmap.npy for series that were fine-tuned."""
    from deepclust.report.findings import Findings
    from deepclust.report.page import write_report

    heatmap = None
    if model.preparer_.timed and model.stages_.finetune is not None:
        heatmap = model.heatmap(dataset.rows)
        np.save(folder / "heatmap.npy", heatmap[dataset.input_order])
    write_report(Findings(model, dataset, values, heatmap), result, folder)
