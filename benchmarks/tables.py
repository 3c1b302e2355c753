"""Each table of the docs, as a header and lines of text."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

from benchmarks.data import names, sources
from benchmarks.records import load
from benchmarks.suites.accuracy import CHOSEN, GIVEN
from benchmarks.suites.guided import MISTAKEN
from benchmarks.suites.scale import PAIRS
from benchmarks.suites.speed import CASES

Table = list[list[str]]

MISSING = "not measured"
SUITES = {
    "tables": "32 tables",
    "tables-2": "32 more tables",
    "shapes": "16 shapes",
    "images": "3 sets of images",
    "text": "6 sets of texts",
    "ucr": "53 sets of series",
}
SET_TITLES = {
    "mnist": "MNIST",
    "mnist_test": "MNIST-test",
    "usps": "USPS",
    "fashion_mnist": "Fashion-MNIST",
    "pendigits": "pendigits",
    "photos": "CIFAR-10 photos",
}
GUIDED_SETS = {
    "64 tables": ("tables", "tables-2"),
    "texts and photos": ("text", "photos"),
    "53 sets of series": ("ucr",),
}
GUIDED_METHODS = ("Guide", "logistic regression", "LabelSpreading", "COBRAS")
CLUBENCH_METHODS = {
    "kmeans": "k-means",
    "gmm": "mixture",
    "agglo": "agglomerative",
    "spectral_clustering": "spectral",
    "dec": "DEC",
    "idec": "IDEC",
}


def select(suite: str, **wanted: str) -> pd.DataFrame:
    """Return those of a suite's measurements that have these values in these columns."""
    lines = load(suite)
    for column, value in wanted.items():
        lines = lines[lines[column] == value]
    return lines


def over_seeds(lines: pd.DataFrame) -> str:
    """Return the mean and the standard deviation, over seeds, of the mean over the sets."""
    by_seed = lines.groupby("seed")["value"].mean()
    if by_seed.empty:
        return MISSING
    return f"{by_seed.mean():.3f} ± {by_seed.std():.3f}" if len(by_seed) > 1 else f"{by_seed.mean():.3f}"


def _methods(suite: str, variant: str) -> list[str]:
    """Return the methods that were run, ours first and then the best first."""
    means = select(suite, variant=variant, metric="ari").groupby("method")["value"].mean()
    return sorted(means.index, key=lambda method: (method != "auto", -means[method]))


def headline(variant: str) -> Table:
    """`auto` beside the best peer of each suite."""
    table = [["Data", "`auto`", "The best peer that we ran"]]
    for suite, title in SUITES.items():
        scores = {
            m: over_seeds(select(suite, variant=variant, metric="ari", method=m))
            for m in _methods(suite, variant)
        }
        ours = scores.pop("auto", MISSING)
        table.append([title, ours, next((f"{score}, {peer}" for peer, score in scores.items()), MISSING)])
    return table


def by_method(suites: Sequence[str], variant: str, metric: str) -> Table:
    """Each method's mean ARI, or its seconds for a whole suite."""
    table = [["Method", *(SUITES[suite] for suite in suites)]]
    for method in dict.fromkeys(method for suite in suites for method in _methods(suite, variant)):
        cells = [select(suite, variant=variant, metric=metric, method=method) for suite in suites]
        table.append([method, *map(_total_seconds if metric == "seconds" else over_seeds, cells)])
    return table


def _total_seconds(lines: pd.DataFrame) -> str:
    return MISSING if lines.empty else f"{lines.groupby('seed')['value'].sum().mean():.1f}"


def texts() -> Table:
    """Each method on the sets of texts."""
    table = [["Method", "Number of clusters", "ACC", "ARI", "Seconds"]]
    for variant in (CHOSEN, GIVEN):
        for method in _methods("text", variant):
            acc, ari, seconds = (
                select("text", variant=variant, method=method, metric=m) for m in ("acc", "ari", "seconds")
            )
            table.append(
                [
                    method,
                    variant.removeprefix("K "),
                    over_seeds(acc),
                    over_seeds(ari),
                    _total_seconds(seconds),
                ]
            )
    return table


def best_levels() -> Table:
    """`auto`'s default level beside whichever of its levels is nearest to the true classes."""
    table = [["Data", "The default level", "The best of the levels"]]
    for suite, title in SUITES.items():
        scores = [
            select(suite, variant=CHOSEN, method="auto", metric=each) for each in ("ari", "best_level_ari")
        ]
        if len(scores[1]):
            table.append([title, *map(over_seeds, scores)])
    return table


def agreement() -> Table:
    """How far two fits of a table agree."""
    means = load("agreement").groupby("variant")["value"].mean()
    return [
        ["The second fit has", "Mean ARI between the two"],
        *([how, f"{ari:.2f}"] for how, ari in means.items()),
    ]


def vectors() -> Table:
    """Many wide rows, beside EVoC."""
    table = [["Data", "Method", "ARI", "CPU seconds"]]
    for (name, method), lines in load("vectors").groupby(["data", "method"]):
        ari, seconds = (lines[lines["metric"] == metric] for metric in ("ari", "seconds"))
        title = {"mnist": "MNIST's pixels", "made up": "200,000 made-up vectors"}[name]
        table.append([title, method, over_seeds(ari), _total_seconds(seconds)])
    return table


def precision() -> Table:
    """Labelling texts and photos in two precisions."""
    seconds = load("precision").pivot_table(index="data", columns="variant", values="value")
    lines = ([name, f"{row['bfloat16'] / row['float32']:.2f}"] for name, row in seconds.iterrows())
    return [["Input", "Time in bfloat16, over float32's"], *lines]


def guided_lines(suites: Sequence[str], metric: str) -> pd.DataFrame:
    """Return the `guided` suite's measurements on the sets of these suites."""
    lines = select("guided", metric=metric)
    return lines[lines["data"].str.partition("/")[0].isin(suites)]


def guided() -> Table:
    """The ARI of `Guide` after some numbers of answers."""
    columns = {"Unaided": ("Guide", "0"), "20 answers": ("Guide", "20"), "50 answers": ("Guide", "50")}
    columns |= {"50, a tenth wrong": (MISTAKEN, "50"), "200 answers": ("Guide", "200")}
    table = [["Data", *columns]]
    for suite, title in {**SUITES, "photos": SET_TITLES["photos"]}.items():
        lines = guided_lines([suite], "ari")
        cells = (
            lines[(lines["method"] == method) & (lines["variant"] == count)]
            for method, count in columns.values()
        )
        if len(lines):
            table.append([title, *map(over_seeds, cells)])
    return table


def guided_checks() -> Table:
    """How well `Guide` judges itself and the answers, on the tables after 50 answers."""
    table = [
        ["Answers", "Mean error of `accuracy`", "Wrong answers", "`suspects`", "Suspects that are wrong"]
    ]
    for method, title in {"Guide": "all right", MISTAKEN: "a tenth wrong"}.items():
        metrics = (
            guided_lines(GUIDED_SETS["64 tables"], each)
            for each in ("estimate_error", "wrong", "suspects", "wrong_suspects")
        )
        table.append(
            [title, *(f"{lines.loc[lines['method'] == method, 'value'].mean():.2f}" for lines in metrics)]
        )
    return table


def guided_speed() -> Table:
    """A round's time against a fit's."""
    seconds = select("guided", data="speed").set_index("metric")["value"]
    titles = {
        "fit": "The fit",
        "round": "Four answers, and new questions",
        "model": "A model that labels every row",
    }
    return [
        ["On 100,000 rows", "Seconds"],
        *([title, f"{seconds[name]:.2f}"] for name, title in titles.items()),
    ]


def digits() -> Table:
    """`auto` on USPS and MNIST, with no number of clusters."""
    table = [["Data", "Clusters chosen", "ARI"]]
    for name in names("digits"):
        counts = sorted(set(select("digits", data=name, metric="clusters")["value"]))
        table.append(
            [
                SET_TITLES[name],
                ", ".join(f"{n:g}" for n in counts),
                over_seeds(select("digits", data=name, metric="ari")),
            ]
        )
    return table


def clubench() -> Table:
    """Our runs beside CLUBench's published scores, on the same sets."""
    measured = names("clubench")
    table = [["Method", "Scores", "One setting for all sets", "Tuned on each set with its labels"]]
    for method in _methods("clubench", GIVEN):
        lines = select("clubench", variant=GIVEN, metric="ari", method=method)
        table.append([method, "ours", over_seeds(lines[lines["data"].isin(measured)]), MISSING])
    published = sources("clubench").loc[measured]
    for key, method in CLUBENCH_METHODS.items():
        table.append(
            [method, "published", *(f"{published[f'{key}_{how}'].mean():.3f}" for how in ("fixed", "tuned"))]
        )
    return table


def sweep(name: str, rows: Mapping[str, str], metric: str = "acc", *, pooled: bool = False) -> Table:
    """Some settings of a sweep, each above its published figures if it has any.

    `pooled` averages over the sets.
    """
    lines = select("sweeps", variant=name)
    if pooled:
        lines = lines.assign(data=f"Mean {metric.upper()} of {lines['data'].nunique()} sets")
    present = set(lines["data"])
    sets = [each for each in SET_TITLES if each in present] or sorted(present)
    table = [["Method", *(SET_TITLES.get(each, each) for each in sets)]]
    for setting, title in rows.items():
        own = lines[lines["method"] == setting]
        cells = [own[own["data"] == each] for each in sets]
        table.append([title, *(over_seeds(cell[cell["metric"] == metric]) for cell in cells)])
        published = [cell.loc[cell["metric"] == f"published_{metric}", "value"] for cell in cells]
        if any(len(each) for each in published):
            table.append(
                ["*published*", *(f"*{each.mean():.3f}*" if len(each) else "" for each in published)]
            )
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


def recordings() -> Table:
    """The AMI of a recording's states, beside CLaP's published one."""
    published = sources("recordings").groupby("suite", sort=False)["published_clap_ami"]
    table = [["Suite", "Recordings", "AMI of `auto`", "CLaP, published"]]
    for suite, scores in published:
        ours = select("recordings", variant=suite, method="auto", metric="ami")
        table.append([suite, str(len(scores)), over_seeds(ours), f"*{scores.mean():.3f}*"])
    return table


def beside_clap() -> Table:
    """`auto` and CLaP on the recordings that both ran on."""
    lines = load("recordings")
    lines = lines[lines["data"].isin(lines.loc[lines["method"] == "CLaP", "data"])]
    table = [[f"On {lines['data'].nunique()} of them", "AMI", "CPU seconds"]]
    for method in ("auto", "CLaP"):
        own = lines[lines["method"] == method]
        ami, seconds = (own[own["metric"] == metric] for metric in ("ami", "seconds"))
        table.append([method, over_seeds(ami), _total_seconds(seconds)])
    return table


def explorer() -> Table:
    """The seconds that a user of the explorer waits."""
    titles = {"start": "Starting the server", "first view": "The first view", "click": "A click on a cluster"}
    seconds = load("explorer").pivot_table(index="data", columns="method", values="value")
    lines = ([size, *(f"{row[name]:.2f}" for name in titles)] for size, row in seconds.iterrows())
    return [["Rows", *titles.values()], *lines]


def scores_of(suite: str, title: str, metric: str) -> Table:
    """One score of each method in a small suite."""
    groups = select(suite, metric=metric).groupby("method")
    return [[title, metric.upper()], *([f"`{method}`", over_seeds(lines)] for method, lines in groups)]


def verdicts() -> Table:
    """How many made-up sets got each verdict."""
    counts = load("verdict").pivot_table(index="variant", columns="metric", values="value", aggfunc="sum")
    found = ["separate", "overlapping", "none"]
    lines = ([truth, *(f"{row[each]:.0f}" for each in found)] for truth, row in counts.iterrows())
    return [["The data has", *(f"`{each}`" for each in found)], *lines]


def confidence() -> Table:
    """Stated confidence against real repeats."""
    bands = select("confidence", method="auto").pivot_table(index="variant", columns="metric", values="value")
    lines = (
        [band, f"{row['share']:.0%}", f"{row['stated']:.2f}", f"{row['kept']:.2f}"]
        for band, row in bands.iterrows()
    )
    return [["Confidence", "Share of the rows", "Mean confidence", "Share that kept their cluster"], *lines]


def outliers() -> Table:
    """The share of each sort of series that is flagged."""
    shares = load("outliers").groupby("variant")["value"].mean()
    return [["Input", "Flagged"], *([name, f"{share:.1%}"] for name, share in shares.items())]


def refits() -> Table:
    """Rules, drift and refits."""
    titles = {
        "rule precision": "Precision of the rules",
        "rule recall": "Recall of the rules",
        "false drift": "Sets in which an alike half is said to drift",
        "false change": "Sets in which its refit reports a change",
        "same number": "Rows that keep their number in that refit",
        "true drift": "Sets in which a half with one more class is said to drift",
        "found as new": "Sets in which its refit reports that class as new",
    }
    means = load("refits").groupby(["metric", "variant"])["value"].mean()
    lines = (
        [title, *(f"{means[metric, suite]:.0%}" for suite in ("tables", "shapes"))]
        for metric, title in titles.items()
    )
    return [["", SUITES["tables"], SUITES["shapes"]], *lines]


def baselines_beside_clustpy() -> Table:
    """DCN and VaDE beside ClustPy's."""
    runs = select("deep", data="baselines").pivot_table(index="method", columns="metric", values="value")
    lines = ([method, f"{run['acc']:.3f}", f"{run['seconds']:.0f}"] for method, run in runs.iterrows())
    return [["Method", "ACC", "Seconds"], *lines]


def step() -> Table:
    """A training step against a bare loop."""
    times = load("step").pivot_table(index="variant", columns="method", values="value", aggfunc="median")
    lines = (
        [precision, f"{row['deepclust'] / row['bare PyTorch']:.2f}"] for precision, row in times.iterrows()
    )
    return [["Precision", "A step's time, over a bare PyTorch loop's"], *lines]


def speed(variant: str, features: Sequence[str], cases: Sequence[str] = tuple(CASES)) -> Table:
    """The seconds of some features, on each input."""
    seconds = select("speed", variant=variant).set_index(["data", "method"])["value"]
    table = [["Input, and its rows", *features]]
    for data in (f"{name}, {size:,}" for name in cases for size in CASES[name].sizes):
        cells = [seconds.get((data, feature)) for feature in features]
        table.append(
            [data, *(MISSING if cell is None else f"{cell:.{1 if cell >= 1 else 3}f}" for cell in cells)]
        )
    return table


def scale() -> Table:
    """Time and memory, and how many times those of an input a tenth as large."""
    runs = load("scale").set_index(["data", "variant", "metric"])["value"].sort_index()
    table = [["Input", "Seconds", "Peak GB", "Time, over a tenth's", "Memory, over a tenth's"]]
    for name, (_, (_, size), unit) in PAIRS.items():
        if (name, "large") in runs.index:
            large = runs[name, "large"]
            ratios = large / runs[name, "small"]
            cells = [
                f"{large['seconds']:.0f}",
                f"{large['gigabytes']:.2f}",
                f"{ratios['seconds']:.1f}",
                f"{ratios['gigabytes']:.1f}",
            ]
            table.append([f"{size:,} {unit}", *cells])
    return table


_POINTS = ["tables", "tables-2", "shapes", "images"]
_COMPARED = _named("model", "kmeans", "gmm", "dec", "idec", "n2d")
_ABLATION = {
    f"encoder={encoder} manifold={manifold}": f"{first}, {second}"
    for encoder, first in {"none": "raw input", "mlp": "autoencoder"}.items()
    for manifold, second in {
        "none": "no manifold",
        "isomap": "Isomap",
        "tsne": "t-SNE",
        "umap": "UMAP",
    }.items()
    if (encoder, manifold)
    not in [("none", "none"), ("mlp", "umap")]  # These are the comparison's gmm and n2d.
}
_DISTANCES = {
    **_named("model", "kmeans", "kshape"),
    **{
        f"model=dtc finetune.distance={each}": f"`dtc` under `{each}`"
        for each in ("eucl", "cid", "cor", "acf")
    },
    "model=dtc_paper finetune.distance=cid": "`dtc_paper` under `cid`",
}

TABLES: dict[str, Callable[[], Table]] = {
    "headline": partial(headline, CHOSEN),
    "research_headline": research_headline,
    "chosen": partial(by_method, _POINTS, CHOSEN, "ari"),
    "given": partial(by_method, _POINTS, GIVEN, "ari"),
    "chosen_seconds": partial(by_method, _POINTS, CHOSEN, "seconds"),
    "series": lambda: [
        ["Number of clusters", "ARI of `auto`"],
        *(
            [each.removeprefix("K "), over_seeds(select("ucr", variant=each, metric="ari"))]
            for each in (CHOSEN, GIVEN)
        ),
    ],
    "clubench": clubench,
    "texts": texts,
    "best_levels": best_levels,
    "agreement": agreement,
    "vectors": vectors,
    "precision": precision,
    "guided": guided,
    "guided_checks": guided_checks,
    "guided_speed": guided_speed,
    "digits": digits,
    "levels": partial(scores_of, "levels", "Setting", "ari"),
    "search": partial(scores_of, "search", "Model", "ari"),
    "verdicts": verdicts,
    "confidence": confidence,
    "outliers": outliers,
    "refits": refits,
    "auto": partial(sweep, "auto", {"refine=auto": "`auto`", "refine=none": "`auto`, with no refiner"}),
    "photos": partial(
        sweep, "auto_photos", {"model=auto manifold=auto": "`auto`", "model=kmeans manifold=none": "`kmeans`"}
    ),
    "comparison": partial(sweep, "comparison", _COMPARED),
    "comparison_nmi": partial(sweep, "comparison", _COMPARED, "nmi"),
    "heads": partial(sweep, "heads", _named("model", "kmeans", "scan", "turtle")),
    "leiden": partial(sweep, "leiden", _named("clusterer", "gmm", "leiden"), "ami"),
    "dilated": dilated,
    "recordings": recordings,
    "clap": beside_clap,
    "explorer": explorer,
    "n2d_seeds": partial(sweep, "n2d_seeds", _named("model", "n2d_paper")),
    "baselines": partial(sweep, "baselines", _named("model", "dcn", "vade", "dec_da")),
    "n2d_ablation": partial(sweep, "n2d_ablation", _ABLATION),
    "encoders": partial(sweep, "encoders", _named("encoder", "convolutional", "contrastive")),
    "papers": partial(
        sweep, "papers", _named("model", "dec_paper", "idec_paper", "dec_da_paper", "dcn_paper", "vade_paper")
    ),
    "dtc_distances": partial(sweep, "dtc_distances", _DISTANCES, "ari", pooled=True),
    "clustpy": baselines_beside_clustpy,
    "step": step,
    "commands": partial(speed, "command line", ["cluster", "predict"]),
    "table_commands": partial(
        speed, "command line", ["predict and join", "edit", "refit", "a plain k-means script"], ["table"]
    ),
    "calls": partial(speed, "Python", ["cluster", "report", "predict", "predict one row"]),
    "table_calls": partial(speed, "Python", ["edit", "refit"], ["table"]),
    "scale": scale,
}
