import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from deepclust.experiments.sweeps import read_runs

TRAIN = Path(__file__).parents[2] / "train.py"


@pytest.fixture
def sweep(blobs):
    pd.DataFrame(blobs[0]).assign(kind=blobs[1]).to_csv("blobs.csv", index=False)
    return [
        "-m",
        "data=file",
        "data.path=blobs.csv",
        "data.labels=kind",
        "encoder.hidden=[8]",
        "encoder.steps=20",
        "report=false",
    ]


def cells(folder):
    return pd.read_csv(folder / "table.csv").query("metric == 'acc'").set_index("setting")


def test_a_killed_sweep_resumes_and_counts_nothing_twice(sweep, cli):
    arguments = [*sweep, "manifold=none,pca", "seed=0,1,2"]
    with subprocess.Popen([sys.executable, TRAIN, *arguments], stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("#1 "))
        process.kill()
    [folder] = Path("outputs").iterdir()
    done = [run for run in read_runs(folder) if run["status"] == "ok"]
    assert 2 <= len(done) < 6
    assert cli("train", *arguments).out.count("already done") == len(done)
    assert read_runs(folder)[: len(done)] == done
    assert cells(folder)["seeds"].to_dict() == {"manifold=none": 3, "manifold=pca": 3}

    Path("blobs.csv").write_text("\n".join(Path("blobs.csv").read_text().splitlines()[:-1]))
    assert "already done" not in cli("train", *arguments).out
    assert {run["n_rows"] for run in read_runs(folder)} == {149}


def test_a_failing_job_leaves_a_marked_gap_and_a_closed_wandb_run(sweep, cli, monkeypatch):
    monkeypatch.delenv("WANDB_MODE")
    output = cli("train", *sweep, "manifold=none", "n_clusters=999,3", "hydra.sweep.dir=sweep", code=1)
    folder = Path("sweep")
    assert "999 clusters were asked for" in output.err
    assert sum("999 clusters" in path.read_text() for path in folder.glob("*/run.log")) == 1
    assert [run["status"][:6] for run in read_runs(folder)] == ["failed", "ok"]
    assert cells(folder)[["seeds", "failed"]].to_numpy().tolist() == [[0, 1], [1, 0]]
    assert len(list(folder.glob("*/wandb/offline-run-*"))) == 2
    assert list(folder.glob("wandb/offline-run-*/files/media/table/*"))
    for path in folder.glob("table.*"):
        path.unlink()
    assert "1 failed" in cli("table", folder).out
    assert {path.suffix for path in folder.glob("table.*")} == {".md", ".csv", ".tex", ".png"}


def test_two_workers_train_each_autoencoder_once_and_agree_with_a_lone_run(sweep, cli, python, result):
    python(
        TRAIN,
        *sweep,
        "seed=0,1",
        "manifold=none,pca,isomap",
        "hydra/launcher=joblib",
        "hydra.launcher.n_jobs=2",
        "hydra.sweep.dir=sweep",
    )
    runs = read_runs(Path("sweep"))
    assert len(runs) == 6 and sum("encoder" not in run["cached"] for run in runs) == 2
    [twin] = [run for run in runs if run["choices"]["manifold"] == "pca" and run["settings"]["seed"] == 1]
    cli(
        "train",
        *sweep[1:],
        "seed=1",
        "manifold=pca",
        f"trainer.threads={twin['hardware']['threads']}",
        "cache_dir=null",
        "hydra.run.dir=alone",
    )
    assert result("alone")["metrics"] == twin["metrics"]


def test_the_command_line_narrows_an_experiment(cli):
    cli("train", "-m", "experiment=comparison", "data=digits", "model=kmeans", "seed=0", "report=false")
    [folder] = Path("outputs").glob("comparison_*")
    assert len(read_runs(folder)) == 1


def test_baselines_run_once_beside_the_four_distances(cli, real):
    real("ucr/BeetleFly")
    cli(
        "train",
        "-m",
        "experiment=dtc_distances",
        "data.name=BeetleFly",
        "model=dtc,kmeans",
        "seed=0",
        "trainer.max_steps=2",
        "report=false",
        "hydra.sweep.dir=sweep",
    )
    distances = [f"model=dtc finetune.distance={name}" for name in ("eucl", "cid", "cor", "acf")]
    assert cells(Path("sweep")).index.tolist() == [*distances, "model=kmeans"]
    assert cells(Path("sweep")).loc["model=kmeans", "published"] == 0.6025


def test_under_submitit_a_killed_job_lets_the_others_finish(sweep, cli):
    Path("doomed.py").write_text(
        "import os, time\nfrom deepclust.stages.clusterers import KMeans\n"
        "class Doomed(KMeans):\n"
        "    def fit(self, X):\n"
        "        os.kill(os.getpid(), 9) if self.n_clusters == 2 else time.sleep(5)\n"
        "        return super().fit(X)\n"
    )
    arguments = [
        *sweep[:4],
        "report=false",
        "model=kmeans",
        "clusterer._target_=doomed.Doomed",
    ]
    output = cli(
        "train", *arguments, "n_clusters=2,3", "hydra/launcher=submitit_local", "hydra.sweep.dir=s", code=1
    )
    assert "Traceback" not in output.err and "killed" in output.err
    assert cells(Path("s"))[["seeds", "failed"]].to_numpy().tolist() == [[0, 1], [1, 0]]


def test_a_job_that_meets_slurms_time_limit_is_queued_again(cli):
    assert "max_num_timeout: 20" in cli("train", "hydra/launcher=slurm", "--cfg", "hydra").out


def test_seeds_that_share_an_encoder_seed_train_once_and_are_charged_for_it(sweep, cli):
    cli("train", *sweep, "manifold=forces", "encoder_seed=0", "seed=0,1,2", "hydra.sweep.dir=sweep")
    first, *others = read_runs(Path("sweep"))
    assert [run["cached"] for run in (first, *others)] == [[], ["encoder"], ["encoder"]]
    for run in others:
        steps = sum(seconds for name, seconds in run["seconds"].items() if name not in ("total", "fit"))
        assert run["seconds"]["fit"] > steps - run["seconds"]["read"] - run["seconds"]["report"]
    assert len({run["metrics"]["silhouette_manifold"] for run in (first, *others)}) == 3
    assert "share one pretrained encoder" in Path("sweep/table.tex").read_text()
    assert {"ami", "seconds"} <= set(pd.read_csv("sweep/table.csv")["metric"])
