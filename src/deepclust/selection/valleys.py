"""Groups that have valleys between them: stretches where rows are far sparser than on both sides.

The tests and their thresholds are ours. `merge_by_density` is akin to ToMATo (Chazal et al. 2013).
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import rel_entr

from deepclust.geometry.graph import NeighbourGraph
from deepclust.geometry.mixtures import lloyd
from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import means, members_of, merged_clusters, renumbered
from deepclust.geometry.projections import pca_scores
from deepclust.geometry.spaces import Space
from deepclust.geometry.ward import WardTree

NEIGHBOURS, MIN_ROWS = 10, 6
TREE_ROWS = 1_000
BENT = 1.3
"""A piece is bent if its mean is this many times as far from its neighbours as its rows are from theirs."""
NECK = 0.8
"""Two pieces whose neck is thicker than this are one, whatever the dip between them."""


def split_at_dips(space: Space, pieces: np.ndarray) -> np.ndarray:
    """Split the pieces further, wherever round groups have a dip between them."""
    waiting = members_of(pieces)
    labels = np.zeros(len(space), int)
    count = 0
    while waiting:
        rows = waiting.pop()
        parts = _split_once(space if len(rows) == len(space) else space.at(rows), count + len(waiting) + 1)
        if parts.any():
            waiting += [rows[subsample] for subsample in members_of(parts)]
        else:
            labels[rows] = count
            count += 1
    return labels


def merge_by_density(space: Space, count: int, errors: float) -> np.ndarray:
    """Join rows from the densest down, but keep two groups apart if both are far denser than where they meet.

    Density is told by the distance to the `count` nearest rows. Its logarithm has an error of 1 / √count,
    and a gap must lie `errors` of those below the sparser group's mean.
    """
    points = space.values
    if points.shape[1] == 1 or len(points) < 2 * MIN_ROWS:  # On a line, any chance gap parts the rows.
        return np.zeros(len(points), int)
    count = max(min(count, len(points) // 4), 2)
    nearest = space.nearest_rows(count + 1)
    distances, positions = nearest.distances[:, 1:], nearest.positions[:, 1:]
    lengths = np.log(distances + 1e-9 * points.std() + 1e-300)
    dimension = min(1 / max((lengths[:, -1:] - lengths[:, :-1]).mean(), 1e-3), points.shape[1], 3)
    sparsity = np.log(np.exp(2 * lengths).mean(axis=1)) / 2
    sparsity = (sparsity + sparsity[positions[:, : count // 2]].sum(axis=1)) / (count // 2 + 1)
    ours, theirs = sparsity[:, None], sparsity[positions]
    # A link from a sparse group into a dense one is long for the dense one, though not for the sparse.
    levels = np.maximum(np.maximum(ours, theirs), lengths + np.maximum(ours - theirs, 0) / 2)
    floor = sparsity.min() - 1
    weights = levels - floor + 1e-3 * np.exp(lengths - levels)  # Of equal levels, the shorter edge first.
    starts = np.repeat(np.arange(len(points)), positions.shape[1])
    ends = np.array([starts, positions.ravel()], np.int32)  # SciPy 1.14's spanning tree takes no wider.
    graph = coo_array((weights.ravel(), tuple(ends)), (len(points),) * 2)
    tree = minimum_spanning_tree(graph).tocoo()
    links = sorted(zip((tree.data + floor).tolist(), tree.row.tolist(), tree.col.tolist(), strict=True))
    groups = _join_shallow(links, sparsity, errors / (dimension * count**0.5))
    return without_tiny_clusters(points, groups, max(len(points) // 300, MIN_ROWS))


def _join_shallow(links: list[tuple[float, int, int]], sparsity: np.ndarray, depth: float) -> np.ndarray:
    """Follow the links in order, but none that is `depth` sparser than both groups that it would join."""
    totals = sparsity.tolist()
    sizes = [1] * len(sparsity)
    parents = list(range(len(sparsity)))

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    for level, *ends in links:
        denser, other = sorted(map(root, ends), key=lambda group: totals[group] / sizes[group])
        if level - totals[other] / sizes[other] < depth or min(sizes[denser], sizes[other]) < MIN_ROWS:
            parents[other] = denser
            sizes[denser] = sizes[denser] + sizes[other]
            totals[denser] += totals[other]
    return np.array([root(row) for row in range(len(sparsity))])


def without_tiny_clusters(points: np.ndarray, labels: np.ndarray, fewest: int) -> np.ndarray:
    """Give the rows of each tiny cluster to that of their nearest other row."""
    kept = np.bincount(labels)[labels] >= fewest
    if kept.all() or not kept.any():
        return renumbered(labels * kept)
    return renumbered(labels[kept][NeighbourIndex(points[kept]).closest(points)])


def dip(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Return the dip between two clusters: its depth in standard errors, and its height against the peaks.

    Rows are counted in equal windows along the line that best parts the two.
    """
    offsets = np.vstack([first - first.mean(axis=0), second - second.mean(axis=0)])
    scatter = offsets.T @ offsets
    rows, width = offsets.shape
    ridge = (scatter.trace() / width + 1e-30) * (0.01 + 20 * width / rows) * np.eye(width)
    direction = np.linalg.solve(scatter + ridge, second.mean(axis=0) - first.mean(axis=0))
    low, high = np.median(first @ direction), np.median(second @ direction)
    along = np.sort(np.r_[first @ direction, second @ direction] - low) / max(high - low, 1e-300)
    found = []
    for half, middles in ((0.25, [0.5]), (0.125, [0.3, 0.4, 0.5, 0.6, 0.7])):
        places = np.array([0, 1, *middles])
        counts = np.searchsorted(along, places + half) - np.searchsorted(along, places - half)
        peak, valley = counts[:2].min(), counts[2:].min()
        deviance = 2 * rel_entr([peak, valley], (peak + valley) / 2).sum()
        found.append((np.sign(peak - valley) * np.sqrt(abs(deviance)), (valley + 0.5) / (peak + 0.5)))
    return max(errors for errors, _ in found), min(height for _, height in found)


def neck_widths(points: np.ndarray, labels: np.ndarray, graph: NeighbourGraph) -> np.ndarray:
    """Return the links between every two clusters, as a share of those across the middle of the slimmer one.

    It is about 1 along a curve or within a cloud, however either bends.
    """
    halves = 2 * labels
    for rows in members_of(labels):
        along = pca_scores(points[rows], 1)[:, 0]
        halves[rows] += along > np.median(along)
    waists = np.bincount(labels, ((halves[:, None] ^ halves[graph.positions]) == 1).sum(axis=1)) + 1
    return graph.links(labels) / np.minimum.outer(waists, waists)


def _split_once(space: Space, n_pieces: int) -> np.ndarray:
    """Cut into round pieces in several ways, join those with no dip between, and keep the finest result."""
    points = space.values
    best = np.zeros(len(points), int)
    merit = (1, 0.0)
    if len(points) < 2 * MIN_ROWS:
        return best
    tree = WardTree(points, TREE_ROWS)
    index = NeighbourIndex(points)
    graph = space.nearest_rows(NEIGHBOURS + 1)
    chance = 2.0 if points.shape[1] <= 3 else 2.4  # k-means puts its cuts where rows happen to be few.
    chance += np.log(max(n_pieces / 4, 1)) / 4  # Among many pieces, one will have a dip by luck.
    for count in sorted({2, 3, 5, 8, *tree.elbows(2, len(points) // 8, 3)}):
        labels = without_tiny_clusters(points, lloyd(points, tree.cut(count)), MIN_ROWS)
        centres = means(points, labels)
        rows = members_of(labels)
        links = graph.links(labels)
        _, near = NeighbourIndex(centres).nearest(centres, 3)  # A chance gap must not excuse a pair.
        np.add.at(links, (near[:, :1], near), 1)
        pairs = np.argwhere(np.triu(links + links.T, 1))
        # A bent piece has its mean outside it, and piles up along any line.
        emptiness = index.nearest(centres, NEIGHBOURS)[0][:, -1]
        bent = emptiness > BENT * np.array([np.median(graph.distances[each, -1]) for each in rows])
        straight = ~bent[pairs].any(axis=1)
        thick = neck_widths(points, labels, graph)[tuple(pairs.T)] > NECK
        depths = np.zeros(len(pairs))
        pieces = [points[each] for each in rows]
        bonus = 0.5 * (count <= 8 and len(points) >= 200)  # Chance empties no stretch among large pieces.
        hopeless = np.isin(range(len(rows)), pairs[thick | ~straight]).mean() > 0.5  # It cannot be plain.
        for pair in np.flatnonzero(straight & ~(thick & hopeless)):
            depth, height = dip(*(pieces[each] for each in pairs[pair]))
            depths[pair] = depth + bonus * (height < 0.25)
        weakest = np.full(len(rows), 6.0)
        np.minimum.at(weakest, pairs.ravel(), (depths * ~thick).repeat(2))
        # Dips all round are no accident, even shallow ones. Then only pieces with next to none are joined.
        usual = np.median(weakest)
        plain = usual > chance + 1.6 / np.sqrt(len(rows))
        shallow = depths < min(usual / 2, 2) if plain and len(rows) > 3 else thick | (depths < chance + 1.2)
        labels = merged_clusters(labels, pairs[shallow])
        best, merit = max((best, merit), (labels, (labels.max() + 1, usual)), key=lambda each: each[1])
    return best
