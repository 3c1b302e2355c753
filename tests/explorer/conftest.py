from pathlib import Path

import pytest

from deepclust import explore

FORMULA = '=HYPERLINK("x")<img src=x onerror="document.title=1">'


@pytest.fixture
def folder(cli, customers):
    table = customers.assign(note=[FORMULA, *["plain"] * 119])
    table.to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--id", "customer", "--ignore", "segment", "--ignore", "note", "--out", "out")
    return Path("out")


@pytest.fixture
def explorer(folder):
    with explore(folder) as running:
        yield running
