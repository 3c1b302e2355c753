"""The published methods, as sweeps of `train.py`."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.records import ROOT, Options, Run
from deepclust.experiments.sweeps import METRICS, per_run_scores, read_runs
from deepclust.storage.locations import data_folder

SETS = "data=mnist,mnist_test,usps,fashion_mnist,pendigits"
SEEDS = "seed=0,1,2"
PHOTOS = "data=file data.path={photos}"
SWEEPS = {
    "n2d_ablation": [f"experiment=n2d_ablation {SETS}"],
    "comparison": [f"experiment=comparison {SETS}"],
    "n2d_seeds": ["experiment=n2d_seeds"],
    "n2d_starts": ["model=n2d data=usps encoder_seed=0 clusterer.n_init=1,10 seed=range(10)"],
    "baselines": [f"model=dcn,vade,dec_da data=usps finetune.init=layout,kmeans {SEEDS}"],
    "papers": [
        "model=dec_paper,idec_paper,dec_da_paper,vade_paper data=usps seed=0 trainer.precision=auto",
        "model=dcn_paper data=mnist seed=0 trainer.precision=auto",
    ],
    "heads": [f"model=scan,turtle,kmeans encoder=backbone n_clusters=10 {PHOTOS} {SEEDS}"],
    "leiden": [f"model=n2d clusterer=leiden,gmm data=usps {SEEDS}"],
    "dtc_distances": [
        "experiment=dtc_distances",
        "experiment=dtc_distances model=dtc_paper finetune.distance=cid seed=0",
    ],
    "dilated": ["experiment=auto_ucr model=n2d encoder=dilated manifold=forces clusterer=kmeans"],
    "series_encoders": ["experiment=series_encoders"],
    "encoders": [f"model=n2d encoder=convolutional,contrastive data=usps {SEEDS}"],
    "auto": ["experiment=auto encoder=auto manifold=auto refine=auto,none"],
    "auto_photos": [f"model=auto {PHOTOS} manifold=auto,none {SEEDS}", f"model=kmeans {PHOTOS} {SEEDS}"],
}
"""The overrides of each sweep's commands. They fix the seeds themselves."""


def sweeps(options: Options) -> Iterator[Run]:
    """The published methods beside their papers' figures.

    They are long; --only names some, and each resumes.
    """
    # Labels depend on the number of threads.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}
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
    metrics = [*METRICS, *(f"published_{metric}" for metric in METRICS)]
    for run in scores.to_dict("records"):
        values = {metric: run[metric] for metric in metrics}
        yield Run(Path(run["data"]).stem, run["setting"], values, folder.name, run["seed"])
