"""Neither a file's format, nor the order of its rows, nor the size of its blocks changes how it is read."""

import datetime as dt
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from saved_tables import FORMATS, save

from deepclust import DeepClustering, load
from deepclust.errors import InputError
from deepclust.io import parquet, parts, sampling
from deepclust.io.options import ReadOptions
from deepclust.io.sheets import delimited, reading
from deepclust.kinds.files import load_file
from deepclust.kinds.streams import open_as, open_data
from deepclust.kinds.tables import preparer
from deepclust.kinds.tables.kind import Table
from deepclust.stages.prepare import Prepare

N_ROWS = 330


@contextmanager
def tiny_blocks(sample_rows=None):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", 3_000)
        patch.setattr(reading, "MAX_HELD_BYTES", 0)
        patch.setattr(parts, "BLOCK_ROWS", 37)
        patch.setattr(parquet, "MIN_BLOCK_ROWS", 1)
        if sample_rows:
            patch.setattr(sampling, "SAMPLE_ROWS", sample_rows)
        yield


def awkward_table(seed):
    """Return records, and the values that they mean. Only the last row or two show how a column is spelt."""
    rng, last = np.random.default_rng(seed), N_ROWS - 1
    amounts, days = rng.integers(1_001, 9_999, N_ROWS), rng.integers(1, 13, N_ROWS)
    days[last] = 25
    records = [
        {
            "id": 1_750_000_000_000_000_001 + n,
            "account": None if n == 5 else 9_100_000_000_000_000_000 + 7 * n,
            "amount": f"€{amounts[n] // 1000}.{amounts[n] % 1000:03}" + (",50" if n == last else ""),
            "day": f"{days[n]:02}/03/2024",
            "region": ["NA", "EMEA", "APAC"][3 * n // N_ROWS],
            "zip": ["80331", "10115"][n % 2] if n < last - 9 else "01234",
            "count": int(rng.integers(0, 40)) + (0.5 if n == last else 0),
            "late": float(rng.normal()) if n > 270 else None,
            "home": {"city": ["Bonn", "Ulm"][n % 2], "rooms": int(rng.integers(1, 9))},
            "member": bool(n % 3) if n % 50 else None,
            "lap": dt.timedelta(milliseconds=int(rng.integers(1_000, 2_000))),
            "place": rng.normal(size=3).round(4).tolist() if n > 40 else None,
        }
        for n in range(N_ROWS)
    ]
    meant = {
        "amount": amounts + 0.5 * (np.arange(N_ROWS) == last),
        "day": (dt.date(2024, 2, 29) - dt.date(1970, 1, 1)).days + days,
        "lap": [each["lap"].total_seconds() for each in records],
        "count": [each["count"] for each in records],
        "place[2]": [each["place"][2] if each["place"] else np.nan for each in records],
    }
    return records, meant


def typed_table(path):
    """Return each column's role, and its values as the model reads them, in the order of the IDs."""
    dataset = load_file(path, id="id")
    rows = Table().rows(dataset.rows)
    table = Table().fit(rows, Prepare())
    values = pd.DataFrame(
        {column.name: column.read(cells) for column, cells in table.columns(rows)}, dataset.ids
    )
    return [(name, role) for name, role, _ in table.roles_], values.sort_index()


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6), order=st.sampled_from(["shuffled", "reversed", "region", "day", "amount"]))
def test_a_table_is_the_same_in_any_format_order_and_block_size(form, seed, order):
    records, meant = awkward_table(seed)
    roles, expected = typed_table(save(records, "csv", "plain"))
    if order == "shuffled":
        records = [records[n] for n in np.random.default_rng(seed).permutation(N_ROWS)]
    else:
        records = records[::-1] if order == "reversed" else sorted(records, key=lambda record: record[order])
    with tiny_blocks():
        found_roles, found = typed_table(save(records, form))
    assert found_roles == roles
    pd.testing.assert_frame_equal(found, expected, rtol=1e-12)
    for name, values in meant.items():
        np.testing.assert_allclose(found[name], values)
    assert found.index[0] == "1750000000000000001" and set(found["region"]) == {"na", "emea", "apac"}
    assert {dict(roles)[name] for name in ("zip", "home.city", "member")} == {"category"}
    assert (dict(roles)["account"], dict(roles)["lap"], dict(roles)["home.rooms"]) == (
        "ignore",
        "duration",
        "number",
    )


@pytest.mark.parametrize("form", FORMATS)
def test_a_spelling_that_shows_outside_the_sample_counts_for_every_chunk(form):
    records, meant = awkward_table(0)
    with tiny_blocks(sample_rows=100):
        stream = open_data(save(records, form), ReadOptions(id="id"), "auto", seed=2)
        table = Table().fit(Table().rows(stream.sample.rows), Prepare())
        chunks = [table.rows(chunk.rows) for chunk in stream.chunks()]
    assert N_ROWS - 1 not in stream.positions
    for name in ("amount", "day", "place[2]"):
        read = [
            column.read(cells)
            for rows in chunks
            for column, cells in table.columns(rows)
            if column.name == name
        ]
        np.testing.assert_allclose(np.concatenate(read), meant[name])


def test_a_large_frame_is_typed_from_all_its_rows(monkeypatch):
    monkeypatch.setattr(preparer, "MAX_FIT_ROWS", 20)
    frame = pd.DataFrame({"x": [f"1.{n + 100}" for n in range(500)] + ["2.000,5"]})
    [(column, cells)] = Table().fit(frame, Prepare()).columns(frame)
    assert column.read(cells)[[0, -1]].tolist() == [1_100, 2_000.5]


def test_two_readings_of_a_file_sample_the_same_rows(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_BYTES", 30_000)
    monkeypatch.setattr(sampling, "MIN_SAMPLE_ROWS", 10)
    n = np.arange(900)
    pd.DataFrame({"x": np.sin(n), "month": 202401 + n % 12, "note": ["y" * each for each in n]}).to_csv(
        "a.csv"
    )
    first = open_data(Path("a.csv"), ReadOptions(), "auto", seed=0)
    fitted = Table().fit(Table().rows(first.sample.rows), Prepare())
    with tiny_blocks():
        second = open_as(Path("a.csv"), ReadOptions(new=True), fitted, seed=0)
    assert first.positions.tolist() == second.positions.tolist()
    assert 25_000 < first.sample.rows["note"].str.len().sum() <= 30_000


@pytest.mark.parametrize(
    ("lines", "options", "shape"),
    [
        ([f"{n}.5,{n % 7}," for n in range(400)] + ["1.5,2,7"], {}, (401, 3)),
        (["a,,b"] + [f"{n}.5,{n if n > 250 else ''},2" for n in range(900)], {}, (900, 3)),
        (["1.5,2.5,1"] * 400 + ["1,2,3,4,5"], {"series_rows": True}, (401, 1, 5)),
        (["id,a,b"] + [f"p{n},{n},2" for n in range(400)] + [",79800,800"], {}, (400, 3)),
        (["id,a,b"] + [f"p{n},{n},2" for n in range(400)] + ["Mean,3,2"] + [",,"] * 5_000, {}, (400, 3)),
    ],
    ids=["late column", "unnamed column", "longer series", "sums", "footer above empty lines"],
)
def test_the_whole_file_decides_which_columns_and_rows_there_are(lines, options, shape):
    Path("a.csv").write_text("\n".join(lines))
    with tiny_blocks():
        assert np.shape(load_file("a.csv", **options).rows) == shape


@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl"])
def test_infinity_outside_the_sample_is_refused_before_the_fit(form):
    records = [{"x": float(np.sin(n)) if n < 329 else np.inf, "y": n % 7} for n in range(330)]
    with tiny_blocks(sample_rows=100):
        stream = open_data(save(records, form), ReadOptions(), "auto", seed=2)
    assert 329 not in stream.positions
    with pytest.raises(InputError, match="'x' holds infinity"):
        Table().fit(Table().rows(stream.sample.rows), Prepare())


@pytest.mark.parametrize("name", ["x", "customer_id", "index", "Unnamed: 0"])
@pytest.mark.parametrize(
    "values",
    [np.arange(300) % 100, np.arange(300) % 12, np.arange(1, 60) ** 3, np.r_[np.arange(200), 150:160]],
    ids=["restarts", "months", "uneven", "some twice"],
)
def test_no_role_depends_on_the_order_of_the_rows(name, values):
    frame = pd.DataFrame({name: values, "y": np.sin(np.arange(len(values)))})
    orders = (frame, frame.sort_values(name), frame.sample(frac=1, random_state=0))
    assert len({Table().fit(rows, Prepare()).roles_[0] for rows in orders}) == 1


def test_a_known_category_is_no_blank_whatever_comes_with_it(cli):
    pd.DataFrame({"plan": ["None", "gold"] * 20, "x": np.sin(np.arange(40))}).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "-k", 2, "--model", "kmeans", "--weight", "plan=20", "--out", "out")
    Path("b.csv").write_text("plan,x\nNone,0.1\ngold,None\ngold,0.3\n")
    model = load("out/model")
    assert model.prepared(load_file("b.csv").rows)[0, :2].any()


def test_records_and_frames_of_dicts_are_the_table_that_the_file_is():
    records, _ = awkward_table(0)
    for record in records:
        del record["id"]
    model = DeepClustering(2, encoder=None, random_state=0).fit(load_file(save(records, "parquet")).rows)
    expected = model.prepared_
    for data in (
        records,
        pd.DataFrame(records, dtype=object),
        pd.read_csv(save(records, "csv"), dtype=str, na_filter=False),
    ):
        np.testing.assert_allclose(DeepClustering(2, encoder=None).fit(data).prepared_, expected, atol=1e-6)
        np.testing.assert_allclose(model.prepared(data), expected, atol=1e-6)
    np.testing.assert_allclose(model.prepared(records[:2], check=False), expected[:2], atol=1e-6)


@given(st.lists(st.text('ab ",;\t|', max_size=8), min_size=1, max_size=3), st.sampled_from(",;\t|"))
@example(['"a",1,""', '" b ",,2'], ",")
@settings(max_examples=300)
def test_the_quick_way_to_split_lines_agrees_with_the_csv_module(texts, separator):
    lines = [f"{text}\n" for text in texts]
    dialect = delimited.Dialect(separator)
    quick = dialect.split_plain(lines)
    assume(quick is not None)
    wanted = [[field.strip() for field in record] for record in dialect.split(lines, strict=True)]
    assert [[field.strip() for field in record or []] for record in quick.to_pylist()] == wanted


def test_only_quotes_that_hide_nothing_take_the_quick_way():
    split = delimited.Dialect(",").split_plain
    assert split(['"a",1']).to_pylist() == [["a", "1"]]
    assert all(split([line]) is None for line in ('"a,b",1', '"a""b",1', '5" nail,1', '"a\n'))
