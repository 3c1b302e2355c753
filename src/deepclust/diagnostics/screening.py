"""Training rows that are set aside, as they would take a cluster's centre or drag one. The rules are ours."""

import numpy as np

from deepclust.diagnostics.outliers import FarRowDetector, n_stored
from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.rows import distinct, flat, sample
from deepclust.selection.structure import Structure

MANY_GROUPS, TINY_FACTOR = 10, 4
"""Among more groups than this, whose median size is under so many times the outliers' share, all are tiny."""
N_PROBES, MIN_COPIES, ROWS_PER_COPY = 300, 5, 50
"""A row is copied often if a fiftieth of the rows, and at least five, are near-copies of it."""
COPY_DIVISOR, HALO_DIVISOR = 40, 10
"""A near-copy is nearer than the usual neighbour by the first factor.

Few other rows may be nearer by the second.
"""
MIN_DISTINCT_SHARE = 0.8


def far_rows(points: np.ndarray, structure: Structure, share: float, seed: int) -> np.ndarray:
    """Return True for each row that lies far out, alone or in a tiny group, unless most groups are tiny."""
    is_far = FarRowDetector(share=share).fit(points, seed).predict(points)
    sizes = np.bincount(structure.groups)
    most_are_tiny = len(sizes) > MANY_GROUPS and np.median(sizes) < TINY_FACTOR * share * sizes.sum()
    if most_are_tiny and is_far.any():
        own_sizes = sizes[structure.groups[structure.nearest(points[is_far])]]
        is_far[is_far] = own_sizes < np.median(sizes) / 2
    return is_far


def near_duplicates(points: np.ndarray, seed: int) -> np.ndarray:
    """Return True for all but one of many near-copies of a row that lies among other rows.

    They would pass for the densest cluster. Copies that stand apart are a cluster, and so are a table's
    where many rows have copies.
    """
    drawn = flat(points[sample(len(points), n_stored(points), seed)])
    probes = drawn[sample(len(drawn), N_PROBES, seed)]
    distances, positions = NeighbourIndex(drawn).nearest(
        probes, max(len(drawn) // ROWS_PER_COPY, MIN_COPIES) + 1
    )
    reaches = distances[:, -1]
    usual_reach = np.quantile(reaches, 0.9)
    copy_radius = usual_reach / COPY_DIVISOR
    densest = drawn[positions[reaches.argmin(), 0]]
    to_densest = np.linalg.norm(drawn - densest, axis=1)
    is_other = to_densest >= copy_radius
    n_in_halo = (to_densest[is_other] < usual_reach / HALO_DIVISOR).sum()
    is_spike = reaches.min() < copy_radius and n_in_halo < max((~is_other).sum() / 10, 3)
    if not is_spike or to_densest[is_other].min() >= usual_reach:
        return np.zeros(len(points), bool)
    if len(distinct(drawn[is_other])) <= MIN_DISTINCT_SHARE * is_other.sum():
        return np.zeros(len(points), bool)
    is_copy = NeighbourIndex(densest[None]).nearest(points, 1)[0][:, 0] < copy_radius
    is_copy[is_copy.argmax()] = False
    return is_copy
