"""Encoders: from prepared rows to codes. Subclass `Autoencoder` to add your own network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepclust.stages.encoders.autoencoder import Autoencoder
    from deepclust.stages.encoders.backbone import Backbone
    from deepclust.stages.encoders.base import Encoder
    from deepclust.stages.encoders.contrastive import Contrastive
    from deepclust.stages.encoders.convolutional import Convolutional, Warped
    from deepclust.stages.encoders.dense import MLP, VAE, PlainVAE
    from deepclust.stages.encoders.dilated import Dilated
    from deepclust.stages.encoders.directions import Directions
    from deepclust.stages.encoders.features import Kernels, Orientations
    from deepclust.stages.encoders.informative import Informative
    from deepclust.stages.encoders.sentence import Sentence
    from deepclust.stages.encoders.temporal import Temporal

__all__ = [
    "MLP",
    "VAE",
    "Autoencoder",
    "Backbone",
    "Contrastive",
    "Convolutional",
    "Dilated",
    "Directions",
    "Encoder",
    "Informative",
    "Kernels",
    "Orientations",
    "PlainVAE",
    "Sentence",
    "Temporal",
    "Warped",
]
_HOMES = {
    "MLP": "dense",
    "VAE": "dense",
    "PlainVAE": "dense",
    "Encoder": "base",
    "Warped": "convolutional",
    "Kernels": "features",
    "Orientations": "features",
}


def __getattr__(name: str) -> Any:
    # Most encoders import torch, which takes seconds, and a table is clustered without it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, name.lower())}"), name)
