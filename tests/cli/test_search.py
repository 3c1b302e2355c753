import json
import sqlite3
from pathlib import Path

import pandas as pd
import pytest

from deepclust import DeepClustering


def test_a_search_ignores_labels_and_goes_on_as_if_unbroken(blobs, cli):
    pd.DataFrame(blobs[0]).add_prefix("x").assign(wrong=[0, 1] * 75).to_csv("a.csv", index=False)
    search = ["search", "data=file", "data.path=a.csv", "data.labels=wrong", "model=kmeans"]
    search += ["--vary", "n_clusters=2..4", "--vary", "clusterer=kmeans,centres,gmm"]
    whole = cli(*search, "--trials", 12, "--out", "whole").out
    first, rest = (cli(*search, "--trials", trials, "--out", "broken").out for trials in (4, 12))
    assert (
        first.splitlines()[:-1] + rest.splitlines() == whole.splitlines() and "failed: The Centres" in whole
    )
    assert "n_clusters=3" in json.loads(Path("broken/best.json").read_text())["overrides"]
    assert "same rows" in cli(*search, "--vary", "prepare.gain=1..9", "--out", "x", code=1).err


@pytest.fixture
def search(blobs):
    pd.DataFrame(blobs[0]).add_prefix("x").to_csv("a.csv", index=False)
    return ["search", "data=file", "data.path=a.csv", "model=kmeans", "--vary", "n_clusters=2..30"]


@pytest.mark.parametrize("name", ["why?", "50%25", "a#b"])
def test_a_study_stays_in_its_folder_and_leaves_nothing_of_the_data_elsewhere(name, search, cli):
    cli(*search, "--trials", 1, "--out", name)
    assert {path.as_posix() for path in Path().rglob("*")} == {
        "a.csv",
        name,
        f"{name}/search.db",
        f"{name}/best.json",
    }


def test_a_search_that_was_stopped_in_a_trial_ends_as_an_unbroken_one(search, cli, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    whole = cli(*search, "--trials", 13, "--out", "whole").out.splitlines()
    cli(*search, "--trials", 10, "--out", "stopped")
    with monkeypatch.context() as patch:
        patch.setattr(DeepClustering, "fit", stop)
        cli(*search, "--trials", 13, "--out", "stopped", code=130)
    assert cli(*search, "--trials", 13, "--out", "stopped").out.splitlines() == whole[10:]


@pytest.mark.parametrize("name", ["best.json", "search.db"])
def test_a_search_replaces_no_file_of_the_users(name, search, cli):
    Path(name).write_text('{"mine": 1}')
    assert "not from an earlier search" in cli(*search, "--out", ".", code=1).err
    assert Path(name).read_text() == '{"mine": 1}'


def test_a_full_disk_is_one_line(search, cli, monkeypatch):
    def small_disk(path, connect=sqlite3.connect):
        database = connect(path)
        database.execute("pragma max_page_count = 5")
        return database

    monkeypatch.setattr(sqlite3, "connect", small_disk)
    [line] = cli(*search, "--trials", 1, "--out", "study", code=1).err.splitlines()
    assert "disk is full" in line
