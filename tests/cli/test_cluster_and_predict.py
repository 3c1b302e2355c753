import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import deepclust
from benchmarks.made_up import blobs
from deepclust import AutoCluster, load
from deepclust.runs import clustering

NAME = "Kunden März (1).csv"


def labels(path):
    return pd.read_csv(path, dtype={"id": str}, keep_default_na=False)


def test_from_a_file_to_labels_and_on_to_new_rows(cli, customers, result):
    customers.loc[:3, "customer"] = ["=1+1", "-7", "NA", "@x"]
    customers.drop(columns="segment").to_csv(NAME, index=False)
    output = cli("cluster", NAME, "--id", "customer", "--out", "out").out
    found = labels("out/labels.csv")
    assert output.index("amount") < output.index("clusterer")
    assert found["id"][:5].tolist() == ["'=1+1", "-7", "NA", "'@x", "00004"]
    assert adjusted_rand_score(customers["segment"], found["cluster"]) == 1 and result("out")["has_structure"]
    assert (
        found["cluster"].tolist() == AutoCluster(random_state=0).fit(customers.iloc[:, 1:5]).labels_.tolist()
    )

    customers.iloc[::-1, ::-1].to_csv("april.csv", index=False, sep=";", decimal=",")
    cli("predict", "out/model", "april.csv", "--out", "new.csv")
    assert labels("new.csv")[::-1].to_numpy().tolist() == found.to_numpy().tolist()
    customers.drop(columns="age").to_csv("may.csv", index=False)
    assert "'age' is missing" in cli("predict", "out/model", "may.csv", "--out", "may-labels.csv", code=1).err
    assert not Path("may-labels.csv").exists()

    before = Path("out/labels.csv").read_bytes()
    assert "--overwrite" in cli("cluster", NAME, "--out", "out", code=1).err
    assert "--overwrite" in cli("predict", "out/model", "april.csv", "--out", "new.csv", code=1).err
    assert (
        "change the input"
        in cli("predict", "out/model", "april.csv", "--out", "april.csv", "--overwrite", code=1).err
    )
    assert "change the input" in cli("cluster", "out/labels.csv", "--out", "out", "--overwrite", code=1).err
    assert Path("out/labels.csv").read_bytes() == before


def test_labels_only_score(cli, customers, result):
    shuffled = customers["segment"].sample(frac=0.7, random_state=0).reset_index(drop=True)
    for name, table, flag in (
        ("true", customers, "--labels"),
        ("shuffled", customers.assign(segment=shuffled), "--labels"),
        ("none", customers, "--ignore"),
    ):
        table.to_csv(f"{name}.csv", index=False)
        cli("cluster", f"{name}.csv", "-k", 3, flag, "segment", "--role", "city=ignore", "--out", name)
    assert len({Path(name, "labels.csv").read_bytes() for name in ("true", "shuffled", "none")}) == 1
    assert result("true")["metrics"]["ari"] == 1 > 0.2 > result("shuffled")["metrics"]["ari"]
    assert ["city", "ignore", "as you asked"] in result("none")["columns"]


def test_a_run_that_finds_no_structure_still_succeeds(cli, result):
    np.save("noise.npy", np.random.default_rng(0).normal(size=(300, 4)))
    assert "No groups were found" in cli("cluster", "noise.npy", "--out", "out").out
    assert (result("out")["status"], result("out")["has_structure"], len(labels("out/labels.csv"))) == (
        "ok",
        False,
        300,
    )


def test_series_from_a_long_table_and_from_rows(cli, shapes):
    series, truth = shapes
    long = pd.concat(
        pd.DataFrame({"unit": f"u{n}", "t": range(s.shape[1]), "volts": s[0]}) for n, s in enumerate(series)
    )
    long.sample(frac=1, random_state=0).to_csv("long.csv", index=False)
    assert (
        "keeps differences of level"
        in cli("cluster", "long.csv", "--id", "unit", "--time", "t", "-k", 3, "--out", "long").out
    )
    found = labels("long/labels.csv")
    assert adjusted_rand_score(truth[found["id"].str[1:].astype(int)], found["cluster"]) > 0.8
    long.to_csv("sorted.csv", index=False)
    cli("predict", "long/model", "sorted.csv", "--out", "again.csv")
    assert labels("again.csv").set_index("id").to_dict() == found.set_index("id").to_dict()

    pd.DataFrame([pd.Series(each[0]) for each in series]).to_csv("wide.csv", index=False)
    cli("cluster", "wide.csv", "--series-rows", "-k", 3, "--out", "wide")
    assert adjusted_rand_score(truth, labels("wide/labels.csv")["cluster"]) > 0.8


def test_an_image_folder_is_keyed_by_file_name(cli, result):
    digits = load_digits(n_class=2)
    for number, (image, digit) in enumerate(zip(digits.images[:40], digits.target, strict=False)):
        Path(f"scans/{digit}").mkdir(parents=True, exist_ok=True)
        Image.fromarray((15 * image).astype(np.uint8)).save(f"scans/{digit}/{number}.png")
    Path("scans/Thumbs.db").write_text("stray")
    assert "Skipped Thumbs.db" in cli("cluster", "scans", "--model", "kmeans", "--out", "out").out
    assert result("out")["metrics"]["acc"] == 1
    Path("new").mkdir()
    Image.open("scans/0/0.png").resize((30, 30)).convert("RGB").save("new/big.jpg")
    cli("predict", "out/model", "new", "--out", "new.csv")
    assert labels("new.csv").iloc[0, :2].tolist() == [
        "big.jpg",
        labels("out/labels.csv").set_index("id")["cluster"]["0/0.png"],
    ]


@pytest.mark.parametrize(("ignored", "target"), [([], 0.5), (["island", "sex", "year"], 0.75)])
def test_penguins(ignored, target, cli, real, result):
    flags = [word for name in ignored for word in ("--ignore", name)]
    cli("cluster", real("tables/penguins.csv"), "-k", 3, "--labels", "species", *flags, "--out", "out")
    assert result("out")["n_rows"] == 344 and result("out")["has_structure"]
    assert result("out")["metrics"]["ari"] >= target


def test_a_table_is_clustered_without_torch_or_a_compiler_and_the_choice_is_explained(python, result):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(blobs(rng, 300, 6, 5, apart=12)[0]).add_prefix("x").assign(luck=rng.random(300))
    table.to_csv("table.csv", index=False)
    code = (
        "import sys; from deepclust.cli.app import app;"
        "app('cluster table.csv -k 4..9 --out out'.split(), standalone_mode=False);"
        "app('predict out/model table.csv --out new.csv'.split(), standalone_mode=False);"
        "print({'torch', 'pytorch_lightning', 'numba'} & set(sys.modules))"
    )
    output, record = python("-c", code), result("out")
    assert output.strip().endswith("set()")
    assert (record["structure"], record["noise_columns"], record["clusters"][5]["size"]) == (
        "separate",
        ["luck"],
        50,
    )
    assert record["n_clusters_choice"]["k"] == [4, 5, 6, 7, 8, 9]
    for text in (output, Path("out/report.html").read_text()):
        assert "6 clusters are the most distinct" in text and "was not close" in text
        assert "no tie to another column" in text
    assert record["noise_columns"] == ["luck"]


def test_the_total_time_includes_reading(customers, cli, result, monkeypatch):
    clock, real = time.perf_counter, clustering.open_data
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + late)
    late = 0

    def slow(*arguments):
        nonlocal late
        late = 1_000
        return real(*arguments)

    monkeypatch.setattr(clustering, "open_data", slow)
    customers.to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--model", "kmeans", "-k", 3, "--out", "out")
    assert result("out")["seconds"]["total"] > result("out")["seconds"]["read"] >= 1_000


def test_a_name_outside_the_outputs_encoding_does_not_end_the_run(customers, python):
    customers.rename(columns={"age": "年齢"}).to_csv("a.csv", index=False)
    command = ["-c", "from deepclust.cli.app import main; main()", "cluster", "a.csv", "-k", 3]
    assert r"\u5e74\u9f62" in python(*command, PYTHONIOENCODING="cp1252")


def test_subfolders_score_and_do_not_set_the_number_of_clusters(cli, result):
    for number in range(60):
        pixels = np.random.default_rng(number).integers(0, 25, (8, 8), np.uint8)
        pixels[number % 3] = 255
        (folder := Path(f"scans/2024-0{number % 2}")).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"{number}.png")
    cli("cluster", "scans", "--model", "kmeans", "--out", "out")
    assert result("out")["n_clusters"] == 3 and result("out")["metrics"]["ari"] < 0.1


def test_a_long_tables_model_has_its_labels_in_the_files_order(cli):
    lines = (f"m{7 * n % 12},{t},{t * (-1) ** (n > 5) + n / 99 * t * t}" for n in range(12) for t in range(9))
    Path("a.csv").write_text("\n".join(["who,t,v", *lines]))
    cli("cluster", "a.csv", "--id", "who", "--time", "t", "-k", 2, "--model", "kmeans", "--out", "out")
    assert load("out/model").labels_.tolist() == pd.read_csv("out/labels.csv")["cluster"].tolist()


def test_the_version(cli):
    assert cli("--version").out == f"deepclust {deepclust.__version__}\n"


def test_one_class_gives_no_scores(cli, customers, result):
    customers.assign(segment=np.where(customers.index < 30, "fraud", "")).to_csv("a.csv", index=False)
    printed = cli("cluster", "a.csv", "--labels", "segment", "--out", "out").out
    assert (
        "fewer than two classes" in printed and "ACC" not in printed and "acc" not in result("out")["metrics"]
    )


def test_a_category_with_only_rare_values_is_left_out_with_the_reason(cli, customers, result):
    customers.assign(store=[f"s{n // 3}" for n in range(120)]).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--role", "store=category", "-k", 3, "--out", "out")
    cli("predict", "out", "a.csv", "--out", "new.csv")
    assert ["store", "ignore", "no value has 5 rows"] in result("out")["columns"]


def test_new_rows_need_no_column_that_was_left_out_as_noise(cli, result):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(blobs(rng, 300, 6, 5, apart=12)[0]).add_prefix("x")
    table.assign(luck=rng.random(300)).to_csv("a.csv", index=False)
    table.to_csv("b.csv", index=False)
    cli("cluster", "a.csv", "--out", "out")
    cli("predict", "out", "b.csv", "--out", "new.csv")
    cli("cluster", "b.csv", "--like", "out", "--out", "again")
    assert result("out")["noise_columns"] == ["luck"]
    for path in ("new.csv", "again/labels.csv"):
        assert labels(path)["cluster"].equals(labels("out/labels.csv")["cluster"])
