"""The options that several commands share, and the reading of those that have a form."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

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
Trust = Annotated[list[str] | None, Option(help="A class of your own that the model may build.")]
Out = Annotated[Path | None, Option(help="The folder to write. Default: a new one under outputs/.")]


def parsed(texts: list[str] | None, flag: str, form: str, parse: Callable[[str], Any]) -> list[Any]:
    """Return the values of a repeated option, or stop with the `form` that they should have."""
    found = []
    for text in texts or []:
        try:
            found.append(parse(text))
        except ValueError:
            raise typer.BadParameter(f"write {form}, not {text!r}.", param_hint=flag) from None
    return found


def setting(text: str, parse: Callable[[str], Any]) -> tuple[str, Any]:
    """Read COLUMN=VALUE. The column's name may hold an equals sign."""
    name, value = text.rsplit("=", 1)
    return name, parse(value.strip().lower())


def numbered_name(text: str) -> tuple[int, str]:
    """Read NUMBER=NAME."""
    number, name = text.split("=", 1)
    return int(number), name


def pieces(text: str) -> tuple[int, int]:
    """Read NUMBER:PIECES, or a bare number for two."""
    number, _, count = text.partition(":")
    return int(number), int(count or 2)
