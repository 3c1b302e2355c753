"""A run's labels, model and report, written whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from deepclust.cli.destinations import OUTPUTS
from deepclust.data.dataset import Dataset
from deepclust.evaluation.sweeps import Result
from deepclust.pipeline import DeepClustering
from deepclust.report.labels import write_labels
from deepclust.stages.fitted import Assignment
from deepclust.storage.files import remove, write_json


@contextmanager
def replacing_outputs(folder: Path, meanwhile: Result) -> Iterator[Path]:
    """Yield a folder to fill, then swap its files in. `meanwhile` is the record while they change places."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".new-") as name:
        yield Path(name)
        write_json(folder / "result.json", meanwhile)
        for output in OUTPUTS:
            remove(folder / output)
            if (new := Path(name, output)).exists():
                new.rename(folder / output)


def write_labels_and_model(model: DeepClustering, dataset: Dataset, folder: Path) -> None:
    """Write labels.csv and model/."""
    assignment = Assignment(
        labels=model.labels_,
        probabilities=model.probabilities_,
        confidence=model.confidence_,
        outliers=model.outliers_,
    )
    write_labels(folder / "labels.csv", dataset, assignment)
    model.save(folder / "model")


def write_page(
    model: DeepClustering, dataset: Dataset, values: np.ndarray, result: Result, folder: Path
) -> None:
    """Write report.html and figures/, and heatmap.npy for series that were fine-tuned."""
    from deepclust.report.findings import Findings
    from deepclust.report.page import write_report

    heatmap = None
    if model.kind_ == "series" and model.stages_.finetune is not None:
        heatmap = model.heatmap(dataset.rows)
        np.save(folder / "heatmap.npy", heatmap[dataset.input_order])
    write_report(Findings(model, dataset, values, heatmap), result, folder)
