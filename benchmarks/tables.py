"""The docs' tables of `auto`, guidance and time, each as a header and lines of text."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from benchmarks.cells import MISSING, SET_TITLES, Table, over_seeds, select
from benchmarks.data import names, sources
from benchmarks.records import load
from benchmarks.suites.accuracy import CHOSEN, GIVEN
from benchmarks.suites.guided import MISTAKEN
from benchmarks.suites.scale import PAIRS
from benchmarks.suites.speed import CASES

SUITES = {
    "tables": "32 tables",
    "tables-2": "32 more tables",
    "shapes": "16 shapes",
    "images": "3 sets of images",
    "text": "6 sets of texts",
    "ucr": "53 sets of series",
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

TABLES: dict[str, Callable[[], Table]] = {
    "headline": partial(headline, CHOSEN),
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
    "recordings": recordings,
    "clap": beside_clap,
    "explorer": explorer,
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
