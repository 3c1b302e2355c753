"""Encoders: from prepared rows to codes. Subclass `Autoencoder` to add your own network."""

from deepclust.stages.encoders.autoencoder import Autoencoder
from deepclust.stages.encoders.backbone import Backbone
from deepclust.stages.encoders.base import Encoder
from deepclust.stages.encoders.dense import MLP, VAE
from deepclust.stages.encoders.features import Kernels, Orientations
from deepclust.stages.encoders.temporal import Temporal

__all__ = ["MLP", "VAE", "Autoencoder", "Backbone", "Encoder", "Kernels", "Orientations", "Temporal"]
