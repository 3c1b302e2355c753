"""Small groups in large data, which a sample would all but miss and which are no outliers.

The test is ours.
"""

import numpy as np
from sklearn.cluster import KMeans

from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import means, members_of, merged_clusters, renumbered
from deepclust.geometry.projections import pca_scores
from deepclust.rows import evenly
from deepclust.selection.valleys import dip

MIN_ROWS, CELLS = 20_000, 64
RAREST, RARE = 0.002, 0.03
"""A group between these shares of the rows is drawn into samples as if it had the larger."""
MIN_GROUP_ROWS, MIN_CELL_ROWS = 75, 10
MIN_DIP_ERRORS, MAX_DIP_HEIGHT = 3, 0.25
"""A valley is this many standard errors deep, and its floor is under this part of the lower peak."""
LOOSEST = 2.5
"""Rows that spread this many times as far as other groups' do are scattered junk, and no group."""


def sampling_weights(points: np.ndarray, seed: int) -> np.ndarray:
    """Return 1 for each row, and more for those of a rare group that a deep valley parts from the rest."""
    if len(points) < MIN_ROWS or points.ndim > 2:
        return np.ones(len(points))
    scores = pca_scores(points, 40).astype(np.float32)
    kmeans = KMeans(CELLS, n_init=1, max_iter=8, random_state=seed).fit(scores[evenly(len(scores), MIN_ROWS)])
    cells = renumbered(kmeans.predict(scores))
    centres = means(scores, cells)
    rows = members_of(cells)
    near = NeighbourIndex(centres).nearest(centres, 7)[1]
    pairs = {(min(a, b), max(a, b)) for a, others in enumerate(near) for b in others[1:]}
    touching = [pair for pair in pairs if not _is_valley(*(scores[rows[cell][:1_000]] for cell in pair))]
    groups = merged_clusters(cells, np.array(touching, int).reshape(-1, 2))
    spreads = np.linalg.norm(scores - means(scores, groups)[groups], axis=1)
    shares = np.bincount(groups) / len(groups)
    weights = np.ones(len(points))
    for group in np.flatnonzero((shares >= RAREST) & (shares < RARE)):
        own = groups == group
        if own.sum() >= MIN_GROUP_ROWS and np.median(spreads[own]) < LOOSEST * np.median(spreads):
            weights[own] = RARE / shares[group]
    return weights


def _is_valley(first: np.ndarray, second: np.ndarray) -> bool:
    """Say whether two cells are apart. A few scattered rows are, so that they bridge nothing."""
    if min(len(first), len(second)) < MIN_CELL_ROWS:
        return True
    errors, height = dip(first.astype(np.float64), second.astype(np.float64))
    return errors > MIN_DIP_ERRORS and height < MAX_DIP_HEIGHT
