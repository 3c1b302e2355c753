from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster, Guide, Log, edit, explain, explore, load, refit
from deepclust.errors import InputError

N_CUSTOMERS = 90


@pytest.fixture
def orders():
    """Three segments, which buy at three prices and at three rates."""
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(N_CUSTOMERS), rng.integers(4, 7, N_CUSTOMERS) * 3 ** (np.arange(90) % 3))
    lines = {
        "invoice": 536_000 + np.arange(len(customer)) // 2,
        "customer": [f"{each:04d}" for each in customer],
        "date": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(365, size=len(customer)), "D"),
        "quantity": rng.integers(1, 9, len(customer)),
        "unit price": (6.0 ** (customer % 3) * rng.lognormal(0, 0.2, len(customer))).round(2),
        "channel": rng.choice(["web", "shop"], len(customer), p=[0.7, 0.3]),
        "segment": np.array(["low", "mid", "top"])[customer % 3],
    }
    return pd.DataFrame(lines).sample(frac=1, random_state=0)


def labels_in(path):
    return pd.read_csv(path, dtype={"id": str}).set_index("id")["cluster"]


def test_the_derived_columns_are_those_of_a_plain_grouping(orders):
    rows = Log(per="customer").rows(orders.assign(row_id=range(len(orders))))
    groups = orders.assign(spent=orders["quantity"] * orders["unit price"]).groupby("customer")
    wanted = {
        "events": groups.size(),
        "days since last": (orders["date"].max() - groups["date"].max()).dt.days,
        "days active": (groups["date"].max() - groups["date"].min()).dt.days,
        "total quantity": groups["quantity"].sum(),
        "median unit price": groups["unit price"].median(),
        "total spent": groups["spent"].sum(),
        "distinct invoice": groups["invoice"].nunique(),
        "channel web share": groups["channel"].agg(lambda each: (each == "web").mean()),
    }
    for name, values in wanted.items():
        np.testing.assert_allclose(rows[name], values, err_msg=name)
    assert not {"total invoice", "median invoice", "total unit price", "distinct row_id"} & set(rows)
    assert list(rows["segment"][:3]) == ["low", "mid", "top"]


@pytest.mark.parametrize(
    ("name", "highest", "wanted"),
    [
        *((name, 300, ["total", "median"]) for name in ("duration", "attempts", "late_fee", "paid", "price")),
        *((name, 300, ["distinct"]) for name in ("movieId", "Postal Code", "cell_id", "store")),
        *((name, 300, ["median"]) for name in ("rating", "outsideTemp", "cost per order", "hour")),
        ("discount", 1, ["median"]),
    ],
)
def test_a_columns_name_says_whether_it_adds_up(orders, name, highest, wanted):
    fractions = np.random.default_rng(0).beta(1, 4, len(orders))
    lines = orders[["customer"]].assign(**{name: (fractions * highest).round(2 if highest == 1 else 0)})
    assert list(Log(per="customer").rows(lines)) == ["events", *(f"{each} {name}" for each in wanted)]


@pytest.mark.parametrize(("name", "time", "unit"), [("timestamp", None, "1s"), ("when", "when", "1ms")])
def test_a_unix_time_is_the_logs_date(orders, name, time, unit):
    ticks = (orders["date"] - pd.Timestamp(0)) // pd.Timedelta(unit)
    lines = orders.drop(columns="date").assign(**{name: ticks})
    pd.testing.assert_frame_equal(
        Log(per="customer", time=time).rows(lines), Log(per="customer").rows(orders)
    )

    model = AutoCluster(kind=Log(per="customer", time=time), random_state=0).fit(lines)
    model.save("model")
    np.testing.assert_array_equal(load("model").predict(lines), model.labels_)


def test_the_order_of_the_lines_and_the_buckets_make_no_difference(orders, monkeypatch):
    rows = Log(per="customer").rows(orders)
    monkeypatch.setattr("deepclust.kinds.logs.grouping.VALUES_AT_ONCE", 5_000)
    pd.testing.assert_frame_equal(Log(per="customer").rows(orders.sort_values("date")), rows)


def test_each_customer_gets_one_label(cli, orders, result):
    orders.to_csv("a.csv", index=False)
    options = ["--per", "customer", "--labels", "segment", "--ignore", "days active", "--weight", "events=2"]
    printed = cli("cluster", "a.csv", *options, "--join", "--out", "out").out
    labels = labels_in("out/labels.csv")
    assert list(labels.index) == sorted(set(orders["customer"]))
    assert result("out")["metrics"]["ari"] > 0.95
    assert "total spent" in printed and "days active" not in load("out/model").feature_names_in_
    joined = pd.read_csv("out/joined.csv", dtype={"customer": str})
    assert list(joined["cluster"]) == list(labels[orders["customer"]])

    cli("predict", "out/model", "a.csv", "--out", "again.csv")
    cli("cluster", "a.csv", "--like", "out/model", "--out", "refitted")
    cli("edit", "out", "--name", "0=Regulars", "--out", "edited")
    for path in ("again.csv", "refitted/labels.csv", "edited/labels.csv"):
        assert labels_in(path).equals(labels)
    with explore("out"):
        pass


def test_more_customers_than_the_sample_holds_are_all_labelled(cli, orders, result, monkeypatch):
    monkeypatch.setattr("deepclust.kinds.logs.grouping.PART_ROWS", 25)
    monkeypatch.setattr("deepclust.io.sampling.SAMPLE_ROWS", 60)
    orders.drop(columns="segment").to_parquet("a.parquet")
    cli("cluster", "a.parquet", "--per", "customer", "-k", 3, "--out", "out")
    assert result("out")["n_rows_fitted"] < N_CUSTOMERS
    assert adjusted_rand_score(np.arange(N_CUSTOMERS) % 3, labels_in("out/labels.csv")) > 0.9


def test_recency_is_counted_from_the_end_of_the_new_log(orders):
    model = AutoCluster(kind=Log(per="customer", ignore=["segment"]), random_state=0).fit(orders)
    later = orders.assign(date=orders["date"] + pd.Timedelta(days=900))
    np.testing.assert_array_equal(model.prepared(later), model.prepared(orders))


def test_a_log_in_python(orders):
    model = AutoCluster(kind=Log(per="customer", ignore=["segment"]), random_state=0).fit(orders)
    assert adjusted_rand_score(np.arange(N_CUSTOMERS) % 3, model.labels_) > 0.95
    assert list(explain(model, orders).rows["id"][:2]) == ["0000", "0001"]
    np.testing.assert_array_equal(refit(model, orders).labels_, model.labels_)
    assert edit(model, orders, split=[0]).n_clusters_ == model.n_clusters_ + 1
    assert max(Guide(model, orders).questions(3)) < N_CUSTOMERS
    model.save("model")
    np.testing.assert_array_equal(load("model").predict(orders), model.labels_)


def test_two_dates_need_a_choice(orders):
    orders["shipped"] = orders["date"] + pd.Timedelta(days=2)
    with pytest.raises(InputError, match="--time"):
        Log(per="customer").rows(orders)
    assert "days since last" in Log(per="customer", time="shipped").rows(orders)


def test_a_repeating_id_stops_a_plain_table(cli, orders):
    orders.to_csv("a.csv", index=False)
    error = cli("cluster", "a.csv", "--id", "customer", "--out", "out", code=1).err
    assert "--per customer" in error and "--time" in error
    assert not Path("out/labels.csv").exists()


def test_a_value_or_a_name_that_looks_like_sql_stays_text(orders):
    value = "x'); DROP TABLE events; --"
    orders = orders.replace({"channel": {"web": value}}).rename(columns={"quantity": 'qty" FROM'})
    rows = Log(per="customer").rows(orders)
    assert rows.filter(like="drop table").shape == (N_CUSTOMERS, 1) and 'total qty" FROM' in rows
