import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.kinds.tables.kind import Table
from deepclust.kinds.tables.roles import FREE_TEXT, infer_role
from deepclust.stages.prepare import Prepare

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("cells", "role", "reason"),
    [
        (RNG.normal(size=200), "number", ""),
        (RNG.lognormal(0, 1.2, 200), "amount", ""),
        (np.repeat([1, 8, 64], 50) * RNG.lognormal(0, 0.2, 150), "amount", ""),
        (np.append(RNG.normal(50, 1, 199), 1e6), "number", ""),
        (RNG.permutation(200) + 1000, "ignore", "looks like an ID"),
        ([f"C-{n}" for n in range(200)], "ignore", "looks like an ID"),
        (
            [f"the order number {n} came late" for n in range(200)],
            "ignore",
            FREE_TEXT,
        ),
        ([f"town {n % 90}" for n in range(200)], "ignore", "too many values (90)"),
        ([7] * 200, "ignore", "constant"),
        ([None] * 200, "ignore", "empty"),
        (["01", "02"] * 100, "category", ""),
        ([True, False] * 100, "category", ""),
        (["2024-01-05", "2024-03-20"] * 100, "date", ""),
        ([20240105, 20240320] * 100, "date", ""),
        (["08:30", "11:15 PM"] * 100, "clock", ""),
        (["26:30:00", "0:15:00"] * 100, "duration", ""),
        (pd.to_timedelta(RNG.permutation(200) * 977, unit="s"), "duration", ""),
        (RNG.integers(2 * 10**9, 9 * 10**9, 200), "number", ""),
        (np.sort(RNG.integers(1_600_000_000, 1_700_000_000, 200)), "number", ""),
        (RNG.integers(4 * 10**15, 5 * 10**15, 200), "ignore", "looks like an ID"),
        (RNG.permutation(500)[:200], "ignore", "looks like an ID"),
        (["05", *map(str, RNG.integers(10, 80, 299))], "number", ""),
        ([f"{day:02}" for day in RNG.integers(1, 32, 300)], "number", ""),
        (["01234", "80331", "04109"] * 60, "category", ""),
        ([f"{each:.1f}" if each > 0 else "not measured" for each in RNG.uniform(-9, 9, 200)], "number", ""),
        ([1.0, None] * 100, "category", ""),
        (["NA", "None"] * 100, "category", ""),
        ([f"{row}{seat}" for row in range(1, 4) for seat in "ABCD"] * 9, "category", ""),
        (["1st", "2nd", "3rd"] * 60, "category", ""),
        (["18-24", "25-34", "35+"] * 60, "ordinal", ""),
        (["1.2.3", "1.4.10", "2.0.11"] * 60, "category", ""),
        ([f"name{'x' * (n % 130)}" for n in range(200)], "ignore", "too many values (130)"),
    ],
)
def test_roles(cells, role, reason):
    assert infer_role(Cells(pd.Series(cells, name="x")))[:2] == (role, reason)


@pytest.mark.parametrize("name", ["body mass index", "price_index", "minutes_on_phone", "no", "key", "id"])
def test_a_name_alone_makes_no_id(name):
    rng = np.random.default_rng(1)
    for values in (rng.normal(28, 6, 300), rng.normal([500, 5_000] * 30, 300)):
        assert infer_role(Cells(pd.Series(values.round(), name=name))).role == "number"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("customer_id", RNG.integers(100_000, 999_999, 50).repeat(4)),
        ("phone", RNG.integers(10**9, 10**10, 200)),
        ("Unnamed: 0", np.sort(RNG.permutation(9_000)[:30])),
    ],
)
def test_a_name_tips_the_balance_where_the_values_fit(name, values):
    assert infer_role(Cells(pd.Series(values, name=name))).role == "ignore"


def test_a_time_of_day_wraps_at_midnight():
    table = pd.DataFrame({"start": ["23:55", "00:05", "12:00", "11:00"]})
    late, early, noon, _ = Table().fit(table, Prepare()).transform(table)
    assert np.linalg.norm(late - early) < np.linalg.norm(late - noon) / 20


def test_no_column_swamps_the_rest(customers):
    table = customers.assign(rare=np.arange(120) == 0, huge=RNG.normal(0, 1e9, 120))
    variances = Table().fit(table, Prepare()).transform(table).var(axis=0)
    assert variances.max() == pytest.approx(1, abs=0.1)


def test_pixels_keep_one_scale():
    pixels = load_digits().data
    np.testing.assert_allclose(Table().fit(pixels, Prepare()).transform(pixels), pixels / 16)


def test_new_tables_may_be_reordered_and_have_extra_columns_and_unseen_categories(customers):
    preparer = Table().fit(customers, Prepare(roles={"Segment": "ignore"}))
    expected = preparer.transform(customers)
    new = customers.iloc[:, ::-1].drop(columns="customer").assign(extra=1).rename(columns=str.upper)
    np.testing.assert_array_equal(preparer.transform(new), expected)
    assert not preparer.transform(customers.assign(city="Ulm"))[:, 2:5].any()
    with pytest.raises(InputError, match="'spend' is missing"):
        preparer.transform(customers.drop(columns="spend"))


def test_blanks_take_the_median_and_infinity_is_refused():
    table = pd.DataFrame({"x": [1.0, 2.0, 9.0, None]})
    features = Table().fit(table, Prepare()).transform(table)
    assert features[3] == features[1]
    assert Table().fit(table, Prepare()).describe() == [("x", "number", "25.0% blank and set to the median")]
    with pytest.raises(InputError, match="'x' holds infinity"):
        Table().fit(table.fillna(np.inf), Prepare())


def test_a_narrow_column_in_another_unit_is_not_erased_by_a_shared_scale():
    table = pd.DataFrame(np.random.default_rng(0).uniform(0, 100, (120, 11))).add_prefix("sensor")
    assert Table().fit(table, Prepare()).shared_
    table["pressure"] = np.sin(np.arange(120)) + 2
    assert Table().fit(table, Prepare()).transform(table)[:, -1].std() == pytest.approx(1)


def test_long_ids_that_a_float_cannot_tell_apart_are_ids():
    ids = 1_750_000_000_000_000_000 + np.cumsum(np.random.default_rng(0).integers(1, 90, 200))
    assert infer_role(Cells(pd.Series(ids, name="x"))).role == "ignore"
