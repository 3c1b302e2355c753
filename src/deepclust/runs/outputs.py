"""A result's model and report, as files."""

from pathlib import Path

import numpy as np

from deepclust.io.options import ReadOptions
from deepclust.report.explanation import Explanation
from deepclust.results.answers import write_answers
from deepclust.results.result import Result

_SPELLING = ("decimal", "dayfirst", "new", "keeps_ignored", "required", "channels", "parsers")
LAYOUT = tuple(name for name in vars(ReadOptions()) if name not in _SPELLING)
"""The options that a model keeps of its file. Each column keeps its own spelling."""


def write_model(result: Result, data_settings: dict[str, object], folder: Path) -> None:
    """Write model/, with how its file was read, and with its rows in the order of labels.csv.

    A guided model's answers go beside it.
    """
    dataset = result.dataset
    options = {name: value for name, value in data_settings.items() if name in LAYOUT}
    result.model.reading_ = {"options": options, "channels": dataset.channels, "parsers": dataset.parsers}
    result.model.reordered(dataset.input_order).save(folder / "model")
    if result.model.knowledge_:
        write_answers(folder / "answers.json", result.model.knowledge_, dataset.row_ids)


def write_report(explanation: Explanation, folder: Path) -> None:
    """Write report.html and figures/, and heatmap.npy if the result has one."""
    result = explanation.result
    if result.heatmap is not None:
        np.save(folder / "heatmap.npy", result.heatmap[result.dataset.input_order])
    (folder / "figures").mkdir()
    for name, png in explanation.pictures.items():
        (folder / "figures" / f"{name}.png").write_bytes(png)
    explanation.save(folder / "report.html")
