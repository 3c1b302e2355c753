"""What every ensemble of partitions offers."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from deepclust.geometry.partitions import adjusted_rand_indices
from deepclust.progress import track

ROWS_PER_CLUSTER = 6
"""No count is tried that leaves the average cluster fewer rows."""


@dataclass(frozen=True)
class Votes:
    """Partitions of the same rows, each with the count that it was asked for, its score and its weight."""

    partitions: list[np.ndarray]
    counts: np.ndarray
    scores: np.ndarray
    weights: np.ndarray

    def support(self) -> np.ndarray:
        """Return each partition's mean ARI against all of them, by their weights."""
        return adjusted_rand_indices(self.partitions) @ self.weights / self.weights.sum()


class Ensemble:
    """Partitions a sample in several ways, for any number of clusters.

    Attributes
    ----------
    counts
        The numbers of clusters that are always tried.
    voters
        The positions in the sample of the rows that `partitions` labels. They are few, as there are many
        partitions.
    """

    counts: ClassVar[tuple[int, ...]]
    voters: np.ndarray

    def clusters(self, count: int) -> np.ndarray:
        """Return its best partition of the whole sample."""
        raise NotImplementedError

    def replicates(self, count: int) -> list[np.ndarray]:
        """Return partitions of the voters that differ about as much as repeated fits would."""
        return self.partitions(count)

    def scores(self, partitions: list[np.ndarray]) -> np.ndarray:
        """Return how distinct each partition's clusters are."""
        raise NotImplementedError

    def weights(self, counts: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Return what the votes of partitions with these counts and scores weigh."""
        raise NotImplementedError

    def likely_counts(self, fewest: int, most: int) -> list[int]:
        """Return further counts that these rows suggest."""
        return []

    @property
    def proxies(self) -> np.ndarray:
        """For each row of the sample, the voter that stands for it, by its place among the voters."""
        raise NotImplementedError

    def _partitions(self, count: int) -> list[np.ndarray]:
        raise NotImplementedError

    @cached_property
    def _made(self) -> dict[int, list[np.ndarray]]:
        return {}

    def partitions(self, count: int) -> list[np.ndarray]:
        """Return the voters' partitions into about `count` clusters."""
        if count not in self._made:
            self._made[count] = self._partitions(count)
        return self._made[count]

    @property
    def usual_counts(self) -> list[int]:
        """Those of its `counts` that there are enough rows for."""
        return [count for count in self.counts if count <= max(len(self.voters) // ROWS_PER_CLUSTER, 3)]

    @cached_property
    def _scored(self) -> dict[int, np.ndarray]:
        return {}

    def votes(self, counts: list[int], extra: np.ndarray | None = None) -> Votes:
        """Return its partitions for these counts, and last an `extra` one of the voters."""
        made = {count: self.partitions(count) for count in track(counts)}
        extras = [] if extra is None else [extra]
        unscored = [count for count in counts if count not in self._scored]
        new = [labels for count in unscored for labels in made[count]] + extras
        *by_count, of_extra = np.split(
            self.scores(new) if new else np.zeros(0),
            np.cumsum([len(made[count]) for count in unscored], dtype=int),
        )
        self._scored.update(zip(unscored, by_count, strict=True))

        partitions = [labels for count in counts for labels in made[count]] + extras
        asked = np.array(
            [count for count in counts for _ in made[count]] + [each.max() + 1 for each in extras]
        )
        scores = np.concatenate([*(self._scored[count] for count in counts), of_extra])
        return Votes(partitions, asked, scores, self.weights(asked, scores))
