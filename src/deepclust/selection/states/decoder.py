"""Giving each reading of any recording one of the states that were found."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from deepclust.geometry.mixtures import nearest_centres
from deepclust.geometry.prototypes import Prototypes
from deepclust.selection.states.search import CHANGE_COST, Division, TimeGraph
from deepclust.selection.states.viterbi import viterbi
from deepclust.selection.states.windows import RunningSums, WindowFeatures

STEPS_PER_SPAN, SMOOTHED_SPANS = 4, 4
CHUNK_STEPS = 20_000
MAX_HALVINGS = 8


@dataclass(frozen=True, eq=False)
class Codebook:
    """Prototypes of one kind of window. A window votes as its nearest prototype does.

    Attributes
    ----------
    votes
        (prototypes, states): 1 for the prototype's state, less each state's share of all windows.
    """

    features: WindowFeatures
    prototypes: np.ndarray
    votes: np.ndarray

    @classmethod
    def of(cls, graph: TimeGraph, states: np.ndarray) -> Self:
        """Return the codebook of a graph's windows, given each bin's state."""
        labels = states[graph.bins]
        prototypes = Prototypes.find(graph.points, labels)
        indicators = np.eye(states.max() + 1, dtype=np.float32)
        votes = indicators[prototypes.clusters] - indicators[labels].mean(axis=0)
        return cls(graph.features, prototypes.means(graph.points), votes)

    def poll(self, sums: RunningSums, middles: np.ndarray) -> np.ndarray:
        """Return the (windows, states) votes of the windows around these readings."""
        chunks = np.array_split(middles, 1 + len(middles) // CHUNK_STEPS)
        nearest = [nearest_centres(self.features.at(sums, each), self.prototypes) for each in chunks]
        return self.votes[np.concatenate(nearest)]


@dataclass(frozen=True, eq=False)
class StateDecoder:
    """A hidden Markov model whose evidence is the mean vote of some codebooks.

    Attributes
    ----------
    span
        How many readings make one piece of evidence.
    change_cost
        So many of those pay for a change of state.
    """

    codebooks: list[Codebook]
    span: float
    change_cost: float = CHANGE_COST

    @classmethod
    def of(cls, states: np.ndarray, divisions: list[Division]) -> Self:
        """Return the decoder for what `find_states` found, from the windows that told the states apart."""
        graphs = list(dict.fromkeys(each.graph for each in divisions))
        span = min((graph.span for graph in graphs), default=1.0)
        return cls([Codebook.of(graph, states) for graph in graphs], span)

    @property
    def n_states(self) -> int:
        """How many states it knows."""
        return self.codebooks[0].votes.shape[1] if self.codebooks else 1

    def with_used_states(self, sums: RunningSums, fewest: int) -> Self:
        """Return it with only the states that it uses. Changes get cheaper until it uses `fewest`."""
        for halvings in range(MAX_HALVINGS):
            decoder = replace(self, change_cost=self.change_cost / 2**halvings)
            used = np.unique(decoder.decode(sums).argmax(axis=1))
            if len(used) >= fewest:
                break
        return replace(
            decoder, codebooks=[replace(each, votes=each.votes[:, used]) for each in self.codebooks]
        )

    def decode(self, sums: RunningSums) -> np.ndarray:
        """Return (readings, states) shares: half for the decoded state, and half by the votes nearby."""
        if not self.codebooks:
            return np.ones((len(sums), 1), np.float32)
        stride = max(int(self.span // STEPS_PER_SPAN), 1)
        middles = np.arange(0, len(sums), stride) + stride // 2
        votes = np.mean([each.poll(sums, middles) for each in self.codebooks], axis=0)
        steps_per_span = self.span / stride
        states = viterbi(2 * votes, self.change_cost * steps_per_span)
        nearby = uniform_filter1d(votes, round(SMOOTHED_SPANS * steps_per_span), axis=0)
        nearby += 1e-3 - nearby.min(axis=1, keepdims=True)
        decoded = np.eye(votes.shape[1], dtype=np.float32)[states]
        shares = (decoded + nearby / nearby.sum(axis=1, keepdims=True)) / 2
        return shares.repeat(stride, axis=0)[: len(sums)]
