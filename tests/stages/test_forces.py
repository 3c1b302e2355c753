import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness

from deepclust import DeepClustering
from deepclust.geometry.graph import neighbour_graph
from deepclust.stages.manifolds import Forces


@pytest.mark.filterwarnings("ignore::ImportWarning")
def test_the_graph_is_umaps():
    from umap.umap_ import fuzzy_simplicial_set

    points = np.random.default_rng(0).normal(size=(60, 3)).astype(np.float32)
    graph = neighbour_graph(points, 8)
    theirs = fuzzy_simplicial_set(
        points,
        8,
        np.random.RandomState(0),
        "euclidean",
        knn_indices=graph.positions,
        knn_dists=graph.distances.astype(np.float32),
    )[0]
    np.testing.assert_allclose(graph.memberships().toarray(), theirs.toarray(), atol=2e-3)


def test_neighbours_stay_neighbours_and_a_seed_repeats():
    pixels = load_digits().data[:600]
    first, second = (Forces(n_components=2, random_state=0).fit_transform(pixels) for _ in range(2))
    assert trustworthiness(pixels, first) > 0.97
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("dimensions", ["auto", "n_clusters"])
def test_the_dimensions_may_follow_the_number_of_clusters(dimensions, blobs):
    model = DeepClustering(3, encoder=None, manifold=Forces(n_components=dimensions, steps=50)).fit(blobs[0])
    assert model.embedding_.shape == (150, 3)
