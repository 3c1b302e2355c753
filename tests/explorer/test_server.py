import base64
import io
import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
import requests

from deepclust import explore, load
from deepclust.errors import InputError
from deepclust.explorer import draft
from deepclust.explorer.routes import create_app


class Tab:
    """What a page does, without a browser."""

    def __init__(self, url):
        self.root, _, self.token = url.partition("?token=")
        self.state = self.ask("state").json()

    def ask(self, path, content=None, **headers):
        method = requests.get if content is None else requests.post
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        return method(f"{self.root}api/{path}", json=content, headers=headers, timeout=60)

    def change(self, path, status=200, **content):
        answer = self.ask(path, content | {"revision": self.state["revision"]})
        assert answer.status_code == status, answer.text
        if answer.ok:
            self.state = answer.json()
        return answer.json()

    def take(self, status=200, **step):
        return self.change("step", status, step=step)

    @property
    def labels(self):
        clusters = self.state["clusters"]
        [level] = [each for each in clusters["levels"] if each["count"] == clusters["chosen"]]
        return np.frombuffer(base64.b64decode(level["labels"]["bytes"]), "<i2").tolist()


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_every_route_needs_the_token(explorer):
    root = Tab(explorer.url).root
    rules = create_app(None, "").url_map.iter_rules()
    for rule in rules:
        path = rule.rule.replace("<int:position>", "0").replace("<int:count>", "3")
        method = "POST" if "POST" in rule.methods else "GET"
        for address in (root + path[1:], f"{root}{path[1:]}?token=wröng"):
            assert requests.request(method, address, json={}, timeout=10).status_code == 403
    assert requests.get(explorer.url, timeout=10).ok and urlsplit(root).hostname == "127.0.0.1"


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
    ],
)
def test_another_site_is_refused_even_with_the_token(explorer, header):
    assert Tab(explorer.url).ask("state", **header).status_code == 403


def test_no_file_is_served_or_written_by_its_name(explorer):
    tab = Tab(explorer.url)
    for path in ("../labels.csv", "../static/explorer.js", "%2e%2e/%2e%2e/a.csv"):
        assert tab.ask(path).status_code == 404
    for name in ("../elsewhere", str(Path("elsewhere").resolve()), "..", "out", "a.csv"):
        tab.change("save", 422, name=name)
    assert tab.ask("cards", {"rows": [120]}).status_code == 422
    assert tab.take(400, kind="unknown")


def test_a_saved_result_predicts_what_was_seen_and_the_original_stays(explorer, customers):
    before, tab = contents("out"), Tab(explorer.url)
    tab.take(kind="split", pieces={0: 2})
    tab.take(kind="merge", groups=[[1, 2]])
    youngest = customers["age"].nsmallest(8).index.tolist()
    assert tab.take(kind="move", rows=youngest, name="Youngest")["message"].startswith("Moved 8 rows.")
    tab.take(kind="rename", names={1: "Merged"})
    tab.change("save", name="mine")
    saved = pd.read_csv("mine/labels.csv")
    assert saved["cluster"].tolist() == load("mine/model").predict(customers).tolist() == tab.labels
    assert set(saved["name"][youngest]) == {"Youngest"} and "Merged" in set(saved["name"])
    assert contents("out") == before and tab.state["isSaved"] and not Path("out.draft.json").exists()


def test_undo_and_redo_pass_through_the_same_states(explorer):
    tab = Tab(explorer.url)
    seen = [tab.labels]
    steps = [{"kind": "answer", "row": row, "group": "ab"[row % 3 > 0]} for row in range(9)]
    steps += [{"kind": "split", "pieces": {0: 2}}, {"kind": "answer", "row": 20, "group": None}]
    for step in steps:
        tab.take(**step)
        seen.append(tab.labels)
    assert len(set(map(tuple, seen))) >= 3
    for path, expected in (("undo", seen[-2::-1]), ("redo", seen[1:])):
        assert [tab.change(path) and tab.labels for _ in steps] == expected
    assert not tab.state["canRedo"]


def test_a_refused_step_changes_nothing(explorer):
    tab = Tab(explorer.url)
    tab.take(kind="rename", names={0: "A"})
    tab.change("undo")
    assert "no cluster 9" in tab.take(422, kind="merge", groups=[[0, 9]])["error"]
    assert tab.change("redo")["clusters"] != Tab(explorer.url).change("undo")["clusters"]


def test_a_killed_server_loses_no_work(folder):
    command = [
        sys.executable,
        "-c",
        "from deepclust.cli.app import main; main()",
        "explore",
        "out",
        "--no-browser",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        tab = Tab(process.stdout.readline().strip())
        tab.take(kind="answer", row=0, group="first")
        tab.take(kind="answer", row=1, group="second")
        tab.take(kind="merge", groups=[[0, 1]])
        tab.change("undo")
        process.kill()
    with explore(folder) as again:
        later = Tab(again.url)
        assert later.state["clusters"] == tab.state["clusters"] and later.state["canRedo"]
        assert later.ask("question").json()["groups"] == ["first", "second"]


def test_a_tab_that_is_behind_is_told_so(explorer):
    first, second = Tab(explorer.url), Tab(explorer.url)
    first.take(kind="merge", groups=[[0, 1]])
    assert "another tab" in second.take(409, kind="merge", groups=[[0, 2]])["error"]
    assert Tab(explorer.url).labels == first.labels


def test_ignored_columns_are_searched_and_downloaded_as_text(explorer):
    tab = Tab(explorer.url)
    found = tab.ask("search", {"query": "YOUNG hyperlink"}).json()
    assert np.frombuffer(base64.b64decode(found["bytes"]), "<i4").tolist() == [0]
    table = pd.read_csv(io.BytesIO(tab.ask("csv", {"rows": [0, 5]}).content), dtype=str)
    assert table["id"].tolist() == ["00000", "00005"] and table["note"][0].startswith("'=HYPERLINK")
    tab.change("save", name="mine")
    assert "HYPERLINK" not in Path("mine/report.html").read_text()


def test_a_port_in_use_and_a_second_explorer_are_named(explorer, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in cli("explore", "out", "--port", port, code=1).err
    with pytest.raises(InputError, match="Another explorer"):
        explore("out")


def test_a_moved_or_changed_input_is_named(folder):
    shutil.move("a.csv", "b.csv")
    with pytest.raises(InputError, match=r"a\.csv is gone.*--data"):
        explore(folder)
    explore(folder, data="b.csv").stop()
    Path("a.csv").write_text(Path("b.csv").read_text().replace("Bonn", "Ulm"))
    with pytest.raises(InputError, match="has changed since"):
        explore(folder)


def test_a_failed_save_or_draft_is_told_and_keeps_the_work(explorer, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    tab = Tab(explorer.url)
    with monkeypatch.context() as patch:
        patch.setattr(draft, "replacing", full_disk)
        patch.setattr("deepclust.runs.job.write_model", full_disk)
        assert "No space left" in tab.take(kind="merge", groups=[[0, 1]])["warning"]
        assert "No space left" in tab.change("save", 422, name="mine")["error"]
    tab.change("save", name="mine")
    assert json.loads(Path("mine/result.json").read_text())["n_clusters"] == 2


def test_the_draft_of_a_replaced_result_is_not_replayed(folder, cli):
    with explore(folder) as explorer:
        Tab(explorer.url).take(kind="merge", groups=[[0, 1]])
    cli("cluster", "a.csv", "-k", "4", "--out", "out", "--overwrite")
    with pytest.raises(InputError, match="was replaced"):
        explore(folder)
    assert Path("out.draft.json").exists()
