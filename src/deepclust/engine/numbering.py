"""From the clusters that the stages found to those that the user sees: by size, edited, or carried on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, NotRequired, Self, TypedDict

import numpy as np

from deepclust.diagnostics.confidence import SoftMembership

NAME_KEYWORDS = 3

Change = TypedDict(
    "Change",
    {
        "change": Literal["new", "gone", "split", "merged", "moved"],
        "cluster": int,
        "name": NotRequired[str],
        "into": NotRequired[int],
        "from": NotRequired[int],
        "n_rows": NotRequired[int],
    },
)
"""What an edit or a refit did to one cluster."""


@dataclass(frozen=True, eq=False)
class Numbering:
    """A cluster is made of parts. The first parts are what the stages found, and each split adds more.

    Attributes
    ----------
    numbers
        Each part's cluster.
    count
        How many numbers have ever been given. One that falls out of use is not given again.
    splits
        In order, the parts that were split, and what shares their rows out among the new parts.
    """

    numbers: np.ndarray
    count: int
    splits: tuple[tuple[np.ndarray, SoftMembership], ...] = ()

    @classmethod
    def plain(cls, count: int) -> Self:
        """Return the numbering that changes nothing."""
        return cls(np.arange(count), count)

    @property
    def in_use(self) -> list[int]:
        """The numbers that have a cluster."""
        return np.unique(self.numbers).tolist()

    def changed(self, numbers: np.ndarray, count: int) -> Self:
        """Return the numbering in which cluster n has become `numbers[n]`, of `count` given so far."""
        return replace(self, numbers=numbers[self.numbers], count=count)

    def split(self, number: int, membership: SoftMembership, pieces: np.ndarray) -> Self:
        """Return the numbering with a cluster split into pieces of these numbers."""
        parents = np.flatnonzero(self.numbers == number)
        count = max(self.count, int(pieces.max()) + 1)
        return type(self)(np.r_[self.numbers, pieces], count, (*self.splits, (parents, membership)))

    def parts(self, labels: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return each row's part, given its label from the stages."""
        first_piece = len(self.numbers) - sum(len(membership.members_) for _, membership in self.splits)
        parts = labels.copy()
        for parents, membership in self.splits:
            is_split = np.isin(parts, parents)
            if is_split.any():
                parts[is_split] = first_piece + membership.transform(codes[is_split]).argmax(axis=1)
            first_piece += len(membership.members_)
        return parts

    def descendants(self) -> list[set[int]]:
        """Return, for each part, the clusters that its rows may end in."""
        ends = [{number} for number in self.numbers.tolist()]
        stop = len(self.numbers)
        for parents, membership in reversed(self.splits):
            start = stop - len(membership.members_)
            for parent in parents:
                ends[parent] = set().union(*ends[start:stop])
            stop = start
        return ends

    def labels(self, parts: np.ndarray) -> np.ndarray:
        """Return the parts' clusters. -1 stays."""
        return np.r_[self.numbers, -1][parts]

    def shares(self, shares: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return the stages' (rows, clusters) shares with a column for each number."""
        for parents, membership in self.splits:
            pieces = shares[:, parents].sum(axis=1, keepdims=True) * membership.transform(codes)
            shares = np.hstack([shares, pieces])
            shares[:, parents] = 0
        return summed_by_number(shares, self.numbers, self.count)


def summed_by_number(shares: np.ndarray, numbers: np.ndarray, count: int) -> np.ndarray:
    """Return (rows, count) sums of the columns of `shares`, each of which goes to its number."""
    summed = np.zeros((len(shares), count), shares.dtype)
    for number, column in zip(numbers, shares.T, strict=True):
        summed[:, number] += column
    return summed


def by_size(sizes: np.ndarray) -> np.ndarray:
    """Return each cluster's new number, with the largest 0."""
    return np.argsort(-sizes, kind="stable").argsort()


def sizes_of(labels: np.ndarray, count: int) -> np.ndarray:
    """Return how many rows have each of `count` labels."""
    return np.bincount(labels[labels >= 0], minlength=count)


def cluster_names(
    given: Mapping[int, str], keywords: list[list[str]], found: Mapping[int, str], count: int
) -> list[str]:
    """Return each cluster's given name, or else its first keywords and the name that its columns give it.

    It has three keywords, or more if another cluster has those.
    """
    names: list[str] = []
    for number, words in enumerate(keywords or [[]] * count):
        topics = [", ".join(words[:size]) for size in range(NAME_KEYWORDS, NAME_KEYWORDS + len(words))]
        options = ("; ".join(filter(None, [topic, found.get(number)])) for topic in topics or [""])
        free = (name for name in options if name and name not in names and name not in given.values())
        names.append(given.get(number) or next(free, f"cluster {number}"))
    return names
