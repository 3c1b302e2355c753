"""Nothing of the user's is lost, and nothing of their data is left lying about."""

import os
import shutil
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deepclust import DeepClustering, explain, load
from deepclust.errors import InputError
from deepclust.kinds import streams
from deepclust.report.page import DRAWINGS
from deepclust.runs import sources
from deepclust.runs.destinations import FIGURES, claimed

CLUSTER = ["cluster", "rows.npy", "--model", "kmeans", "--out", "out"]


@pytest.fixture(autouse=True)
def rows(isolated, blobs):
    np.save("rows.npy", blobs[0])


def write(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def test_every_figure_is_among_the_files_that_a_run_may_replace():
    assert set(DRAWINGS) == set(FIGURES)


@pytest.mark.parametrize("name", ["model/a.pt", "figures/a.png", "labels.csv", "report.html", "result.json"])
@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
def test_files_that_no_run_wrote_are_refused_and_the_flag_is_not_recommended(name, flags, cli):
    write(f"out/{name}", '{"error": "deepclust"}')
    message = cli(*CLUSTER, *flags, code=1).err
    assert "not from an earlier run" in message and "--overwrite" not in message
    assert Path("out", name).read_text() == '{"error": "deepclust"}'


def test_a_failed_run_does_not_make_the_folder_ours(cli):
    cli(*CLUSTER, "-k", 999, code=1)
    write("out/labels.csv")
    assert "not from an earlier run" in cli(*CLUSTER, "--overwrite", code=1).err


def test_a_kill_during_overwrite_leaves_one_whole_result_and_the_users_files(cli, kills, result):
    cli(*CLUSTER, "-k", 2)
    write("out/figures/sketch.png")
    found = set()
    for copy in kills("out", lambda: cli(*CLUSTER, "-k", 3, "--overwrite")):
        labels = pd.read_csv(copy / "labels.csv")["cluster"]
        assert labels.tolist() == load(copy / "model").labels_.tolist()
        assert labels.nunique() == result(copy)["n_clusters"] and (copy / "figures/sketch.png").exists()
        found.add(labels.nunique())
    assert found == {2, 3}


def test_a_first_run_that_was_killed_does_not_block_the_next(cli, kills):
    copies = kills("out", lambda: cli(*CLUSTER, "-k", 2))
    shutil.rmtree("out")
    [*_, last] = [copy for copy in copies if (copy / "model").exists() and not (copy / "labels.csv").exists()]
    last.rename("out")
    cli(*CLUSTER, "-k", 2)
    assert not list(Path("out").glob(".*"))


@pytest.mark.parametrize("command", [CLUSTER, ["train", "hydra.run.dir=out"]])
def test_a_folder_that_another_run_holds_is_refused(command, cli):
    with claimed(Path("out"), overwrite=False):
        assert "Another run" in cli(*command, code=1).err


def test_what_another_run_finished_while_we_read_is_not_replaced(cli, monkeypatch):
    cli(*CLUSTER[:-1], "other", "-k", 2)
    read = streams.open_as

    def slowly(*arguments, **options):
        shutil.copytree("other", "out", dirs_exist_ok=True)
        return read(*arguments, **options)

    for module in (sources, streams):
        monkeypatch.setattr(module, "open_as", slowly)
    assert "already holds" in cli(*CLUSTER, code=1).err
    shutil.rmtree("out")
    assert "exists" in cli("predict", "other/model", "rows.npy", "--out", "out/labels.csv", code=1).err


def test_nothing_is_left_outside_the_folder_and_wandb_names_no_host_or_path(cli, monkeypatch, tmp_path):
    for name in ("WANDB_MODE", "DEEPCLUST_CACHE", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(socket, "gethostname", lambda: "private-host")
    cli(*CLUSTER)
    data = ["data=file", f"data.path={tmp_path / 'rows.npy'}"]
    cli("train", "-m", "model=kmeans", *data, "cache_dir=null", "report=false", "hydra.sweep.dir=sweep")
    assert {path.name for path in tmp_path.iterdir()} == {"rows.npy", "out", "sweep"}
    assert not list(Path("out").glob(".*"))
    recorded = [path.read_bytes() for path in tmp_path.glob("**/wandb/**/*") if path.is_file()]
    assert len(recorded) >= 3
    assert not any(b"private-host" in each or bytes(tmp_path) in each for each in recorded)


def test_a_cache_or_a_log_that_cannot_be_written_costs_one_line_each(cli, result):
    write("blocked")
    Path("run/run.log").mkdir(parents=True)
    output = cli("train", "model=kmeans", "manifold=pca", "cache_dir=blocked/cache", "hydra.run.dir=run")
    assert output.out.count("without the cache") == output.out.count("run.log, which cannot") == 1
    assert result("run")["status"] == "ok" and not output.err


def test_overwrite_spares_a_file_that_the_earlier_run_did_not_write(cli, customers):
    customers.to_csv("a.csv", index=False)
    command = ["cluster", "a.csv", "-k", 2, "--model", "kmeans", "--out", "out", "--overwrite"]
    cli(*command)
    write("out/joined.csv")
    assert "joined.csv that is not from an earlier run" in cli(*command, "--join", code=1).err
    cli(*command)
    cli("edit", "out", "--name", "0=x", "--out", "edited")
    assert Path("out/joined.csv").read_text() == "mine" and not Path("edited/joined.csv").exists()
    write("out/figures/timeline.png")
    assert "timeline.png that is not" in cli(*command, code=1).err


def test_a_sweeps_tables_replace_no_table_of_the_users(cli):
    write("sweep/table.tex")
    sweep = [
        "train",
        "-m",
        "model=kmeans",
        "data=file",
        "data.path=rows.npy",
        "report=false",
        "hydra.sweep.dir=sweep",
    ]
    assert "table.tex that is not from a sweep" in cli(*sweep, code=1).err
    assert Path("sweep/table.tex").read_text() == "mine"


def test_a_report_is_saved_only_as_a_page_and_only_over_a_report(blobs):
    found = explain(DeepClustering(3, encoder=None).fit(blobs[0]), blobs[0])
    write("index.html")
    for name, cause in {"report.pdf": "end in .html", "index.html": "not an earlier report"}.items():
        with pytest.raises(InputError, match=cause):
            found.save(name)
    for _ in range(2):
        found.save("report.html")


def test_a_result_is_replaced_where_a_link_to_a_folder_cannot_be_turned(cli, monkeypatch, result):
    def as_on_windows(source, target, replace=os.replace):
        if Path(target).is_dir():
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    for count in (2, 3):
        cli(*CLUSTER, "-k", count, "--overwrite")
    assert result("out")["n_clusters"] == load("out/model").n_clusters_ == 3
