"""Encoders: from prepared rows to codes. Subclass `Autoencoder` to add your own network."""

from deepclust.stages.encoders.autoencoders import MLP, VAE, Autoencoder, Temporal
from deepclust.stages.encoders.base import Encoder
from deepclust.stages.encoders.features import Backbone, Kernels, Orientations

__all__ = ["MLP", "VAE", "Autoencoder", "Backbone", "Encoder", "Kernels", "Orientations", "Temporal"]
