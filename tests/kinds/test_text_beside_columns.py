import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from topics import FILLERS, TOPICS

from deepclust import AutoCluster, explain, explore, load, refit
from deepclust.stages.prepare import Prepare

TOPIC, CUSTOMER = np.arange(300) % 3, np.arange(300) // 3 % 2


def texts(vocabularies):
    rng = np.random.default_rng(0)
    return [
        " ".join([*rng.choice(each.split(), 6), *rng.choice(FILLERS.split(), 2)]) for each in vocabularies
    ]


@pytest.fixture
def reviews():
    noise = np.random.default_rng(1).normal(size=(2, 300))
    bodies = texts(np.array(list(TOPICS.values()))[TOPIC])
    return pd.DataFrame(
        {
            "body": bodies,
            "age": 25 + 30 * CUSTOMER + 3 * noise[0],
            "visits": 40 - 20 * CUSTOMER + 3 * noise[1],
        }
    )


@pytest.fixture
def fit(tiny_encoder):
    def fitted(table, **settings):
        prepare = Prepare(roles={"body": "text"}, text_model=tiny_encoder, **settings)
        return AutoCluster(prepare=prepare, random_state=0).fit(table)

    return fitted


def test_topics_crossed_with_customers_are_all_found(reviews, fit):
    model = fit(reviews)
    assert adjusted_rand_score(2 * TOPIC + CUSTOMER, model.labels_) >= 0.9
    description = explain(model, reviews).clusters["description"][model.labels_[0]]
    assert any(word in description for word in TOPICS["bank"].split())
    assert "age" in description or "visits" in description
    model.save("model")
    np.testing.assert_array_equal(load("model").predict(reviews), model.labels_)
    assert (refit(model, reviews).labels_ == model.labels_).mean() > 0.97


def test_noise_in_one_block_does_not_hide_the_groups_in_the_other(reviews, fit):
    noise = np.random.default_rng(2).normal(size=(2, 300))
    assert adjusted_rand_score(TOPIC, fit(reviews.assign(age=noise[0], visits=noise[1])).labels_) >= 0.9
    babble = texts([" ".join(TOPICS.values())] * 300)
    assert adjusted_rand_score(CUSTOMER, fit(reviews.assign(body=babble)).labels_) >= 0.9


@pytest.mark.parametrize("weight", [1, 3])
def test_the_blocks_weigh_the_same_unless_told(reviews, fit, weight):
    variances = fit(reviews, weights={"body": weight}).prepared_.var(axis=0)
    assert variances[2:].sum() / variances[:2].sum() == pytest.approx(weight**2, rel=0.02)


def test_the_command_line(cli, reviews, tiny_encoder):
    reviews.loc[7, "body"] = ""
    reviews.to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--role", "body=text", "--text-model", tiny_encoder, "--out", "out")
    cli("predict", "out/model", "a.csv", "--out", "again.csv")
    labels = pd.read_csv("out/labels.csv")["cluster"]
    assert pd.read_csv("again.csv")["cluster"].equals(labels) and labels.min() == 0
    assert adjusted_rand_score(2 * TOPIC + CUSTOMER, labels) >= 0.9
    with explore("out"):
        pass
