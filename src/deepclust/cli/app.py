"""The `deepclust` command. Each command imports what it needs, so that help and usage errors are instant."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from deepclust import __version__
from deepclust.cli import options
from deepclust.cli.terminal import console, escape_what_cannot_be_printed, one_line_errors
from deepclust.runs.destinations import check_labels_file, model_folder, result_folder
from deepclust.storage.locations import cache_entries, cache_folder, clear_cache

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
    source: options.Source,
    k: options.Count = None,
    min_size: options.MinSize = None,
    model: options.Model = None,
    kind: options.Kind = "auto",
    id_column: options.Id = None,
    per: options.Per = None,
    time: options.Time = None,
    window: options.Window = None,
    stride: options.Stride = None,
    labels: options.Labels = None,
    known: options.Known = None,
    ignore: options.Ignore = None,
    describe: options.Describe = None,
    weight: options.Weight = None,
    role: options.Role = None,
    order: options.Order = None,
    place: options.Place = None,
    series_rows: options.SeriesRows = False,
    normalise: options.Normalise = "auto",
    text: options.Text = None,
    text_model: options.TextModel = None,
    text_prefix: options.TextPrefix = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    dayfirst: options.DayFirst = None,
    seed: Annotated[int, Option(min=0)] = 0,
    like: options.Like = None,
    trust: options.Trust = None,
    join: options.Join = False,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Cluster your own data, and write labels, a report and a model."""
    run = {"n_clusters": options.n_clusters(k), "min_size": options.min_size(min_size), "seed": seed}
    run |= {"join": join, "overwrite": overwrite}
    roles = dict(options.parsed(role, "--role", "COLUMN=ROLE", partial(options.setting, parse=str)))
    for pair in options.parsed(place, "--place", "two columns, as lat,lon", options.place):
        roles |= pair
    prepare = options.given(
        roles=roles,
        orders=dict(options.parsed(order, "--order", "COLUMN=low,middle,high", options.order)),
        weights=dict(
            options.parsed(weight, "--weight", "COLUMN=NUMBER", partial(options.setting, parse=float))
        ),
        normalise=normalise,
        text_model=text_model,
        text_prefix=text_prefix,
    )
    read_options = options.given(id=id_column, per=per, labels=labels, known=known, text=text)
    read_options |= options.given(ignore=ignore, describe=describe)
    read_options |= options.given(time=time, window=window, stride=stride, series_rows=series_rows or None)
    read_options |= options.given(sheet=sheet, header=header, decimal=decimal, dayfirst=dayfirst)
    folder = result_folder(source, out, overwrite=overwrite)
    from deepclust.cli import commands

    if like is None:
        commands.cluster(
            source, folder, read_options, model=model or "auto", kind=kind, prepare=prepare, **run
        )
        return
    old = commands.saved_model(like, trust, text_model)
    commands.check_agreement(old, model=model, kind=kind, prepare=prepare, ignore=ignore or [])
    commands.refit(source, folder, old, read_options, **run)


@app.command()
def predict(
    model: Annotated[Path, Argument(help="The model/ folder of an earlier run.")],
    source: options.Source,
    out: Annotated[Path, Option(help="The CSV file to write.")],
    id_column: options.Id = None,
    text: options.Text = None,
    text_model: options.TextModel = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    dayfirst: options.DayFirst = None,
    trust: options.Trust = None,
    join: options.Join = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Label new rows with a saved model, and say how they differ from the training data."""
    check_labels_file(out, [source, model_folder(model)], overwrite=overwrite)
    from deepclust.cli import commands

    read_options = options.given(
        id=id_column, text=text, sheet=sheet, header=header, decimal=decimal, dayfirst=dayfirst
    )
    commands.predict(
        commands.saved_model(model, trust, text_model),
        source,
        out,
        read_options,
        join=join,
        overwrite=overwrite,
    )


@app.command()
def edit(
    result: Annotated[Path, Argument(help="The folder of an earlier run. It stays as it is.")],
    level: Annotated[
        int | None, Option(min=1, help="Take the level that has this many clusters, with no new fit.")
    ] = None,
    name: Annotated[list[str] | None, Option(help='2="Night owls". Repeat for more.')] = None,
    merge: Annotated[
        list[str] | None, Option(help="3,5 makes them one, with the lowest number. Repeatable.")
    ] = None,
    split: Annotated[
        list[str] | None, Option(help="4 splits it in two, and 4:3 in three. Repeatable.")
    ] = None,
    data: options.Data = None,
    text_model: options.TextModel = None,
    trust: options.Trust = None,
    join: options.Join = False,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Take a level, and merge, split and name its clusters, in that order, and write a new result."""
    groups = options.parsed(merge, "--merge", "numbers such as 3,5", options.numbers)
    pieces = dict(options.parsed(split, "--split", "a number, or 4:3 for three pieces", options.pieces))
    names = dict(options.parsed(name, "--name", "NUMBER=NAME", options.numbered_name))
    if not (level or groups or pieces or names):
        raise typer.BadParameter("there is nothing to do. Give --level, --name, --merge or --split.")
    folder = result_folder(result, out, overwrite=overwrite)
    from deepclust.cli import commands

    commands.edit(
        result,
        folder,
        level,
        groups,
        pieces,
        names,
        data=data,
        trusted=trust or [],
        text_model=text_model,
        join=join,
        overwrite=overwrite,
    )


@app.command()
def explore(
    result: Annotated[Path, Argument(help="The folder of an earlier run. It stays as it is.")],
    port: Annotated[int, Option(min=0, max=65_535, help="The port to listen on. Default: any free one.")] = 0,
    browser: Annotated[bool, Option(help="Whether to open the page in your browser.")] = True,
    data: options.Data = None,
    text_model: options.TextModel = None,
    trust: options.Trust = None,
) -> None:
    """Look into a result, correct it and answer its questions, in the browser."""
    from deepclust.cli import commands

    commands.explore(result, port, browser=browser, data=data, trusted=trust or [], text_model=text_model)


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
