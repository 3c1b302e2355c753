"""The clustering layer, and where its centres start."""

from typing import Literal

import torch
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from torch import Tensor, nn

from deepclust.nn.distances import DISTANCES, Distance
from deepclust.nn.losses import soft_assign
from deepclust.rows import sample

Initialisation = Literal["kmeans", "linkage", "barycentres"]
SAMPLE_SIZES = {
    "kmeans": 20_000,
    "linkage": 2_000,
    "barycentres": 2_000,
}  # Linkage needs memory in the square of the rows.
BARYCENTRE_STEPS = 60


class ClusteringLayer(nn.Module):
    """Trainable centres that turn codes into soft assignments."""

    def __init__(
        self, centres: Tensor, *, distance: Distance, squared: bool, alpha: float, scale: float = 1.0
    ) -> None:
        super().__init__()
        self.centres = nn.Parameter(centres.clone())
        self.distance, self.squared, self.alpha, self.scale = DISTANCES[distance], squared, alpha, scale

    def distances(self, codes: Tensor) -> Tensor:
        """Return (rows, clusters) distances, a few rows at a time so that memory stays flat."""
        return torch.cat([self.distance(part, self.centres) for part in codes.split(2048)])

    def forward(self, codes: Tensor) -> Tensor:
        return self.assign(self.distances(codes))

    def assign(self, distances: Tensor) -> Tensor:
        """Return Q for these distances."""
        distances = self.scale * distances
        return soft_assign(distances.square() if self.squared else distances, self.alpha)

    @torch.no_grad()
    def revive(self, codes: Tensor) -> int:
        """Move each centre that has no rows into the largest cluster, and return how many were moved."""
        most = 2 * len(self.centres)  # A move can empty another cluster.
        for moved in range(most):
            nearest, labels = self.distances(codes).min(dim=1)
            sizes = labels.bincount(minlength=len(self.centres))
            if sizes.min() > 0:
                return moved
            members = (labels == sizes.argmax()).nonzero()[:, 0]
            # A row well away from the old centre, but not the farthest, which may be a stray.
            self.centres[sizes.argmin()] = codes[members[nearest[members].argsort()[len(members) * 9 // 10]]]
        return most


def initial_centres(
    codes: Tensor, n_clusters: int, *, init: Initialisation, distance: Distance, seed: int
) -> Tensor:
    """Return the centres of k-means' clusters (20 restarts), or of complete linkage's under `distance`."""
    codes = codes[sample(len(codes), SAMPLE_SIZES[init], seed)]
    if init != "kmeans":
        pairs = torch.cat([DISTANCES[distance](part, codes) for part in codes.split(64)])
        labels = cut_tree(linkage(squareform(pairs.numpy(), checks=False), method="complete"), n_clusters)[
            :, 0
        ]
    else:
        labels = KMeans(n_clusters, n_init=20, random_state=seed).fit_predict(codes.flatten(1).numpy())
    # A cluster that is empty here starts at the origin, and is revived at the first refresh.
    means = torch.stack([codes[labels == cluster].mean(dim=0).nan_to_num() for cluster in range(n_clusters)])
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
