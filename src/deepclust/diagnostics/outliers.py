"""Whether a row is like the training rows. That is judged before the manifold, which gives junk a tidy place.

The detectors are ours. `FarRowDetector` is a k-nearest-neighbour test with a local term, as LOF has.
"""

import math
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize

from deepclust.geometry.neighbours import SAME_POINT, StoredPoints
from deepclust.geometry.prototypes import Prototypes
from deepclust.rows import flat, sample

STORED_VALUES, STORED_ROWS = 4_000_000, (200, 2_000)
"""A detector keeps as many points as this many values allow, within these bounds."""
CHUNK_ROWS, CHUNK_VALUES = 2_000, 10**7


class Detector(StoredPoints):
    """Flags odd rows, looking at the prepared input or else at the codes."""

    on_input: bool = True

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return True for each odd row."""
        raise NotImplementedError

    def reasons(self, rows: np.ndarray) -> list[str]:
        """Return what is odd about each of these rows, or "" where it has nothing to say."""
        return [""] * len(rows)

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Return how far each row is from the nearest point that it keeps."""
        return self.index().nearest(rows, 1)[0][:, 0]


class FarRowDetector(Detector):
    """Flags rows that are far from all but a `share` of the training rows. It holds a sample of those.

    A row's reach is the distance to its k-th nearest stored row, where k is just over twice that share.
    It is an outlier if its reach is `factor` times both that of 95% of the stored rows and the median
    of its neighbours'. The second test spares a cluster that is merely loose. It also spares a far group
    larger than `share`, whose members are most of each other's neighbours.
    """

    share: float = 0.01
    factor: float = 1.4

    def fit(self, rows: np.ndarray, seed: int) -> Self:
        """Store a sample of the rows, and their reaches."""
        self.rows_ = flat(rows[sample(len(rows), n_stored(rows), seed)])
        group_size = self.share * len(self.rows_)
        # A sample may hold more than its share of a tiny group, so three standard errors are allowed.
        group_size += 3 * math.sqrt(group_size * (1 - len(self.rows_) / len(rows)))
        self.count_ = 2 * max(math.floor(group_size + 1e-9), 1) + 1
        self.reaches_ = self.index().nearest(self.rows_, self.count_)[0][:, -1]
        self.usual_ = _usual_distance(self.reaches_, 0.95, self.rows_)
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        is_far = ~self.index().has_within(rows, self.factor * self.usual_, min(self.count_, len(self.rows_)))
        if is_far.any():
            distances, positions = self.index().nearest(rows[is_far], self.count_)
            is_far[is_far] = distances[:, -1] > self.factor * np.median(self.reaches_[positions], axis=1)
        return is_far


class NoveltyDetector(Detector):
    """Flags rows with no prototype nearby: far rows, and junk within the data's range.

    A row is novel if its distance to the nearest prototype is `factor` times the 99th percentile of that
    distance among the training rows.

    Parameters
    ----------
    rank
        Which nearest stored point counts.
    skips_itself
        Whether a stored point that is the row itself is passed over.
    """

    factor: float = 1.1
    rank: int = 1
    skips_itself: bool = False

    def fit(self, rows: np.ndarray, prototypes: Prototypes, seed: int) -> Self:
        """Store a sample of the prototypes, and the usual distance to them."""
        kept = sample(len(prototypes.groups), n_stored(rows), seed)
        self.rows_ = flat(prototypes.means(rows)[kept])
        own_prototype = np.full(len(rows), -1)
        for position, group in enumerate(kept):
            own_prototype[prototypes.groups[group]] = position
        members = np.concatenate(prototypes.groups)
        trial = members[sample(len(members), n_stored(rows), seed)]
        distances, positions = self.index().nearest(rows[trial], 2)
        # A new row has no share in any prototype. Without a member, a mean of n is n / (n - 1) times as far
        # from it.
        sizes = prototypes.sizes[kept]
        stretch = np.where(
            positions == own_prototype[trial, None], (sizes / np.maximum(sizes - 1, 1))[positions], 1
        )
        self.usual_ = _usual_distance((distances * stretch).min(axis=1), 0.99, flat(rows[trial]))
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        if not self.skips_itself:
            return ~self.index().has_within(rows, self.factor * self.usual_, self.rank)
        distances = self.index().nearest(rows, self.rank + 1)[0]
        is_stored = distances[:, 0] <= SAME_POINT * distances[:, -1]
        reach = np.where(is_stored, distances[:, -1], distances[:, : self.rank].max(axis=1))
        return reach > self.factor * self.usual_

    def reasons(self, rows: np.ndarray) -> list[str]:
        ratios = self.index().nearest(rows, self.rank)[0][:, -1] / (self.usual_ + 1e-30)
        return [
            f"{ratio:,.1f} times as far from the usual rows as 99% are" if ratio > 1 else ""
            for ratio in ratios
        ]

    def nearest(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's nearest prototype. A wild value has no more say in that than a high one."""
        within_range = flat(rows).clip(self.rows_.min(axis=0), self.rows_.max(axis=0))
        return self.rows_[self.index().closest(within_range)].reshape(rows.shape)


class OffTopicDetector(Detector):
    """Flags unit vectors that are less like any prototype than all but a `share` of the training rows.

    Among such vectors all distances are much alike, so `NoveltyDetector`'s margin would let anything pass.
    """

    share: float = 0.02

    def fit(self, rows: np.ndarray, prototypes: Prototypes, seed: int) -> Self:
        """Store the prototypes' directions, and the least cosine. That is at most 0.9 of the median one."""
        means = prototypes.means(rows)
        self.rows_ = normalize(means)
        own_prototype = np.full(len(rows), -1)
        for position, group in enumerate(prototypes.groups):
            own_prototype[group] = position
        trial = np.flatnonzero(own_prototype >= 0)
        trial = trial[sample(len(trial), STORED_ROWS[1], seed)]
        own = own_prototype[trial]
        cosines = rows[trial] @ self.rows_.T
        # A new row has no share in any prototype, so a training row is taken out of its own.
        without_the_row = normalize(prototypes.sizes[own, None] * means[own] - rows[trial])
        cosines[np.arange(len(trial)), own] = np.einsum("ij,ij->i", rows[trial], without_the_row)
        best = cosines.max(axis=1)
        self.least_ = float(min(np.quantile(best, self.share), 0.9 * np.median(best)))
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        is_far = ~self.index().has_within(rows, math.sqrt(2 - 2 * self.least_))  # |x - p|² = 2 - 2 cos.
        return is_far | ~rows.any(axis=1)

    def reasons(self, rows: np.ndarray) -> list[str]:
        usual = f"{1 - self.share:.0%} of the rows reach {self.least_:.2f}"
        return [
            f"off topic: its best cosine with usual rows is {n:.2f}, and {usual}"
            for n in self._best_cosines(rows)
        ]

    def _best_cosines(self, rows: np.ndarray) -> np.ndarray:
        chunks = np.array_split(rows, 1 + len(rows) // CHUNK_ROWS)
        return np.concatenate([(chunk @ self.rows_.T).max(axis=1) for chunk in chunks])


class SignalRangeCheck(Detector):
    """Flags series and images whose contrast or roughness is well outside the training rows' range.

    Distances miss these: a flat line lies in the middle of all series, and is near every mean of them.
    """

    def fit(self, rows: np.ndarray, seed: int) -> Self:
        """Learn the range of the middle 98% of the rows, with a margin."""
        statistics = _log_contrast_and_roughness(rows[sample(len(rows), n_stored(rows), seed)])
        low, high = np.quantile(statistics, [0.01, 0.99], axis=0)
        margin = 0.1 + (high - low) * (0.1 + 5 / len(rows))  # Few rows show less of their range.
        self.low_ = low - margin
        self.high_ = high + margin
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        chunks = np.array_split(rows, min(1 + rows.size // CHUNK_VALUES, len(rows)))
        statistics = np.concatenate([_log_contrast_and_roughness(chunk) for chunk in chunks])
        return ((statistics < self.low_) | (statistics > self.high_)).any(axis=1)

    def reasons(self, rows: np.ndarray) -> list[str]:
        return [self._reason(statistics) for statistics in _log_contrast_and_roughness(rows)]

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Return how far outside the range each row is."""
        statistics = _log_contrast_and_roughness(rows)
        return np.maximum(self.low_ - statistics, statistics - self.high_).max(axis=1).clip(0)

    def _reason(self, statistics: np.ndarray) -> str:
        if statistics[0] < min(np.log(2e-3), self.low_[0]):
            return "flat"
        ratios = np.exp(statistics - (self.low_ + self.high_) / 2)
        is_odd = (statistics < self.low_) | (statistics > self.high_)
        named = zip(("contrast", "roughness"), ratios, is_odd, strict=True)
        return ", ".join(f"{ratio:.2g} times the usual {name}" for name, ratio, odd in named if odd)


def _log_contrast_and_roughness(rows: np.ndarray) -> np.ndarray:
    """Return the logarithms of each row's deviation, and of its steps' size against that."""
    rows = np.asarray(rows)
    contrast = np.sqrt(rows.reshape(*rows.shape[:2], -1).var(axis=2).mean(axis=1))
    step_size = np.sqrt(flat(np.square(np.diff(rows))).sum(axis=1) / rows[0].size)
    return np.log(np.c_[contrast, step_size / (contrast + 1e-6)] + 1e-3)


def n_stored(rows: np.ndarray) -> int:
    """Return how many points of this size a detector keeps."""
    return int(np.clip(STORED_VALUES // rows[0].size, *STORED_ROWS))


def _usual_distance(distances: np.ndarray, quantile: float, rows: np.ndarray) -> float:
    """Return a quantile of the distances, but at least a tenth of the data's radius.

    Where most rows have copies their distances are 0, which must not make every other row stand out.
    """
    radius = np.median(np.linalg.norm(rows - np.median(rows, axis=0), axis=1))
    return float(max(np.quantile(distances, quantile), radius / 10, rows.std() * 1e-3))
