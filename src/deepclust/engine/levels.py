"""A fitted model's levels of detail."""

import itertools
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from deepclust.diagnostics.confidence import ConfidenceCalibrator
from deepclust.engine.numbering import Numbering, by_size, cluster_names, sizes_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Level:
    """One cut of the hierarchy, and all that is known of its clusters.

    Attributes
    ----------
    of_leaves
        Each leaf's cluster, as it was found.
    numbering
        What turns those clusters into the ones that the user sees.
    keywords, found_names, given_names
        By the numbers that the user sees: the words of texts, names from a table's columns, and the user's.
    """

    of_leaves: np.ndarray
    numbering: Numbering
    calibrator: ConfidenceCalibrator | None = None
    keywords: list[list[str]] = field(default_factory=list)
    found_names: dict[int, str] = field(default_factory=dict)
    given_names: dict[int, str] = field(default_factory=dict)

    @classmethod
    def plain(cls, of_leaves: np.ndarray) -> Self:
        """Return a level whose clusters keep the numbers that they were found with."""
        return cls(of_leaves=of_leaves, numbering=Numbering.plain(int(of_leaves.max()) + 1))

    @classmethod
    def by_size(cls, of_leaves: np.ndarray, leaves: np.ndarray) -> Self:
        """Return a level whose largest cluster is 0, given every row's leaf."""
        plain = cls.plain(of_leaves)
        numbers = by_size(sizes_of(plain.found(leaves), plain.n_found))
        return cls(of_leaves=of_leaves, numbering=Numbering(numbers, len(numbers)))

    @property
    def n_found(self) -> int:
        """How many clusters were found, before any edit."""
        return int(self.of_leaves.max()) + 1

    @property
    def n_clusters(self) -> int:
        """How many clusters the user sees."""
        return len(self.numbering.in_use)

    def names(self, keywords: list[list[str]] | None = None) -> list[str]:
        """Return each number's name, from its own keywords or from others."""
        words = self.keywords if keywords is None else keywords
        return cluster_names(self.given_names, words, self.found_names, self.numbering.count)

    def found(self, leaves: np.ndarray) -> np.ndarray:
        """Return the clusters of rows in these leaves. -1 stays."""
        return np.r_[self.of_leaves, -1][leaves]

    def is_within(self, coarser: "Level") -> bool:
        """Say whether each of its clusters lies in one of another level's, whatever rows come."""
        ours, theirs = self.numbering.descendants(), coarser.numbering.descendants()
        sharing_a_leaf = {
            pair
            for found, their_found in zip(self.of_leaves, coarser.of_leaves, strict=True)
            for pair in itertools.product(ours[found], theirs[their_found])
        }
        return len(sharing_a_leaf) == self.n_clusters
