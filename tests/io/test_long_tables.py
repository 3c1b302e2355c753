from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deepclust.kinds.files import load_file


def test_a_long_table_in_any_order_becomes_series_with_gaps():
    Path("a.csv").write_text("who,t,u,v\nb,10,7,0\na,4,3,6\na,1,1,4\nb,9,8,0\na,2,2,5\n")
    dataset = load_file("a.csv", id="who", time="t")
    np.testing.assert_array_equal(dataset.rows[0], [[1, 2, np.nan, 3], [4, 5, np.nan, 6]])
    np.testing.assert_array_equal(dataset.rows[1], [[8, 7], [0, 0]])
    assert dataset.ids[dataset.input_order].tolist() == ["b", "a"] and dataset.channels == ["u", "v"]


def long_table(times, shuffled):
    table = pd.DataFrame({"who": "a", "t": times, "v": range(40)})
    table.sample(frac=1, random_state=0).to_csv("a.csv", index=False) if shuffled else table.to_csv(
        "a.csv", index=False
    )
    return load_file("a.csv", "series", id="who", time="t").rows[0][0].tolist()


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("step", "form"),
    [
        *(("MS", form) for form in ("%b-%y", "%Y%m", "%m/%Y", "%B %Y", "%YM%m", "%Y.%m", "%Y-%m", "%y-%b")),
        *(("D", form) for form in ("%Y%m%d", "%d-%b", "%b %d", "%d-%b-%y", "%y-%m-%d", "%a, %d %b %Y")),
        *(("10min", form) for form in ("%H:%M", "%I:%M %p", "%Y%m%d%H%M", "%m/%d/%Y %I:%M:%S %p", "%c")),
        ("h", "%Y-%m-%d %H:%M:%S UTC"),
        ("h", "%d.%m.%Y %H:%M"),
        ("7D", "%G-W%V"),
    ],
)
def test_forty_even_steps_are_forty_in_order(step, form, shuffled):
    times = pd.date_range("2019-12-13 21:00", periods=40, freq=step)
    assert long_table(times.strftime(form), shuffled) == list(range(40))


@pytest.mark.parametrize("form", ["%YQ%q", "Q%q %Y", "%Y-Q%q"])
def test_quarters(form):
    assert long_table(pd.period_range("2010Q1", periods=40, freq="Q").strftime(form), True) == list(range(40))


def test_spellings_of_an_id_are_one_series_unless_they_share_a_time():
    Path("a.csv").write_text("who,t,v\nM00,1,1\nM00 ,2,2\nm00,3,3\nM01,1,4\n")
    dataset = load_file("a.csv", id="who", time="t")
    assert dataset.ids.tolist() == ["M00", "M01"] and "lines 2 and 4" in dataset.notes[0]
    Path("a.csv").write_text("who,t,v\naB,1,1\nAb,1,2\n")
    assert len(load_file("a.csv", id="who", time="t").rows) == 2


def test_a_ts_files_labels_need_no_header():
    Path("a.ts").write_text("@data\n1,2,3:1\n4,5,6:2\n")
    dataset = load_file("a.ts")
    assert dataset.rows[0].shape == (1, 3) and dataset.labels.tolist() == ["1", "2"]


def test_rows_of_series_may_differ_in_length():
    Path("a.csv").write_text("1.5,2,3\n4,5\n1,7,3,9\n")
    rows = load_file("a.csv", series_rows=True).rows
    assert [np.isfinite(each).sum() for each in rows] == [3, 2, 4]


def test_a_column_of_words_is_no_channel():
    Path("a.csv").write_text("who,t,v,site\na,1,1,north\na,2,2,north\n")
    dataset = load_file("a.csv", id="who", time="t")
    assert dataset.channels == ["v"] and dataset.notes == ["Left out column 'site': it has no readings."]
