"""A run's labels, model and report."""

import copy
from pathlib import Path

import numpy as np

from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.report.explanation import Explanation


def write_model(model: DeepClustering, dataset: Dataset, folder: Path) -> None:
    """Write model/."""
    saved = copy.copy(model)  # Its rows are to be in the order of labels.csv, too.
    for name in ("labels_", "confidence_", "outliers_"):
        setattr(saved, name, getattr(model, name)[dataset.input_order])
    saved.save(folder / "model")


def write_page(found: Explanation, folder: Path) -> None:
    """Write report.html and figures/, and heatmap.npy for series that were fine-tuned."""
    if found.findings.heatmap is not None:
        np.save(folder / "heatmap.npy", found.findings.heatmap[found.findings.dataset.input_order])
    (folder / "figures").mkdir()
    for name, png in found.pictures.items():
        (folder / "figures" / f"{name}.png").write_bytes(png)
    found.save(folder / "report.html")
