"""Many ways to part the same rows, from which the count, the clusters and the confidence all come."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from deepclust.geometry.columns import by_range_and_dependence, dithered
from deepclust.geometry.mixtures import full_mixture, lloyd, tied_mixture
from deepclust.geometry.partitions import silhouettes
from deepclust.geometry.projections import half_whitened, pca_scores
from deepclust.geometry.spaces import Space
from deepclust.geometry.ward import WardTree
from deepclust.rows import sample
from deepclust.selection.structure import Structure
from deepclust.selection.valleys import without_tiny_clusters

MAX_LOW_DIMENSIONS = 3
"""In so few dimensions density can be measured, and groups of any shape told by the valleys between them."""
DIMENSIONS, COSINE_DIMENSIONS, FULL_MIXTURE_DIMENSIONS = 20, 64, 10
MIN_GROUP_ROWS = 3


@dataclass(frozen=True)
class CandidatePartitions:
    """A sample of the rows, and the partitions that several methods make of it.

    Attributes
    ----------
    space, embedding
        The rows' codes; and their places on the manifold, or their codes again where there is none.
    structure, reference
        What was found of all the rows, and the points that it was found in.
    positions
        Where these rows are among those points.
    """

    space: Space
    embedding: np.ndarray
    structure: Structure
    reference: np.ndarray
    positions: np.ndarray

    @property
    def codes(self) -> np.ndarray:
        """The rows after the encoder."""
        return self.space.values

    def subsample(self, size: int, seed: int) -> tuple[np.ndarray, Self]:
        """Return the positions here of at most `size` rows, and their own candidates."""
        rows = sample(len(self.space), size, seed)
        if len(rows) == len(self.space):
            return rows, self
        return rows, replace(
            self, space=self.space.at(rows), embedding=self.embedding[rows], positions=self.positions[rows]
        )

    @cached_property
    def _nearest_in_structure(self) -> np.ndarray:
        if not self.structure.groups.any():
            return np.zeros_like(self.positions)
        return self.structure.nearest(self.reference[self.positions])

    @cached_property
    def groups(self) -> np.ndarray:
        """The rows' groups between valleys. What is left of a group once far rows are set aside is none."""
        return without_tiny_clusters(
            self.codes, self.structure.groups[self._nearest_in_structure], MIN_GROUP_ROWS
        )

    @cached_property
    def deep_groups(self) -> np.ndarray:
        """Their groups between deep valleys alone."""
        groups = self.structure.deep_groups[self._nearest_in_structure]
        return without_tiny_clusters(self.codes, groups, MIN_GROUP_ROWS)

    @cached_property
    def scalings(self) -> list[np.ndarray]:
        """The codes' principal scores, and for a table, those under a second scaling of its columns."""
        scalings = [self.codes]
        if self.space.are_columns and not self.space.is_weighted:
            scalings.append(by_range_and_dependence(self.codes))
        return [pca_scores(points, DIMENSIONS) for points in scalings]

    @property
    def is_low_dimensional(self) -> bool:
        """Whether the codes have very few dimensions."""
        return self.scalings[0].shape[1] <= MAX_LOW_DIMENSIONS

    @cached_property
    def embedding_scores(self) -> np.ndarray:
        """The embedding's principal scores."""
        return pca_scores(self.embedding, COSINE_DIMENSIONS if self.space.metric == "cosine" else DIMENSIONS)

    @cached_property
    def tree(self) -> WardTree:
        """The embedding's tree."""
        return WardTree(self.embedding_scores)

    @cached_property
    def _whitened(self) -> list[tuple[np.ndarray, WardTree]]:
        scalings = self.scalings if self.space.is_weighted else map(half_whitened, self.scalings)
        return [(scores, WardTree(scores)) for scores in scalings]

    def partitions(self, count: int, steps: int = 10) -> list[np.ndarray]:
        """Return the embedding's `count` clusters, and for a table those of k-means and mixtures too."""
        found = [lloyd(self.embedding_scores, self.tree.cut(count), 3)]
        if not self.space.are_columns:
            return found
        found.append(tied_mixture(self.scalings[0], found[0], steps))
        for scores, (whitened, tree) in zip(self.scalings, self._whitened, strict=True):
            start = lloyd(whitened, tree.cut(count), steps // 2)
            found.append(start)
            found.append(tied_mixture(scores, start, steps))
            found.append(full_mixture(scores[:, :FULL_MIXTURE_DIMENSIONS], start, steps // 2))
        return found

    def silhouette_scores(self, partitions: list[np.ndarray]) -> np.ndarray:
        """Return s · e / (1.02 - e), where s and e are a partition's silhouettes in the codes and the
        embedding.

        The score is ours. The codes alone favour a few broad clusters, and an embedding alone makes islands
        of anything.
        """
        spaces = self.scalings
        if self.space.are_columns:  # Each combination of categories would be a perfect cluster.
            blurred = dithered(self.codes, seed=0)
            rescaled = pca_scores(by_range_and_dependence(blurred), DIMENSIONS)
            spaces = [pca_scores(blurred, DIMENSIONS), half_whitened(rescaled)]
        in_codes = np.mean([silhouettes(points, partitions) for points in spaces], axis=0).clip(0.001)
        in_embedding = silhouettes(self.embedding_scores, partitions).clip(0.01)
        return in_codes * in_embedding / (1.02 - in_embedding)
