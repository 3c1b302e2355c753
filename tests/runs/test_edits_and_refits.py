"""`edit`, `--like` and `--join`, as commands."""

import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from deepclust import DeepClustering, load, refit
from deepclust.io import sampling
from deepclust.training.trainer import Trainer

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
    assert set(edited["name"]) == {"high spend, high age", f"'{FORMULA}"}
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


def as_released(folder):
    """Take out of a result what release 0.2.0 did not record."""
    record = json.loads((path := Path(folder, "result.json")).read_text())
    path.write_text(json.dumps({k: v for k, v in record.items() if k not in ("source_fingerprint", "files")}))


@pytest.mark.parametrize("column", ["customer", "spend", "segment"])
def test_an_edit_notices_one_changed_cell(column, cli, march, customers):
    customers.loc[7, column] = customers.loc[8, column]
    customers.to_csv("march.csv", index=False)
    assert "has changed since" in cli("edit", "march", "--name", "0=x", "--out", "out", code=1).err


def test_a_result_with_no_fingerprint_is_known_by_its_labels(cli, march, customers, result):
    as_released("march")
    cli("edit", "march", "--name", "0=x", "--out", "same")
    assert "source_fingerprint" in result("same")
    customers.assign(customer=customers["customer"].to_numpy()[::-1]).to_csv("march.csv", index=False)
    assert "has changed since" in cli("edit", "march", "--name", "0=x", "--out", "out", code=1).err


def test_an_edit_samples_as_many_rows_as_the_fit_did(cli, customers, monkeypatch, result):
    customers.to_csv("a.csv", index=False)
    cli("train", "data=file", "data.path=a.csv", "model=kmeans", "n_clusters=3", "hydra.run.dir=whole")
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 80)
    cli("cluster", "a.csv", "-k", 3, "--out", "sampled")
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 50)
    for old, n_fitted in {"whole": None, "sampled": 80}.items():
        cli("edit", old, "--name", "0=x", "--out", f"{old}-edited")
        assert result(f"{old}-edited").get("n_rows_fitted") == n_fitted


@pytest.mark.parametrize("model", ["auto", "gmm"])
def test_like_takes_the_options_that_agree_with_the_old_model(model, cli, customers):
    customers.to_csv("a.csv", index=False)
    command = [
        "cluster",
        "a.csv",
        "--model",
        model,
        "--kind",
        "table",
        "--ignore",
        "segment",
        "--ignore",
        "Customer",
    ]
    command += ["--role", "city=category", "--weight", "age=2", "-k", 3]
    cli(*command, "--out", "old")
    cli(*command, "--like", "old/model", "--out", "new")
    assert pd.read_csv("new/labels.csv")["cluster"].equals(pd.read_csv("old/labels.csv")["cluster"])
    for flags in (["--model", "kmeans"], ["--ignore", "age"], ["--role", "city=ignore"], ["--kind", "text"]):
        assert flags[0] in cli("cluster", "a.csv", "--like", "old", *flags, code=2).err


@pytest.mark.parametrize("flag", ["--labels", "--id", "--describe", "--ignore"])
def test_a_column_that_is_named_for_an_old_model_must_be_there(flag, cli, march):
    assert (
        "Did you mean 'segment'"
        in cli("cluster", "march.csv", "--like", "march", flag, "segmnet", code=1).err
    )


def test_like_reports_two_of_three_groups_gone(cli, march, customers, result):
    customers[customers["segment"] == customers["segment"][0]].to_csv("april.csv", index=False)
    cli("cluster", "april.csv", "--like", "march", "--out", "april")
    assert set(pd.read_csv("april/labels.csv")["cluster"]) == {march["cluster"][0]}
    assert [each["change"] for each in result("april")["changes"]] == ["gone", "gone"]


@pytest.mark.parametrize(("k", "counts"), [(2, [2]), (3, [3]), (5, [5]), ("2..2", [2]), ("4..5", [4, 5])])
def test_like_gives_as_many_clusters_as_k_asks_for_whatever_was_edited(k, counts, cli, march):
    cli("edit", "march", "--merge", "0,1", "--split", 0, "--out", "edited")
    cli("cluster", "march.csv", "--like", "edited", "-k", k, "--out", "april")
    assert pd.read_csv("april/labels.csv")["cluster"].nunique() in counts


def test_a_result_from_a_gpu_is_edited_and_refitted_where_there_is_none(cli, march):
    load("march/model").set_params(trainer=Trainer(accelerator="mps")).save("march/model")
    cli("edit", "march", "--split", 0, "--out", "edited")
    cli("cluster", "march.csv", "--like", "march", "--out", "april")
    assert pd.read_csv("april/labels.csv")["cluster"].equals(march["cluster"])
    model = DeepClustering(3, encoder=None, random_state=0).fit(np.eye(9))
    assert refit(model.set_params(trainer=Trainer(accelerator="mps")), np.eye(9)).n_clusters_ == 3
