"""A boundary between the rows of a cluster that the user moved and those that stay."""

from dataclasses import replace

import numpy as np

from deepclust.diagnostics.confidence import SoftMembership
from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import means, renumbered
from deepclust.geometry.prototypes import Prototypes
from deepclust.rows import flat, sample

MAX_ROWS_A_SIDE = 5_000
LVQ_ROUNDS, LVQ_RATE = 10, 0.2


def boundary(codes: np.ndarray, is_moved: np.ndarray) -> SoftMembership:
    """Return what sends a code to its nearest prototype's side, which is 1 for the moved rows."""
    sides = [np.flatnonzero(is_moved == side) for side in (False, True)]
    rows = np.concatenate([each[sample(len(each), MAX_ROWS_A_SIDE, seed=0)] for each in sides])
    points, labels = flat(codes[rows]), is_moved[rows].astype(int)
    # These groups differ from the model's own, and two exact means could give a row away between them.
    prototypes = replace(Prototypes.find(points, labels), blurred=True)
    membership = SoftMembership(keeps_all=True).fit(points, prototypes, 2, seed=0)
    membership.members_ = quantised(membership.members_, points, labels)
    return membership


def quantised(prototypes: list[np.ndarray], points: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """Return two sides' prototypes, from the round of learning vector quantisation that erred least.

    A point on the wrong side draws the nearest prototype of its own side towards it, and pushes the other
    side's nearest away (Kohonen 1990, LVQ2).
    """
    best, fewest_errors = prototypes, len(points) + 1
    for _ in range(LVQ_ROUNDS):
        distances, nearest = zip(
            *(NeighbourIndex(each).nearest(points, 1) for each in prototypes), strict=True
        )
        is_wrong = np.hstack(distances).argmin(axis=1) != labels
        if is_wrong.sum() < fewest_errors:
            best, fewest_errors = prototypes, int(is_wrong.sum())
        if not is_wrong.any():
            break
        prototypes = [
            _stepped(own, points[is_wrong], nearest[side][is_wrong, 0], labels[is_wrong] == side)
            for side, own in enumerate(prototypes)
        ]
    return best


def _stepped(
    prototypes: np.ndarray, points: np.ndarray, nearest: np.ndarray, attracts: np.ndarray
) -> np.ndarray:
    pulls = np.where(attracts, 1, -1)[:, None] * (points - prototypes[nearest])
    stepped = prototypes.copy()
    stepped[np.unique(nearest)] += LVQ_RATE * means(pulls, renumbered(nearest))
    return stepped
