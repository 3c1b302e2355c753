"""The `deepclust` command. Each command imports what it needs, so that help and usage errors are instant."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from deepclust import __version__
from deepclust.cli.options import (
    DayFirst,
    Decimal,
    Header,
    Id,
    Join,
    Out,
    Overwrite,
    Sheet,
    Source,
    Text,
    TextModel,
    TextPrefix,
    Trust,
    numbered_name,
    parsed,
    pieces,
    setting,
)
from deepclust.cli.terminal import console, escape_what_cannot_be_printed, one_line_errors

app = typer.Typer(
    help="Clustering of tables, texts, embeddings, images and time series.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        console.print(f"deepclust {__version__}")
        raise typer.Exit


@app.callback()
def _shared_options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version, and stop.")
    ] = False,
) -> None:
    pass


@app.command()
def cluster(
    source: Source,
    k: Annotated[
        str | None,
        Option(
            "-k", help="How many clusters: 5, 5..20 or auto. Default: as many as --labels has, else auto."
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(help="auto, n2d, dec, idec, dtc, dcn, vade, dec_da, kmeans, gmm or kshape. Default: auto."),
    ] = None,
    kind: Annotated[str, Option(help="table, series, images, text or embeddings, if that is open.")] = "auto",
    id_column: Id = None,
    time: Annotated[str | None, Option(help="The column of times, in a long table of series.")] = None,
    window: Annotated[
        str | None, Option(help="Cut recordings into windows this long: 128 readings, or 30s.")
    ] = None,
    stride: Annotated[
        str | None, Option(help="From one window's start to the next. Default: a window.")
    ] = None,
    labels: Annotated[str | None, Option(help="A column of true classes. It only scores.")] = None,
    ignore: Annotated[list[str] | None, Option(help="A column to leave out. Repeat for more.")] = None,
    describe: Annotated[
        list[str] | None, Option(help="A column to leave out, but to profile the clusters by. Repeatable.")
    ] = None,
    weight: Annotated[
        list[str] | None, Option(help="COLUMN=2 makes a column count twice. Repeatable.")
    ] = None,
    role: Annotated[
        list[str] | None,
        Option(help="COLUMN=ROLE: number, amount, date, clock, duration, category or ignore. Repeatable."),
    ] = None,
    series_rows: Annotated[
        bool, Option("--series-rows", help="Each row of the table is one series.")
    ] = False,
    normalise: Annotated[
        Literal["auto", "series", "channel", "none"],
        Option(help="'series' compares shapes and erases levels; 'channel' keeps levels."),
    ] = "auto",
    text: Text = None,
    text_model: TextModel = None,
    text_prefix: TextPrefix = None,
    sheet: Sheet = None,
    header: Header = None,
    decimal: Decimal = None,
    dayfirst: DayFirst = None,
    seed: Annotated[int, Option(min=0)] = 0,
    like: Annotated[
        Path | None, Option(help="An earlier model/: use its settings, and keep its numbers and names.")
    ] = None,
    trust: Trust = None,
    join: Join = False,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Cluster your own data, and write labels, a report and a model."""
    if k is not None and not re.fullmatch(r"auto|0*[1-9][0-9]*|[0-9]+\.\.[0-9]+", k):
        raise typer.BadParameter(
            f"{k!r} is not a positive whole number, a range such as 5..20, or auto.", param_hint="-k"
        )
    roles = dict(parsed(role, "--role", "COLUMN=ROLE", lambda text: setting(text, str)))
    weights = dict(parsed(weight, "--weight", "COLUMN=NUMBER", lambda text: setting(text, float)))
    prepare = {
        "roles": roles or None,
        "weights": weights or None,
        "normalise": normalise,
        "text_model": text_model,
        "text_prefix": text_prefix,
    }
    from deepclust.cli.destinations import result_folder

    folder = result_folder(source, out, overwrite=overwrite)
    from deepclust.cli.own_data import cluster_file, load_model, refit_file
    from deepclust.io.options import ReadOptions

    layout: dict[str, Any] = {
        "id": id_column,
        "time": time,
        "window": window,
        "stride": stride,
        "labels": labels,
        "ignore": ignore or [],
        "describe": describe or [],
        "text": text or [],
        "sheet": sheet,
        "header": header,
        "decimal": decimal,
        "dayfirst": dayfirst,
    } | ({"series_rows": True} if series_rows else {})
    n_clusters = int(k) if k and k.isdecimal() else k
    if like:
        from deepclust.cli.agreement import contradictions

        old = load_model(like, trust or [], text_model)
        flag = next(contradictions(old, model=model, kind=kind, prepare=prepare, ignore=ignore or []), None)
        if flag:
            message = f"it takes the old model's settings, which {flag} contradicts. Leave that out."
            raise typer.BadParameter(message, param_hint="--like")
        refit_file(
            source, folder, old, layout, n_clusters=n_clusters, seed=seed, join=join, overwrite=overwrite
        )
        return
    cluster_file(
        source,
        folder,
        ReadOptions(**layout),
        model or "auto",
        kind=kind,
        n_clusters=n_clusters,
        seed=seed,
        prepare=prepare,
        join=join,
        overwrite=overwrite,
    )


@app.command()
def predict(
    model: Annotated[Path, Argument(help="The model/ folder of an earlier run.")],
    source: Source,
    out: Annotated[Path, Option(help="The CSV file to write.")],
    id_column: Id = None,
    text: Text = None,
    text_model: TextModel = None,
    sheet: Sheet = None,
    header: Header = None,
    decimal: Decimal = None,
    dayfirst: DayFirst = None,
    trust: Trust = None,
    join: Join = False,
    overwrite: Overwrite = False,
) -> None:
    """Label new rows with a saved model, and say how they differ from the training data."""
    from deepclust.cli.destinations import check_labels_file, model_folder

    check_labels_file(out, [source, model_folder(model)], overwrite=overwrite)
    from deepclust.cli.own_data import load_model, predict_file

    changes = {
        "id": id_column,
        "text": text,
        "sheet": sheet,
        "header": header,
        "decimal": decimal,
        "dayfirst": dayfirst,
    }
    predict_file(
        load_model(model, trust or [], text_model), source, out, changes, join=join, overwrite=overwrite
    )


@app.command()
def edit(
    result: Annotated[Path, Argument(help="The folder of an earlier run. It stays as it is.")],
    name: Annotated[list[str] | None, Option(help='2="Night owls". Repeat for more.')] = None,
    merge: Annotated[
        list[str] | None, Option(help="3,5 makes them one, with the lowest number. Repeatable.")
    ] = None,
    split: Annotated[
        list[str] | None, Option(help="4 splits it in two, and 4:3 in three. Repeatable.")
    ] = None,
    data: Annotated[Path | None, Option(help="The file that was clustered, if it has moved.")] = None,
    text_model: TextModel = None,
    trust: Trust = None,
    join: Join = False,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Merge, split and name a result's clusters, in that order, and write a new result."""
    edits = {
        "merge": parsed(
            merge, "--merge", "numbers such as 3,5", lambda text: list(map(int, text.split(",")))
        ),
        "split": dict(parsed(split, "--split", "a number, or 4:3 for three pieces", pieces)),
        "names": dict(parsed(name, "--name", "NUMBER=NAME", numbered_name)),
    }
    if not any(edits.values()):
        raise typer.BadParameter("there is nothing to do. Give --name, --merge or --split.")
    from deepclust.cli.destinations import result_folder

    folder = result_folder(result, out, overwrite=overwrite)
    from deepclust.cli.editing import edit_result

    edit_result(
        result,
        folder,
        edits,
        data=data,
        trusted=trust or [],
        text_model=text_model,
        join=join,
        overwrite=overwrite,
    )


@app.command()
def train() -> None:
    """Run a job or a sweep from Hydra overrides: deepclust train model=n2d data=mnist."""
    from deepclust.cli.train import main as run

    del sys.argv[1]
    run()


@app.command()
def table(
    sweep: Annotated[Path, Argument(help="A sweep's folder.")],
    against: Annotated[
        str | None, Option(help="A row to hold the others against, such as model=n2d.")
    ] = None,
    metric: Annotated[str | None, Option(help="The score to compare by. Default: the first table's.")] = None,
    seeds: Annotated[bool, Option("--seeds", help="Add a table of the single runs.")] = False,
) -> None:
    """Print and write a sweep's tables, from its local files alone."""
    from deepclust.cli.sweep import tabulate

    tabulate(sweep, against, metric, seeds=seeds)


@app.command()
def search(
    out: Annotated[Path, Option(help="The study's folder. Give it again to go on.")],
    overrides: Annotated[list[str] | None, Argument(help="What stays fixed, as for train.")] = None,
    vary: Annotated[list[str] | None, Option(help="KEY=A,B or KEY=LOW..HIGH. Repeat for more.")] = None,
    trials: Annotated[int, Option(min=1, help="How many in all.")] = 20,
) -> None:
    """Search settings with Optuna, by a score that needs no labels."""
    from deepclust.cli.search import search as run

    run(overrides or [], vary or [], trials, out)


@app.command()
def cache(
    clear: Annotated[bool, Option("--clear", help="Delete every entry that is not in use.")] = False,
) -> None:
    """Show the stage cache, or clear it."""
    from deepclust.storage.locations import cache_entries, cache_folder, clear_cache

    folder = cache_folder()
    if clear:
        console.print(f"Deleted {clear_cache(folder)} entries.")
    entries = cache_entries(folder)
    for path, size in entries.items():
        console.print(f"{size / 1e6:8.1f} MB  {path.name}")
    console.print(f"{len(entries)} entries, {sum(entries.values()) / 1e6:,.1f} MB, in {folder}")


def main() -> None:
    """Run the command line."""
    escape_what_cannot_be_printed()
    with one_line_errors():
        if sys.argv[1:2] == ["train"]:  # Hydra parses its own arguments.
            train()
        else:
            app()
