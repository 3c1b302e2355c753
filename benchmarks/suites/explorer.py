"""How long a user of the explorer waits, in a real browser."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import inputs
from benchmarks.processes import DEEPCLUST, measure
from benchmarks.records import Options, Run, timed
from deepclust import explore

SIZES = (2_000, 200_000)
N_CLICKS = 4
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
CLICK = """async (key) => {
  const start = performance.now();
  document.querySelector(`[data-key=${key}]`).click();
  do await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  while (document.querySelector("[aria-busy=true]"));
  document.querySelector("#map canvas")?.toDataURL("image/jpeg", 0); // This waits for WebGL's queue.
  return (performance.now() - start) / 1000;
}"""
"""Clicks a control, and gives the seconds until nothing is waited for and the page has been drawn."""


def explorer(options: Options) -> Iterator[Run]:
    """The time to start the explorer, to show its first view, and to answer a click on a cluster.

    It needs `chromium`. The server and the browser share the machine.
    """
    from playwright.sync_api import sync_playwright

    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
            path = inputs.customers(Path(folder), size)
            measure([DEEPCLUST, "cluster", path.name, "--out", "result"], Path(folder))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
            page = browser.new_page(viewport={"width": 1_440, "height": 860})
            running, seconds = timed(explore, Path(folder, "result"))
            with running:
                times = {"start": seconds, "first view": timed(partial(_open, page, running.url))[1]}
                clicks = [page.evaluate(CLICK, f"cluster-{number}") for number in range(N_CLICKS)]
            for feature, seconds in (times | {"click": statistics.mean(clicks)}).items():
                yield Run(f"{size:,}", feature, {"seconds": seconds})


def _open(page: Any, url: str) -> None:
    page.goto(url)
    page.wait_for_selector("[data-ready]", timeout=0)
