"""Agglomeration of groups of rows. SciPy's takes only single rows, which all weigh the same."""

from collections.abc import Iterator

import numpy as np

from deepclust.geometry.partitions import renumbered, squared_distances

FALLBACK = 1e-9
"""The weight of the similarity that decides only among clusters with no link between them."""
LIGHTEST = 1e-3
"""The weight of a group with no rows."""


def paris(links: np.ndarray, centres: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Join the two most densely linked clusters, again and again (Bonald et al. 2018).

    Their density is w(a, b) w / (w(a) w(b)), where w counts links. It is 1 for links that fall at random.
    Clusters with no link between them are joined last, those with the nearest `centres` first. Before each
    merge, this yields each group's cluster and the density of that merge.
    """
    degrees = links.sum(axis=1).astype(np.float64)
    gaps = squared_distances(centres)
    densities = links * degrees.sum() / np.outer(degrees, degrees) + FALLBACK / (
        1 + gaps / (gaps.mean() or 1)
    )
    np.fill_diagonal(densities, -np.inf)
    clusters = np.arange(len(links))
    for _ in range(len(links) - 1):
        kept, absorbed = np.unravel_index(densities.argmax(), densities.shape)
        yield renumbered(clusters), float(densities[kept, absorbed])
        pair = [kept, absorbed]
        densities[kept] = densities[:, kept] = np.average(densities[pair], axis=0, weights=degrees[pair])
        densities[absorbed] = densities[:, absorbed] = -np.inf
        degrees[kept] += degrees[absorbed]
        clusters[clusters == absorbed] = kept


def constrained_ward(
    centres: np.ndarray, weights: np.ndarray, parents: np.ndarray, sizes: np.ndarray, min_size: int
) -> dict[int, np.ndarray]:
    """Return each group's cluster at every count, under Ward's criterion and two constraints.

    Merging costs w(a) w(b) / (w(a) + w(b)) |c(a) - c(b)|² (Ward 1963). Clusters whose `sizes` add up to under
    `min_size` are merged first, and no count that still has one is returned. Clusters of one parent are
    merged before those of two, so the parents are themselves one of the partitions, if each is large enough.
    """
    weights = np.maximum(weights, LIGHTEST)
    sizes = sizes.copy()
    gaps = squared_distances(centres)
    are_siblings = parents[:, None] == parents
    is_open = ~np.eye(len(sizes), dtype=bool)
    clusters = np.arange(len(sizes))
    cuts = {1: np.zeros(len(sizes), int)}
    for count in range(len(sizes), 1, -1):
        is_small = (sizes < min_size) & is_open.any(axis=1)
        if not is_small.any():
            cuts[count] = renumbered(clusters)
        allowed = is_open & is_small[:, None] if is_small.any() else is_open
        if (allowed & are_siblings).any():
            allowed = allowed & are_siblings
        costs = np.where(allowed, gaps / np.add.outer(1 / weights, 1 / weights), np.inf)
        absorbed, kept = np.unravel_index(costs.argmin(), costs.shape)

        share = weights[kept] / (weights[kept] + weights[absorbed])
        between = share * (1 - share) * gaps[kept, absorbed]
        gaps[kept] = gaps[:, kept] = share * gaps[kept] + (1 - share) * gaps[absorbed] - between
        weights[kept] += weights[absorbed]
        sizes[kept] += sizes[absorbed]
        is_open[absorbed] = is_open[:, absorbed] = False
        clusters[clusters == absorbed] = kept
    return cuts
