"""Are there clusters at all?"""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from deepclust.judging.count import leading_components
from deepclust.rows import distinct, flat, sample

SAMPLE_SIZE, DIMENSIONS, FEW_DIMENSIONS, DRAWS = 1_500, 30, 3, 4
FEW_VALUES = 8
MARGIN, STANDARD_ERRORS = 0.03, 3.5


@dataclass(frozen=True, kw_only=True)
class Structure:
    """The verdict, and how much tighter than structureless data's the best k-means clusters were."""

    found: bool
    tighter_by: float

    @property
    def verdict(self) -> str:
        """The verdict in plain words."""
        if self.found:
            return (
                f"The data has real groups: it splits into clusters up to {self.tighter_by:.0%} tighter than "
                "structureless data of the same shape does."
            )
        return (
            "No clear groups were found: structureless data of the same shape splits about as well. "
            "Read the clusters as slices of one cloud."
        )


def find_structure(points: np.ndarray, n_clusters: int, seed: int) -> Structure:
    """Compare k-means' objective on the data with that on structureless stand-ins, as the gap statistic does.

    There is structure if, at some K, the data is clearly tighter than both a Gaussian and a uniform cloud.
    Pass rows from before any manifold or trained network, which can make groups out of noise.
    """
    rng = np.random.default_rng(seed)
    points = flat(points[sample(len(points), SAMPLE_SIZE, seed)]).astype(np.float64)
    most = min(len(distinct(points)), len(points) // 3)
    counts = sorted({k for k in (2, 3, 5, 8, n_clusters) if 2 <= k <= most}) or [2]
    stepped = np.array([len(np.unique(column)) <= min(FEW_VALUES, len(points) / 4) for column in points.T])
    if stepped.all() or points.shape[1] <= 200:
        points = np.hstack([points[:, stepped], leading_components(points[:, ~stepped], DIMENSIONS, seed)])
        n_stepped = int(stepped.sum())
    else:
        points, n_stepped = leading_components(points, DIMENSIONS, seed), 0
    found = [_against_stand_ins(points, n_stepped, counts, rng, seed)]
    if points.shape[1] - n_stepped > FEW_DIMENSIONS:  # Many columns of noise can hide groups in a few.
        leading = leading_components(points[:, n_stepped:], FEW_DIMENSIONS, seed)
        found.append(_against_stand_ins(leading, 0, counts, rng, seed))
    return max(found, key=lambda each: (each.found, each.tighter_by))


def _against_stand_ins(
    points: np.ndarray, n_stepped: int, counts: list[int], rng: np.random.Generator, seed: int
) -> Structure:
    ours = _looseness(points, counts, seed)
    gaps, bars = [], []
    for shape in ("gaussian", "uniform"):
        theirs = np.array(
            [_looseness(_stand_in(points, n_stepped, shape, rng), counts, seed) for _ in range(DRAWS)]
        )
        gaps.append(theirs.mean(axis=0) - ours)
        # Few draws can understate the spread, so it has a floor that falls with the number of rows.
        error = np.maximum(theirs.std(axis=0, ddof=1), 0.5 / np.sqrt(len(points) * points.shape[1]))
        bars.append(MARGIN + STANDARD_ERRORS * error)
    clearance = (np.array(gaps) - np.array(bars)).min(axis=0)
    best = int(clearance.argmax())
    gap = max(min(gap[best] for gap in gaps), 0)
    return Structure(found=bool(clearance[best] > 0), tighter_by=float(1 - np.exp(-gap)))


def _looseness(points: np.ndarray, counts: list[int], seed: int) -> np.ndarray:
    """Return the logarithm of the share of variance that k-means leaves, for each count."""
    total = np.square(points - points.mean(axis=0)).sum() + 1e-300
    left = [
        KMeans(min(k, len(distinct(points))), n_init=3, tol=1e-3, random_state=seed).fit(points).inertia_
        for k in counts
    ]
    return np.log(np.array(left) / total + 1e-6)


def _stand_in(points: np.ndarray, n_stepped: int, shape: str, rng: np.random.Generator) -> np.ndarray:
    """Return one cloud with the data's covariance. The first columns are steps or categories, and stay so.

    Those are shuffled instead, so that merely having categories does not count as having groups. A
    category's indicators exclude each other, and are shuffled together.
    """
    steps, smooth = points[:, :n_stepped], points[:, n_stepped:]
    spreads = np.linalg.svd(smooth - smooth.mean(axis=0), compute_uv=False) / np.sqrt(len(points))
    size = len(points), len(spreads)
    cloud = rng.standard_normal(size) if shape == "gaussian" else rng.uniform(-(3**0.5), 3**0.5, size)
    shuffled, taken, order = np.empty_like(steps), np.ones(len(points), bool), np.arange(len(points))
    for position, column in enumerate(steps.T):
        if (taken & (column != 0)).any():
            taken, order = np.zeros(len(points), bool), rng.permutation(len(points))
        taken |= column != 0
        shuffled[:, position] = column[order]
    return np.hstack([shuffled, cloud * spreads])
