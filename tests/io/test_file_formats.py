"""What each format can hold that a CSV cannot."""

import datetime as dt
import json
import os
import sqlite3
import sys
import tracemalloc
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from openpyxl.styles import Font
from PIL import Image, ImageDraw

from deepclust.errors import InputError
from deepclust.io.cells.vectors import parse_vectors
from deepclust.kinds import find_kind
from deepclust.kinds.files import load_file


def sheet_of(rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def write_lines(records):
    Path("a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def kind_of(path):
    rows = load_file(path).rows
    return find_kind("auto", lambda each: each.recognises(rows)).name


def test_a_merged_cell_counts_for_each_row_and_named_column_that_it_spans():
    sheet = sheet_of([["Sales"], ["region", "q1", "q2"], ["north", 1, 2], [None, 3, None], ["south", 5, 6]])
    for cells in ("A1:C1", "A3:A4", "B4:C4", "A5:A1048576"):
        sheet.merged_cells.add(cells)
    sheet.parent.save("a.xlsx")
    assert load_file("a.xlsx").rows.to_numpy().tolist() == [["north", 1, 2], ["north", 3, 3], ["south", 5, 6]]


def test_a_workbook_keeps_line_breaks_and_fractions_of_a_second():
    sheet = sheet_of(
        [["note", "lap", "split"], ["a_x000D_\nb_x000D_c", dt.timedelta(seconds=-1.25), 1.5 / 86_400]]
    )
    sheet["C2"].number_format = "mm:ss.0"
    sheet.parent.save("a.xlsx")
    [[note, lap, split]] = load_file("a.xlsx", kind="table").rows.to_numpy()
    assert (note, pd.Timedelta(lap).total_seconds(), pd.Timedelta(split).total_seconds()) == (
        "a\nb\nc",
        -1.25,
        1.5,
    )


@pytest.mark.parametrize("saved", [b"<v></v>", b"<v>0</v>"])
def test_formulas_with_no_saved_value_are_refused_unless_they_are_left_out(saved):
    rows = [[n, f"=2*A{n + 2}"] for n in range(9)]
    sheet_of([["x", "twice"], *rows, ["Total", "=SUM(B2:B10)"]]).parent.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as old, zipfile.ZipFile("a.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", saved).replace(b"<v></v>", saved))
    with pytest.raises(InputError, match="'twice' has formulas whose values were never saved"):
        load_file("a.xlsx")
    assert load_file("a.xlsx", ignore=["twice"]).rows["x"].tolist() == list(range(9))


def test_formatted_empty_cells_take_no_memory():
    sheet = sheet_of([["x", "y"], *([n, n % 3] for n in range(50))])
    for row in (2, 3, 1_000_000):
        sheet.cell(row, 16_384).font = Font(bold=True)
    sheet.parent.save("a.xlsx")
    load_file("a.xlsx")
    tracemalloc.start()
    dataset = load_file("a.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert dataset.rows.shape == (50, 2) and not dataset.left_out and peak < 5_000_000


def test_keys_that_are_data_share_one_column():
    write_lines({"x": n, "items": {"bag": 1, f"sku{n}": 2}, f"user{n}@example.org": 1} for n in range(300))
    rows = load_file("a.jsonl").rows
    assert sorted(rows) == ["items", "items.bag", "other fields", "x"] and "sku7" in rows["items"][7]
    assert sorted(load_file("a.jsonl", ignore=["items"]).rows) == ["other fields", "x"]


def test_an_object_that_is_sometimes_null_has_only_its_fields_as_columns():
    write_lines([{"a": None, "b": 1}, {"a": {"x": 1.5}, "b": "two"}, {"a": {"x": 2}, "b": 1.125}])
    rows = load_file("a.jsonl").rows
    assert list(rows) == ["a.x", "b"] and rows["b"].tolist() == ["1", "two", "1.1250"]


def test_half_an_emoji_is_read():
    write_lines([{"note \ud83d": "cut \ud83d", "tags": ["\ud83d"]}])
    assert load_file("a.jsonl", kind="table").rows["note ?"].tolist() == ["cut ?"]


def test_parquet_partitions_keep_their_zeros_and_parts_may_differ_in_type():
    for folder, value in {
        "zip=01234/year=2023": 1,
        "zip=80331/year=2024": 1.5,
        "zip=a%2Fb/year=2024": "x",
    }.items():
        Path("parts", folder).mkdir(parents=True)
        pd.DataFrame({"v": [value]}).to_parquet(Path("parts", folder, "0.parquet"))
    assert load_file("parts").rows.to_dict("list") == {
        "v": ["1", "1.5", "x"],
        "zip": ["01234", "80331", "a/b"],
        "year": [2023, 2024, 2024],
    }


def test_parquet_maps_decimals_and_dates():
    counts = pa.array([[("a", 1)], [("b", 2)]], pa.map_(pa.string(), pa.int8()))
    table = pa.table({"price": [Decimal("0.10"), None], "day": [dt.date(2024, 1, 2)] * 2})
    for name, content in {"plain.parquet": table, "maps.parquet": table.append_column("n", counts)}.items():
        pyarrow.parquet.write_table(content, name)
        rows = load_file(name).rows
        assert rows["price"][0] == 0.1 and pd.Timestamp(rows["day"][1]) == pd.Timestamp(2024, 1, 2)
    assert rows[["n.a", "n.b"]].fillna(0).to_numpy().tolist() == [[1, 0], [0, 2]]


@pytest.mark.parametrize(
    ("marker", "source", "name"),
    [
        ("_delta_log/0.json", "t", "Delta"),
        ("_delta_log/0.json", "t/data/day=1", "Delta"),
        (".hoodie/a", "t", "Hudi"),
        ("metadata/v1.metadata.json", "t/data", "Iceberg"),
    ],
)
def test_a_table_whose_log_says_which_parts_count_is_refused(marker, source, name):
    for path in (Path("t", marker), Path("t/data/day=1/0.parquet")):
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame({"x": [1]}).to_parquet(path)
    with pytest.raises(InputError, match=name):
        load_file(source)


@pytest.mark.parametrize("name", ["shop.db", "shop.csv", "shop"])
def test_a_database_is_named_for_what_it_is(name):
    database = sqlite3.connect(name)
    database.execute("create table t (x)")
    database.close()
    with pytest.raises(InputError, match="is a SQLite database"):
        load_file(name)


@pytest.mark.parametrize(
    "text",
    [
        "[0.5, -2, 3e-2]",
        "[ 0.5  -2.\n  0.03]",
        "{0.5,-2,0.03}",
        "(0.5, -2, 0.03)",
        "[np.float32(0.5), np.float32(-2.0), np.float32(0.03)]",
        "array([0.5, -2., 0.03], dtype=float32)",
        "tensor([0.5000, -2.0000, 0.0300])",
    ],
)
def test_a_vector_as_programs_print_it(text):
    assert parse_vectors(pa.array([text])).to_pylist() == [[0.5, -2, 0.03]]


@pytest.mark.parametrize("text", ["(1,250)", "(0, 10]", "[see 1]", "1.5 2.5", "030 12 34 56 78 90 12 34"])
def test_what_only_looks_like_a_vector(text):
    assert parse_vectors(pa.array([text])).to_pylist() == [None]


@pytest.mark.parametrize("spell", [np.ndarray.tolist, str, lambda v: " ".join(f"{x:.4f}" for x in v)])
def test_vectors_in_a_csv_are_embeddings_and_never_prose(spell):
    vectors = np.random.default_rng(0).normal(size=(30, 40))
    pd.DataFrame({"doc": range(30), "v": list(map(spell, vectors))}).to_csv("a.csv", index=False)
    assert kind_of("a.csv") == "embeddings"
    np.testing.assert_allclose(np.stack(load_file("a.csv").rows["v"]), vectors, atol=1e-4)
    frame = pd.read_csv("a.csv")
    for data in (frame, frame["v"], frame["v"].tolist()):
        assert find_kind("auto", lambda each, data=data: each.recognises(data)).name == "embeddings"


def test_vectors_that_were_damaged_in_saving_are_refused(cli):
    vectors = np.random.default_rng(0).normal(size=(30, 1_536))
    pd.DataFrame({"doc": range(30), "v": list(vectors)}).to_csv("cut.csv", index=False)
    assert "cut short" in cli("cluster", "cut.csv", code=1).err
    pd.DataFrame({"doc": range(30), "v": [*vectors[1:, :40].tolist(), [1.5]]}).to_csv("a.csv", index=False)
    assert "differ in length" in cli("cluster", "a.csv", code=1).err


@pytest.mark.parametrize("name", ["Waves_TRAIN.tsv", "waves.tsv"])
def test_a_file_of_the_ucr_archive_is_not_taken_for_a_table(name):
    waves = np.sin(np.outer(1 + np.arange(20) % 2, np.linspace(0, 9, 50))).round(4)
    pd.DataFrame(waves, 1 + np.arange(20) % 2).to_csv(name, sep="\t", header=False)
    with pytest.raises(InputError, match="--series-rows --labels 0"):
        load_file(name)
    assert load_file(name, series_rows=True, labels=0).n_classes == 2
    assert load_file(name, kind="table").rows.shape == (20, 51)


def icons(fill):
    Path("icons").mkdir()
    for n in range(6):
        image = Image.new("RGBA", (16, 16))
        ImageDraw.Draw(image).rectangle((2, 2, 5 + n, 12), fill=fill)
        image.save(f"icons/{n}.png")


@pytest.mark.parametrize(("fill", "ground"), [("white", 0), ("#f0f0f0", 0), ("black", 255), ("red", 255)])
def test_a_drawing_stands_out_from_what_was_transparent(fill, ground):
    icons(fill)
    first = load_file("icons").rows[0]
    assert (first[:, 0, 0] == ground).all() and (first[:, 4, 4] != ground).any()


def test_metadata_beside_pictures_and_a_read_me_beside_parts():
    icons("black")
    Path("parts").mkdir()
    for folder in ("icons", "parts"):
        pd.DataFrame({"x": [1.5, 2.5]}).to_parquet(f"{folder}/metadata.parquet")
        Path(folder, "README.md").write_text("About these files.")
        Path(folder, "LICENCE.txt").write_text("Free to use.")
    assert (kind_of("icons"), kind_of("parts")) == ("images", "table")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such name.")
def test_names_that_are_not_utf_8_stay_apart_and_cost_no_result(cli, customers, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "offline")
    icons("black")
    for number, name in enumerate([b"caf\xe9.png", b"caf\xe8.png"]):
        Path(f"icons/{number}.png").rename(Path("icons", os.fsdecode(name)))
    Path("icons", os.fsdecode(b"\xff.db")).touch()
    cli("cluster", "icons", "-k", 2, "--model", "kmeans", "--out", "out")
    assert pd.read_csv("out/labels.csv")["id"][-2:].tolist() == [r"caf\xe8.png", r"caf\xe9.png"]
    for suffix, save in {"csv": customers.to_csv, "parquet": customers.to_parquet}.items():
        save(f"plain.{suffix}")
        name = Path(f"plain.{suffix}").rename(os.fsdecode(b"M\xe4rz.") + suffix)
        cli("cluster", name, "-k", 2, "--model", "kmeans", "--join", "--out", f"{name}-out")
        cli("edit", f"{name}-out", "--name", f"0={name}", "--out", f"edited-{suffix}")
