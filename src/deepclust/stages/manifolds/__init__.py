"""Manifolds: lower-dimensional layouts of the codes. Any estimator with `fit_transform` will do."""

from deepclust.stages.manifolds.base import Manifold
from deepclust.stages.manifolds.forces import Forces
from deepclust.stages.manifolds.isomap import Isomap
from deepclust.stages.manifolds.pca import PCA
from deepclust.stages.manifolds.smooth import Smooth
from deepclust.stages.manifolds.tsne import TSNE
from deepclust.stages.manifolds.umap import UMAP

__all__ = ["PCA", "TSNE", "UMAP", "Forces", "Isomap", "Manifold", "Smooth"]
