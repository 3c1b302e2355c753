import functools
import http.server
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from sklearn.datasets import make_blobs
from topics import FILLERS, OFF_TOPIC, TOPICS, word_averager

from deepclust.cli.app import main
from deepclust.storage.locations import data_folder

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
REAL_DATA = data_folder()


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Every test has its own working folder, cache and data folder, and W&B stays offline."""
    monkeypatch.chdir(tmp_path)
    for name in ("DEEPCLUST_CACHE", "DEEPCLUST_DATA"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    monkeypatch.setenv("WANDB_MODE", "disabled")


@pytest.fixture
def real(monkeypatch):
    """Return the path of some real data, or skip."""

    def find(name):
        if not (REAL_DATA / name).exists():
            pytest.skip(f"{name} is not in the data folder (DEEPCLUST_DATA)")
        monkeypatch.setenv("DEEPCLUST_DATA", str(REAL_DATA))
        return REAL_DATA / name

    return find


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the `deepclust` command in this process, which saves importing torch each time."""

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["deepclust", *map(str, arguments)])
        monkeypatch.setattr(sys, "path", list(sys.path))
        try:
            main()
            exited = 0
        except SystemExit as stop:
            exited = stop.code or 0
        captured = capsys.readouterr()
        assert exited == code, captured.out + captured.err
        return captured

    return run


@pytest.fixture
def python():
    """Run Python in a new process."""

    def run(*arguments, **environment):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def kills(monkeypatch, tmp_path_factory):
    """Do something, and return a copy of a folder as a kill before each rename or deletion would leave it."""

    def watch(folder, action):
        copies = []

        def copying(call):
            def copy_first(*arguments, **options):
                if Path(folder).exists():
                    copies.append(tmp_path_factory.mktemp("killed") / "copy")
                    shutil.copytree(folder, copies[-1], symlinks=True)
                return call(*arguments, **options)

            return copy_first

        with monkeypatch.context() as patch:
            for name in ("replace", "rename", "rmdir"):
                patch.setattr(os, name, copying(getattr(os, name)))
            action()
        return copies

    return watch


@pytest.fixture
def result():
    return lambda folder: json.loads((Path(folder) / "result.json").read_text())


@pytest.fixture
def blobs():
    centres = 8 * np.eye(6)[:3] + 8 * np.eye(6)[3:]
    return make_blobs(150, centers=centres, random_state=0)


@pytest.fixture
def shapes():
    """Sines, squares and ramps, of 40 to 200 steps whatever their shape."""
    rng = np.random.default_rng(0)
    forms = [lambda t: np.sin(4 * np.pi * t), lambda t: np.sign(np.sin(2 * np.pi * t)), lambda t: 2 * t - 1]
    labels = np.arange(60) % 3
    steps = [np.linspace(0, 1, rng.integers(40, 201)) for _ in labels]
    return [
        (forms[label](t) + rng.normal(0, 0.1, len(t)))[None] for label, t in zip(labels, steps, strict=True)
    ], labels


@pytest.fixture
def customers():
    """A table of mixed columns with three segments."""
    rng = np.random.default_rng(0)
    segment = np.arange(120) % 3
    return pd.DataFrame(
        {
            "customer": [f"{number:05d}" for number in range(120)],
            "age": (25 + 20 * segment + rng.normal(0, 2, 120)).round(1),
            "spend": (100 * 8.0**segment * rng.lognormal(0, 0.2, 120)).round(2),
            "city": rng.choice(["Köln", "München", "Bonn"], 120),
            "since": (
                pd.Timestamp("2020-01-01") + pd.to_timedelta(400 * segment + rng.integers(0, 90, 120), "D")
            ).astype(str),
            "segment": np.array(["young", "middle", "old"])[segment],
        }
    )


@pytest.fixture
def server(tmp_path):
    """Serve a folder on loopback. Each status in `outages` answers one request first."""
    folder = tmp_path / "served"
    folder.mkdir()
    outages = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_error(outages.pop()) if outages else super().do_GET()

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield SimpleNamespace(folder=folder, outages=outages, url=f"http://127.0.0.1:{httpd.server_port}/")
        httpd.shutdown()


@pytest.fixture
def tickets():
    """Texts on three topics, and each one's topic."""
    rng, names = np.random.default_rng(0), np.array(list(TOPICS))[np.arange(90) % 3]
    words = (
        rng.permutation([*rng.choice(TOPICS[name].split(), 5), *rng.choice(FILLERS.split(), 2)])
        for name in names
    )
    return [" ".join(each) for each in words], names


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    words = " ".join([*TOPICS.values(), FILLERS, OFF_TOPIC]).split()
    return word_averager(tmp_path_factory.mktemp("encoder"), words)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def open_page(browser):
    """Open a report or the explorer. No script may fail, and no request may go anywhere else."""
    contexts, problems = [], []

    def open_(address, width=1300, **options):
        url = address if address.startswith("http") else Path(address).resolve().as_uri()
        allowed = ("data:", "blob:", url.partition("?")[0])
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(allowed) or problems.append(request.url))
        page.goto(url)
        page.wait_for_selector("[data-ready]")
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not problems
