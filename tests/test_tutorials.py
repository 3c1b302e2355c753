"""Each tutorial's code and commands run, in order, and find what its text says."""

import inspect
import math
import re
import shlex
import socket
from pathlib import Path

import pandas as pd
from sklearn.metrics import f1_score
from topics import word_averager

from deepclust.kinds.text import sentences

ROOT = Path(__file__).parents[1]


def follow(page, cli):
    names, printed = {}, ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.S):
        if language == "python":
            exec(code, names)
        elif "tutorials" in page:
            printed += cli(*shlex.split(code)[1:]).out
    return names, printed


def test_the_readme(cli):
    names, _ = follow("README.md", cli)
    assert len(names["model"].labels_) == 178


def test_the_table(cli):
    names, printed = follow("docs/tutorials/table.md", cli)
    assert "Outliers are" in printed and re.search(r"Cluster 2 \(.*\) is new\.", printed)
    growers = (
        pd.read_csv("april/labels.csv")["name"]
        .groupby(names["wines"]["grower"])
        .agg(lambda each: each.mode()[0])
    )
    assert list(growers[["Barolo", "Grignolino"]]) == ["Full-bodied", "Light"] and growers.is_unique
    assert names["model"].changes_ == [{"cluster": 2, "change": "new"}]


def test_the_texts(cli, monkeypatch, tmp_path):
    members = (each for part in (math, str, Path, socket.socket) for _, each in inspect.getmembers(part))
    words = sorted(set(re.findall("[a-z]+", " ".join(filter(None, map(inspect.getdoc, members))).lower())))
    monkeypatch.setattr(sentences, "ENGLISH", word_averager(tmp_path, words))
    names, _ = follow("docs/tutorials/texts.md", cli)
    before, after = (pd.read_csv(f"{folder}/labels.csv") for folder in ("topics", "edited"))
    assert names["model"].n_clusters_ == 5 and names["model"].names_[0] == "Main topic"
    kept = before["cluster"] != 0
    assert before["name"][kept].tolist() == after["name"][kept].tolist()


def test_the_guided_digits(cli):
    names, _ = follow("docs/tutorials/guided.md", cli)
    guided, digits = names["guided"], names["digits"]
    assert (
        pd.Series(guided.names_)[guided.labels_].to_numpy() == "digit " + digits.astype(str)
    ).mean() > 0.95
    assert names["slips"][2] == "digit 2"
    assert f1_score(digits == 7, pd.read_csv("sevens/labels.csv")["name"] == "7") > 0.85


def test_the_recording(cli):
    names, _ = follow("docs/tutorials/recording.md", cli)
    readings = pd.read_csv("states/joined.csv")
    assert pd.crosstab(readings["cluster"], names["state"]).max().sum() > 0.99 * len(readings)
    [knock] = pd.read_csv("states/labels.csv").query("outlier == 1").itertuples()
    assert knock.start.startswith("2026-03-02 08:07:30") and knock.end.startswith("2026-03-02 08:07:34.95")
    assert re.search(r"vibration \(g\) is [89]\.?\d? off at time 2026-03-02 08:07:31", knock.reason)
    assert Path("states/figures/timeline.png").exists() and Path("timeline.png").exists()
