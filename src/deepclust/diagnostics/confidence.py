"""How sure a label is. That is judged among the codes, as a manifold makes every row look sure.

Both methods are ours.
"""

from typing import Self

import numpy as np
from scipy.special import expit, logit

from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import keeps_cluster
from deepclust.geometry.prototypes import Prototypes
from deepclust.memo import built_once
from deepclust.rows import flat, sample
from deepclust.selection.candidates import CandidatePartitions
from deepclust.selection.count import Choice
from deepclust.settings import Settings

KEPT_VALUES, KEPT_PER_CLUSTER = 2_000_000, (20, 200)
"""Each cluster keeps as many prototypes as this many values allow, within these bounds."""
RANK, POWER = 3, 4
N_RESAMPLES, RESAMPLED_SHARE, EM_STEPS = 3, 0.7, 6
MIN_RESAMPLED, RESAMPLED_PER_CLUSTER, MAX_RESAMPLED = 400, 15, 3_000
SHARE_BOUNDS = (0.01, 0.999)


class SoftMembership(Settings):
    """Shares a row out among the clusters, in proportion to d⁻⁴.

    Here d is its distance to a cluster's third-nearest prototype. A row that is twice as near to one of two
    clusters has 0.94 of it.
    """

    def fit(self, codes: np.ndarray, prototypes: Prototypes, n_clusters: int, seed: int) -> Self:
        """Keep a sample of each cluster's prototypes."""
        n_kept = int(np.clip(KEPT_VALUES // (flat(codes).shape[1] * n_clusters), *KEPT_PER_CLUSTER))
        means = prototypes.means(codes)
        members = [means[prototypes.clusters == cluster] for cluster in range(n_clusters)]
        self.members_ = [each[sample(len(each), n_kept, seed)] for each in members]
        self.rank_ = min(RANK, *(len(each) for each in members if len(each)))
        return self

    @built_once
    def _indexes(self) -> dict[int, NeighbourIndex]:
        return {
            cluster: NeighbourIndex(members) for cluster, members in enumerate(self.members_) if len(members)
        }

    def transform(self, codes: np.ndarray) -> np.ndarray:
        """Return (rows, clusters) shares that add up to 1."""
        distances = np.full((len(codes), len(self.members_)), np.inf)
        for cluster, index in self._indexes().items():
            distances[:, cluster] = index.nearest(codes, self.rank_)[0][:, -1]
        shares = ((distances.min(axis=1, keepdims=True) + 1e-30) / (distances + 1e-30)) ** POWER
        return shares / shares.sum(axis=1, keepdims=True)


class ConfidenceCalibrator(Settings):
    """The chance that a row keeps its cluster when the fit is repeated on a resample of the rows.

    Repeating the fit would cost too much. So the chance is σ(w₀ + w₁ logit m + w₂ logit s), where m is the
    row's `SoftMembership` and s its cluster's stability. The `confidence` benchmark holds it against real
    repeats, and fits the `weights`.

    Attributes
    ----------
    stability_
        For each cluster, the share of its rows that stay in it under other methods, on subsamples, and at a
        close runner-up count.
    """

    weights: tuple[float, ...] = (0.25, 0.25, 0.28)

    def fit(
        self,
        candidates: CandidatePartitions,
        labels: np.ndarray,
        n_clusters: int,
        choice: Choice | None,
        seed: int,
    ) -> Self:
        """Measure each cluster's stability. It starts from one row that stays half of the time."""
        counts = [n_clusters] * N_RESAMPLES
        if choice and choice["close"] and choice["runner_up"]:
            counts.append(choice["runner_up"])
        enough = max(MIN_RESAMPLED, RESAMPLED_PER_CLUSTER * n_clusters)
        size = int(min(len(labels) * RESAMPLED_SHARE, enough, MAX_RESAMPLED)) + 1
        n_stayed = np.full(n_clusters, 0.5)
        n_seen = np.ones(n_clusters)
        for draw, count in enumerate(counts):
            rows, subsample = candidates.subsample(size, seed + draw)
            is_clustered = labels[rows] >= 0
            if len(rows) <= 2 * count or not is_clustered.any():
                continue
            has_valleys = subsample.is_low_dimensional and subsample.groups.max() + 1 == count
            others = [subsample.groups] if has_valleys else subsample.partitions(count, EM_STEPS)
            own = labels[rows][is_clustered]
            stays = np.mean([keeps_cluster(own, other[is_clustered]) for other in others], axis=0)
            n_stayed += np.bincount(own, stays, n_clusters)
            n_seen += np.bincount(own, minlength=n_clusters)
        self.stability_ = n_stayed / n_seen
        return self

    def features(self, membership: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return what the weights multiply: 1, logit m and logit s."""
        shares = np.c_[membership, self.stability_[labels]]
        return np.c_[np.ones(len(labels)), logit(shares.clip(*SHARE_BOUNDS))]

    def predict(self, membership: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return the chance for each row, given its membership of its own cluster. It is 0 for noise."""
        return np.where(labels >= 0, expit(self.features(membership, labels) @ self.weights), 0)
