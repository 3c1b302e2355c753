"""Each example runs by itself, and what it defines works from the command line."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deepclust import load
from deepclust.errors import InputError

EXAMPLES = Path(__file__).parents[1] / "examples"
LEAST_ARI = {
    "own_loss": 0.5,
    "own_augmentation": 0.5,
    "own_benchmark": 0.9,
    "own_kind": 0.9,
    "many_machines": 0.9,
}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_runs_and_leaves_nothing_behind(path, python):
    assert float(python(path).split()[-1]) > LEAST_ARI[path.stem]
    assert not list(Path().iterdir())


@pytest.fixture
def train(cli):
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    return lambda *overrides: cli("train", "--config-dir", "configs", *overrides, "trainer.max_steps=3")


def test_a_loss_and_an_augmentation_train_cache_and_load_from_configs(train, result):
    for folder in ("first", "second"):
        train(
            "model=dec",
            "encoder=jittered",
            "finetune=informative",
            f"report={folder == 'first'}",
            f"hydra.run.dir={folder}",
        )
    assert result("second")["cached"] == ["encoder", "finetune"]
    with pytest.raises(InputError, match=r"trusted=\['own_augmentation.Jittered', 'own_loss.Informative'\]"):
        load("second/model")
    model = load("second/model", trusted=["own_augmentation.Jittered", "own_loss"])
    assert set(model.curves_["finetune"][0]) == {"step", "loss", "doubt", "evenness"}
    assert model.predict(np.zeros((2, 1, 8, 8))).shape == (2,)


def test_a_benchmark_is_swept_into_a_table(train):
    output = train("-m", "data=pulses", "model=kmeans", "seed=0,1", "report=false").out
    assert "pulses" in output and "(2)" in output


def test_a_kind_goes_from_a_file_to_a_report_and_on_to_new_rows(train, cli):
    rng = np.random.default_rng(0)
    letters = ["".join(rng.choice(list(["AT", "CG"][n % 2]), 60)) for n in range(40)]
    Path("a.fasta").write_text("".join(f">gene{n}\n{each}\n" for n, each in enumerate(letters)))
    train("model=auto", "kind=dna", "data=file", "data.path=a.fasta", "hydra.run.dir=run")
    labels = pd.read_csv("run/labels.csv")
    assert labels["id"][1] == "gene1" and labels["cluster"].tolist() in ([0, 1] * 20, [1, 0] * 20)
    assert letters[0][:20] in Path("run/report.html").read_text()
    cli("predict", "run/model", "a.fasta", "--trust", "own_kind.DNA", "--out", "new.csv")
    assert Path("new.csv").read_text() == Path("run/labels.csv").read_text()
