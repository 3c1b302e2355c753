"""The published methods, as sweeps of `train.py`."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.records import ROOT, Options, Run
from deepclust.experiments.sweeps import METRICS, per_run_scores, read_runs
from deepclust.storage.locations import data_folder

SMALL, LARGE = "data=mnist_test,usps,pendigits", "data=mnist,fashion_mnist"
SEEDS = "seed=0,1,2"
PHOTOS = "data=file data.path={photos}"
SWEEPS = {
    "n2d_ablation": [
        f"experiment=n2d_ablation {LARGE} encoder=mlp manifold=none,umap",
        f"experiment=n2d_ablation {SMALL}",
        f"experiment=n2d_ablation {LARGE} encoder=none manifold=umap",
        f"experiment=n2d_ablation {LARGE} manifold=isomap,tsne seed=0",
        f"experiment=n2d_ablation {LARGE} encoder=none manifold=none seed=0 clusterer.max_iter=3",
    ],
    "comparison": [
        f"experiment=comparison {SMALL}",
        f"experiment=comparison {LARGE} model=kmeans,dec,idec,n2d",
        "experiment=comparison data=fashion_mnist model=n2d seed=3,4",
        f"experiment=comparison {LARGE} model=gmm seed=0 clusterer.max_iter=3",
    ],
    "baselines": [
        f"model=dcn data=usps,pendigits {SEEDS}",
        f"model=vade data=usps {SEEDS}",
        f"model=dec_da data=usps,mnist_test {SEEDS}",
        "model=dcn,vade,dec_da data=mnist seed=0",
    ],
    "papers": [
        "model=n2d_paper data=usps,pendigits seed=0",
        "model=dec_paper,idec_paper data=usps seed=0 trainer.precision=auto",
    ],
    "dtc_distances": [
        "experiment=dtc_distances",
        "experiment=dtc_distances model=dtc_paper finetune.distance=cid seed=0",
    ],
    "encoders": [f"model=n2d encoder=convolutional,contrastive data=usps {SEEDS}"],
    "auto": ["experiment=auto encoder=auto manifold=auto refine=auto,none"],
    "auto_photos": [f"model=auto {PHOTOS} manifold=auto,none {SEEDS}", f"model=kmeans {PHOTOS} {SEEDS}"],
}
"""The overrides of each sweep's commands. They fix the seeds themselves."""


def sweeps(options: Options) -> Iterator[Run]:
    """The published methods beside their papers' figures.

    They are long; --only names some, and each resumes.
    """
    environment = os.environ | {
        "OMP_NUM_THREADS": "1",
        "NUMBA_NUM_THREADS": "1",
    }  # Labels depend on the threads.
    for name in filter(options.wants, SWEEPS):
        folder = ROOT / "outputs" / "results" / name
        for command in SWEEPS[name]:
            overrides = [word.format(photos=f"'{data_folder() / 'photos'}'") for word in command.split()]
            overrides += ["report=false", "logger=none", f"hydra.sweep.dir='{folder}'"]
            subprocess.run(
                [sys.executable, "train.py", "-m", *overrides], cwd=ROOT, env=environment, check=True
            )
        yield from runs_in(folder)


def runs_in(folder: Path) -> Iterator[Run]:
    """Yield the scores of a sweep's runs, with the published ones. The variant is the folder's name."""
    scores = per_run_scores(read_runs(folder))
    # The docs state this cap, which would otherwise give two cells a row of their own.
    scores["setting"] = scores["setting"].str.replace(r" ?clusterer.max_iter=\w+", "", regex=True)
    metrics = [*METRICS, *(f"published_{metric}" for metric in METRICS)]
    for run in scores.to_dict("records"):
        values = {metric: run[metric] for metric in metrics}
        yield Run(Path(run["data"]).stem, run["setting"], values, folder.name, run["seed"])
