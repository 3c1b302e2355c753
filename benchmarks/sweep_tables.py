"""The docs' tables of the `sweeps` suite, beside the published figures."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

from benchmarks.cells import SET_TITLES, Table, over_seeds, select
from benchmarks.data import names
from benchmarks.suites.accuracy import GIVEN

Column = tuple[pd.DataFrame, str]
"""Some runs, and the metric to show of them."""


def by_set(name: str, rows: Mapping[str, str], metric: str = "acc") -> Table:
    """One score of a sweep's settings, with a column for each data set."""
    lines = select("sweeps", variant=name)
    present = [each for each in SET_TITLES if each in set(lines["data"])]
    return _with_published(
        rows, {SET_TITLES[each]: (lines[lines["data"] == each], metric) for each in present}
    )


def by_metric(name: str, rows: Mapping[str, str], metrics: Sequence[str]) -> Table:
    """Several scores of a sweep's settings, each as the mean over its data sets."""
    lines = select("sweeps", variant=name)
    return _with_published(rows, {metric.upper(): (lines, metric) for metric in metrics})


def _with_published(rows: Mapping[str, str], columns: Mapping[str, Column]) -> Table:
    """Return a line for each setting in `rows`, above its published figures if it has any."""
    table = [["Method", *columns]]
    for setting, title in rows.items():
        ours, published = [], []
        for lines, metric in columns.values():
            own = lines[lines["method"] == setting]
            ours.append(over_seeds(own[own["metric"] == metric]))
            figures = own.loc[own["metric"] == f"published_{metric}", "value"]
            published.append(f"*{figures.mean():.3f}*" if len(figures) else "")
        table.append([title, *ours])
        if any(published):
            table.append(["*published*", *published])
    return table


def _named(key: str, *values: str) -> dict[str, str]:
    return {f"{key}={value}": f"`{value}`" for value in values}


def research_headline() -> Table:
    """`auto` and `n2d` beside N2D's published accuracy."""
    table = [["Accuracy", "`auto`", "`n2d`", "N2D as published"]]
    for name in ("mnist", "usps", "fashion_mnist", "pendigits"):
        auto = select("sweeps", variant="auto", method="refine=auto", data=name, metric="acc")
        n2d = partial(select, "sweeps", variant="comparison", method="model=n2d", data=name)
        published = n2d(metric="published_acc")["value"].mean()
        table.append([SET_TITLES[name], over_seeds(auto), over_seeds(n2d(metric="acc")), f"{published:.3f}"])
    return table


def dilated() -> Table:
    """The dilated encoder beside DTC and `auto`, on DTC's sets and on all."""
    dtc = select("sweeps", variant="dtc_distances", method="model=dtc finetune.distance=cid", metric="ari")
    methods = {
        "`dtc`": dtc,
        "`encoder=dilated`": select("sweeps", variant="dilated", metric="ari"),
        "`auto`": select("ucr", variant=GIVEN, metric="ari"),
    }
    groups = {"DTC's 12 sets": set(dtc["data"]), "53 sets": set(names("ucr"))}
    table = [["Mean ARI", *groups]]
    for title, lines in methods.items():
        table.append([title, *(over_seeds(_whole_seeds(lines, sets)) for sets in groups.values())])
    return table


def _whole_seeds(lines: pd.DataFrame, sets: set[str]) -> pd.DataFrame:
    """Return the measurements on these sets, with the seeds that ran on all of them."""
    lines = lines[lines["data"].isin(sets)]
    return lines[lines.groupby("seed")["data"].transform("nunique") == len(sets)]


def series_encoders() -> Table:
    """The mean ARI of each encoder for series, with and without fine-tuning, under each manifold."""
    manifolds = {"none": "No manifold", "forces": "`forces`", "umap": "`umap`"}
    table = [["Encoder", "Fine-tuning", *manifolds.values()]]
    for encoder, finetune in itertools.product(("temporal", "dilated"), ("none", "dec")):
        settings = (f"encoder={encoder} finetune={finetune} manifold={each}" for each in manifolds)
        cells = (select("sweeps", variant="series_encoders", method=each, metric="ari") for each in settings)
        table.append([f"`{encoder}`", f"`{finetune}`", *map(over_seeds, cells)])
    return table


_COMPARED = _named("model", "kmeans", "gmm", "dec", "idec", "n2d")
_ENCODERS = {"none": "raw input", "mlp": "autoencoder"}
_MANIFOLDS = {"none": "no manifold", "isomap": "Isomap", "tsne": "t-SNE", "umap": "UMAP"}
_ABLATION = {
    f"encoder={encoder} manifold={manifold}": f"{_ENCODERS[encoder]}, {_MANIFOLDS[manifold]}"
    for encoder, manifold in itertools.product(_ENCODERS, _MANIFOLDS)
}
_STARTS = {"layout": "our start", "kmeans": "k-means' start"}
_BASELINES = {
    f"model={model} finetune.init={start}": f"`{model}`, {_STARTS[start]}"
    for model, start in itertools.product(("dcn", "vade", "dec_da"), _STARTS)
}
_MIXTURE_STARTS = {"clusterer.n_init=1": "one start", "clusterer.n_init=10": "ten starts"}
_PAPERS = _named("model", "dec_paper", "idec_paper", "dec_da_paper", "dcn_paper", "vade_paper")
_DISTANCES = {
    **_named("model", "kmeans", "kshape"),
    **{
        f"model=dtc finetune.distance={each}": f"`dtc` under `{each}`"
        for each in ("eucl", "cid", "cor", "acf")
    },
    "model=dtc_paper finetune.distance=cid": "`dtc_paper` under `cid`",
}
_PHOTOS = {"model=auto manifold=auto": "`auto`", "model=kmeans manifold=none": "`kmeans`"}

TABLES: dict[str, Callable[[], Table]] = {
    "research_headline": research_headline,
    "auto": partial(by_set, "auto", {"refine=auto": "`auto`", "refine=none": "`auto`, with no refiner"}),
    "photos": partial(by_set, "auto_photos", _PHOTOS),
    "comparison": partial(by_set, "comparison", _COMPARED),
    "comparison_nmi": partial(by_set, "comparison", _COMPARED, "nmi"),
    "n2d_seeds": partial(by_set, "n2d_seeds", _named("model", "n2d_paper")),
    "n2d_starts": partial(by_set, "n2d_starts", _MIXTURE_STARTS),
    "n2d_ablation": partial(by_set, "n2d_ablation", _ABLATION),
    "n2d_ablation_nmi": partial(by_set, "n2d_ablation", _ABLATION, "nmi"),
    "encoders": partial(by_set, "encoders", _named("encoder", "convolutional", "contrastive")),
    "baselines": partial(by_metric, "baselines", _BASELINES, ["acc", "nmi"]),
    "papers": partial(by_set, "papers", _PAPERS),
    "dtc_distances": partial(by_metric, "dtc_distances", _DISTANCES, ["acc", "nmi", "ari"]),
    "dilated": dilated,
    "series_encoders": series_encoders,
    "heads": partial(by_set, "heads", _named("model", "kmeans", "scan", "turtle")),
    "leiden": partial(by_set, "leiden", _named("clusterer", "gmm", "leiden"), "ami"),
}
