"""Whether the data has groups at all. The tests and their thresholds are ours."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from deepclust.geometry.columns import dithered, one_hot_blocks
from deepclust.geometry.mixtures import lloyd
from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import means, members_of, merged_clusters
from deepclust.geometry.projections import pca_scores
from deepclust.geometry.spaces import Space
from deepclust.geometry.ward import WardTree
from deepclust.rows import flat, sample
from deepclust.selection.noise import informative
from deepclust.selection.valleys import NEIGHBOURS, dip, merge_by_density, neck_widths, split_at_dips

Verdict = Literal["separate", "overlapping", "none"]
MEANINGS: dict[Verdict, str] = {
    "separate": "The data has separate groups: there are stretches between them where few rows or none lie.",
    "overlapping": (
        "The data is lumpy, but its groups overlap: no gap parts them. The clusters are a fair summary, "
        "but rows near a boundary could go either way, and one skewed or bent cloud looks much the same."
    ),
    "none": (
        "No groups were found: the data is one cloud. The clusters are slices of it, which can be useful "
        "segments, but are not a discovery."
    ),
}
MAX_ROWS, DIMENSIONS = 3_000, 10
DEEP, NECK = 0.35, 0.5
"""A valley is deep if the density falls to this share of the lower peak's, and the neck is no thicker."""
SMALLEST = 0.02
"""A smaller share of the rows, apart from the rest, is outliers and not groups."""


@dataclass(frozen=True, kw_only=True)
class Structure:
    """The `verdict`, and the groups behind it.

    Attributes
    ----------
    points
        The rows that were tested.
    groups, deep_groups
        Their groups between valleys, and between deep valleys alone.
    """

    verdict: Verdict
    points: np.ndarray
    groups: np.ndarray
    deep_groups: np.ndarray

    @property
    def count(self) -> int:
        """How many separate groups there are, outliers aside."""
        sizes = np.bincount(self.deep_groups)
        return int((sizes >= min(SMALLEST * sizes.sum(), np.median(sizes) / 2)).sum())

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """Return, for any rows, the position of the nearest row that was tested."""
        return NeighbourIndex(self.points).closest(points)


def find_structure(
    points: np.ndarray,
    seed: int,
    *,
    columns: bool,
    rows: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> Structure:
    """Return the structure of these `rows` of the points, or all, drawn by their `weights`.

    `columns` says that the points are a table's own columns. Copies would pass for density, so leave them
    out. Pass points from before any manifold or trained network, which can make groups out of noise.
    """
    rows = np.arange(len(points)) if rows is None else rows
    size = int(np.clip(20_000_000 // points[0].size, 300, MAX_ROWS))
    rows = rows[sample(len(rows), size, seed, None if weights is None else weights[rows])]
    tested = flat(points[rows])
    if not columns:
        return structure_of(tested, tested, seed)
    # A category that is tied to nothing is no group. Any other column may hold its share of one.
    telling = informative(tested, seed)
    numbers = np.concatenate([[b.stop - b.start == 1] * (b.stop - b.start) for b in one_hot_blocks(tested)])
    if telling.any() and (numbers & ~telling).any():
        sifted = structure_of(tested, dithered(tested[:, telling], seed), seed)
        if sifted.verdict == "separate":
            return sifted
    kept = telling | numbers
    return structure_of(tested, dithered(tested[:, kept], seed) if kept.any() else tested[:, :1] * 0, seed)


def structure_of(rows: np.ndarray, points: np.ndarray, seed: int) -> Structure:
    """Return the structure of the rows, as these points show it."""
    scores = pca_scores(points, DIMENSIONS)
    space = Space(scores)
    pieces = merge_by_density(space, 12, 3.5)
    if not pieces.any():  # Fewer neighbours see narrower gaps, but would also break a ring by chance.
        pieces = merge_by_density(space, 8, 4)
    groups = split_at_dips(space, pieces)
    deep_groups = _with_deep_valleys(space, groups, pieces)
    verdict: Verdict = "separate"
    if np.bincount(deep_groups).max() > (1 - SMALLEST) * len(deep_groups):
        lumpy = np.bincount(groups).max() <= (1 - SMALLEST) * len(groups)
        verdict = "overlapping" if lumpy or _tighter_than_one_cloud(scores, seed) else "none"
    return Structure(verdict=verdict, points=rows, groups=groups, deep_groups=deep_groups)


def _with_deep_valleys(space: Space, groups: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """Join the groups of one piece between which the density does not fall far."""
    if not groups.any():
        return groups
    points = space.values
    links = neck_widths(points, groups, space.nearest_rows(NEIGHBOURS + 1))
    rows = members_of(groups)
    shallow = [
        (a, b)
        for a, b in np.argwhere(np.triu(links, 1))
        if pieces[rows[a][0]] == pieces[rows[b][0]]
        and (links[a, b] > NECK or dip(points[rows[a]], points[rows[b]])[1] > DEEP)
    ]
    return merged_clusters(groups, np.array(shallow, int).reshape(-1, 2))


def _tighter_than_one_cloud(scores: np.ndarray, seed: int) -> bool:
    """Say whether k-means leaves clearly less variance than in both a Gaussian and a uniform cloud."""
    rng = np.random.default_rng(seed)
    scores = scores[sample(len(scores), 600, seed), :5]
    if len(scores) < 24 or not scores.std():
        return False

    def looseness(points: np.ndarray) -> np.ndarray:
        tree = WardTree(points)
        cuts = (lloyd(points, tree.cut(count)) for count in (2, 3, 5, 8))
        left = [np.square(points - means(points, labels)[labels]).sum(axis=1).mean() for labels in cuts]
        return np.log(np.array(left) / points.var(axis=0).sum() + 1e-6)

    draws = (rng.normal(size=(4, *scores.shape)), rng.uniform(-(3**0.5), 3**0.5, (4, *scores.shape)))
    theirs = np.array([[looseness(cloud * scores.std(axis=0)) for cloud in each] for each in draws])
    errors = np.maximum(theirs.std(axis=1, ddof=1), 0.5 / np.sqrt(scores.size))
    return bool(((theirs.mean(axis=1) - 0.03 - 2.5 * errors).min(axis=0) > looseness(scores)).any())
