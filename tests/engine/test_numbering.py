import numpy as np
import pytest

from deepclust.engine.numbering import Numbering, by_size, cluster_names
from deepclust.engine.request import cluster_range
from deepclust.errors import InputError


def test_a_merge_adds_shares_and_keeps_the_lost_number_empty():
    merged = Numbering.plain(3).changed(np.array([0, 1, 0]), 3)
    assert merged.labels(np.array([2, 1, -1])).tolist() == [0, 1, -1]
    assert merged.shares(np.array([[0.25, 0.25, 0.5]]), np.zeros((1, 1))).tolist() == [[0.75, 0.25, 0]]
    assert merged.in_use == [0, 1]


def test_clusters_of_one_size_keep_their_order():
    assert by_size(np.array([5, 9, 5])).tolist() == [1, 0, 2]


def test_a_name_takes_more_keywords_if_another_has_its_first_three():
    keywords = [list("abcd"), list("abce"), []]
    assert cluster_names({}, keywords, {}, 3) == ["a, b, c", "a, b, c, e", "cluster 2"]


@pytest.mark.parametrize(
    ("asked", "bounds"), [(4, (4, 4)), ("auto", (2, 9)), ("3..7", (3, 7)), ((3, 7), (3, 7))]
)
def test_the_range_of_clusters(asked, bounds):
    assert cluster_range(asked, 9) == bounds


@pytest.mark.parametrize("asked", ["7..3", "1..4", "many", (2, 3, 4)])
def test_a_range_that_makes_no_sense_is_refused(asked):
    with pytest.raises(InputError, match="should be a number"):
        cluster_range(asked, None)
