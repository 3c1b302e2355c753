"""What the terminal shows: progress, a short summary, and errors of one line."""

import io
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from deepclust.errors import DeepclustError, counted
from deepclust.progress import Watcher, watching

if TYPE_CHECKING:  # These take a second to import, and `deepclust --help` passes through this file.
    from deepclust.describing.drift import Drift
    from deepclust.report.wording import TreeLine
    from deepclust.results.records import ClusterRecord, Summary
    from deepclust.results.result import Counts
    from deepclust.runs.job import Outcome

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
MAX_LINES = 60
MAX_CLUSTERS = 20
MAX_TREE_CLUSTERS = 30
MAX_SHARES = 30
MAX_QUOTED = 100
QUIET_SECONDS = 30
"""Where there is no bar, a long stage says how far it is this often."""
MIN_SHOWN_SECONDS = 0.5


def plain(text: object) -> str:
    """Return text on one line, with no character that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(text)).strip()


def escape_what_cannot_be_printed() -> None:
    """Keep a name from ending the run where output is redirected in a narrow encoding, as on Windows."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def show_error(message: object) -> None:
    """Print an error on one line."""
    print(f"Error: {plain(message)}", file=sys.stderr, flush=True)


@contextmanager
def one_line_errors() -> Iterator[None]:
    """End the program with a message, not a traceback, for anything that the user can put right."""
    try:
        yield
    except (DeepclustError, OSError) as error:
        show_error(error)
        sys.exit(1)
    except KeyboardInterrupt:
        print(
            "Stopped. The same command, with the same --out if any, goes on from the last checkpoint.",
            file=sys.stderr,
        )
        sys.exit(130)


def show_grid(lines: Sequence[Sequence[str]], *, title: str | None = None) -> None:
    """Print a small table. With a title, its first line is the header."""
    header, body = (lines[0], lines[1:]) if title else ((), lines)
    table = Table(*map(plain, header), title=title, show_header=bool(header), box=None, title_justify="left")
    for line in body:
        table.add_row(*map(plain, line))
    width = None if console.is_terminal else 1_000  # In a file or a pipe nothing needs folding.
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)


class Display(Watcher):
    """A bar for each stage on a terminal. Elsewhere, a line for each stage and one every half minute."""

    def __init__(self, *, bars: bool = True, quiet: bool = False) -> None:
        columns = (
            TextColumn("{task.description:<10}"),
            BarColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.fields[loss]}"),
        )
        self.live = bars and console.is_terminal
        self.quiet = quiet
        self.progress = Progress(*columns, console=console, disable=not self.live, transient=True)
        self.task = self.progress.add_task("start", total=None, loss="")
        self.name = "start"
        self.spoke_at = time.monotonic()

    def __enter__(self) -> Self:
        if self.live:
            self.progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            self.progress.stop()

    def stage(self, name: str) -> None:
        self.progress.remove_task(self.task)
        self.name = name
        self.task = self.progress.add_task(name, total=None, loss="")
        if not (self.live or self.quiet):
            console.print(f"{name} ...")

    def advance(self, done: int, total: int) -> None:
        if done < total:  # A stage may have several loops, and only the next stage ends it.
            self.progress.update(self.task, completed=done, total=total)
        elif not total:
            self.progress.update(self.task, loss=f"{done:,} rows")
        if not self.live and time.monotonic() - self.spoke_at > QUIET_SECONDS and done != total:
            console.print(f"{self.name}: {done:,} of {total:,}" if total else f"{self.name}: {done:,}")
            self.spoke_at = time.monotonic()

    def curve(self, phase: str, step: int, values: Mapping[str, float]) -> None:
        self.progress.update(self.task, loss=f"loss {values['loss']:.4g}")

    def note(self, text: str) -> None:
        console.print(plain(text))

    def roles(self, lines: Sequence[tuple[str, ...]]) -> None:
        if not self.quiet:
            show_grid(lines if len(lines) <= MAX_LINES else _grouped(lines))


def _grouped(lines: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Return the columns' roles, with one line for each large group of columns that are alike."""
    groups = [(role, remark if role == "ignore" else "") for _, role, remark in lines]
    large = {group: size for group, size in Counter(groups).items() if size > MAX_LINES / 3}
    single = [line for line, group in zip(lines, groups, strict=True) if group not in large]
    return single + [(f"{size:,} columns", *group) for group, size in large.items()]


@contextmanager
def showing_progress(*, bars: bool = True, quiet: bool = False) -> Iterator[None]:
    """Show the progress that is made inside the block."""
    with Display(bars=bars, quiet=quiet) as display, watching(display):
        yield


def scores_line(metrics: Mapping[str, Any]) -> str:
    """Return the scores against labels, or else the silhouette in the input."""
    scores = {name.upper(): metrics[name] for name in ("acc", "nmi", "ami", "ari", "auc") if name in metrics}
    scores = scores or {"silhouette_input": metrics["silhouette_input"]}
    return "  ".join(f"{name} {score:.3f}" for name, score in scores.items() if score is not None)


def show_outcome(outcome: "Outcome", folder: Path) -> None:
    """Print what a run found and where it is, and raise whatever went wrong."""
    from deepclust.report.wording import changes, remarks, tree_lines

    if outcome.error is not None:
        raise DeepclustError(outcome.error)
    summary = cast("Summary", outcome.record)
    clusters = {number: cluster for number, cluster in enumerate(outcome.clusters) if cluster["size"]}
    are_topics = "keywords" in outcome.clusters[0]
    console.print()
    _show_tree(tree_lines(summary | {"tree": outcome.tree}), summary["levels"])
    for number in list(clusters)[: None if are_topics else MAX_CLUSTERS]:
        _show_cluster(number, clusters[number], summary["n_rows"], outcome.unit)

    sizes = [cluster["size"] for cluster in clusters.values()][:MAX_CLUSTERS]
    lines = [
        f"{counted(summary['n_rows'], outcome.unit)} "
        f"in {counted(summary['n_clusters'], 'cluster')} of {sizes}; "
        f"{summary['n_outliers']:,} flagged as outliers.",
        summary["verdict"],
        *remarks(summary),
        *changes(summary | {"clusters": outcome.clusters}),
    ]
    if tuned := summary.get("finetune"):
        lines.append(f"Before fine-tuning: {scores_line(tuned['before'])}")
        lines.append(f"Fine-tuning stopped after {tuned['steps']:,} steps: {tuned['stop_reason']}.")
    if "train_metrics" in summary:
        lines.append(f"On the training part: {scores_line(summary['train_metrics'])}")
        lines.append(f"On the {summary['n_test_rows']:,} test rows: {scores_line(summary['metrics'])}")
    else:
        lines.append(scores_line(summary["metrics"]))
    lines.append(
        f"Status: {summary['status']}. Time: {_times(outcome.record['seconds'], summary['cached'])}."
    )
    lines.append(f"Saved in {folder}")
    console.print("\n" + "\n".join(map(plain, lines)))
    if outcome.join_error:
        raise DeepclustError(f"The result is saved, but {outcome.join_error}")


def _show_tree(lines: "list[TreeLine]", levels: list[int]) -> None:
    """Print the levels, as far down as fits on a screen."""
    shown = [count for count in levels if count <= MAX_TREE_CLUSTERS]
    if len(shown) < 2:
        return
    console.print("Levels of detail, with each cluster's number at each:")
    console.print("".join(f"{f'of {count}':>7}" for count in shown) + "  share")
    for line in (each for each in lines if each.numbers.keys() & shown):
        numbers = "".join(f"{line.numbers.get(count, ''):>7}" for count in shown)
        indent = "  " * (line.depth - 1) + "- " if line.depth else ""
        console.print(f"{numbers}  {line.share:5.0%}  {indent}{plain(line.text)[:MAX_QUOTED]}")
    console.print()


def _show_cluster(number: int, cluster: "ClusterRecord", n_rows: int, unit: str) -> None:
    from deepclust.report.wording import totals

    name, size = cluster["name"], cluster["size"]
    if cluster.get("typical") and unit != "row":  # A table's rows with a text are described by both.
        more = [word for word in cluster["keywords"] if word not in name.split(", ")]
        also = f"; also {', '.join(more)}" if more else ""
        console.print(plain(f"{number}: {name} ({size:,} texts){also}"))
        console.print(f'    "{plain(cluster["typical"][0])[:MAX_QUOTED]}"')
    elif name == f"cluster {number}":
        console.print(plain(f"{number}: {counted(size, unit)}: {cluster.get('description', '')}"))
    else:
        console.print(plain(f"{number}: {name} ({counted(size, unit)})"))
        console.print("    " + plain(cluster.get("description", "")))
    if "totals" in cluster:
        console.print("    " + plain(totals(cluster, n_rows)))
    for column, described in cluster.get("described", {}).items():
        console.print("    " + plain(f"{column}: {described['text']}"))


def _times(seconds: Mapping[str, float], cached: Sequence[str]) -> str:
    times = []
    for name, value in seconds.items():
        if name in cached:
            times.append(f"{name} cached")
        elif name == "total" or (value >= MIN_SHOWN_SECONDS and name != "fit"):
            times.append(f"{name} {value:.0f} s")
    return ", ".join(times)


def show_prediction(counts: "Counts", drift: "Drift", out: Path) -> None:
    """Print how a batch differs from the training data, and where its labels are."""
    if drift.is_judged:
        shares = [(row.name, row.training, row.now) for row in drift.clusters.head(MAX_SHARES).itertuples()]
        shares.append(("outliers", drift.outliers["training"], drift.outliers["now"]))
        lines = [(name, f"{before:.1%}", f"{now:.1%}") for name, before, now in shares]
        show_grid([("", "training", "this batch"), *lines], title="Shares")
    console.print("\n".join(map(plain, str(drift).splitlines())))
    flagged = f"{counts.n_outliers:,} unlike the training data"
    console.print(plain(f"Labelled {counts.n_rows:,} rows, {flagged}. Saved in {out}"))
