"""How sure a label is. That is judged among the codes, as a manifold makes every row look sure.

Both methods are ours.
"""

from typing import Self

import numpy as np
from scipy.special import expit, logit

from deepclust.geometry.neighbours import CHUNK_ROWS, NeighbourIndex
from deepclust.geometry.partitions import keeps_cluster
from deepclust.geometry.prototypes import Prototypes
from deepclust.memo import built_once
from deepclust.progress import track
from deepclust.rows import flat, sample
from deepclust.settings import Settings

KEPT_PROTOTYPES, KEPT_PER_CLUSTER = 700, (20, 200)
"""The clusters share so many prototypes, and each keeps a number within these bounds."""
SOFTENING_ROWS, SOFTENING_RANK = 300, 3
SHARE_BOUNDS = (0.01, 0.999)
BLOCK_VALUES = 250_000
SINGLE_PRECISION_ERROR = 1e-5
"""A squared distance in float32 is off by less than this share of the two points' squared lengths."""


class SoftMembership(Settings):
    """Shares a row out among the clusters, in proportion to d⁻⁴.

    Here d is its distance to a cluster's nearest prototype. A row that is twice as near to one of two
    clusters has 0.94 of it.

    Parameters
    ----------
    rank
        Which nearest prototype counts. A later one gives smoother boundaries.
    keeps_all
        Whether to keep every prototype, and not a sample of them.

    Attributes
    ----------
    softening_
        What is added to each d², so that a row which happens to lie on a prototype is not sure for that. It
        is how much farther the third-nearest prototype usually is.
    """

    rank: int = 1
    keeps_all: bool = False

    def fit(self, codes: np.ndarray, prototypes: Prototypes, n_clusters: int, seed: int) -> Self:
        """Keep each cluster's prototypes."""
        n_kept = int(np.clip(KEPT_PROTOTYPES // n_clusters, *KEPT_PER_CLUSTER))
        means = prototypes.means(codes)
        members = [means[prototypes.clusters == cluster] for cluster in range(n_clusters)]
        self.members_ = (
            members if self.keeps_all else [each[sample(len(each), n_kept, seed)] for each in members]
        )
        self.rank_ = min(self.rank, *(len(each) for each in members if len(each)))
        self.softening_ = 0.0
        if self.rank == 1:
            tried = codes[sample(len(codes), SOFTENING_ROWS, seed)]
            distances, _ = NeighbourIndex(np.concatenate(self.members_)).nearest(tried, SOFTENING_RANK)
            self.softening_ = float(np.median(distances[:, -1] ** 2 - distances[:, 0] ** 2))
        return self

    @built_once
    def _stacked(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the prototypes' mean, and for each centred prototype p the pair of -2p and its squared
        length.
        """
        points = flat(np.concatenate(self.members_)).astype(np.float64)
        centre = points.mean(axis=0)
        return centre, np.c_[-2 * (points - centre), np.square(points - centre).sum(axis=1)]

    def distances(self, codes: np.ndarray) -> np.ndarray:
        """Return each row's (rows, clusters) distances. They are infinite to a cluster with no prototype.

        Single precision is twice as quick, but its rounding depends on the other rows. So wherever that could
        change which of two clusters is nearer, the row is worked out again in double precision.
        """
        centre, _ = self._stacked()
        has_prototypes = [len(each) > 0 for each in self.members_]
        distances = np.empty((len(codes), len(self.members_)))
        for start in track(range(0, len(codes), CHUNK_ROWS)):
            rows = flat(codes[start : start + CHUNK_ROWS]) - centre
            lengths = np.einsum("ij,ij->i", rows, rows)[:, None]
            rough = self._squares(rows, np.float32) + lengths
            ordered = np.sort(rough[:, has_prototypes], axis=1)
            is_close = np.diff(ordered, axis=1) < SINGLE_PRECISION_ERROR * (lengths + ordered[:, 1:])
            is_unsure = is_close.any(axis=1)
            rough[is_unsure] = self._squares(rows[is_unsure], np.float64) + lengths[is_unsure]
            distances[start : start + CHUNK_ROWS] = np.sqrt(rough.clip(0) + self.softening_)
        return distances

    def _squares(self, rows: np.ndarray, dtype: type) -> np.ndarray:
        """Return |x - p|² - |x|² for each centred row x, and the prototype p that counts in each cluster."""
        prototypes: np.ndarray = self._stacked()[1].astype(dtype)
        padded = np.c_[rows, np.ones(len(rows))].astype(dtype)
        ends = np.cumsum([len(each) for each in self.members_])
        squares: np.ndarray = np.full((len(self.members_), len(rows)), np.inf, dtype)
        for cluster, own in enumerate(np.split(prototypes, ends[:-1])):
            size = max(BLOCK_VALUES // max(len(own), 1), 1)
            for start in range(0, len(rows) if len(own) else 0, size):
                block = own @ padded[start : start + size].T  # (prototypes, rows)
                counted = block.min(axis=0) if self.rank_ == 1 else np.sort(block, axis=0)[self.rank_ - 1]
                squares[cluster, start : start + size] = counted
        return squares.T

    def transform(self, codes: np.ndarray) -> np.ndarray:
        """Return (rows, clusters) shares that add up to 1."""
        return shares_by_distance(self.distances(codes))


def shares_by_distance(distances: np.ndarray) -> np.ndarray:
    """Return (rows, clusters) shares in proportion to d⁻⁴."""
    shares = np.square(np.square((distances.min(axis=1, keepdims=True) + 1e-30) / (distances + 1e-30)))
    return shares / shares.sum(axis=1, keepdims=True)


class ConfidenceCalibrator(Settings):
    """The chance that a row keeps its cluster when the fit is repeated on a resample of the rows.

    Repeating the fit would cost too much. So the chance is σ(w₀ + w₁ logit m + w₂ logit s), where m is the
    row's `SoftMembership` and s its cluster's stability. The `confidence` benchmark holds it against real
    repeats, and fits the `weights`.

    Attributes
    ----------
    stability_
        For each cluster, the share of its rows that stay in it in the ensemble's other partitions.
    """

    weights: tuple[float, ...] = (0.53, 0.3, 0.25)

    def fit(self, labels: np.ndarray, n_clusters: int, replicates: list[np.ndarray]) -> Self:
        """Measure each cluster's stability, in other partitions of the same rows.

        It starts from one row that stays half of the time.
        """
        is_clustered = labels >= 0
        own = labels[is_clustered]
        stays = np.zeros(len(own))
        if len(own):
            stays = np.mean([keeps_cluster(own, other[is_clustered]) for other in replicates], axis=0)
        self.stability_ = (np.bincount(own, stays, n_clusters) + 0.5) / (
            np.bincount(own, minlength=n_clusters) + 1
        )
        return self

    def features(self, membership: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return what the weights multiply: 1, logit m and logit s."""
        shares = np.c_[membership, self.stability_[labels]]
        return np.c_[np.ones(len(labels)), logit(shares.clip(*SHARE_BOUNDS))]

    def predict(self, membership: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return the chance for each row, given its membership of its own cluster. It is 0 for noise."""
        return np.where(labels >= 0, expit(self.features(membership, labels) @ self.weights), 0)
