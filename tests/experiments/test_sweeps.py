import json
import shutil
import subprocess

import pytest

from deepclust.cli.sweep import tabulate
from deepclust.experiments.sweeps import cells, per_run_scores
from deepclust.experiments.titles import setting_title
from deepclust.report.tables import grids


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
    assert r"\$\textbackslash{}input\{x\}\_\% \\" in (tmp_path / "table.tex").read_text()
    assert r"\input" not in (tmp_path / "table.tex").read_text()


def written(folder, runs, **options):
    for number, each in enumerate(runs):
        (folder / str(number)).mkdir()
        (folder / str(number) / "result.json").write_text(json.dumps(each | {"finished": number}))
    tabulate(folder, **options)
    return (folder / "table.tex").read_text()


def two_rows(first, second, **changes):
    runs = [run(seed, acc, **changes) for seed, acc in enumerate(first)]
    return runs + [run(seed, acc, manifold="pca", **changes) for seed, acc in enumerate(second)]


@pytest.mark.parametrize(
    ("first", "second", "is_bold"),
    [
        ([0.90, 0.91, 0.92], [0.70, 0.71, 0.72], True),
        ([0.9, 0.9, 0.9], [0.8, 0.8, 0.8], True),
        ([0.81, 0.91, 1.01], [0.70, 0.80, 0.90], False),
        ([0.9, 0.9, 0.9], [0.9, 0.9, 0.9], False),
        ([0.9], [0.5], False),
    ],
)
def test_the_best_is_bold_only_beyond_the_noise(tmp_path, first, second, is_bold):
    latex = written(tmp_path, two_rows(first, second))
    assert (r"UMAP & \textbf{0.9" in latex) == ("is bold" in latex) == is_bold
    assert ("deviation" in latex) == (len(first) > 1)


def test_a_caption_names_only_the_sources_that_the_table_has(tmp_path):
    latex = written(tmp_path, two_rows([0.9], [0.5], data="mine.csv"))
    assert "publish" not in latex and "dagger" not in latex and "manifold=" not in latex


@pytest.mark.parametrize(
    ("varied", "title"),
    [
        ({"model": "kmeans"}, "k-means"),
        ({"encoder": "mlp", "manifold": "tsne"}, "Autoencoder + t-SNE"),
        ({"encoder": "none", "manifold": "none"}, "Raw input"),
        ({"manifold": "none"}, "No manifold"),
        ({"model": "dtc", "finetune.distance": "cid"}, "DTC (CID)"),
        ({"model": "n2d_paper", "encoder.epochs": 5}, "N2D, published settings (encoder.epochs = 5)"),
        ({"model": "vade", "finetune.init": "layout"}, "VaDE†"),
    ],
)
def test_a_row_has_a_papers_name(varied, title):
    assert setting_title(varied) == title


def test_every_table_shows_our_own_start(tmp_path):
    runs = two_rows([0.9], [0.5])
    runs[0]["settings"]["finetune"] = {"init": "layout"}
    latex = written(tmp_path, runs, against="manifold=pca", seeds=True)
    assert latex.count(r"UMAP$^\dagger$") == latex.count("not the paper's start") == 3
    for name in ("table.md", "table.csv", "seeds.csv", "differences.csv"):
        assert "finetune.init=layout" in (tmp_path / name).read_text()


def test_a_cells_time_is_that_of_the_whole_fit():
    runs = [run(seed, 0.9) | {"seconds": {"total": 1, "fit": 10 + 2 * seed}} for seed in range(3)]
    assert grids(cells(per_run_scores(runs)))["seconds"][1][1] == "12.0 ± 2.0 (3)"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
@pytest.mark.parametrize(("n_sets", "packages"), [(6, "booktabs,graphicx"), (50, "booktabs")])
def test_the_tables_compile_and_fit_the_page(tmp_path, n_sets, packages):
    names = [f"set_{number}" for number in range(n_sets)]
    runs = [each for name in names for each in two_rows([0.9, 0.91, 0.92], [0.5, 0.6, 0.55], data=name)]
    written(tmp_path, runs, against="manifold=pca")
    paper = rf"\documentclass{{article}}\usepackage{{{packages}}}"
    paper += r"\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and "Overfull" not in done.stdout and "too large" not in done.stdout
