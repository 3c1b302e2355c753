import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepclust.errors import InputError
from deepclust.io.decoding import read_text
from deepclust.io.sheets import delimited, reading
from deepclust.kinds.files import load_file
from deepclust.kinds.tables.kind import Table
from deepclust.stages.prepare import Prepare


def features(path):
    dataset = load_file(path, id="customer", labels="segment")
    rows = Table().rows(dataset.rows)
    return dataset.ids.tolist(), Table().fit(rows, Prepare()).transform(rows).tolist()


def respelt(table, form):
    return table.assign(since=pd.to_datetime(table["since"]).dt.strftime(form))


VARIANTS = {
    "german excel": lambda t: (
        respelt(t, "%d.%m.%Y")
        .to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
        .encode("cp1252")
    ),
    "byte-order mark": lambda t: t.to_csv(index=False).encode("utf-8-sig"),
    "unicode text": lambda t: t.to_csv(index=False, sep="\t").encode("utf-16"),
    "american dates": lambda t: respelt(t, "%m/%d/%Y").to_csv(index=False).encode(),
    "upper case": lambda t: t.to_csv(index=False).upper().encode(),
    "title": lambda t: ("Customers, by segment\nExported:,today\n\n" + t.to_csv(index=False)).encode(),
    "empty rows": lambda t: t.to_csv(index=False).replace("\n", "\n,,,,,\n\n", 9).encode(),
    "trailing separators": lambda t: t.to_csv(index=False).replace("\n", ",\n").encode(),
    "separator line": lambda t: ("sep=|\n" + t.to_csv(index=False, sep="|")).encode(),
    "units": lambda t: t.to_csv(index=False).replace("\n", "\n,years,EUR,,,\n", 1).encode(),
    "code fence": lambda t: f"```csv\n{t.to_csv(index=False)}```\n".encode(),
    "summaries": lambda t: (
        t.to_csv(index=False) + "Total (120),,9,,,\nAverage,4,5,,,\nMax,6,7,,,\n"
    ).encode(),
    "dashes": lambda t: t.to_csv(index=False).replace("\n", "\n-,-,-,-,-,-\n", 1).encode(),
    "spaces": lambda t: t.to_string(index=False).encode(),
    "markdown": lambda t: (
        ("|" + t.to_csv(index=False, sep="|").replace("\n", "|\n|"))[:-1]
        .replace("\n", "\n|---|:-:|---|---|---|---|\n", 1)
        .encode()
    ),
    "quoted": lambda t: t.to_csv(index=False, quoting=1).encode(),
    "stray quotes": lambda t: t.to_csv(index=False).replace(",Bonn", ',"Bonn', 2).encode(),
    "stray quotes that pair up": lambda t: (
        t.to_csv(index=False).replace(",young\n", ',"young\n', 1).replace(",old\n", ',old"\n', 1).encode()
    ),
    "header again": lambda t: (t[:50].to_csv(index=False) + t[50:].to_csv(index=False)).encode(),
    "euros": lambda t: t.assign(spend=t["spend"].map("€{:,.2f}".format)).to_csv(index=False).encode(),
    "total": lambda t: (t.to_csv(index=False) + "Total,,99999,,,\n").encode(),
}


@pytest.mark.parametrize("variant", [*VARIANTS, "xlsx", "parquet", "parts", "jsonl", "json", "csv.gz"])
def test_a_file_as_people_save_it_reads_like_the_clean_one(variant, customers):
    customers.to_csv("clean.csv", index=False)
    path = f"other.{'csv' if variant in VARIANTS else variant}"
    typed = customers.assign(since=pd.to_datetime(customers["since"]))
    if variant == "xlsx":
        typed.to_excel(path, index=False, startrow=2, startcol=1)
    elif variant == "parquet":
        typed.to_parquet(path)
    elif variant == "parts":
        Path(path).mkdir()
        for number in range(12):
            typed[10 * number : 10 * number + 10].to_parquet(f"{path}/part.{number}.parquet")
    elif variant.startswith("json"):
        customers.to_json(path, orient="records", lines=variant == "jsonl")
    elif variant == "csv.gz":
        Path(path).write_bytes(gzip.compress(Path("clean.csv").read_bytes()))
    else:
        Path(path).write_bytes(VARIANTS[variant](customers))
    assert features(path) == features("clean.csv")
    assert features(path)[0][:2] == ["00000", "00001"]
    assert {city.casefold() for city in load_file(path).rows.iloc[:, 3]} == {"köln", "münchen", "bonn"}


def test_a_first_row_of_unknown_numbers_is_not_taken_for_units():
    Path("a.csv").write_text("name,age,kg\nAda,unknown,unknown\n" + "Bo,3,4\n" * 9)
    assert len(load_file("a.csv").rows) == 10


@pytest.mark.parametrize(
    ("first", "below", "is_header"),
    [
        ("1.5,2", "3,4", False),
        ("4,5,6", "3,7,5", False),
        ("5.1,3.5,setosa", "4.9,3.1,setosa", False),
        ("2024-01-31,7", "2024-02-01,9", False),
        ("0,1,2", "0.5,1.5,2.5", True),
        ("land,2020,2021", "Peru,500,3000", True),
        ("400.5,402.1,403.9,405.2", "0.1,0.2,0.3,0.2", True),
        ("meter,2024-01-01,2024-01-02", "a,5,6", True),
        (",0,1", "0,1,2", True),
    ],
)
def test_a_first_line_is_a_header_only_if_it_is_unlike_the_rows(first, below, is_header):
    Path("a.csv").write_text("\n".join([first, *[below] * 9]))
    assert len(load_file("a.csv").rows) == 10 - is_header


def test_a_first_line_that_could_be_either_is_the_users_to_settle():
    Path("a.csv").write_text("1,2,3\n3,1,2\n2,2,1\n1,3,3\n")
    with pytest.raises(InputError, match="--header or --no-header"):
        load_file("a.csv")
    assert [len(load_file("a.csv", header=header).rows) for header in (True, False)] == [3, 4]


def test_names_as_r_and_as_careless_people_write_them():
    Path("a.tsv").write_text('"x"\t"x"\n"p1"\t1\t2\n"p2"\t3\t4\n')
    assert load_file("a.tsv").rows.to_dict("list") == {"column 1": ["p1", "p2"], "x": [1, 3], "x.1": [2, 4]}


def test_every_line_is_a_row_or_is_listed_and_an_id_is_the_position():
    Path("a.csv").write_text(
        'Sales\nx,y,z\n1,2,a\n,,\n3,4,"two\nlines"\n\n5,6,c\n7,8,d\nTotal,20,\nSource: us\n'
    )
    dataset = load_file("a.csv")
    assert dataset.ids.tolist() == [0, 2, 4, 5] and dataset.lines.tolist() == [3, 5, 8, 9]
    assert dataset.remarks == [
        "Left out line 1: above the header.",
        "Left out lines 4, 7: empty.",
        "Left out line 10: a total.",
        "Left out line 11: a lone cell, such as a heading or a remark.",
    ]


@pytest.mark.parametrize(
    "last", ["TOTAL 12 rows,1,2", "Gesamtergebnis,1,2", "Insgesamt,66,132", ",66,", "END"]
)
def test_a_closing_line_is_known_by_its_word_or_its_sums(last):
    Path("a.csv").write_text(
        "# by a, b, c\nid,a,b\n" + "".join(f"p{n},{n},{2 * n}\n" for n in range(12)) + last
    )
    assert load_file("a.csv").rows["a"].tolist() == list(range(12))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("x\n1,5\n2,25\n", ["x"]),
        ("name x\nAnn 1.5\nBo 2\n", ["name", "x"]),
        ("net weight\n1 kg\n2 kg\n", ["net weight"]),
    ],
)
def test_a_comma_or_a_space_parts_columns_only_where_there_are_several(text, columns):
    Path("a.csv").write_text(text)
    assert load_file("a.csv", kind="table").rows.columns.tolist() == columns


@pytest.mark.parametrize("rows", range(198, 203))
def test_a_footer_is_found_wherever_a_block_ends(rows, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 1)
    Path("a.csv").write_text("id,a\n" + "".join(f"p{n},{n}\n" for n in range(rows)) + "Total,1\nMean,2\n")
    assert len(load_file("a.csv").rows) == rows


@pytest.mark.parametrize("last", ["Max,41,Ulm", "Total,41,Paris", "Average,,Ulm"])
def test_a_row_with_a_name_like_a_summary_is_kept(last):
    Path("a.csv").write_text("name,age,city\n" + "".join(f"p{n},3{n},Bonn\n" for n in range(9)) + last)
    assert len(load_file("a.csv").rows) == 10


def test_a_row_may_lack_its_last_field_where_nothing_can_have_shifted():
    Path("a.csv").write_text("a,b,remark\n1,2,x\n3,4\n5,6,y\n7,8,z\n")
    assert load_file("a.csv").rows["b"].tolist() == [2, 4, 6, 8]


def test_a_huge_cell_and_a_late_umlaut_are_read():
    text = f'a,b\n1,"{"x" * 200_000}"\n' + f"2,{'y' * 500}\n" * 2_500 + "3,ä\n"
    for encoding in ("utf-8", "cp1252"):
        Path("a.csv").write_text(text, encoding)
        assert load_file("a.csv").rows["b"].iloc[[0, -1]].tolist() == ["x" * 200_000, "ä"]


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", "."), (",", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["{}", "€{}", "{} kg", "R$ {}", "{} kr"]),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%Y%m%d", "%B %d, %Y"]),
    st.sampled_from([0, 1]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_table_survives_any_dialect(seed, marks, encoding, unit, form, quoting, ending):
    rng, (separator, decimal) = np.random.default_rng(seed), marks
    amounts, days = rng.normal(0, 3_000, 450).round(2), rng.integers(0, 18_000, 450)
    words = rng.choice(["Köln", "a, b", 'say "hi"', "x;y", "two\nlines", "NA"], 450)
    spelt = [
        unit.format(f"{a:,.2f}".translate(str.maketrans(",.", ".,") if decimal == "," else {}))
        for a in amounts
    ]
    table = pd.DataFrame(
        {"amount": spelt, "word": words, "day": pd.to_datetime(days, unit="D").strftime(form)}
    )
    table.to_csv(
        "a.csv", index=False, sep=separator, encoding=encoding, quoting=quoting, lineterminator=ending
    )
    if ending == "\r" and not quoting:  # pandas then leaves a line break unquoted.
        table.to_csv("a.csv", index=False, sep=separator, encoding=encoding)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", 100)
        rows = load_file("a.csv").rows
    found = {column.name: column.read(cells) for column, cells in Table().fit(rows, Prepare()).columns(rows)}
    np.testing.assert_allclose(found["amount"], amounts)
    np.testing.assert_array_equal(found["day"], days)
    assert rows["word"].tolist() == words.tolist()


@given(st.text("ab€−äöü£, \n1", min_size=1))
def test_valid_utf_8_is_always_utf_8(text):
    Path("a.txt").write_bytes(text.encode())
    assert read_text(Path("a.txt")) == text


def test_a_workbook_is_read_as_it_is_seen():
    book = openpyxl.Workbook()
    for row in range(99):
        book.active.append([row, row])
    book.active.sheet_state, shown, other = (
        "veryHidden",
        book.create_sheet("Plots"),
        book.create_sheet("Other"),
    )
    for row in [["id", "share", "size"], *([n, n / 8, 1.125] for n in range(1, 7))]:
        shown.append(row)
        shown.cell(shown.max_row, 1).number_format, shown.cell(shown.max_row, 2).number_format = "00000", "0%"
    shown["E3"], other["A1"], other["A2"], book.active = "checked by Ann", "x", 5, 1
    book.save("a.xlsx")
    dataset = load_file("a.xlsx", id="id")
    assert dataset.ids[0] == "00001" and dataset.rows.iloc[0].to_dict() == {"share": "12.5%", "size": 1.125}
    assert "beside the table, from column 5, line 3" in dataset.notes[1]
    assert load_file("a.xlsx", sheet="other").rows.to_dict("list") == {"x": [5]}
    with pytest.raises(InputError, match="no sheet 'third'"):
        load_file("a.xlsx", sheet="third")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "npy", "csv.gz"])
def test_a_damaged_file_is_read_whole_or_refused_in_one_line(suffix, customers):
    path = Path(f"a.{suffix}")
    save = {"xlsx": customers.to_excel, "parquet": customers.to_parquet, "csv.gz": customers.to_csv}
    save.get(suffix, lambda path: np.save(path, np.ones((120, 3))))(path)
    good, refused = path.read_bytes(), 0
    for cut in np.linspace(9, len(good) - 9, 12).astype(int):
        for content in (good[:cut], good[:cut] + b"\xff" * 8 + good[cut + 8 :]):
            path.write_bytes(content)
            try:
                assert len(load_file(path).rows) == 120
            except InputError:
                refused += 1
    assert refused >= 12


def test_parquet_keeps_a_named_index_and_its_folders_values():
    table = pd.DataFrame({"x": [1.5, 2.5], "region": ["north", "south"]}, pd.RangeIndex(7, 9, name="id"))
    table.to_parquet("a.parquet")
    assert load_file("a.parquet", id="id").ids.tolist() == ["7", "8"]
    table.reset_index().to_parquet("parts", partition_cols=["region"])
    assert load_file("parts").rows["region"].tolist() == ["north", "south"]


@pytest.mark.parametrize(
    ("name", "text", "layout", "message"),
    [
        ("a.csv", "", {}, "empty"),
        ("a.csv", "a,b\n", {}, "no rows"),
        ("a.csv", "a,b,c\n1,2,3\n4,5\n6,7,8\n7,8,9\n", {}, "line 3 has 2 field"),
        ("a.csv", 'a,b\n1,x\n2,3,"y,z\n3,x\n4,x\n', {}, "line 3 has a quote"),
        ("a.csv", "a," * 100_000 + "a\n", {}, "the limit is 100,000"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', {}, "line 2 is not JSON"),
        ("a.csv", "i,t,v\nx,1,1\nx,soon,2\n", {"id": "i", "time": "t"}, "Line 3 has 'soon' in column 't'"),
        ("a.csv", "a,b\n1,2\n3,4\n5,6,7\n8,9\n", {}, "line 4 has more fields"),
        ("a.csv", "customer,b\n1,2\n", {"id": "custmer"}, "Did you mean 'customer'"),
        ("a.csv", "i,t,v\nx,1,1\nx,1,2\n", {"id": "i", "time": "t"}, "Series 'x' has two rows for t 1"),
        ("a.csv", "i,t,v\nx,1,1\nx,2,1\ny,1,\n", {"id": "i", "time": "t"}, "Series 'y' has no readings"),
        ("a.ts", "@data\n1,2:3,4\n1,2\n", {}, "a.ts, line 3: 1 channel"),
        ("a.ts", "@data\n1,2\n1,x\n", {}, "a.ts, line 3: could not convert"),
        ("a.xlsx", "not a workbook", {}, "could not be read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_the_cause(name, text, layout, message):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_file(name, **layout)


def test_a_file_past_the_limit_is_refused_unread():
    with Path("big.xlsx").open("wb") as file:
        file.truncate(reading.MAX_WORKBOOK_BYTES + 1)
    with pytest.raises(InputError, match="limit for such a file is 200 MB"):
        load_file("big.xlsx")
