"""Does `deepclust search`, which sees no labels, raise the true ARI on the benchmark tables?

    python scripts/benchmark_search.py FOLDER

The search's usual space is small, so this fits all of it, and keeps what `score` prefers: the most that any
number of trials could do. K is given, and each table is cut to its first 1,000 rows.
"""

import itertools
import sys
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score
from suites import sets

from deepclust import AutoCluster
from deepclust.cli.search import USUAL

ROWS = 1_000

if __name__ == "__main__":
    space, lines = {key: values.split(",") for key, _, values in (each.partition("=") for each in USUAL)}, []
    choices = [{}, *(dict(zip(space, each, strict=True)) for each in itertools.product(*space.values()))]
    for name, rows, truth in sets(Path(sys.argv[1]), "tables"):
        rows, truth, found = rows[:ROWS], truth[:ROWS], []
        for choice in choices:
            model = AutoCluster(len(set(truth)), random_state=0, **choice).fit(rows)
            found.append((model.score(rows), adjusted_rand_score(truth, model.labels_)))
        lines.append({"set": name, "auto": found[0][1], "searched": max(found[1:])[1]})
    table = pd.DataFrame(lines).set_index("set").round(4)
    table.to_csv(Path(__file__).parents[1] / "docs/data/search.csv")
    lead = table["searched"] - table["auto"]
    print(table.mean().round(3).to_dict(), f"{(lead > 0.01).sum()} better, {(lead < -0.01).sum()} worse")
