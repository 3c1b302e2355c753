"""The models that a job starts from: a named one, or a saved one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from deepclust.errors import InputError, suggest
from deepclust.io.dataset import Dataset
from deepclust.kinds.text.kind import Text
from deepclust.methods import DCN, DEC, DECDA, DTC, IDEC, N2D, SCAN, TURTLE, AutoCluster, VaDE
from deepclust.pipeline import DeepClustering, load
from deepclust.runs.destinations import model_folder
from deepclust.stages.prepare import Prepare
from deepclust.tags import names_in

METHODS = {
    "auto": AutoCluster,
    "n2d": N2D,
    "dec": DEC,
    "idec": IDEC,
    "dtc": DTC,
    "dcn": DCN,
    "vade": VaDE,
    "dec_da": DECDA,
    "scan": SCAN,
    "turtle": TURTLE,
}
BASELINES = ("kmeans", "gmm", "kshape")
"""These clusterers work on the prepared input, with no encoder."""


def named_model(name: str, kind: str = "auto", **preparation: Any) -> DeepClustering:
    """Return an unfitted model by its name. The keywords are those of `Prepare`."""
    if name not in (*METHODS, *BASELINES):
        raise InputError(f"There is no model {name!r}. {suggest(name, [*METHODS, *BASELINES])}")
    if kind not in (kinds := ["auto", *names_in("kind")]):
        raise InputError(f"There is no kind of data {kind!r}. {suggest(kind, kinds)}")
    prepare = Prepare(max_length=None, normalise="series") if name == "kshape" else Prepare()
    prepare.set_params(**preparation).check()
    if name in BASELINES:
        return DeepClustering(kind=kind, prepare=prepare, encoder=None, clusterer=name)
    return METHODS[name](kind=kind, prepare=prepare)


def n_clusters_for(dataset: Dataset, asked: int | str | None) -> int | str:
    """Return what was asked for. By default that is the number of true classes, or with none, "auto"."""
    if asked is not None:
        return asked
    return dataset.n_classes if dataset.counts_classes and dataset.n_classes > 1 else "auto"


def load_model(path: Path, trusted: Iterable[str] = (), text_model: str | None = None) -> DeepClustering:
    """Read a model's folder, or the one in a result, for use on this machine."""
    model = load(model_folder(path), trusted)
    model.trainer = model.trainer and model.trainer.on_this_machine()
    if text_model and isinstance(model.preparer_, Text):
        model.preparer_.model_ = text_model
    return model
