"""Rows as points, with what is known of how to compare them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from deepclust.geometry.graph import NeighbourGraph, neighbour_graph

Metric = Literal["euclidean", "cosine"]
GRAPH_NEIGHBOURS = 15


@dataclass(frozen=True)
class Space:
    """Some rows as points.

    Attributes
    ----------
    values
        One point for each row, of any shape.
    metric
        Under "cosine" the prepared rows are unit vectors, and a row of zeros has nothing to be clustered by.
    are_columns
        Whether the coordinates are a table's own columns. Their scales are then open to question.
    is_weighted
        Whether the user has weighted those columns, which settles their scales.
    """

    values: np.ndarray
    metric: Metric = "euclidean"
    are_columns: bool = False
    is_weighted: bool = False

    @cached_property
    def graph(self) -> NeighbourGraph:
        """Each row's nearest rows. It is built once, and a step that wants fewer takes its `first`."""
        return neighbour_graph(self.values, GRAPH_NEIGHBOURS)

    def __len__(self) -> int:
        return len(self.values)

    def at(self, rows: np.ndarray) -> Self:
        """Return some of the rows, in the same space."""
        return replace(self, values=self.values[rows])

    def nearest_rows(self, count: int) -> NeighbourGraph:
        """Return the graph of each row's `count` nearest, from the shared one if that is wide enough."""
        return self.graph.first(count) if count <= GRAPH_NEIGHBOURS else neighbour_graph(self.values, count)

    def mapped(self, values: np.ndarray, *, are_columns: bool = False) -> Self:
        """Return the same rows after a mapping, which may have kept some of their columns as they were."""
        return replace(self, values=values, are_columns=are_columns and self.are_columns)


def has_content(values: np.ndarray, metric: Metric) -> np.ndarray:
    """Return True for each prepared row that has something to be clustered by."""
    return np.asarray(values.any(axis=1)) if metric == "cosine" else np.ones(len(values), bool)
