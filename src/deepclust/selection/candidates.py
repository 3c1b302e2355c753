"""A fit's sample, and the ensemble from which its count, clusters, levels and confidence all come."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from deepclust.geometry.projections import pca_scores
from deepclust.geometry.spaces import Space
from deepclust.rows import evenly
from deepclust.selection.ensembles.base import Ensemble
from deepclust.selection.ensembles.columns import MAX_ROWS, ColumnEnsemble
from deepclust.selection.ensembles.communities import CommunityEnsemble
from deepclust.selection.ensembles.embedding import EmbeddingEnsemble
from deepclust.selection.ensembles.shapes import MAX_DIMENSIONS, ShapeEnsemble
from deepclust.selection.structure import Structure
from deepclust.selection.valleys import without_tiny_clusters

MIN_GROUP_ROWS = 3
RANK_ROWS = 300


@dataclass(frozen=True, kw_only=True)
class CandidatePartitions:
    """A sample of the rows, and the partitions that several methods make of it.

    Attributes
    ----------
    space, places
        The rows' codes; and their places on the manifold, if there is one.
    structure, reference
        What was found of all the rows, and the points that it was found in.
    positions
        Where these rows are among those points.
    follows_graph
        Whether the clusterer can give bent clusters that follow the neighbour graph.
    max_rows
        The most rows of a table that its ensemble partitions.
    """

    space: Space
    places: np.ndarray | None
    structure: Structure
    reference: np.ndarray
    positions: np.ndarray
    follows_graph: bool = False
    max_rows: int = MAX_ROWS

    @property
    def codes(self) -> np.ndarray:
        """The rows after the encoder."""
        return self.space.values

    @property
    def embedding(self) -> np.ndarray:
        """The rows on the manifold, or their codes where there is none."""
        return self.codes if self.places is None else self.places

    @cached_property
    def is_low_dimensional(self) -> bool:
        """Whether the codes have very few dimensions."""
        some = self.codes[evenly(len(self.codes), RANK_ROWS)]
        return pca_scores(some, MAX_DIMENSIONS + 1).shape[1] <= MAX_DIMENSIONS

    @cached_property
    def ensemble(self) -> Ensemble:
        """The ensemble that suits these rows."""
        if self.space.are_columns and self.is_low_dimensional:
            return ShapeEnsemble(self.space, self.groups(np.arange(len(self.space))), self.max_rows)
        usual: Ensemble = (
            ColumnEnsemble(self.space, self.max_rows)
            if self.space.are_columns
            else EmbeddingEnsemble(self.space, self.embedding)
        )
        if self.places is None or not self.follows_graph:
            return usual
        communities = CommunityEnsemble(self.space, self.places, rival=usual)
        return communities if communities.is_better() else usual

    def clusters(self, count: int) -> np.ndarray:
        """Return the ensemble's clusters, or as many groups between valleys if those are more distinct.

        Most methods would rather halve a large group than part a small one from it.
        """
        labels = self.ensemble.clusters(count)
        voters = self.ensemble.voters
        if self.is_low_dimensional or self.structure.verdict != "separate":
            return labels
        groups = self.groups(voters)
        if groups.max() + 1 != count:
            return labels
        by_valleys, by_ensemble = self.ensemble.scores([groups, labels[voters]])
        return self.groups(np.arange(len(labels))) if by_valleys > by_ensemble else labels

    def groups(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows' groups between valleys.

        What is left of one once far rows are set aside is none.
        """
        if not self.structure.groups.any():
            return np.zeros(len(rows), int)
        nearest = self.structure.nearest(self.reference[self.positions[rows]])
        return without_tiny_clusters(self.codes[rows], self.structure.groups[nearest], MIN_GROUP_ROWS)
