"""Clusterers: from an embedding to labels. Any scikit-learn style clusterer will do."""

from deepclust.stages.clusterers.base import Centres, Clusterer
from deepclust.stages.clusterers.consensus import Consensus
from deepclust.stages.clusterers.gmm import GMM
from deepclust.stages.clusterers.kmeans import KMeans
from deepclust.stages.clusterers.kshape import KShape
from deepclust.stages.clusterers.leiden import Leiden
from deepclust.stages.clusterers.transductive import HDBSCAN, Agglomerative, Spectral

__all__ = [
    "GMM",
    "HDBSCAN",
    "Agglomerative",
    "Centres",
    "Clusterer",
    "Consensus",
    "KMeans",
    "KShape",
    "Leiden",
    "Spectral",
]
