import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepclust.geometry.neighbours import NeighbourInterpolation
from deepclust.geometry.prototypes import Prototypes


@given(st.integers(1, 300), st.integers(1, 4), st.booleans())
def test_each_row_is_in_one_group_of_five_to_nine_rows_of_its_cluster(count, n_clusters, copies):
    rng = np.random.default_rng(count)
    points, labels = rng.normal(size=(count, 3)) * (not copies), rng.integers(n_clusters, size=count)
    found = Prototypes.find(points, labels)
    assert sorted(np.concatenate(found.groups)) == list(range(count))
    for group, cluster in zip(found.groups, found.clusters, strict=True):
        assert set(labels[group]) == {cluster} and min(5, (labels == cluster).sum()) <= len(group) <= 9


def test_a_prototype_is_the_mean_of_close_rows():
    points = np.array([0.0, 20, 1, 21, 2, 22, 3, 23, 4, 24, 25])[:, None]
    assert sorted(Prototypes.find(points, np.zeros(11, int)).means(points)[:, 0]) == [2, 22.5]


def test_a_lone_rows_prototype_is_moved_a_tenth_to_a_quarter_of_the_gap():
    points = np.array([0.0, 1, 2, 3, 4, 102])[:, None]
    means = Prototypes.find(points, np.array([0, 0, 0, 0, 0, 1])).means(points)[:, 0]
    assert means[0] == 2 and 10 <= abs(means[1] - 102) <= 25


def test_a_row_between_two_clusters_is_placed_in_the_nearer_one():
    placement = NeighbourInterpolation().fit(
        np.array([[0.0], [1], [9]]), np.array([[10.0], [50], [90]]), np.arange(3)
    )
    assert placement.transform(np.array([[0.45], [0.55]]))[:, 0].tolist() == pytest.approx([10, 50])
