"""The neighbour graph and the hierarchies, against naive versions and values worked by hand."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from benchmarks.made_up import blobs
from deepclust.diagnostics.confidence import SoftMembership
from deepclust.geometry import graph
from deepclust.geometry.graph import modularity, neighbour_graph, normalised_cut
from deepclust.geometry.linkage import constrained_ward, paris
from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.prototypes import Prototypes
from deepclust.geometry.spectral import spectral_clusters, spectral_coordinates
from deepclust.geometry.ward import WardTree
from deepclust.rows import evenly

POINTS = np.random.default_rng(0).normal(size=(400, 9))


@pytest.mark.parametrize("width", [2, 9])
def test_the_graph_is_exact(width):
    distances = cdist(POINTS[:, :width], POINTS[:, :width])
    found = neighbour_graph(POINTS[:, :width], 6)
    np.testing.assert_array_equal(found.positions, distances.argsort(axis=1)[:, :6])
    np.testing.assert_allclose(found.distances, np.sort(distances, axis=1)[:, :6], atol=1e-6)


def test_the_approximate_graph_has_nearly_all_true_neighbours(monkeypatch):
    points, _ = blobs(np.random.default_rng(0), 4_000, 8, 10)
    exact = neighbour_graph(points, 10)
    monkeypatch.setattr(graph, "MAX_EXACT_ROWS", 1_000)
    found = neighbour_graph(points, 10)
    assert (found.positions[:, :, None] == exact.positions[:, None]).any(axis=2).mean() > 0.97
    np.testing.assert_allclose(
        found.distances, np.linalg.norm(points[found.positions] - points[:, None], axis=2), atol=0.02
    )


@pytest.mark.parametrize("count", [1, 3])
def test_the_search_that_stops_early_agrees_with_counting(count):
    rows = np.random.default_rng(1).normal(size=(300, 9))
    expected = (cdist(rows, POINTS) <= 2).sum(axis=1) >= count
    assert 0.1 < expected.mean() < 0.9
    np.testing.assert_array_equal(NeighbourIndex(POINTS).has_within(rows, 2, count), expected)


def test_two_triangles_with_one_link_between():
    links = np.array([[6, 1], [1, 6]])
    assert modularity(links) == pytest.approx(6 / 7 - 1 / 2)
    assert normalised_cut(links) == pytest.approx(2 / 7)


def test_paris_joins_the_most_densely_linked_and_then_the_nearest():
    links = np.array([[8, 2, 0, 0], [2, 6, 2, 0], [0, 2, 18, 0], [0, 0, 0, 10]])
    steps = list(paris(links, np.arange(4.0)[:, None]))
    assert [clusters.tolist() for clusters, _ in steps] == [[0, 1, 2, 3], [0, 0, 1, 2], [0, 0, 0, 1]]
    assert [density for _, density in steps] == pytest.approx([2 * 50 / 100, 2 * 50 / 400, 0], abs=1e-6)


def test_wards_trees_are_scipys():
    merges = linkage(POINTS[:60], "ward")
    tree = WardTree(POINTS[:60])
    cuts = constrained_ward(POINTS[:60], np.ones(60), np.zeros(60, int), np.ones(60), min_size=1)
    for count in (2, 7, 30):
        expected = fcluster(merges, count, "maxclust")
        assert (
            adjusted_rand_score(expected, tree.cut(count)) == adjusted_rand_score(expected, cuts[count]) == 1
        )


def test_siblings_merge_first_and_small_groups_before_them():
    centres, parents = np.array([[0.0], [10], [11], [30], [31]]), np.array([0, 0, 1, 1, 2])
    assert constrained_ward(centres, np.ones(5), parents, np.full(5, 10), 1)[3].tolist() == [0, 0, 1, 1, 2]
    cuts = constrained_ward(centres, np.ones(5), parents, np.array([10, 10, 10, 10, 2]), 5)
    assert max(cuts) == 4 and cuts[4].tolist() == [0, 1, 2, 3, 3]


def test_spectral_clustering_parts_rings():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 600)
    truth = np.arange(600) % 2
    rings = (1 + 2 * truth[:, None]) * np.c_[np.cos(angles), np.sin(angles)]
    coordinates = spectral_coordinates(neighbour_graph(rings, 15), 6)
    assert adjusted_rand_score(truth, spectral_clusters(coordinates, 2)) == 1


def test_a_near_tie_is_settled_as_in_double_precision():
    codes = np.repeat([[1_000.0, 0], [1_000.1, 0], [-1_000, 0]], 5, axis=0)
    membership = SoftMembership().fit(codes, Prototypes.find(codes, np.repeat([0, 1, 2], 5)), 3, seed=0)
    rows = np.c_[np.linspace(1_000.001, 1_000.101, 50), np.zeros(50)]
    np.testing.assert_array_equal(membership.distances(rows).argmin(axis=1), rows[:, 0] > 1_000.05)


@pytest.mark.parametrize("period", [2, 3, 5, 10])
def test_an_even_sample_does_not_fall_in_with_rows_that_take_turns(period):
    counts = np.bincount(evenly(3_000, 3_000 // period) % period)
    assert np.ptp(counts) <= 0.1 * counts.mean() + 3
