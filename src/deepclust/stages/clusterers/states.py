"""The clusterer of recordings, whose kind of data has decoded their states already."""

import numpy as np

from deepclust.selection.candidates import CandidatePartitions
from deepclust.settings import Count
from deepclust.stages.base import Stage
from deepclust.stages.clusterers.base import Clustering


class LikeliestState(Stage):
    """Labels a reading by the largest of its first features, which are its shares of the states.

    Parameters
    ----------
    n_states
        How many of the features are those.
    """

    n_states: Count = 1

    slot = "clusterer"
    counts_itself = True
    gives_confidence = True

    def cluster(self, candidates: CandidatePartitions) -> Clustering:
        """Return the sample's states."""
        return Clustering(
            self.predict_proba(candidates.embedding).argmax(axis=1), self.n_states, predictor=self
        )

    def predict_proba(self, points: np.ndarray) -> np.ndarray:
        """Return each reading's shares of the states."""
        return points[:, : self.n_states]
