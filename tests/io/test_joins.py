"""A join adds labels, and keeps all that the user had."""

import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from deepclust.io import joins
from deepclust.io.escaping import for_spreadsheet
from deepclust.io.joins import Join
from deepclust.io.options import ReadOptions
from deepclust.io.sheets import delimited

QUICK = ("-k", 2, "--model", "kmeans", "--join", "--out", "out")


def joined(name, lines, **options):
    """Join the labels 0, 1, ... to the rows on these lines, and return the new file."""
    labels = pd.DataFrame({"cluster": range(len(lines)), "name": "=a<b\x07"}, lines)
    join = Join(Path(name), ReadOptions(**options))
    join.write(labels, path := Path(f"joined{join.suffix}"))
    return path


@pytest.mark.parametrize(
    "text",
    ["-5.3 °C", "-5,3°", "+12 %", "-$1,200.50", "-3 kg/m²", "-1e-5", "+49 170 1234", "-", "--", "-1'000"],
)
def test_a_signed_number_is_no_formula(text):
    assert for_spreadsheet([text]) == [text]


@pytest.mark.parametrize(
    "text",
    ["=1", " =1", "\t=1", "@x", "-5+3", "-A1", "+cmd|' /C x'!A0", "-2 x+SUM(1)", "-1e1+1", "-5%+A1", "-1a|b"],
)
def test_a_formula_gets_an_apostrophe(text):
    assert for_spreadsheet([text]) == [f"'{text}"]


@pytest.mark.parametrize("block", [1, 4_000_000])
def test_a_csv_keeps_its_spaces_quotes_names_and_line_ends(block, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", block)
    rows = [' -5.3 °C ,"two\r\nlines",01,', '7 °C,"a, b", 2 ,', "8 °C,x,3,see this"] * 90
    Path("a.csv").write_bytes("\r\n".join(["Title", " t ,note,note,", *rows]).encode())
    lines = 3 + np.r_[0, np.cumsum([2, 1, 1] * 90)[:-1]]
    expected = [" t ,note,note,,cluster,name", *(f"{row},{n},'=a<b\x07" for n, row in enumerate(rows))]
    assert joined("a.csv", lines).read_bytes().decode() == "\r\n".join(expected) + "\n"


def test_only_formulas_stray_quotes_and_short_rows_change_in_a_csv():
    Path("a.csv").write_text('a,b,note\n1, 2,=1+1\n3,4,"open\n5,6\n7,8,x\n9,1,y\n')
    found = pd.read_csv(joined("a.csv", [2, 3, 4, 5, 6]), dtype=str, na_filter=False)
    assert found.iloc[:3, :4].to_numpy().tolist() == [
        ["1", " 2", "'=1+1", "0"],
        ["3", "4", "open", "1"],
        ["5", "6", "", "2"],
    ]


def test_json_keeps_its_numbers_and_escapes():
    objects = ['{"a": 1.10, "b": 12345678901234567890.5, "c": "\\ud83d"}', "{}"]
    Path("a.json").write_text("\n".join(objects))
    path = joined("a.json", [1, 2])
    first, second = path.read_text().splitlines()
    assert (
        path.suffix == ".jsonl" and first.startswith(objects[0][:-1]) and json.loads(second)["cluster"] == 1
    )


def test_parquet_parts_are_joined_in_types_that_hold_them_all():
    for folder, values in {"zip=01234": [1, 2], "zip=80331": [0.5, 1.5]}.items():
        Path("parts", folder).mkdir(parents=True)
        pd.DataFrame({"n": values}, pd.RangeIndex(7, 9, name="id")).to_parquet(
            Path("parts", folder, "0.parquet")
        )
    found = pd.read_parquet(joined("parts", [1, 2, 3, 4]))
    assert found[["n", "zip", "id", "cluster"]].to_numpy().tolist()[1:3] == [
        [2, "01234", 8, 1],
        [0.5, "80331", 7, 2],
    ]


@pytest.mark.parametrize("suffix", [".xlsx", ".xlsm"])
def test_a_workbook_keeps_formulas_with_their_values_and_all_its_other_parts(suffix):
    book = openpyxl.Workbook()
    for row in [["x", "twice", "note"], *([n, f"=2*A{n + 2}", "ok"] for n in range(3))]:
        book.active.append(row)
        book.active.merge_cells(f"C{book.active.max_row}:D{book.active.max_row}")
    book.active["E2"].font = book.active["Z2"].font = Font(bold=True)
    (chart := BarChart()).add_data(Reference(book.active, 1, 1, 1, 4))
    book.active.add_chart(chart)
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as old, zipfile.ZipFile(f"a{suffix}", "w") as new:
        parts = {name: old.read(name) for name in old.namelist()} | {"xl/vbaProject.bin": b"macros"}
        for name, content in parts.items():
            new.writestr(name, content.replace(b"<v />", b"<v>7</v>").replace(b"<v></v>", b"<v>7</v>"))
    path = joined(f"a{suffix}", [2, 3, 4])
    with zipfile.ZipFile(path) as archive:
        changed = [name for name, content in parts.items() if archive.read(name) != content]
    assert path.suffix == suffix and changed == ["xl/worksheets/sheet1.xml"]
    sheet = openpyxl.load_workbook(path).active
    assert [cell.value for cell in sheet[3][:6]] == [1, "=2*A3", "ok", None, 1, "=a<b_x0007_"]
    assert sheet["F3"].data_type == "s" and sheet["Z2"].font.bold
    assert pd.read_excel(path)[["twice", "cluster"]].to_numpy().tolist() == [[7, 0], [7, 1], [7, 2]]


def test_what_cannot_be_joined_is_refused_before_the_fit(cli, tickets):
    Path("a.txt").write_text("\n".join(tickets[0]))
    book = openpyxl.Workbook()
    for row in [["x", "y"], *([n, n % 3] for n in range(30))]:
        book.active.append(row)
    book.active["XFD1"] = "far"
    book.save("a.xlsx")
    for name, cause in {"a.txt": "is none", "a.xlsx": "no room"}.items():
        assert cause in cli("cluster", name, *QUICK, code=1).err and not Path("out").exists()


def test_a_join_that_fails_costs_no_result(cli, customers, result, monkeypatch):
    def full_disk(reader, labels, path, suffix):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(joins, "write_delimited", full_disk)
    customers.to_csv("a.csv", index=False)
    assert "result is saved, but joined.csv" in cli("cluster", "a.csv", *QUICK, code=1).err
    assert result("out")["status"] == "ok" and len(pd.read_csv("out/labels.csv")) == 120
    assert not Path("out/joined.csv").exists()


def test_predict_writes_the_format_that_the_name_says(cli, customers):
    customers.to_csv("a.csv", index=False)
    cli("cluster", "a.csv", *QUICK)
    for flags in ([], ["--join"]):
        for name in ("b.xlsx", "b.parquet", "b.json", "b.csv.gz", "b.html"):
            assert "should end in .csv" in cli("predict", "out", "a.csv", *flags, "--out", name, code=1).err
        cli("predict", "out", "a.csv", *flags, "--out", name := f"{'b' * 240}{len(flags)}.tsv")
        assert pd.read_csv(name, sep="\t")["cluster"].equals(pd.read_csv("out/labels.csv")["cluster"])
