"""The ensemble for codes or an embedding, whose scales are settled."""

from functools import cached_property

import numpy as np

from deepclust.geometry.mixtures import lloyd, nearest_centres
from deepclust.geometry.partitions import means, renumbered, silhouettes
from deepclust.geometry.projections import pca_scores
from deepclust.geometry.spaces import Space
from deepclust.geometry.ward import WardTree
from deepclust.rows import evenly, sample
from deepclust.selection.ensembles.base import ROWS_PER_CLUSTER, Ensemble

MAX_VOTERS = 3_000
CODE_DIMENSIONS, EMBEDDING_DIMENSIONS = 20, 64
TOPIC_COUNTS = (60, 72, 86, 104, 125, 150)
"""Texts often have so many clusters."""
VOTE_STEPS, FINAL_STEPS = 3, 10
VOTE_POWER = 8
N_REPLICATES, REPLICATE_SHARE, REPLICATE_ROWS = 3, 0.7, 600
N_ELBOWS = 3


class EmbeddingEnsemble(Ensemble):
    """k-means in the embedding, started from Ward's clusters."""

    counts = (*range(2, 13), 14, 17, 20, 24, 29, 35, 42, 50)

    def __init__(self, space: Space, embedding: np.ndarray) -> None:
        self.space = space
        self.embedding = embedding
        self.voters = evenly(len(space), MAX_VOTERS)

    @cached_property
    def _places(self) -> np.ndarray:
        """The embedding, in few enough dimensions."""
        is_narrow = self.embedding.ndim == 2 and self.embedding.shape[1] <= EMBEDDING_DIMENSIONS
        places = self.embedding if is_narrow else pca_scores(self.embedding, EMBEDDING_DIMENSIONS)
        return (places - places.mean(axis=0)).astype(np.float32)

    @cached_property
    def _tree(self) -> WardTree:
        return WardTree(self._places[self.voters])

    @property
    def usual_counts(self) -> list[int]:
        most = len(self.voters) // ROWS_PER_CLUSTER if self.space.metric == "cosine" else 0
        return [*super().usual_counts, *(count for count in TOPIC_COUNTS if count <= most)]

    def likely_counts(self, fewest: int, most: int) -> list[int]:
        return self._tree.elbows(fewest, most, N_ELBOWS)

    def _partitions(self, count: int) -> list[np.ndarray]:
        return [lloyd(self._places[self.voters], self._tree.cut(count), VOTE_STEPS)]

    def scores(self, partitions: list[np.ndarray]) -> np.ndarray:
        """Return s · e / (1.02 - e), where s and e are the silhouettes in the codes and in the embedding.

        The score is ours. The codes alone favour a few broad clusters, and an embedding alone makes islands
        of anything.
        """
        codes = pca_scores(self.space.values[self.voters], CODE_DIMENSIONS)
        in_codes = silhouettes(codes, partitions).clip(0.001)
        in_embedding = silhouettes(self._places[self.voters], partitions).clip(0.01)
        return in_codes * in_embedding / (1.02 - in_embedding)

    def weights(self, counts: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (scores / scores.max()) ** VOTE_POWER

    def clusters(self, count: int) -> np.ndarray:
        start = self._tree.cut(count)
        if len(self.voters) < len(self.space):
            start = renumbered(nearest_centres(self._places, means(self._places[self.voters], start)))
        return lloyd(self._places, start, FINAL_STEPS)

    @cached_property
    def _replicate_trees(self) -> list[WardTree]:
        """The voters' trees, each grown on another part of them."""
        places = self._places[self.voters]
        size = min(int(REPLICATE_SHARE * len(places)) + 1, REPLICATE_ROWS)
        return [WardTree(places, rows=sample(len(places), size, seed)) for seed in range(N_REPLICATES)]

    def replicates(self, count: int) -> list[np.ndarray]:
        places = self._places[self.voters]
        return [lloyd(places, renumbered(tree.cut(count)), VOTE_STEPS) for tree in self._replicate_trees]

    @cached_property
    def proxies(self) -> np.ndarray:
        if len(self.voters) == len(self.space):
            return self.voters
        return nearest_centres(self._places, self._places[self.voters])
