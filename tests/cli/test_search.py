import json
from pathlib import Path

import pandas as pd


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
