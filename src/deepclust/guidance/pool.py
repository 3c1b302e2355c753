"""The rows that guidance learns from and asks about, and what is worked out about them once."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from deepclust.geometry.graph import neighbour_graph
from deepclust.geometry.partitions import members_of
from deepclust.geometry.projections import (
    MIN_NORMALISED_WIDTH,
    MIN_RELATIVE_SPREAD,
    principal_axes,
    unit_rows,
)
from deepclust.geometry.prototypes import Prototypes
from deepclust.rows import MIN_SHARED
from deepclust.settings import Settings

DIMENSIONS, COLUMN_DIMENSIONS, WHITENED_DIMENSIONS = 64, 50, 30
ROWS_PER_DIMENSION = 3
"""An axis among fewer rows than this could be one of them."""
NEIGHBOURS, ROWS_PER_NEIGHBOUR = 11, 4
MAX_PROTOTYPES = 400
CLUSTER_WEIGHT = 0.7
"""The spread of an unaided cluster's indicator, against that of an average principal score."""
EDGE_SHARE = 0.25
"""This share of a cluster, its least confident rows, is its edge."""


class Projection(Settings):
    """Projects rows on their principal components.

    The `scores` are what the mixtures are fitted on. The `places` are those scores rescaled, and distances
    between rows are measured there.

    Parameters
    ----------
    are_columns
        Whether the points are a table's own columns. Their places are then half whitened.
    """

    are_columns: bool = False

    def fit(self, points: np.ndarray) -> Self:
        """Learn the axes. The average score, and the places as a whole, get a variance of 1."""
        self.mean_ = points.mean(axis=0, dtype=np.float64)
        most = min(COLUMN_DIMENSIONS if self.are_columns else DIMENSIONS, len(points) // ROWS_PER_DIMENSION)
        axes = principal_axes(points - self.mean_, max(most, 1))
        spreads = ((points - self.mean_) @ axes).std(axis=0) + 1e-30
        n_kept = max((spreads > MIN_RELATIVE_SPREAD * spreads[0]).sum(), 1)
        self.axes_ = axes[:, :n_kept] / np.sqrt(np.square(spreads[:n_kept]).mean())
        self.whitening_ = (
            spreads[:n_kept][:WHITENED_DIMENSIONS] ** -0.5 if self.are_columns else np.ones(n_kept)
        )
        self.scale_ = 1.0
        self.scale_ = 1 / (np.sqrt(self.places(self.scores(points)).var(axis=0).sum()) + 1e-30)
        return self

    def scores(self, points: np.ndarray) -> np.ndarray:
        """Return the principal scores."""
        return (points - self.mean_) @ self.axes_

    def places(self, scores: np.ndarray) -> np.ndarray:
        """Return the places of rows with these scores."""
        places = scores[:, : len(self.whitening_)] * self.whitening_
        return self.scale_ * (unit_rows(places) if places.shape[1] >= MIN_NORMALISED_WIDTH else places)


def with_clusters(scores: np.ndarray, clusters: np.ndarray, n_clusters: int) -> np.ndarray:
    """Return the scores beside the indicators of the unaided clusters. A row with no cluster has none."""
    indicators = clusters[:, None] == np.arange(n_clusters)
    return np.hstack([scores, indicators * scores.dtype.type(CLUSTER_WEIGHT * np.sqrt(n_clusters))])


class Pool:
    """Some of the rows, with their unaided clusters.

    Attributes
    ----------
    rows
        Their positions among all the rows, in order. Within guidance, a row goes by its place here.
    points
        A table's prepared columns, or else the codes.
    clusters, confidence
        What the model says without guidance. The clusters run from 0 with no gaps, and -1 is noise.
    """

    def __init__(
        self,
        rows: np.ndarray,
        points: np.ndarray,
        clusters: np.ndarray,
        confidence: np.ndarray,
        *,
        are_columns: bool,
    ) -> None:
        self.rows = rows
        self.points = points
        self.clusters = clusters
        self.confidence = confidence
        self.n_clusters = int(clusters.max()) + 1
        self.sizes = np.bincount(clusters[clusters >= 0], minlength=self.n_clusters)
        self.projection = Projection(are_columns=are_columns).fit(points)
        self.scores = self.projection.scores(points).astype(np.float32)
        self.places = self.projection.places(self.scores).astype(np.float32)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def variances(self) -> np.ndarray:
        """Those of the points' columns."""
        return self.points.var(axis=0, dtype=np.float64)

    @cached_property
    def diffusion(self) -> csr_array:
        """D^-½ W D^-½, where W is the fuzzy graph of the places and D has its degrees."""
        count = max(min(NEIGHBOURS, len(self) // ROWS_PER_NEIGHBOUR), 2)
        weights = neighbour_graph(self.places, count).memberships()
        scales = diags_array((weights.sum(axis=1) + 1e-30) ** -0.5)
        return csr_array(scales @ weights @ scales, dtype=np.float32)

    @cached_property
    def prototypes(self) -> Prototypes:
        """Groups that stand for the rows in a saved model.

        They differ from the fit's own, and two exact means could give a row away between them, so all are
        blurred.
        """
        fewest = max(MIN_SHARED, len(self) // MAX_PROTOTYPES)
        return replace(Prototypes.find(self.places, self.clusters, fewest), blurred=True)

    @cached_property
    def most_typical(self) -> list[np.ndarray]:
        """Each unaided cluster's rows, from the nearest to its mean to the farthest."""
        _, *members = members_of(self.clusters + 1)
        distances = (
            np.linalg.norm(self.places[rows] - self.places[rows].mean(axis=0), axis=1) for rows in members
        )
        return [rows[each.argsort(kind="stable")] for rows, each in zip(members, distances, strict=True)]

    @cached_property
    def is_inner(self) -> np.ndarray:
        """True for each row that speaks for its cluster: one of the most typical, or not on its edge."""
        is_inner = np.zeros(len(self), bool)
        for rows in self.most_typical:
            is_inner[rows] = self.confidence[rows] > np.quantile(self.confidence[rows], EDGE_SHARE)
            is_inner[rows[: max(int(EDGE_SHARE * len(rows)), 1)]] = True
        return is_inner
