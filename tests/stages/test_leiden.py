import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from deepclust import DeepClustering
from deepclust.stages.clusterers import Leiden

CLOUD = np.random.default_rng(0).normal(size=(400, 3))


@pytest.mark.parametrize("count", [1, 2, 5, 13, 40])
def test_it_gives_the_number_that_was_asked_for(count):
    assert set(Leiden(n_clusters=count, random_state=0).fit_predict(CLOUD)) == set(range(count))


def test_the_nearest_pieces_of_a_broken_graph_are_joined():
    pieces = np.arange(400) % 4
    points = CLOUD + np.array([0, 30, 200, 230])[pieces, None]
    assert adjusted_rand_score(pieces // 2, Leiden(n_clusters=2, random_state=0).fit_predict(points)) == 1


def test_a_seed_repeats():
    first, second = (Leiden(n_clusters=6, random_state=3).fit_predict(CLOUD) for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_a_resolution_decides_the_number():
    models = [
        DeepClustering(encoder=None, clusterer=Leiden(resolution=each), random_state=0) for each in (0.5, 4)
    ]
    coarse, fine = (model.fit(CLOUD).n_clusters_ for model in models)
    assert 1 < coarse < fine / 2


def test_with_no_number_the_groups_are_found(blobs):
    model = DeepClustering(encoder=None, clusterer="leiden", random_state=0).fit(blobs[0])
    assert adjusted_rand_score(blobs[1], model.predict(blobs[0])) == 1
