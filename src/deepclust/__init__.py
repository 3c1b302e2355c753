"""Deep clustering of tables, texts, embeddings, images and time series."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepclust.explorer.server import Explorer, explore
    from deepclust.io.dataset import Dataset
    from deepclust.io.series.recordings import windows
    from deepclust.kinds.logs.kind import Log
    from deepclust.methods import DCN, DEC, DECDA, DTC, IDEC, N2D, SCAN, TURTLE, AutoCluster, VaDE
    from deepclust.pipeline import DeepClustering, load
    from deepclust.report.explanation import Explanation, explain
    from deepclust.results.editing import edit
    from deepclust.results.guide import Guide
    from deepclust.results.refitting import refit

__version__ = "0.2.0"
__all__ = [
    "DCN",
    "DEC",
    "DECDA",
    "DTC",
    "IDEC",
    "N2D",
    "SCAN",
    "TURTLE",
    "AutoCluster",
    "Dataset",
    "DeepClustering",
    "Explanation",
    "Explorer",
    "Guide",
    "Log",
    "VaDE",
    "edit",
    "explain",
    "explore",
    "load",
    "refit",
    "windows",
]
_HOMES = {
    "Dataset": "io.dataset",
    "DeepClustering": "pipeline",
    "Explanation": "report.explanation",
    "Explorer": "explorer.server",
    "Guide": "results.guide",
    "Log": "kinds.logs.kind",
    "edit": "results.editing",
    "explain": "report.explanation",
    "explore": "explorer.server",
    "load": "pipeline",
    "refit": "results.refitting",
    "windows": "io.series.recordings",
}


def __getattr__(name: str) -> Any:
    # Torch takes seconds to import, and `deepclust --help` passes through this file.
    if name not in __all__:
        raise AttributeError(f"module 'deepclust' has no attribute {name!r}")
    return getattr(import_module(f"deepclust.{_HOMES.get(name, 'methods')}"), name)
