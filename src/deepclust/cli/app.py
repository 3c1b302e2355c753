"""The `deepclust` command. Each command imports what it needs, so that help and usage errors are instant."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from deepclust.cli.terminal import console, escape_what_cannot_be_printed, one_line_errors

app = typer.Typer(
    help="Clustering of tables, texts, embeddings, images and time series.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
Source = Annotated[Path, Argument(help="A CSV, xlsx, Parquet, JSON, npy or ts file, or a folder.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result at --out.")]
Decimal = Annotated[Literal[".", ","] | None, Option(help="The decimal mark, where the file leaves it open.")]
DayFirst = Annotated[bool | None, Option("--day-first/--month-first", help="How to read 01/02/2024.")]
Text = Annotated[list[str] | None, Option(help="Cluster by what this column says. Repeat for more.")]
TextModel = Annotated[str | None, Option(help="A sentence-transformers model's name or folder.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook. Default: the largest that is shown.")]
Header = Annotated[bool | None, Option(help="Whether the first line names the columns, if that is unclear.")]
Id = Annotated[str | None, Option("--id", help="The column that names each row or series.")]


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
        str, Option(help="auto, n2d, dec, idec, dtc, dcn, vade, dec_da, kmeans, gmm or kshape.")
    ] = "auto",
    kind: Annotated[str, Option(help="table, series, images, text or embeddings, if that is open.")] = "auto",
    id_column: Id = None,
    time: Annotated[str | None, Option(help="The time column of a long table of series. Needs --id.")] = None,
    labels: Annotated[str | None, Option(help="A column of true classes. It only scores.")] = None,
    ignore: Annotated[list[str] | None, Option(help="A column to leave out. Repeat for more.")] = None,
    role: Annotated[
        list[str] | None,
        Option(help="COLUMN=ROLE: number, amount, date, clock, duration, category or ignore. Repeatable."),
    ] = None,
    series_rows: Annotated[
        bool, Option("--series-rows", help="Each row of the table is one series.")
    ] = False,
    normalise: Annotated[
        Literal["series", "channel", "none"],
        Option(help="'series' compares shapes and erases levels; 'channel' keeps levels."),
    ] = "series",
    text: Text = None,
    text_model: TextModel = None,
    sheet: Sheet = None,
    header: Header = None,
    decimal: Decimal = None,
    dayfirst: DayFirst = None,
    seed: Annotated[int, Option(min=0)] = 0,
    out: Annotated[
        Path | None, Option(help="The folder to write. Default: a new one under outputs/.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Cluster your own data, and write labels, a report and a model."""
    if k is not None and not re.fullmatch(r"auto|0*[1-9][0-9]*|[0-9]+\.\.[0-9]+", k):
        raise typer.BadParameter(
            f"{k!r} is not a positive whole number, a range such as 5..20, or auto.", param_hint="-k"
        )
    if malformed := [each for each in role or [] if "=" not in each]:
        raise typer.BadParameter(f"write COLUMN=ROLE, not {malformed[0]!r}.", param_hint="--role")
    from deepclust.cli.destinations import result_folder

    folder = result_folder(source, out, overwrite=overwrite)
    from deepclust.cli.own_data import cluster_file
    from deepclust.kinds.dataset import Layout

    layout = Layout(
        id=id_column,
        time=time,
        labels=labels,
        ignore=ignore or [],
        text=text or [],
        series_rows=series_rows,
        sheet=sheet,
        header=header,
        decimal=decimal,
        dayfirst=dayfirst,
    )
    roles = {name: value.strip().lower() for name, _, value in (each.rpartition("=") for each in role or [])}
    n_clusters = int(k) if k and k.isdecimal() else k
    cluster_file(
        source,
        folder,
        layout,
        model,
        kind=kind,
        n_clusters=n_clusters,
        seed=seed,
        prepare={"roles": roles or None, "normalise": normalise, "text_model": text_model},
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
    trust: Annotated[list[str] | None, Option(help="A class of your own that the model may build.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Label new rows with a saved model."""
    from deepclust.cli.destinations import check_labels_file

    check_labels_file(out, [source, model], overwrite=overwrite)
    from deepclust.cli.own_data import predict_file

    predict_file(
        model,
        source,
        out,
        trust or [],
        overwrite=overwrite,
        id=id_column,
        text=text,
        text_model=text_model,
        sheet=sheet,
        header=header,
        decimal=decimal,
        dayfirst=dayfirst,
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
