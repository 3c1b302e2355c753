"""A start for fine-tuning that follows bent classes, which k-means cuts across."""

import numpy as np
from sklearn.cluster import KMeans
from torch import Tensor

from deepclust.geometry.spaces import Space
from deepclust.nn.centres import mean_codes
from deepclust.rows import sample
from deepclust.stages.manifolds import Forces
from deepclust.stages.manifolds.base import fit_manifold


def layout_labels(codes: Tensor, n_clusters: int, seed: int) -> tuple[Tensor, np.ndarray]:
    """Return a sample of the codes, and the clusters that a layout of them shows."""
    codes = codes[sample(len(codes), 15_000, seed)]
    places = fit_manifold(Forces(random_state=seed), Space(codes.numpy()), seed)[1]
    return codes, KMeans(n_clusters, n_init=20, random_state=seed).fit_predict(places)


def layout_centres(codes: Tensor, n_clusters: int, seed: int) -> Tensor:
    """Return the mean codes of those clusters."""
    return mean_codes(*layout_labels(codes, n_clusters, seed), n_clusters)
