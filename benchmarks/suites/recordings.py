"""The states of long recordings, with neither a window nor their number given. Times are CPU seconds."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.data import Labelled, recording, sources
from benchmarks.records import ROOT, Options, Run, cpu_timed
from deepclust import AutoCluster

PEER_STEP = 5
"""CLaP is slow, so it runs on every fifth recording."""


def recordings(options: Options) -> Iterator[Run]:
    """AMI over the readings of TSSB, UTSA and SKAB, beside CLaP.

    The search for states draws no random number from the seed, so one is run.
    """
    listed = sources("recordings")
    for name in filter(options.wants, listed.index):
        data = recording(name)
        model = AutoCluster(kind="recording", random_state=0)
        yield _scored(data, "auto", *cpu_timed(model.fit_predict, data.rows))
    if not options.peers:
        return
    if "CLAP_PYTHON" not in os.environ:
        print("CLaP is left out, as CLAP_PYTHON does not name a Python that has claspy.")
        return
    compared = listed.index[::PEER_STEP]
    yield from _clap([recording(name) for name in filter(options.wants, compared)])


def _clap(sets: list[Labelled]) -> Iterator[Run]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "recordings.npz"), Path(folder, "states.npz")
        np.savez(source, **{data.name: data.rows for data in sets})
        # With -P, this folder's modules do not hide those of the same name elsewhere.
        subprocess.run(
            [os.environ["CLAP_PYTHON"], "-P", ROOT / "benchmarks" / "clap.py", source, target], check=True
        )
        with np.load(target) as found:
            for data in sets:
                yield _scored(data, "CLaP", found[data.name], float(found[f"{data.name} seconds"]))


def _scored(data: Labelled, method: str, labels: np.ndarray, seconds: float) -> Run:
    values = {"ami": adjusted_mutual_info_score(data.truth, labels), "states": len(np.unique(labels))}
    return Run(
        data.name, method, values | {"seconds": seconds}, sources("recordings").loc[data.name, "suite"]
    )
