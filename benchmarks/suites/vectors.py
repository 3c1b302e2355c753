"""Many wide rows: clustering them beside EVoC, and making them in two precisions. Times are CPU seconds."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from benchmarks import peers
from benchmarks.data import Labelled, load
from benchmarks.records import Options, Run, cpu_timed
from deepclust import AutoCluster
from deepclust.kinds.files import load_file
from deepclust.rows import flat
from deepclust.storage.locations import data_folder
from deepclust.training.trainer import Trainer

WARM_UP_ROWS = 3_000
N_MADE_UP, MADE_UP_WIDTH, MADE_UP_GROUPS = 200_000, 384, 20
N_TEXTS, N_PHOTOS = 2_000, 300
PRECISIONS = {"float32": 32, "bfloat16": "auto"}


def vectors(options: Options) -> Iterator[Run]:
    """MNIST's pixels as a table and as embeddings, and 200,000 made-up vectors, beside EVoC once compiled."""
    methods = {f"auto, as {kind}": partial(_auto, kind) for kind in ("table", "embeddings")}
    others = peers.installed([peers.Peer("EVoC", peers.evoc, package="evoc")]) if options.peers else []
    for name, make in {"mnist": _mnist, "made up": _made_up}.items():
        if not options.wants(name):
            continue
        data = make()
        for method, fit in (methods | {peer.name: peer.fit for peer in others}).items():
            fit(data.rows[:WARM_UP_ROWS], None, 0)
            for seed in options.seeds:
                labels, seconds = cpu_timed(fit, data.rows, None, seed)
                values = {"ari": adjusted_rand_score(data.truth, labels), "seconds": seconds}
                yield Run(name, method, values | {"clusters": labels.max() + 1}, seed=seed)


def precision(options: Options) -> Iterator[Run]:
    """The time to label texts and photos in float32, and in bfloat16 where the CPU has it."""
    inputs = {
        "texts": lambda: load("text", "agnews").rows.iloc[:N_TEXTS, 0].tolist(),
        "photos": lambda: load_file(str(data_folder() / "photos")).rows[:: 3_000 // N_PHOTOS],
    }
    for name in filter(options.wants, inputs):
        rows = inputs[name]()
        for variant, setting in PRECISIONS.items():
            model = AutoCluster(2, trainer=Trainer(precision=setting), random_state=0).fit(rows[:20])
            yield Run(name, "predict", {"seconds": cpu_timed(model.predict, rows)[1]}, variant)


def _auto(kind: str, rows: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    return AutoCluster(kind=kind, random_state=seed).fit_predict(rows)


def _mnist() -> Labelled:
    data = load("digits", "mnist")
    return Labelled(data.name, flat(data.rows).astype(np.float32), data.truth)


def _made_up() -> Labelled:
    values, truth = make_blobs(
        N_MADE_UP, MADE_UP_WIDTH, centers=MADE_UP_GROUPS, cluster_std=16, random_state=0
    )
    return Labelled(
        "made up", (values / np.linalg.norm(values, axis=1, keepdims=True)).astype(np.float32), truth
    )
