import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from deepclust.errors import InputError
from deepclust.kinds.tables.cells import to_categories, to_days, to_numbers
from deepclust.kinds.tables.columns import infer_role
from deepclust.kinds.tables.kind import Table
from deepclust.stages.prepare import Prepare

RNG = np.random.default_rng(0)


def column(values, name="x", **attrs):
    cells = pd.Series(values, name=name)
    cells.attrs = attrs
    return cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", " 2 ", "N/A"], [1234.5, 2, np.nan]),
        (["1.234,5", "1.250", "-"], [1234.5, 1250, np.nan]),
        (["1 234,5 €", "−3,0 €", "1'000"], [1234.5, -3, 1000]),
        (["１２", "1\u202f234\u202f567", "٣"], [12, 1234567, np.nan]),
        (["$1,200", "(3.50)", "12%", "1e-3", "+4"], [1200, -3.5, 12, 0.001, 4]),
    ],
)
def test_numbers_as_people_type_them(cells, expected):
    np.testing.assert_array_equal(to_numbers(column(cells)), expected)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.booleans())
def test_numbers_survive_either_spelling(cents, german):
    text = [f"{each / 100:,.2f}" for each in cents]
    text = [each.translate(str.maketrans(",.", ".,")) for each in text] if german else text
    np.testing.assert_allclose(to_numbers(column(text)), np.array(cents) / 100)


def test_a_truly_ambiguous_number_is_an_error_until_the_mark_is_named():
    with pytest.raises(InputError, match=r"'1\.250' could be a decimal"):
        to_numbers(column(["1.250"], decimal=None))
    assert to_numbers(column(["1.250"], decimal=",")) == [1250]


@pytest.mark.parametrize(
    "dates",
    [
        ["1970-01-02", "1970-02-13"],
        ["02.01.1970", "13.02.1970"],
        ["1/2/1970", "2/13/1970"],
        ["2 Jan 1970", "February 13, 1970"],
        ["1970/01/02 00:00", "13/02/1970"],
    ],
)
def test_dates_as_people_type_them(dates):
    np.testing.assert_array_equal(to_days(column([*dates, ""])), [1, 43, np.nan])


def test_a_truly_ambiguous_date_is_an_error_until_the_order_is_named():
    with pytest.raises(InputError, match="day or the month"):
        to_days(column(["01/02/1970"]))
    assert to_days(column(["01/02/1970"], dayfirst=True)) == [31]


def test_categories_ignore_case_and_spacing():
    assert to_categories(column([" New  York", "new york.", "NA", 2.0, "2"])).tolist() == ["new york"] * 2 + [
        "",
        "2",
        "2",
    ]


@pytest.mark.parametrize(
    ("cells", "role", "reason"),
    [
        (RNG.normal(size=200), "number", ""),
        (RNG.lognormal(0, 1.2, 200), "amount", ""),
        (np.repeat([1, 8, 64], 50) * RNG.lognormal(0, 0.2, 150), "amount", ""),
        (np.append(RNG.normal(50, 1, 199), 1e6), "number", ""),
        (RNG.permutation(200) + 1000, "ignore", "looks like an ID"),
        ([f"C-{n}" for n in range(200)], "ignore", "looks like an ID"),
        ([f"the order number {n} came late" for n in range(200)], "ignore", "free text"),
        ([f"town {n % 90}" for n in range(200)], "ignore", "too many values (90)"),
        ([7] * 200, "ignore", "constant"),
        ([None] * 200, "ignore", "empty"),
        (["01", "02"] * 100, "category", ""),
        ([True, False] * 100, "category", ""),
        (["2024-01-05", "2024-03-20"] * 100, "date", ""),
    ],
)
def test_roles(cells, role, reason):
    assert infer_role(column(cells)) == (role, reason)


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
    with pytest.raises(InputError, match="'age' should hold a number, but has 'old'"):
        preparer.transform(customers.assign(age="old"))


def test_blanks_take_the_median_and_infinity_is_refused():
    table = pd.DataFrame({"x": [1.0, 2.0, 9.0, None]})
    features = Table().fit(table, Prepare()).transform(table)
    assert features[3] == features[1]
    assert Table().fit(table, Prepare()).describe() == [("x", "number", "25.0% blank and set to the median")]
    with pytest.raises(InputError, match="'x' holds infinity"):
        Table().fit(table.fillna(np.inf), Prepare())
