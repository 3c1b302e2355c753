import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from deepclust import AutoCluster, load
from deepclust.errors import InputError
from deepclust.kinds import find_kind
from deepclust.stages.manifolds import Smooth
from deepclust.storage.fingerprint import fingerprint

RNG, GROUPS = np.random.default_rng(0), np.arange(200) % 5
VECTORS = RNG.normal(size=(5, 384))[GROUPS] + RNG.normal(0, 1.5, (200, 384)) + RNG.normal(0, 0.5, 384)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (VECTORS, "embeddings"),
        (normalize(VECTORS[:, :100]), "embeddings"),
        (pd.DataFrame(normalize(VECTORS)).assign(name="x"), "embeddings"),
        (pd.DataFrame({"v": list(VECTORS), "stars": GROUPS}), "embeddings"),
        (pd.DataFrame({"v": list(VECTORS[:, :8]), "doc": [f"d{n}" for n in range(200)]}), "embeddings"),
        (pd.DataFrame({"place": list(VECTORS[:, :2])}), "table"),
        (VECTORS[:, :100], "table"),
        (VECTORS * RNG.lognormal(size=384), "table"),
        (VECTORS.cumsum(axis=1), "table"),
    ],
)
def test_embeddings_are_recognised_only_where_that_is_plain(data, kind):
    assert find_kind("auto", lambda each: each.recognises(data)).name == kind


def test_only_the_angle_counts():
    model = AutoCluster(kind="embeddings", random_state=0).fit(VECTORS * RNG.lognormal(0, 2, (200, 1)))
    assert adjusted_rand_score(GROUPS, model.labels_) == 1
    assert model.predict(pd.DataFrame({"v": list(VECTORS)})).tolist() == model.labels_.tolist()
    assert model.assign(RNG.normal(size=(50, 384))).outliers.all() and model.predict(0 * VECTORS[:1]) == -1
    with pytest.raises(InputError, match="have 100 values, but the model's had 384"):
        model.predict(VECTORS[:, :100])


def test_smoothing_agrees_with_dense_matrices():
    vectors = normalize(VECTORS - VECTORS.mean(axis=0))
    links = np.zeros((200, 200))
    np.put_along_axis(links, np.argsort(-vectors @ vectors.T)[:, 1:5], 1, axis=1)
    average = normalize(links + links.T, "l1")
    total = vectors + average @ vectors + average @ average @ vectors
    expected = normalize(total - total.mean(axis=0))
    found = Smooth(n_components=200, n_neighbors=4, hops=2).fit_transform(VECTORS)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-4)


@pytest.mark.parametrize("name", ["a.npy", "a.parquet", "a.csv"])
def test_from_a_file_and_on_to_new_vectors(name, cli, result):
    np.save("a.npy", VECTORS)
    pd.DataFrame(VECTORS).add_prefix("v").to_csv("a.csv")  # With an index, which is no part of the vectors.
    pd.DataFrame({"vector": list(VECTORS), "title": [f"on {n}" for n in GROUPS]}).to_parquet("a.parquet")
    cli("cluster", name, "--out", "out")
    cli("predict", "out/model", "a.npy", "--out", "new.csv")
    assert result("out")["columns"][0][1] == "embeddings"
    assert adjusted_rand_score(GROUPS, pd.read_csv("new.csv")["cluster"]) == 1


def test_every_value_of_a_long_vector_counts_in_a_fingerprint():
    vectors = np.zeros((2, 1_536))
    vectors[1, 700] = 1
    first, second = (fingerprint(pd.DataFrame({"v": [each], "n": [1]})) for each in vectors)
    assert first != second


@pytest.mark.parametrize(
    "held", [np.ndarray.tolist, torch.tensor, lambda X: list(torch.tensor(X).bfloat16())]
)
def test_unit_vectors_are_recognised_however_they_are_held(held):
    assert AutoCluster(5, random_state=0).fit(held(normalize(VECTORS[:, :48]))).kind_ == "embeddings"


def test_all_rows_decide_whether_they_are_embeddings_and_which_columns_count():
    unit = pd.DataFrame(normalize(np.tile(VECTORS[:, :48], (3, 1))))
    sparse = unit.mask(np.outer(np.arange(600) < 300, np.arange(48) == 0), 0).pipe(normalize)
    assert AutoCluster(5, random_state=0).fit(pd.DataFrame(sparse)).prepared_.shape[1] == 48
    partly = unit * np.where(np.arange(600) < 300, 1, 9)[:, None]
    for rows in (partly, partly[::-1]):
        assert find_kind("auto", lambda each, rows=rows: each.recognises(rows)).name == "table"


def test_a_named_text_beside_the_vectors_gives_the_keywords(cli, tickets):
    groups = pd.factorize(tickets[1])[0]
    table = pd.DataFrame({"body": tickets[0], "v": list(VECTORS[groups + 5 * (np.arange(90) % 30)])})
    table.to_parquet("a.parquet")
    table[["v"]].to_parquet("b.parquet")
    printed = cli(
        "cluster", "a.parquet", "--kind", "embeddings", "--text", "body", "-k", 3, "--out", "out"
    ).out
    cli("predict", "out", "b.parquet", "--out", "new.csv")
    cli("edit", "out", "--split", 0, "--out", "edited")
    assert any("garlic" in words for words in load("out/model").keywords_) and "garlic" in printed
    assert pd.read_csv("new.csv")["name"].equals(pd.read_csv("out/labels.csv")["name"])
