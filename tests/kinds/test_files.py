from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from deepclust.errors import InputError
from deepclust.kinds.files import load_file
from deepclust.kinds.tables import reading
from deepclust.kinds.tables.kind import Table
from deepclust.stages.prepare import Prepare


def features(path):
    dataset = load_file(path, id="customer", labels="segment")
    return dataset.ids.tolist(), Table().fit(dataset.rows, Prepare()).transform(dataset.rows).tolist()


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
    "total": lambda t: (t.to_csv(index=False) + "Total,,99999,,,\n").encode(),
}


@pytest.mark.parametrize("variant", [*VARIANTS, "xlsx", "parquet"])
def test_a_file_as_people_save_it_reads_like_the_clean_one(variant, customers):
    customers.to_csv("clean.csv", index=False)
    path = f"other.{'csv' if variant in VARIANTS else variant}"
    typed = customers.assign(since=pd.to_datetime(customers["since"]))
    if variant == "xlsx":
        typed.to_excel(path, index=False, startrow=2, startcol=1)
    elif variant == "parquet":
        typed.to_parquet(path)
    else:
        Path(path).write_bytes(VARIANTS[variant](customers))
    assert features(path) == features("clean.csv")
    assert features(path)[0][:2] == ["00000", "00001"]
    assert {city.casefold() for city in load_file(path).rows.iloc[:, 3]} == {"köln", "münchen", "bonn"}


def test_a_first_row_of_unknown_numbers_is_not_taken_for_units():
    Path("a.csv").write_text("name,age,kg\nAda,unknown,unknown\n" + "Bo,3,4\n" * 9)
    assert len(load_file("a.csv").rows) == 10


def test_a_file_without_a_header_loses_no_row():
    Path("a.csv").write_text("1.5,2\n3,4\n5,6\n")
    assert len(load_file("a.csv").rows) == 3


@pytest.mark.parametrize(
    ("name", "text", "layout", "message"),
    [
        ("a.csv", "", {}, "empty"),
        ("a.csv", "a,b\n", {}, "no rows"),
        ("a.csv", "a,a\n1,2\n", {}, "two columns named 'a'"),
        ("a.csv", "a,b\n1,2\n3,4\n5,6,7\n8,9\n", {}, "line 4 has more fields"),
        ("a.csv", "customer,b\n1,2\n", {"id": "custmer"}, "Did you mean 'customer'"),
        ("a.csv", "i,t,v\nx,1,1\nx,1,2\n", {"id": "i", "time": "t"}, "Series 'x' has two rows for t 1"),
        ("a.csv", "i,t,v\nx,1,1\nx,2,1\ny,1,\n", {"id": "i", "time": "t"}, "Series 'y' has no readings"),
        ("a.ts", "@data\n1,2:3,4\n1,2\n", {}, "a.ts, line 3: 1 channel"),
        ("a.ts", "@data\n1,2\n1,x\n", {}, "a.ts, line 3: could not convert"),
        ("a.xlsx", "not a workbook", {}, "could not be read"),
    ],
)
def test_bad_files_name_the_cause(name, text, layout, message):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_file(name, **layout)


def test_a_file_past_the_limit_is_refused_unread():
    with Path("big.csv").open("wb") as file:
        file.truncate(reading.MAX_BYTES["text"] + 1)
    with pytest.raises(InputError, match="limit for such a file is 1,000 MB"):
        load_file("big.csv")


def test_a_long_table_in_any_order_becomes_series_with_gaps():
    Path("a.csv").write_text("who,t,u,v\nb,10,7,0\na,4,3,6\na,1,1,4\nb,9,8,0\na,2,2,5\n")
    dataset = load_file("a.csv", id="who", time="t")
    np.testing.assert_array_equal(dataset.rows[0], [[1, 2, np.nan, 3], [4, 5, np.nan, 6]])
    np.testing.assert_array_equal(dataset.rows[1], [[8, 7], [0, 0]])
    assert dataset.ids[dataset.input_order].tolist() == ["b", "a"] and dataset.channels == ["u", "v"]


def test_images_come_upright_in_one_size_and_strays_are_listed():
    for name in ("photos/cats", "photos/dogs"):
        Path(name).mkdir(parents=True)
    picture = Image.new("L", (20, 10))
    picture.paste(255, (0, 0, 10, 10))
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.save("photos/cats/plain.png")
    picture.rotate(90, expand=True).save("photos/cats/turned.jpg", exif=exif, quality=100)
    picture.resize((40, 20), Image.Resampling.NEAREST).convert("RGBA").save("photos/dogs/large.PNG")
    Image.fromarray(np.asarray(picture).astype(np.uint16) * 257).save("photos/dogs/deep.png")
    Path("photos/dogs/notes.txt").write_text("woof")
    Path("photos/dogs/cut.png").write_bytes(Path("photos/cats/plain.png").read_bytes()[:45])
    dataset = load_file("photos")
    assert dataset.ids.tolist() == ["cats/plain.png", "cats/turned.jpg", "dogs/deep.png", "dogs/large.PNG"]
    assert dataset.labels.tolist() == ["cats", "cats", "dogs", "dogs"]
    assert np.abs(dataset.rows[:, 0] - np.asarray(picture, float)).mean(axis=(1, 2)).max() < 4
    assert len(dataset.notes) == 2
