"""What the pipeline asks of a manifold."""

from typing import Any, ClassVar, Literal

import numpy as np

from deepclust.judging.neighbours import Placement
from deepclust.rows import distinct, flat, sample
from deepclust.settings import Count
from deepclust.stages.base import Stage

Dimensions = Count | Literal["n_clusters", "auto"]
""""auto" is the number of clusters, held within 2 to 10."""


class Manifold(Stage):
    """Lays codes out in fewer dimensions, with `fit_transform`. It is given distinct codes only.

    New rows are placed by the nearest prototypes, unless it `projects` them with `fit` and `transform`.
    With a `max_rows` setting it is fitted on a sample.
    """

    slot = "manifold"
    projects: ClassVar[bool] = False


def fit_manifold(stage: Any, codes: np.ndarray, seed: int) -> tuple[Any, np.ndarray]:
    """Return the fitted manifold if it projects, else None, and the codes' layout."""
    rows = distinct(codes := flat(codes))
    rows = rows[sample(len(rows), getattr(stage, "max_rows", len(rows)), seed)]
    if getattr(stage, "projects", False):
        return stage.fit(codes[rows]), stage.transform(codes)
    if len(rows) < 5:  # So few points have no neighbourhoods to unfold.
        return None, codes
    state = np.random.get_state()  # noqa: NPY002 (Isomap has no seed of its own, and draws from numpy's.)
    np.random.seed(seed)  # noqa: NPY002
    try:
        places = np.asarray(stage.fit_transform(codes[rows]), np.float32)
    finally:
        np.random.set_state(state)  # noqa: NPY002
    return None, places if len(rows) == len(codes) else Placement().fit(codes[rows], places).transform(codes)
