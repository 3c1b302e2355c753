import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from deepclust.errors import InputError
from deepclust.experiments.statistics import paired, ranking, row_named


def scores(**by_setting):
    """Each setting has (data sets, seeds) scores."""
    lines = [
        (f"model={name}", f"set{data}", seed, value)
        for name, table in by_setting.items()
        for (data, seed), value in np.ndenumerate(table)
    ]
    return pd.DataFrame(lines, columns=["setting", "data", "seed", "acc"])


def test_runs_are_paired_by_seed_and_corrected_for_every_comparison():
    base, better, same = [0.5, 0.7, 0.9, 0.6], [0.52, 0.73, 0.92, 0.63], [0.7, 0.5, 0.6, 0.91]
    table = scores(a=[base], b=[better], c=[same]).sample(frac=1, random_state=0)
    found = paired(table, "acc", "model=a").set_index("setting")
    plain = stats.ttest_rel(better, base)
    assert found.loc["model=b", "p"] == pytest.approx(2 * plain.pvalue)
    assert found.loc["model=b", ["low", "high"]].tolist() == pytest.approx(plain.confidence_interval(0.975))
    assert found.loc["model=c", "p"] == 1


def test_a_failed_run_costs_its_pair_and_each_data_set_counts_once():
    table = scores(a=np.zeros((3, 3)), b=[[0.1, 0.1, np.nan], [0.2] * 3, [0.6] * 3])
    found = paired(table, "acc", "model=a").set_index("data")
    assert found["pairs"].tolist() == [2, 3, 3, 3] and np.isnan(found.loc["set0", "p"])
    assert found.loc["all sets", "difference"] == pytest.approx(0.3)


def test_ranks_and_demsars_critical_difference():
    table = scores(a=[[0.9]] * 14, b=[[0.8]] * 13 + [[0.9]], c=[[0.7]] * 14, d=[[0.6]] * 13 + [[1.0]])
    found = ranking(table, "acc", "model=a")
    assert found.table.loc["model=b"].tolist() == pytest.approx([(13 * 2 + 2.5) / 14, 0, 1, 13])
    assert found.critical == pytest.approx(1.25, abs=0.005)  # His example has 4 methods on 14 sets too.
    assert found.p < 0.001 and ranking(table.query("data < 'set10'"), "acc") is None


def test_a_row_is_named_by_any_words_that_fit_it_alone():
    table = pd.DataFrame({"setting": ["model=a k=1", "model=a k=2", "model=b k=1"]})
    assert row_named(table, "model=b") == "model=b k=1"
    with pytest.raises(InputError, match="several rows"):
        row_named(table, "model=a")


def test_the_command_prints_differences_ranks_and_single_runs(cli):
    for number, run in enumerate(
        scores(a=[[0.5, 0.6]] * 3, b=[[0.7, 0.8], [0.7, 0.81], [0.7, 0.82]]).itertuples()
    ):
        outcome = {"status": "failed: x"} if number == 0 else {"status": "ok", "metrics": {"acc": run.acc}}
        about = {"data": run.data, "overrides": ["model"], "choices": {"model": run.setting[6:]}}
        Path(f"s/{number}").mkdir(parents=True)
        Path(f"s/{number}/result.json").write_text(
            json.dumps(outcome | about | {"settings": {"seed": run.seed}})
        )
    printed = cli("table", "s", "--against", "model=a", "--seeds").out
    for words in ("+0.205, too few seeds", "(3) *", "3, 0, 0", "1 failed", "seed 1"):
        assert words in printed and words.rstrip(" *") in Path("s/table.md").read_text()
    assert Path("s/ranks.png").exists() and len(pd.read_csv("s/seeds.csv")) == 12
