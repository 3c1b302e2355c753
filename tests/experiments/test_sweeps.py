import json

import pytest

from deepclust.cli.sweep import tabulate
from deepclust.experiments.sweeps import cells, per_run_scores
from deepclust.report.tables import grids, latex


def run(seed, acc, *, manifold="umap", steps=5, content="abc", data="usps"):
    choices = {
        "data": "usps",
        "model": "n2d",
        "encoder": "mlp",
        "finetune": "none",
        "manifold": manifold,
        "clusterer": "gmm",
        "refine": "none",
    }
    outcome = (
        {"status": "ok", "metrics": {"acc": acc}, "data_fingerprint": content}
        if acc
        else {"status": "failed: no"}
    )
    settings = {"seed": seed, "encoder": {"steps": steps}, "manifold": {"_target_": manifold}}
    return outcome | {
        "data": data,
        "choices": choices,
        "overrides": ["manifold", "seed"],
        "settings": settings,
    }


def table(*runs):
    return grids(cells(per_run_scores(list(runs))))["ACC"]


def test_a_cell_has_mean_deviation_count_and_the_published_value():
    assert table(
        run(0, 0.7), run(1, 0.8), run(2, 0.9), run(0, 0.5, manifold="pca"), run(1, None, manifold="pca")
    ) == [
        ["", "usps"],
        ["manifold=umap", "0.800 ± 0.100 (3) [0.958]"],
        ["manifold=pca", "0.500 (1), 1 failed"],
    ]


def test_a_run_found_twice_counts_once():
    assert table(run(0, 0.7), run(0, 0.7), run(0, None))[1][1] == "0.700 (1) [0.958]"


@pytest.mark.parametrize(
    ("change", "label"), [({"steps": 9}, "encoder.steps=9"), ({"content": "xyz"}, "data.content=xyz")]
)
def test_runs_that_differ_in_more_than_the_seed_are_never_pooled(change, label):
    assert table(run(0, 0.7), run(1, 0.9, **change))[2] == [label, "0.900 (1) [0.958]"]


def test_users_text_stays_text(tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(run(0, 0.7, data=r"=1+1 | <b> $\input{x}_%")))
    tabulate(tmp_path, seeds=True)
    assert r"=1+1 \| \<b\> \$\\input{x}\_%" in (tmp_path / "table.md").read_text()
    assert ",'=1+1" in (tmp_path / "table.csv").read_text()
    assert r"\$\textbackslash{}input\{x\}\_\% \\" in latex([[r"$\input{x}_%"]], "")
    assert r"\input" not in (tmp_path / "table.tex").read_text()
