"""`edit`, `--like` and `--join`, as commands."""

import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from deepclust.io import sampling

FORMULA = '=HYPERLINK("x")'


@pytest.fixture
def march(cli, customers):
    customers.to_csv("march.csv", index=False)
    cli("cluster", "march.csv", "--id", "customer", "--describe", "segment", "-k", 3, "--out", "march")
    return pd.read_csv("march/labels.csv")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_an_edit_is_a_new_result_whose_names_reach_the_next_month(cli, march, customers, result):
    before = contents("march")
    cli("edit", "march", "--name", f"1={FORMULA}", "--merge", "2,0", "--out", "edited")
    edited = pd.read_csv("edited/labels.csv")
    assert (
        edited["cluster"].tolist() == march["cluster"].replace(2, 0).tolist() and contents("march") == before
    )
    assert set(edited["name"]) == {"cluster 0", f"'{FORMULA}"}
    assert [each["size"] for each in result("edited")["clusters"]] == [80, 40, 0]
    assert result("edited")["status"] == "ok" and "HYPERLINK" in Path("edited/report.html").read_text()

    customers.assign(age=customers["age"] + 1)[::-1].to_csv("april.csv", index=False, sep=";", decimal=",")
    assert (
        "like the training data, within chance"
        in cli("predict", "edited/model", "april.csv", "--out", "p.csv").out
    )
    assert "No cluster is new" in cli("cluster", "april.csv", "--like", "edited/model", "--out", "april").out
    for path in ("p.csv", "april/labels.csv"):
        assert pd.read_csv(path)["name"][::-1].tolist() == edited["name"].tolist()
    assert "segment" in result("april")["clusters"][1]["described"]


def test_an_edit_refuses_other_rows_and_its_own_source(cli, march, customers):
    name = ("--name", "0=x", "--out")
    assert "would change the input" in cli("edit", "march", *name, "march", "--overwrite", code=1).err
    assert "no cluster 7" in cli("edit", "march", "--split", 7, "--out", "out", code=1).err
    shutil.move("march.csv", "moved.csv")
    assert "--data" in cli("edit", "march", *name, "out", code=1).err
    customers.sample(frac=1, random_state=0).to_csv("march.csv", index=False)
    assert "has changed since" in cli("edit", "march", *name, "out", code=1).err
    assert not Path("out/labels.csv").exists()
    cli("edit", "march", "--data", "moved.csv", *name, "out")
    assert (
        "old model's settings"
        in cli("cluster", "moved.csv", "--like", "march", "--weight", "age=2", code=2).err
    )


def test_labels_are_joined_in_the_inputs_format(cli, march, customers):
    cli("edit", "march", "--name", f"0={FORMULA}", "--out", "named")
    table = customers.assign(note=["=1+1", "-5", "@x"] * 40, cluster="mine")
    saves = {
        "csv": lambda path: Path(path).write_text(
            "April\n\n" + table.to_csv(index=False, sep=";", decimal=","), "cp1252"
        ),
        "xlsx": lambda path: table.replace("=1+1", "+1").to_excel(path, index=False, startrow=2),
        "parquet": table.to_parquet,
        "json": lambda path: table.to_json(path, orient="records"),
        "jsonl": lambda path: table.to_json(path, orient="records", lines=True),
    }
    reads = {
        "csv": lambda path: pd.read_csv(path, sep=";", decimal=",", dtype={"customer": str}),
        "xlsx": lambda path: pd.read_excel(path, header=2, dtype={"customer": str}),
        "parquet": pd.read_parquet,
        "json": lambda path: pd.DataFrame(json.loads(Path(path).read_bytes())),
        "jsonl": lambda path: pd.read_json(path, lines=True, dtype={"customer": str}),
    }
    for suffix, save in saves.items():
        save(f"in.{suffix}")
        cli("predict", "named", f"in.{suffix}", "--join", "--out", f"out.{suffix}")
        joined = reads[suffix](f"out.{suffix}")
        pd.testing.assert_frame_equal(joined[list(customers)], customers)
        assert joined["deepclust_cluster"].tolist() == march["cluster"].tolist() and set(
            joined["cluster"]
        ) == {"mine"}
        assert joined["deepclust_confidence"].tolist() == pytest.approx(march["confidence"].tolist())
    assert reads["csv"]("out.csv")["note"][:3].tolist() == ["'=1+1", "-5", "'@x"]
    cells = [
        cell for row in openpyxl.load_workbook("out.xlsx").active for cell in row if cell.value == FORMULA
    ]
    assert len(cells) == 40 and {cell.data_type for cell in cells} == {"s"}
    assert "should end in .xlsx" in cli("predict", "named", "in.xlsx", "--join", "--out", "b.csv", code=1).err


def test_a_streamed_files_clusters_go_by_their_size_in_all_of_it(cli, monkeypatch, result):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 100)
    group = np.repeat(range(4), [101, 103, 100, 102])
    points = 20 * np.c_[group % 2, group // 2] + np.random.default_rng(0).normal(size=(406, 2))
    pd.DataFrame(points, columns=["x", "y"]).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "-k", 4, "--join", "--out", "out")
    cli("edit", "out", "--name", "0=x", "--out", "edited")
    assert result("out")["n_rows_fitted"] == 100 and result("out")["cluster_sizes"] == [103, 102, 101, 100]
    for path in ("out/labels.csv", "out/joined.csv", "edited/joined.csv"):
        assert pd.read_csv(path)["cluster"].tolist() == np.array([2, 0, 3, 1])[group].tolist()
