"""Words with a fixed meaning in a cell, and the form in which two spellings of a word are equal."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from deepclust.errors import InputError, suggest

Name = TypeVar("Name")

_SPREADSHEET_ERRORS = {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
_DASHES = {"-", "--", "–", "—"}
MISSING = {"", "n/a", "n.a.", "nan", "nat", "null", "<na>", "\\n", "?", ".", *_DASHES, *_SPREADSHEET_ERRORS}
"""What stands for a blank in any column, in lower case."""
BLANKS = MISSING | {"na", "none"}
"""What stands for a blank among numbers. Among words, these two can be North America and a plan."""

_TRUE = "true t yes y 1 on ja wahr oui vrai sí si sim verdadero vero waar"
_FALSE = "false f no n 0 off nein falsch non faux não falso nee onwaar"
TRUTH = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)

MAX_VALUE_LENGTH = 100
"""A longer cell is no number, date or time, which keeps the patterns for those off long texts."""


def cell_text(value: object) -> str:
    """Return a cell as trimmed text. A whole number has no fraction, as its type depends on the format."""
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(float(value)) < 1e16:
        return str(int(value))
    return str(value).strip()


def key(word: object) -> str:
    """Return the form in which two spellings of a word are equal, whatever their case and spacing."""
    folded = unicodedata.normalize("NFKC", cell_text(word)).casefold()
    return " ".join(folded.split())


def words_in(text: str) -> float:
    """Return how many words a text has. In a script with no spaces, two characters count as one."""
    n_unspaced = 0 if text.isascii() else len(re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]", text))
    return len(text.split()) + n_unspaced / 2


def column_key(name: object) -> str:
    """Return the form in which two spellings of a column's name are equal."""
    return key(name).replace("_", " ")


def name_words(name: str) -> list[str]:
    """Return the words of a column's name in lower case: "unit" and "price" for UnitPrice or unit_price_2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", spaced.casefold())


def find_column(name: object, columns: Iterable[Name]) -> Name:
    """Return the column that `name` means. An exact match comes before one in another spelling."""
    columns = list(columns)
    if name in columns:
        return columns[columns.index(name)]
    wanted = column_key(name)
    for column in columns:
        if column_key(column) == wanted:
            return column
    raise InputError(f"There is no column {str(name)!r}. {suggest(name, columns)}")


def find_columns(name: object, columns: Iterable[str]) -> list[str]:
    """Return the column that `name` means, or those that an object or a vector of that name is
    spread over.
    """
    columns = list(columns)
    if name in columns:
        return [str(name)]
    inner = re.compile(
        rf"{re.escape(column_key(name))}(\.(?!\d+$).+|\[\d+\])"
    )  # Not score.1, a repeated name.
    fields = [column for column in columns if inner.fullmatch(column_key(column))]
    return fields or [find_column(name, columns)]


def unique_names(given: Iterable[object]) -> list[str]:
    """Return the names as text, with a repeated one numbered as pandas does: score, score.1."""
    names = [str(name) for name in given]
    taken = set(names)
    repeats: dict[str, int] = {}
    result = []
    for name in names:
        new_name = name
        if name in repeats:
            while new_name in taken:
                repeats[name] += 1
                new_name = f"{name}.{repeats[name]}"
        repeats.setdefault(name, 0)
        taken.add(new_name)
        result.append(new_name)
    return result
