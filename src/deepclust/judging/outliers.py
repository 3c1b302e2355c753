"""Is a row like the training rows? It is judged before the manifold, which gives junk a tidy place."""

import math
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize

from deepclust.judging.neighbours import Index, Stored
from deepclust.judging.prototypes import Prototypes
from deepclust.judging.structure import Structure
from deepclust.rows import MIN_SHARED, distinct, flat, sample


class Detector(Stored):
    """Flags odd rows, looking at the prepared input or else at the codes."""

    on_input: bool = True

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return True for each odd row."""
        raise NotImplementedError

    def reasons(self, rows: np.ndarray) -> list[str]:
        """Return what is odd about each of these rows, or "" where it has nothing to say."""
        return [""] * len(rows)


class Outliers(Detector):
    """Flags rows that are far from all but a `share` of the training rows. It holds a sample of those.

    A row's reach is the distance to its k-th nearest stored row, where k is just over twice that share.
    It is an outlier if its reach is `factor` times both that of 95% of the stored rows and the median
    of its neighbours'. The second test spares a cluster that is merely loose. It also spares a far group
    larger than `share`, whose members are most of each other's neighbours.
    """

    share: float = 0.01
    factor: float = 1.4

    def fit(self, rows: np.ndarray, seed: int) -> Self:
        self.rows_ = flat(rows[sample(len(rows), _most_stored(rows), seed)])
        group = self.share * len(self.rows_)
        # A sample may hold more than its share of a tiny group: allow three standard errors.
        group += 3 * math.sqrt(group * (1 - len(self.rows_) / len(rows)))
        self.count_ = 2 * max(math.floor(group + 1e-9), 1) + 1
        self.reaches_ = self.index().nearest(self.rows_, self.count_)[0][:, -1]
        self.usual_ = _usual(self.reaches_, 0.95, self.rows_)
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        flags = []
        for distances, positions in self.index().chunks(rows, self.count_):
            neighbours_reach = np.median(self.reaches_[positions], axis=1)
            flags.append(distances[:, -1] > self.factor * np.maximum(self.usual_, neighbours_reach))
        return np.concatenate(flags)


class Novelty(Detector):
    """Flags rows with no close company among the prototypes: far rows, and junk within the data's range.

    A row is novel if two rows' worth of company is `factor` times as far as it is for 99% of the rows.
    """

    factor: float = 1.1

    def fit(self, rows: np.ndarray, prototypes: Prototypes, seed: int) -> Self:
        kept = sample(len(prototypes.groups), _most_stored(rows), seed)
        self.rows_, self.size_ = flat(prototypes.means(rows)[kept]), MIN_SHARED
        own, sizes = np.full(len(rows), -1), np.array([len(prototypes.groups[each]) for each in kept])
        for position, group in enumerate(kept):
            own[prototypes.groups[group]] = position
        members = np.concatenate(prototypes.groups)
        trial = members[sample(len(members), _most_stored(rows), seed)]
        distances, positions = self.index().nearest(rows[trial], 2)
        # A new row has no share in any prototype, so a training row's is taken out of its own.
        without = np.where(positions == own[trial, None], (sizes / np.maximum(sizes - 1, 1))[positions], 1)
        self.usual_ = _usual((distances * without).min(axis=1), 0.99, flat(rows[trial]))
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        company, and_itself = (math.ceil(count / self.size_) for count in (2, 3))
        distances = self.index().nearest(rows, and_itself)[0]
        stored = distances[:, 0] <= 1e-4 * distances[:, -1]
        return (
            np.where(stored, distances[:, -1], distances[:, :company].max(axis=1)) > self.factor * self.usual_
        )

    def reasons(self, rows: np.ndarray) -> list[str]:
        ratios = self.index().nearest(rows, math.ceil(2 / self.size_))[0][:, -1] / (self.usual_ + 1e-30)
        return [
            f"{each:,.1f} times as far from the usual rows as 99% are" * (each > 1)
            for each in ratios.tolist()
        ]

    def nearest(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's nearest prototype. A wild value has no more say in that than a high one."""
        held = flat(rows).clip(self.rows_.min(axis=0), self.rows_.max(axis=0))
        return self.rows_[self.index().nearest(held, 1)[1][:, 0]].reshape(rows.shape)


class OffTopic(Detector):
    """Flags unit vectors that point at no prototype as well as all but a `share` of the training rows do.

    Among such vectors all distances are much alike, so `Novelty`'s margin would let anything pass.
    """

    share: float = 0.02

    def fit(self, rows: np.ndarray, prototypes: Prototypes, seed: int) -> Self:
        means = prototypes.means(rows)
        self.rows_, own = normalize(means), np.full(len(rows), -1)
        for position, group in enumerate(prototypes.groups):
            own[group] = position
        trial = np.flatnonzero(own >= 0)
        trial = trial[sample(len(trial), 2_000, seed)]
        likeness, sizes = rows[trial] @ self.rows_.T, np.array([len(group) for group in prototypes.groups])
        # A new row has no share in any prototype, so a training row's is taken out of its own.
        without = normalize(sizes[own[trial], None] * means[own[trial]] - rows[trial])
        likeness[np.arange(len(trial)), own[trial]] = np.einsum("ij,ij->i", rows[trial], without)
        best = likeness.max(axis=1)
        self.least_ = float(min(np.quantile(best, self.share), 0.9 * np.median(best)))
        return self

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self._likeness(rows) < self.least_

    def reasons(self, rows: np.ndarray) -> list[str]:
        usual = f"{1 - self.share:.0%} of the rows reach {self.least_:.2f}"
        return [
            f"off topic: its best cosine with usual rows is {n:.2f}, and {usual}"
            for n in self._likeness(rows)
        ]

    def _likeness(self, rows: np.ndarray) -> np.ndarray:
        parts = np.array_split(rows, 1 + len(rows) // 2_000)
        return np.concatenate([(part @ self.rows_.T).max(axis=1) for part in parts])


class Vitals(Detector):
    """Flags series and images whose contrast or roughness is well outside the training rows' range.

    Distances miss these: a flat line lies in the middle of all series, and is near every mean of them.
    """

    def fit(self, rows: np.ndarray, seed: int) -> Self:
        low, high = np.quantile(
            self._signs(rows[sample(len(rows), _most_stored(rows), seed)]), [0.01, 0.99], axis=0
        )
        margin = 0.1 + (high - low) * (0.1 + 5 / len(rows))  # Few rows show less of their range.
        self.low_, self.high_ = low - margin, high + margin
        return self

    def _signs(self, rows: np.ndarray) -> np.ndarray:
        """Return the logarithms of each row's deviation, and of its steps' size against that."""
        rows = np.asarray(rows)
        spread = np.sqrt(rows.reshape(*rows.shape[:2], -1).var(axis=2).mean(axis=1))
        steps = np.sqrt(flat(np.square(np.diff(rows))).sum(axis=1) / rows[0].size)
        return np.log(np.c_[spread, steps / (spread + 1e-6)] + 1e-3)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        signs = np.concatenate(
            [self._signs(part) for part in np.array_split(rows, min(1 + rows.size // 10**7, len(rows)))]
        )
        return ((signs < self.low_) | (signs > self.high_)).any(axis=1)

    def reasons(self, rows: np.ndarray) -> list[str]:
        def reason(signs: np.ndarray) -> str:
            if signs[0] < min(np.log(2e-3), self.low_[0]):
                return "flat"
            ratios = np.exp(signs - (self.low_ + self.high_) / 2)
            odd = np.flatnonzero((signs < self.low_) | (signs > self.high_))
            return ", ".join(f"{ratios[n]:.2g} times the usual {('contrast', 'roughness')[n]}" for n in odd)

        return [reason(signs) for signs in self._signs(rows)]


def strays(points: np.ndarray, structure: Structure, share: float, seed: int) -> np.ndarray:
    """Return True for each row that lies far out, alone or in a tiny group, unless most groups are tiny."""
    far, sizes = Outliers(share=share).fit(points, seed).predict(points), np.bincount(structure.groups)
    if far.any() and np.median(sizes) < 4 * share * sizes.sum() and len(sizes) > 10:
        far[far] = sizes[structure.groups[structure.nearest(points[far])]] < np.median(sizes) / 2
    return far


def crowd(points: np.ndarray, seed: int) -> np.ndarray:
    """Return True for all but one of many near-copies of a row that lies among other rows.

    They would pass for the densest cluster. Copies that stand apart are a cluster, and so are a table's
    where many rows have copies.
    """
    drawn = flat(points[sample(len(points), _most_stored(points), seed)])
    distances, positions = Index(drawn).nearest(
        drawn[sample(len(drawn), 300, seed)], max(len(drawn) // 50, 5) + 1
    )
    usual, probe = np.quantile(distances[:, -1], 0.9), drawn[positions[distances[:, -1].argmin(), 0]]
    apart = np.linalg.norm(drawn - probe, axis=1)
    copies, others = (apart < usual / 40).sum(), apart >= usual / 40
    sharp = distances[:, -1].min() < usual / 40 and (apart[others] < usual / 10).sum() < max(copies / 10, 3)
    if not (sharp and apart[others].min() < usual and len(distinct(drawn[others])) > 0.8 * others.sum()):
        return np.zeros(len(points), bool)
    flags = Index(probe[None]).nearest(points, 1)[0][:, 0] < usual / 40
    flags[flags.argmax()] = False
    return flags


def _most_stored(rows: np.ndarray) -> int:
    return int(np.clip(4_000_000 // rows[0].size, 200, 2_000))


def _usual(reaches: np.ndarray, quantile: float, rows: np.ndarray) -> float:
    radius = np.median(np.linalg.norm(rows - np.median(rows, axis=0), axis=1))
    # Where most rows have copies their reach is 0, which must not make every other row stand out.
    return float(max(np.quantile(reaches, quantile), radius / 10, rows.std() * 1e-3))
