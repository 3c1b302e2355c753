"""The benchmarks' downloads, their one schema, and the docs that are made of it."""

import gzip
import json
import re
import zlib

import numpy as np
import pandas as pd
import pytest

from benchmarks import cells, data, docs, peers, records
from benchmarks.__main__ import main
from benchmarks.records import Options, Run
from deepclust.errors import InputError

BLOBS = np.repeat([[0, 0], [20, 0], [0, 20]], 30, axis=0) + np.random.default_rng(0).normal(size=(90, 2))
CLASSES = np.repeat([1, 2, 3], 30)


@pytest.fixture
def serve(server, monkeypatch):
    monkeypatch.setattr(data, "GITHUB", server.url)

    def put(path, content):
        (server.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (server.folder / path).write_bytes(content)

    return put


def test_a_clubench_table_is_downloaded_and_run_beside_its_peers(serve, tmp_path, monkeypatch):
    for name, values in {"data.bin": BLOBS, "label.bin": CLASSES}.items():
        serve(f"{data.CLUBENCH}/iris/{name}", zlib.compress(json.dumps(values.tolist()).encode()))
    monkeypatch.setattr("benchmarks.peers.FOR_POINTS", peers.FOR_POINTS[:1])
    main(["run", "clubench", "--only", "iris", "--seeds", "4", "--out", str(tmp_path)])
    lines = pd.read_csv(tmp_path / "clubench.csv")
    assert list(lines) == records.COLUMNS
    scores = lines[lines["metric"] == "ari"].set_index(["method", "variant", "seed"])["value"].to_dict()
    assert scores == {
        (method, variant, 4): 1 for method in ("auto", "k-means") for variant in ("K given", "K chosen")
    }


def test_a_shape_is_downloaded_without_its_noise(serve):
    labels = np.r_[[0] * 5, CLASSES[5:]]
    serve(f"{data.SHAPES}/sipu/jain.data.gz", gzip.compress("\n".join(f"{x} {y}" for x, y in BLOBS).encode()))
    serve(f"{data.SHAPES}/sipu/jain.labels0.gz", gzip.compress("\n".join(map(str, labels)).encode()))
    [shape] = data.sets("shapes", Options(only=("jain",)))
    assert sorted(np.bincount(shape.truth)) == [25, 30, 30]
    assert (
        shape.rows.groupby(shape.truth).std().max(axis=None) < 2
    )  # The rows were shuffled with their labels.


def test_a_set_that_is_not_downloaded_names_its_source():
    with pytest.raises(InputError, match=r"banknote\.csv.*Make it from milaan9"):
        data.load("tables", "banknote")


def test_clubenchs_held_out_sets_are_not_measured():
    assert (len(data.names("clubench")), len(data.sources("clubench"))) == (25, 62)
    assert set(records.load("clubench")["data"]) == set(data.names("clubench"))


def test_a_run_replaces_only_itself(tmp_path):
    records.save("suite", [Run("a", "auto", {"ari": 0.1}), Run("b", "auto", {"ari": 0.2})], tmp_path)
    records.save("suite", [Run("a", "auto", {"ari": 0.3})], tmp_path)
    assert records.load("suite", tmp_path).set_index("data")["value"].to_dict() == {"a": 0.3, "b": 0.2}


def test_the_spread_is_over_seeds_and_not_over_sets():
    lines = pd.DataFrame({"seed": [0, 0, 1, 1], "value": [0.0, 1.0, 0.4, 1.0]})
    assert cells.over_seeds(lines) == "0.600 ± 0.141"


@pytest.mark.parametrize("page", docs.PAGES, ids=lambda page: page.name)
def test_the_docs_tables_are_those_of_the_results(page):
    assert docs.filled(page) == page.read_text("utf-8")


def test_every_link_in_the_docs_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    broken = []
    for pattern in ("*.md", "docs/**/*.md", "benchmarks/*.md"):
        for page in records.ROOT.glob(pattern):
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append((page.name, path, anchor))
    assert broken == []
