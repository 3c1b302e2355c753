"""The options that several commands share, and the reading of those that have a form."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer
from typer import Argument, Option

Source = Annotated[Path, Argument(help="A CSV, xlsx, Parquet, JSON, npy or ts file, or a folder.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result at --out.")]
Decimal = Annotated[Literal[".", ","] | None, Option(help="The decimal mark, where the file leaves it open.")]
DayFirst = Annotated[bool | None, Option("--day-first/--month-first", help="How to read 01/02/2024.")]
Text = Annotated[list[str] | None, Option(help="Cluster by what this column says. Repeat for more.")]
TextModel = Annotated[str | None, Option(help="A sentence-transformers model's name or folder.")]
TextPrefix = Annotated[str | None, Option(help="What the text model needs before each text, as 'query: '.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook. Default: the largest that is shown.")]
Header = Annotated[bool | None, Option(help="Whether the first line names the columns, if that is unclear.")]
Id = Annotated[str | None, Option("--id", help="The column that names each row or series.")]
Join = Annotated[
    bool, Option("--join", help="Write the labels beside your own columns, in the input's format.")
]
Data = Annotated[Path | None, Option(help="The file that was clustered, if it has moved.")]
Trust = Annotated[list[str] | None, Option(help="A class of your own that the model may build.")]
Out = Annotated[Path | None, Option(help="The folder to write. Default: a new one under outputs/.")]
Count = Annotated[
    str | None,
    Option("-k", help="How many clusters: 5, 5..20 or auto. Default: as many as --labels has, else auto."),
]
MinSize = Annotated[
    str | None, Option(help="The smallest that a cluster may be, at any level: 50 rows, or 5%.")
]
Model = Annotated[
    str | None,
    Option(
        help="auto (default), n2d, dec, idec, dtc, dcn, vade, dec_da, scan, turtle, kmeans, gmm or kshape."
    ),
]
Kind = Annotated[str, Option(help="table, series, recording, images, text or embeddings, if that is open.")]
Time = Annotated[
    str | None, Option(help="The column of times, in a recording, a long table of series or a log.")
]
Window = Annotated[str | None, Option(help="Cut recordings into windows this long: 128 readings, or 30s.")]
Stride = Annotated[str | None, Option(help="From one window's start to the next. Default: a window.")]
Labels = Annotated[str | None, Option(help="A column of true classes. It only scores.")]
Known = Annotated[
    str | None, Option(help="A partly filled column of groups that you know. They guide the clusters.")
]
Ignore = Annotated[list[str] | None, Option(help="A column to leave out. Repeat for more.")]
Describe = Annotated[
    list[str] | None, Option(help="A column to leave out, but to profile the clusters by. Repeatable.")
]
Weight = Annotated[list[str] | None, Option(help="COLUMN=2 makes a column count twice. Repeatable.")]
Role = Annotated[
    list[str] | None,
    Option(help="COLUMN=ROLE: number, amount, ordinal, date, clock, duration, category, text or ignore."),
]
Order = Annotated[
    list[str] | None, Option(help="COLUMN=low,middle,high gives its answers an order. Repeatable.")
]
Place = Annotated[
    list[str] | None, Option(help="LAT,LON makes two columns one place on the globe. Repeatable.")
]
Per = Annotated[str | None, Option(help="Sum a log up into one row for each value of this column.")]
SeriesRows = Annotated[bool, Option("--series-rows", help="Each row of the table is one series.")]
Normalise = Annotated[
    Literal["auto", "series", "channel", "none"],
    Option(help="'series' compares shapes and erases levels; 'channel' keeps levels."),
]
Like = Annotated[
    Path | None, Option(help="An earlier model/: use its settings, and keep its numbers and names.")
]

Value = TypeVar("Value")


def n_clusters(text: str | None) -> int | str | None:
    """Read -k."""
    if text is not None and not re.fullmatch(r"auto|0*[1-9][0-9]*|[0-9]+\.\.[0-9]+", text):
        raise typer.BadParameter(
            f"{text!r} is not a positive whole number, a range such as 5..20, or auto.", param_hint="-k"
        )
    return int(text) if text and text.isdecimal() else text


def min_size(text: str | None) -> int | float | None:
    """Read --min-size, as a number of rows or a share."""
    if text is None:
        return None
    if re.fullmatch(r"0*[1-9][0-9]*", text):
        return int(text)
    with suppress(ValueError):
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if 0 < share < 1:
            return share
    raise typer.BadParameter(
        f"{text!r} is not a number of rows, or a share such as 5%.", param_hint="--min-size"
    )


def given(**options: object) -> dict[str, Any]:
    """Return the options that the user gave."""
    return {name: value for name, value in options.items() if value not in (None, [], {})}


def parsed(texts: list[str] | None, flag: str, form: str, parse: Callable[[str], Value]) -> list[Value]:
    """Return the values of a repeated option, or stop with the `form` that they should have."""
    found = []
    for text in texts or []:
        try:
            found.append(parse(text))
        except ValueError:
            raise typer.BadParameter(f"write {form}, not {text!r}.", param_hint=flag) from None
    return found


def setting(text: str, parse: Callable[[str], Value]) -> tuple[str, Value]:
    """Read COLUMN=VALUE. The column's name may hold an equals sign."""
    name, value = text.rsplit("=", 1)
    return name, parse(value.strip().lower())


def order(text: str) -> tuple[str, list[str]]:
    """Read COLUMN=A,B,C. An answer that has a comma goes in double quotes."""
    name, answers = text.split("=", 1)
    return name, next(csv.reader([answers], skipinitialspace=True))


def place(text: str) -> dict[str, str]:
    """Read LAT,LON, as the two columns' roles."""
    latitude, longitude = next(csv.reader([text], skipinitialspace=True))
    return {latitude: "latitude", longitude: "longitude"}


def numbered_name(text: str) -> tuple[int, str]:
    """Read NUMBER=NAME."""
    number, name = text.split("=", 1)
    return int(number), name


def pieces(text: str) -> tuple[int, int]:
    """Read NUMBER:PIECES, or a bare number for two."""
    number, _, count = text.partition(":")
    return int(number), int(count or 2)


def numbers(text: str) -> list[int]:
    """Read numbers that commas part."""
    return [int(number) for number in text.split(",")]
