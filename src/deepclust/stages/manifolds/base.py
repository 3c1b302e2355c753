"""What the pipeline asks of a manifold."""

from typing import ClassVar, Literal

import numpy as np
from sklearn.base import BaseEstimator

from deepclust.geometry.neighbours import NeighbourInterpolation
from deepclust.geometry.spaces import Space
from deepclust.rows import distinct, flat, sample
from deepclust.settings import Count
from deepclust.stages.base import Stage

Dimensions = Count | Literal["n_clusters", "auto"]
""""auto" is the number of clusters, held within 2 to 10."""
MIN_POINTS = 5
"""Fewer points have no neighbourhoods to unfold."""


class Manifold(Stage):
    """Lays codes out in fewer dimensions, with `fit_transform`. It is given distinct codes only.

    New rows are placed by the nearest prototypes, unless it `projects` them with `fit` and `transform`.
    With a `max_rows` setting it is fitted on a sample. One that defines `embed(space)` is given the codes
    as a `Space`, and so shares their graph of neighbours with the other steps.
    """

    slot = "manifold"
    projects: ClassVar[bool] = False


def fit_manifold(stage: BaseEstimator, space: Space, seed: int) -> tuple[BaseEstimator | None, np.ndarray]:
    """Return the fitted manifold if it projects, else None, and the codes' embedding."""
    codes = flat(space.values)
    rows = distinct(codes)
    rows = rows[sample(len(rows), getattr(stage, "max_rows", len(rows)), seed)]
    if getattr(stage, "projects", False):
        return stage.fit(codes[rows]), stage.transform(codes)
    if len(rows) < MIN_POINTS:
        return None, codes
    state = np.random.get_state()  # noqa: NPY002 (Isomap has no seed of its own, and draws from numpy's.)
    np.random.seed(seed)  # noqa: NPY002
    try:
        if hasattr(stage, "embed"):
            places = stage.embed(space if len(rows) == len(codes) else space.at(rows))
        else:
            places = stage.fit_transform(codes[rows])
    finally:
        np.random.set_state(state)  # noqa: NPY002
    places = np.asarray(places, np.float32)
    if len(rows) < len(codes):
        places = NeighbourInterpolation().fit(codes[rows], places).transform(codes)
    return None, places
