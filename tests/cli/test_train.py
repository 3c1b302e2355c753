import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deepclust import load
from deepclust.errors import InputError
from deepclust.storage.locations import data_folder

ROOT = Path(__file__).parents[2]
QUICK = ["encoder.hidden=[16]", "trainer.max_steps=3"]


def test_help_imports_neither_torch_nor_umap(python):
    code = (
        "import sys; from deepclust.cli.app import app; app(['--help'], standalone_mode=False);"
        "print({'torch', 'umap'} & set(sys.modules))"
    )
    assert python("-c", code).strip().endswith("set()")


def test_a_run_fills_its_folder(cli, result, monkeypatch):
    monkeypatch.delenv("WANDB_MODE")
    output = cli("train", *QUICK, "manifold=pca", "clusterer=kmeans")
    [folder] = Path("outputs").iterdir()
    record, labels = result(folder), pd.read_csv(folder / "labels.csv")
    assert (record["status"], record["n_rows"], record["n_clusters"], record["cached"]) == (
        "ok",
        1797,
        10,
        [],
    )
    assert {"acc", "nmi", "ari", "silhouette_input", "silhouette_manifold"} <= set(record["metrics"])
    assert list(labels) == ["id", "cluster", "confidence", "outlier", "reason"]
    assert labels["cluster"].tolist() == load(folder / "model").labels_.tolist()
    assert {path.stem for path in folder.glob("figures/*")} == {
        "spaces",
        "confusion",
        "losses",
        "map",
        "typical",
        "reconstructions",
        "walk",
    }
    [run] = folder.glob("wandb/offline-run-*/*.wandb")
    assert b"pretrain/loss" in run.read_bytes() and b"figures/walk" in run.read_bytes()
    assert folder.name in output.out and not output.err


@pytest.mark.parametrize("model", ["n2d_paper", "dec_paper", "idec_paper"])
def test_paper_presets_run_for_a_few_steps(model, cli, result):
    manifold = ["manifold.n_epochs=11"] * (model == "n2d_paper")
    cli("train", f"model={model}", *QUICK, *manifold, "report=false", "hydra.run.dir=run")
    assert result("run")["status"] == "ok"
    assert ("layer2" in load("run/model").curves_) == (model != "n2d_paper")


def test_dtc_reports_its_fine_tuning_and_saves_a_heatmap(cli, result, shapes):
    folder = data_folder() / "ucr" / "Mine"
    folder.mkdir(parents=True)
    lines = ["\t".join(map(str, [label % 2, *series[0]])) for series, label in zip(*shapes, strict=True)]
    for split, part in (("TRAIN", lines[:10]), ("TEST", lines[10:20])):
        (folder / f"Mine_{split}.tsv").write_text("\n".join(part))
    cli(
        "train",
        "model=dtc_paper",
        "data=ucr",
        "data.name=Mine",
        "finetune.distance=acf",
        "trainer.max_steps=2",
        "hydra.run.dir=run",
    )
    record = result("run")
    assert (record["status"], record["finetune"]["stop_reason"]) == ("ok", "step limit")
    assert (
        record["finetune"]["after"]["auc"] == record["metrics"]["auc"]
        and "auc" in record["finetune"]["before"]
    )
    assert np.isfinite(np.load("run/heatmap.npy")).sum(axis=1).tolist() == [
        s.shape[1] for s in shapes[0][:20]
    ]
    assert Path("run/figures/heatmap.png").exists()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("manifold=umpa", "Choose from auto, "),
        ("manifold.n_neighbours=5", "n_neighbours"),
        ("+manifold.n_neighbours=5", "n_neighbours"),
        ("encoder.likelihood=gausian", "'gaussian' or 'bernoulli'"),
        ("logger.mode=onlin", "'offline', 'online'"),
        ("data=file", "data.path"),
        ("seed=0,1", "--multirun"),
        ("trainer.devices=2", "one device"),
    ],
)
def test_a_mistake_gets_one_line(override, message, cli):
    [line] = cli("train", override, code=1).err.splitlines()
    assert line.startswith("Error: ") and message in line


def test_a_mistake_leaves_an_earlier_result_whole(cli, result):
    cli("train", "model=kmeans", "report=false", "hydra.run.dir=run")
    cli("train", "model=kmeans", "n_clusters=99999", "hydra.run.dir=run", code=1)
    assert result("run")["status"] == "ok" and Path("run/labels.csv").exists()


def test_a_run_replaces_no_files_but_an_earlier_runs(cli):
    Path("paper/figures").mkdir(parents=True)
    assert "not from an earlier run" in cli("train", "model=kmeans", "hydra.run.dir=paper", code=1).err
    assert not Path("paper/result.json").exists()


def test_runs_in_the_same_second_get_separate_folders(cli, monkeypatch):
    monkeypatch.setattr("deepclust.runs.destinations.time.strftime", lambda *_: "now")
    for _ in range(2):
        cli("train", "n_clusters=0", code=1)
    assert len(list(Path("outputs").glob("now_*"))) == 2


def test_online_without_a_key_fails_and_does_not_prompt(cli, monkeypatch, tmp_path, server):
    monkeypatch.setenv("WANDB_BASE_URL", server.url)
    monkeypatch.setenv("NETRC", str(tmp_path / "absent"))
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    assert "no API key" in cli("train", "logger.mode=online", code=1).err


def test_the_docs_own_encoder_trains_is_cached_and_must_be_trusted(cli, result):
    blocks = re.findall(
        r"```\w+\n# (\S+\.(?:py|yaml))\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S
    )
    for name, text in blocks:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for folder in ("first", "second"):
        cli(
            "train",
            "--config-dir",
            "my_configs",
            "encoder=conv",
            "manifold=none",
            "clusterer=kmeans",
            "trainer.max_steps=3",
            "report=false",
            f"hydra.run.dir={folder}",
        )
    assert "encoder" in result("second")["cached"]
    with pytest.raises(InputError, match=r"trusted=\['my_encoder.Conv'\]"):
        load("first/model")
    assert load("first/model", trusted=["my_encoder.Conv"]).predict(np.zeros((2, 1, 8, 8))).shape == (2,)


def test_a_wheel_built_through_the_sdist_runs_in_an_empty_folder(python, result, tmp_path):
    shutil.copytree(ROOT, "source", ignore=shutil.ignore_patterns(".*", "outputs", "__pycache__"))
    python("-m", "build", "--no-isolation", "--outdir", "dist", "source")
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", "site", *Path("dist").glob("*.whl"))
    shutil.rmtree("source")
    site = str(tmp_path / "site")
    assert python(
        "-c", "from deepclust.cli.config import CONFIGS; print(CONFIGS)", PYTHONPATH=site
    ).startswith(site)
    python("site/bin/deepclust", "train", "model=kmeans", "hydra.run.dir=run", PYTHONPATH=site)
    assert result("run")["status"] == "ok" and Path("run/report.html").exists()


def test_a_file_of_series_gets_the_temporal_encoder(cli, result):
    np.save("series.npy", np.random.default_rng(0).normal(size=(20, 1, 16)))
    run = ["train", "data=file", "data.path=series.npy", "manifold=none", "n_clusters=2", "report=false"]
    cli(*run, "encoder.steps=2", "hydra.run.dir=run")
    assert result("run")["stages"]["encoder"] == "Temporal"
    assert "Temporal, which has no setting 'hidden'" in cli(*run, "encoder.hidden=[8]", code=1).err


def test_a_name_that_hydra_cannot_parse_comes_with_the_way_to_write_it(customers, cli):
    customers.to_csv("März (1).csv", index=False)
    run = ["train", "data=file", "model=kmeans", "n_clusters=3", "report=false"]
    advice = cli(*run, "data.path=März (1).csv", code=1).err.partition("write ")[2]
    cli(*run, *shlex.split(advice.removesuffix(".\n")))


def test_a_login_to_a_server_with_a_port_is_found(monkeypatch, python):
    Path("netrc").write_text(f"machine 127.0.0.1:8080\n  login user\n  password {'k' * 40}\n")
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    ask = "import wandb; from deepclust.cli.tracking import _has_key; print(_has_key())"
    quiet = {"NETRC": "netrc", "WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
    found = [python("-c", ask, WANDB_BASE_URL=f"http://127.0.0.1:{port}", **quiet) for port in (8080, 81)]
    assert found == ["True\n", "False\n"]
