"""What the user asks of a fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deepclust.errors import InputError
from deepclust.selection.structure import Verdict


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user asks of a fit, besides its stages.

    Attributes
    ----------
    fewest, most
        The bounds on the number of clusters.
    min_size
        The fewest rows that a cluster may have at any level, or 0.
    verdict
        Whether the data has groups, if its kind has found that out already.
    labels
        A cluster for each row, if those are settled already. They then take the clusterer's place.
    """

    fewest: int
    most: int | None
    sample_size: int
    outlier_share: float
    max_levels: int = 1
    min_size: int = 0
    verdict: Verdict | None = None
    labels: np.ndarray | None = None

    @property
    def n_clusters(self) -> int | None:
        """The number of clusters, if it is given."""
        return self.fewest if self.fewest == self.most else None

    @property
    def needs_hierarchy(self) -> bool:
        """Whether there are to be several levels, or clusters that are large enough."""
        return self.max_levels > 1 or self.min_size > 0

    def check_min_size(self, n_rows: int) -> None:
        """Refuse a smallest size that so many clusters cannot all have."""
        if self.fewest * self.min_size > n_rows:
            raise InputError(
                f"{self.fewest} clusters of at least {self.min_size:,} rows need "
                f"{self.fewest * self.min_size:,}, "
                f"and the data has {n_rows:,}. Lower the smallest size."
            )

    def check_labels(self, n_rows: int) -> None:
        """Refuse settled labels that do not give each row one of the clusters."""
        if self.labels is None:
            return
        if self.labels.shape != (n_rows,) or not np.isin(self.labels, np.arange(self.n_clusters or 0)).all():
            raise InputError(
                f"There must be {n_rows:,} labels, each a whole number under `n_clusters`, which is a number."
            )


def cluster_range(n_clusters: int | str | Sequence[int], max_clusters: int | None) -> tuple[int, int | None]:
    """Return the fewest and the most clusters that the estimator's settings allow."""
    if not isinstance(n_clusters, str | Sequence):
        return int(n_clusters), int(n_clusters)
    if n_clusters == "auto":
        return 2, max_clusters
    ends = n_clusters.split("..") if isinstance(n_clusters, str) else [str(end) for end in n_clusters]
    if not (len(ends) == 2 and all(map(str.isdecimal, ends)) and 2 <= int(ends[0]) <= int(ends[1])):
        raise InputError(
            f"n_clusters is {n_clusters!r}, but should be a number, 'auto', or a range like '2..20'."
        )
    return int(ends[0]), int(ends[1])
