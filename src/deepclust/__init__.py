"""Deep clustering of tables, images and time series."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepclust.methods import DEC, DTC, IDEC, N2D, AutoCluster
    from deepclust.pipeline import DeepClustering, load

__version__ = "0.1.0"
__all__ = ["DEC", "DTC", "IDEC", "N2D", "AutoCluster", "DeepClustering", "load"]


def __getattr__(name: str) -> Any:
    # Torch takes seconds to import, and `deepclust --help` passes through this file.
    if name not in __all__:
        raise AttributeError(f"module 'deepclust' has no attribute {name!r}")
    module = "pipeline" if name in ("DeepClustering", "load") else "methods"
    return getattr(import_module(f"deepclust.{module}"), name)
