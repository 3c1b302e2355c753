"""Where cluster centres start, and start again."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import torch
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from torch import Tensor

from deepclust.nn.distances import DISTANCES, Distance
from deepclust.rows import sample

Initialisation = Literal["kmeans", "linkage", "barycentres"]
SAMPLE_SIZES = {"kmeans": 20_000, "linkage": 2_000, "barycentres": 2_000}
"""Linkage needs memory in the square of the rows."""
BARYCENTRE_STEPS = 60


@torch.no_grad()
def revive(centres: Tensor, codes: Tensor, logits: Callable[[Tensor], Tensor]) -> int:
    """Move each centre that has no rows into the largest cluster, and return how many were moved."""
    most = 2 * len(centres)  # A move can empty another cluster.
    for moved in range(most):
        nearness, labels = logits(codes).max(dim=1)
        sizes = labels.bincount(minlength=len(centres))
        if sizes.min() > 0:
            return moved
        members = (labels == sizes.argmax()).nonzero()[:, 0]
        # A row well away from the old centre, but not the farthest, which may be an outlier.
        nearest_first = members[(-nearness[members]).argsort()]
        centres[sizes.argmin()] = codes[nearest_first[len(members) * 9 // 10]]
    return most


def mean_codes(codes: Tensor, labels: np.ndarray, n_clusters: int) -> Tensor:
    """Return each cluster's mean. An empty one starts at the origin, and is revived at the first refresh."""
    return torch.stack([codes[labels == cluster].mean(dim=0).nan_to_num() for cluster in range(n_clusters)])


def initial_centres(
    codes: Tensor, n_clusters: int, *, init: Initialisation, distance: Distance, seed: int
) -> Tensor:
    """Return the centres of k-means' clusters (20 restarts), or of complete linkage's under `distance`."""
    codes = codes[sample(len(codes), SAMPLE_SIZES[init], seed)]
    if init != "kmeans":
        pairs = torch.cat([DISTANCES[distance](part, codes) for part in codes.split(64)])
        tree = linkage(squareform(pairs.numpy(), checks=False), method="complete")
        labels = cut_tree(tree, n_clusters)[:, 0]
    else:
        labels = KMeans(n_clusters, n_init=20, random_state=seed).fit_predict(codes.flatten(1).numpy())
    means = mean_codes(codes, labels, n_clusters)
    return barycentres(codes, torch.from_numpy(labels), means, distance) if init == "barycentres" else means


@torch.enable_grad()
def barycentres(codes: Tensor, labels: Tensor, means: Tensor, distance: Distance) -> Tensor:
    """Move each mean to where its members' squared distances are least.

    That is the mean itself only under "eucl". A mean is smoother than its members, so "cid" and "acf" can
    put it farther from them than another cluster's is.
    """
    centres = means.clone().requires_grad_()
    solver = torch.optim.Adam([centres], lr=0.05 * float(codes.std()))
    for _ in range(BARYCENTRE_STEPS):
        solver.zero_grad()
        DISTANCES[distance](codes, centres).gather(1, labels[:, None]).square().sum().backward()
        solver.step()
    return centres.detach()
