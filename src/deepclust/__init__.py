"""Deep clustering of tables, texts, embeddings, images and time series."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepclust.kinds.dataset import Dataset
    from deepclust.methods import DCN, DEC, DECDA, DTC, IDEC, N2D, AutoCluster, VaDE
    from deepclust.pipeline import DeepClustering, load

__version__ = "0.2.0"
__all__ = [
    "DCN",
    "DEC",
    "DECDA",
    "DTC",
    "IDEC",
    "N2D",
    "AutoCluster",
    "Dataset",
    "DeepClustering",
    "VaDE",
    "load",
]
_HOMES = {"Dataset": "kinds.dataset", "DeepClustering": "pipeline", "load": "pipeline"}


def __getattr__(name: str) -> Any:
    # Torch takes seconds to import, and `deepclust --help` passes through this file.
    if name not in __all__:
        raise AttributeError(f"module 'deepclust' has no attribute {name!r}")
    return getattr(import_module(f"deepclust.{_HOMES.get(name, 'methods')}"), name)
