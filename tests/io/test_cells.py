import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepclust.errors import InputError
from deepclust.io.cells import numbers
from deepclust.io.cells.clocks import ClockParser, DurationParser
from deepclust.io.cells.column import Cells, categories
from deepclust.io.cells.dates import DateParser
from deepclust.io.cells.locale import Locale, set_locale
from deepclust.io.cells.numbers import NumberParser

NAN = np.nan


def cells(values, **locale):
    column = pd.Series(values, name="x")
    set_locale(column, Locale(**locale))
    return Cells(column)


def read(sort, values, **locale):
    return sort.learn(cells(values, **locale)).read(cells(values, **locale))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1,234.5", " 2 ", "N/A"], [1234.5, 2, NAN]),
        (["1.234,5", "1.250", "?"], [1234.5, 1250, NAN]),
        (["1 234,5 €", "−3,0 €", "1'000", "12,- EUR"], [1234.5, -3, 1000, 12]),
        (["１２", "1\u202f234\u202f567", "1,23,456", "1e-3", "+4"], [12, 1234567, 123456, 0.001, 4]),
        (["$1,200", "(3.50)", "-$2", "$-2", "USD 5", "$1.2M", "$ -"], [1200, -3.5, -2, -2, 5, 1.2e6, 0]),
        (["R$ 61.20", "R$ 7"], [61.2, 7]),
        (["61.20 kr", "kr. 7", "66.1-"], [61.2, 7, -66.1]),
        (["61.2 kg", "500 g", "3KG", "2", "7 kg"], [61.2, 0.5, 3, 2, 7]),
        (["80 m²", "1 m2"], [80, 1]),
        (["20 °C", "0 °C", "212 °F"], [20, 0, 100]),
        (["7.5 l/100km", "8 ± 0.3"], [7.5, 8]),
        (["1 visit", "3 visits"], [1, 3]),
        (["950", "1.2k", "3M"], [950, 1200, 3e6]),
        (["<0.5", "> 9", "65+", "~3"], [0.5, 9, 65, 3]),
        (["1,200.00", "-", "3.50"], [1200, 0, 3.5]),
        (["12", "-", "35"], [12, NAN, 35]),
        (["0.00", "-", "3.50"], [0, NAN, 3.5]),
        ([1.125, "4,75"], [1.125, 4.75]),
    ],
)
def test_numbers_as_people_type_them(values, expected):
    np.testing.assert_allclose(read(NumberParser, values), expected)


@pytest.mark.parametrize("values", [["C-1", "C-2"], ["Room 1", "Room 2"], ["R12", "R13"], ["1/2", "3/4"]])
def test_codes_are_no_numbers(values):
    assert NumberParser.learn(cells(values)) is None


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_survive_any_marks(cents, marks):
    text = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    np.testing.assert_allclose(read(NumberParser, text), np.array(cents) / 100)


def test_truly_ambiguous_numbers_are_an_error():
    with pytest.raises(InputError, match=r"'1\.250' could be a decimal"):
        read(NumberParser, ["1.250"], usual_decimal=None)
    assert read(NumberParser, ["1.250"], decimal=",") == [1250]
    with pytest.raises(InputError, match=r"mixes \$ and €"):
        read(NumberParser, ["$1", "€2"])


@pytest.mark.parametrize(
    "dates",
    [
        ["1970-01-02", "1970-02-13"],
        ["02.01.1970", "13.02.1970"],
        ["1/2/1970", "2/13/1970"],
        ["2 Jan 1970", "February 13th, 1970"],
        ["2. Januar 1970", "13 févr. 1970"],
        ["1970/01/02 00:00", "13/02/1970"],
        ["1970年1月2日", "19700213"],
        ["1970-01-02T01:00:00+01:00", "1970-02-13 00:00:00.000 UTC"],
        ["02-JAN-70 12.00.00.000000 AM", "2/13/70 12:00 AM"],
    ],
)
def test_dates_as_people_type_them(dates):
    np.testing.assert_array_equal(read(DateParser, [*dates, ""]), [1, 43, NAN])


@pytest.mark.parametrize("years", [range(1940, 2000), range(1930, 2025), range(2020, 2036)])
def test_years_of_two_digits_fall_in_one_run_that_is_not_far_ahead(years):
    days = read(DateParser, [f"15/03/{year % 100:02}" for year in years])
    assert pd.to_datetime(days, unit="D").year.tolist() == list(years)


def test_a_truly_ambiguous_date_is_an_error_until_the_order_is_named():
    with pytest.raises(InputError, match="day or the month"):
        read(DateParser, ["01/02/1970"])
    assert read(DateParser, ["01/02/1970"], dayfirst=True) == [31]


@pytest.mark.parametrize(
    ("sort", "values", "seconds"),
    [
        (ClockParser, ["08:30", "8:30 pm", "12:00:01 AM", "3 PM"], [30_600, 73_800, 1, 54_000]),
        (DurationParser, ["26:30:00", "45:30"], [95_400, 2_730]),
        (
            DurationParser,
            ["1h 30m", "45m", "2 hrs 5 mins", "PT90M", "1d 2h"],
            [5_400, 2_700, 7_500, 5_400, 93_600],
        ),
        (DurationParser, ["2 days 03:00:00", "1 day, 0:00:05"], [183_600, 86_405]),
    ],
)
def test_times_as_people_type_them(sort, values, seconds):
    assert read(sort, values).tolist() == seconds


def test_categories_ignore_case_and_spacing():
    found = categories(cells([" New  York", "new york.", "n/a", 2.0, "2"]))
    assert found.tolist() == ["new york", "new york", "", "2", "2"]


def test_na_is_a_word_unless_the_files_numbers_have_it_for_a_blank():
    assert categories(cells(["male", "NA", "None"])).tolist() == ["male", "na", "none"]
    assert categories(cells(["male", "NA", "None"], blanks=["na"])).tolist() == ["male", "", "none"]
    assert categories(cells(["EU", "NA"], blanks=["na"])).tolist() == ["eu", "na"]
    assert categories(cells(["1", "NA"])).tolist() == ["1", ""]


@settings(derandomize=True, max_examples=200)
@given(st.from_regex(r"[0-9]{1,12}(\.[0-9]{1,6})?", fullmatch=True))
def test_a_plain_number_is_read_as_any_other_spelling_of_it(text):
    assert numbers.parse(text) == numbers.parse(f"+{text}")
