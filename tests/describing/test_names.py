import numpy as np
import pandas as pd
import pytest

from deepclust import AutoCluster, edit, explain
from deepclust.describing.keywords import keywords

GROUP = np.arange(200) % 2


def noise(seed):
    return np.random.default_rng(seed).normal(size=len(GROUP))


def explained(table):
    return explain(AutoCluster(2, random_state=0).fit(table), table)


def test_a_tables_clusters_get_short_names_until_the_user_gives_others():
    table = pd.DataFrame({"age": 25 + 30 * GROUP + 3 * noise(0), "height": 170 + 8 * noise(1)})
    model = AutoCluster(2, random_state=0).fit(table)
    assert [model.names_[each] for each in model.labels_[:2]] == ["low age", "high age"]
    assert list(edit(model, names={0: "Mine"}).names_) == ["Mine", model.names_[1]]


def test_a_fact_that_several_columns_repeat_is_stated_once():
    age = 25 + 30 * GROUP + 3 * noise(0)
    table = pd.DataFrame(
        {"age": age, "months": 12 * age, "born": 2026 - age, "visits": 20 + 4 * GROUP + 2 * noise(1)}
    )
    for description in explained(table).clusters["description"]:
        assert sum(name in description for name in ("age", "months", "born")) == 1 and "visits" in description


def test_the_digits_that_tell_clusters_apart_are_kept():
    table = pd.DataFrame({"density": 0.99612 + 0.0003 * GROUP + 0.00002 * noise(0), "other": noise(1)})
    descriptions = " ".join(explained(table).clusters["description"])
    assert "0.9961" in descriptions and "0.9964" in descriptions


def test_each_cluster_has_its_share_of_an_amount():
    table = pd.DataFrame(
        {"spend": 100 * 30.0**GROUP * np.exp(noise(0) / 2), "age": 30 + 20 * GROUP + noise(1)}
    )
    found = explained(table)
    shares = table["spend"].groupby(found.rows["cluster"]).sum() / table["spend"].sum()
    totals = [cluster["totals"] for cluster in found.summary["clusters"]]
    assert totals == [{"spend": pytest.approx(share, abs=1e-3)} for share in shares]


def test_clusters_that_restate_a_column_say_so():
    table = pd.DataFrame({"age": 25 + 30 * GROUP + 2 * noise(0), "a": noise(1), "b": noise(2), "c": noise(3)})
    assert "restate" in explained(table).to_html()
    assert "restate" not in explained(table.assign(a=2 * GROUP + noise(1), b=2 * GROUP + noise(2))).to_html()


def test_a_topic_is_named_after_words_that_many_of_its_texts_have():
    rare = ["zebra " * 40 + "speaker"] * 6
    texts = [*rare, *["speaker sound good"] * 146, *["screen good"] * 100, *["speaker screen sound"] * 52]
    assert set(keywords(texts, np.repeat([0, 1], 152), 2, 5)[0][:2]) == {"speaker", "sound"}


def test_a_usual_value_of_zero_is_given_as_zero():
    spend = np.where(GROUP, 100 * np.exp(noise(0)), 0)
    table = pd.DataFrame(
        {
            "spend": spend,
            "age": 25 + 30 * GROUP + noise(1),
            "visits": 10 * GROUP + noise(2),
            "years": 10 * GROUP + noise(3),
        }
    )
    model = AutoCluster(2, random_state=0).fit(table)
    [reason] = explain(model, table[:1].assign(spend=300)).rows["reason"]
    assert "where rows like it have 0 (" in reason
