"""Reading cells as people type them: blanks, numbers, dates and category names.

A table's `attrs` may say how it spells what cannot be told from a column alone:
``decimal`` ("." or ",", or None for unknown) and ``dayfirst`` (True or False).
"""

import re
import unicodedata
import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd

from deepclust.errors import InputError, suggest

BLANKS = [
    "",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "nan",
    "nat",
    "null",
    "none",
    "<na>",
    "-",
    "--",
    "–",
    "—",
    "?",
    ".",
]
_NUMBER = r"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:{0}\d{{2,3}})*{0}\d{{3}})(?:{1}\d*)?|{1}\d+)(?:[eE][+-]?\d+)?"
_NUMBER = _NUMBER.replace(r"\d", "[0-9]")  # Other scripts' digits would match, but not parse.
_NUMBERS = {".": _NUMBER.format(",", r"\."), ",": _NUMBER.format(r"\.", ",")}
_DECORATION = "[$€£¥₹%'’]|^(?:USD|EUR|GBP|CHF)|(?:USD|EUR|GBP|CHF)$"
_DAY_AND_MONTH = r"^(\d{1,2})([./-])(\d{1,2})[./-](?:\d{4}|\d{2})\b"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = (
    rf"(?i){_DAY_AND_MONTH}|^\d{{4}}[./-]\d{{1,2}}[./-]\d{{1,2}}|^\d{{4}}-\d\d$"
    rf"|^(?:[a-z]+,? )?(?:\d{{1,2}}\w*[ ./-]+)?{_MONTH}[a-z]*[ .,/-]+\d"
)


def key(name: object) -> str:
    """Return the form in which two spellings of a name are equal."""
    if isinstance(name, float | np.floating) and float(name).is_integer():
        name = int(name)
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def find_column(name: object, columns: Iterable[object]) -> object:
    """Return the column that `name` means, whatever its letter case and spacing."""
    columns = list(columns)
    if name in columns:
        return name
    for column in columns:
        if key(column).replace("_", " ") == key(name).replace("_", " "):
            return column
    raise InputError(f"There is no column {str(name)!r}. {suggest(name, columns)}")


def to_text(cells: pd.Series) -> pd.Series:
    """Return trimmed text, with NaN for every way of writing a blank."""
    text = cells.astype("str").str.strip()
    return text.mask(text.str.lower().isin(BLANKS))


def to_categories(cells: pd.Series) -> pd.Series:
    """Return each cell's `key`, with "" for a blank. Whole numbers lose their decimals: 2.0 is 2."""
    codes, values = pd.factorize(to_text(cells))
    names = [key(re.sub(r"^(-?[0-9]+)[.,]0$", r"\1", value)).removesuffix(".") for value in values.tolist()]
    return pd.Series(np.array([*names, ""], dtype=object)[codes], index=cells.index)


def first_spellings(cells: pd.Series) -> pd.Series:
    """Return each cell as its category was first spelt, with NaN for blanks."""
    return to_text(cells).groupby(to_categories(cells).to_numpy()).transform("first")


def _bare(cells: pd.Series) -> pd.Series:
    text = to_text(cells)
    if text.str.contains(r"[^0-9.,eE+-]").any():
        text = (
            text.str.normalize("NFKC")
            .str.replace(_DECORATION, "", regex=True)
            .str.strip()
            .str.replace("−", "-")
        )
        text = text.str.replace(r"(\d) (?=\d{3})", r"\1", regex=True)  # Spaces between thousands.
        text = text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)  # An accountant's minus.
    return text


def decimal_votes(cells: pd.Series) -> dict[str, int]:
    """Count the cells that are numbers with one decimal mark only."""
    text = _bare(cells)
    point, comma = (text.str.fullmatch(_NUMBERS[mark]) for mark in ".,")
    return {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}


def to_numbers(cells: pd.Series) -> np.ndarray:
    """Return floats, with NaN for blanks and for whatever is not a number."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(np.float64, na_value=np.nan)
    text = _bare(cells)
    point, comma = (text.str.fullmatch(_NUMBERS[mark]) for mark in ".,")
    decimal = cells.attrs.get("decimal", ".")
    if (point != comma).any():
        decimal = "," if comma.sum() > point.sum() else "."
    elif decimal is None and (unclear := text[point & text.str.contains("[.,]")]).size:
        raise InputError(
            f"In column {cells.name!r}, {unclear.iloc[0]!r} could be a decimal or a number in the thousands. "
            "Name the decimal mark with --decimal (in a config: data.decimal)."
        )
    # A cell that only the other spelling can read is still that number.
    by_comma = comma & (~point if decimal != "," else True)
    plain = text.str.replace(",", "")
    if by_comma.any():
        plain = plain.mask(by_comma, text.str.replace(".", "").str.replace(",", "."))
    readable = point | comma | text.str.fullmatch(r"(?i)[+-]?inf(inity)?")
    return plain.where(readable).astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)


def looks_like_dates(cells: pd.Series) -> bool:
    """Say whether nearly every filled cell is spelt like a date."""
    if pd.api.types.is_datetime64_any_dtype(cells):
        return True
    text = to_text(cells).dropna()
    return bool(len(text)) and text.str.match(_DATE).mean() >= 0.9


def day_comes_first(cells: pd.Series) -> bool | None:
    """Say whether dates such as 01/02/2024 start with the day; None if there are no such dates."""
    text = to_text(cells).dropna().drop_duplicates()
    parts = text[text.str.match(_DAY_AND_MONTH)].str.extract(_DAY_AND_MONTH)
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first > 12).any() and (second > 12).any():
        raise InputError(f"Column {cells.name!r} mixes day-first and month-first dates. Use one spelling.")
    if (first > 12).any() or (second > 12).any():
        return bool((first > 12).any())
    if (stated := cells.attrs.get("dayfirst")) is not None or (first == second).all():
        return stated
    if (parts[1] == ".").all():
        return True
    raise InputError(
        f"In column {cells.name!r}, {text[(first != second).idxmax()]!r} could start with the day or the "
        "month. Say which with --day-first or --month-first (in a config: data.dayfirst)."
    )


def to_days(cells: pd.Series) -> np.ndarray:
    """Return days since 1970, with NaN for blanks and for whatever is not a date."""
    if not pd.api.types.is_datetime64_any_dtype(cells):
        text = to_text(cells).reset_index(drop=True)
        cells = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).where(text.str.match(_DATE))
        if (rest := text[cells.isna() & text.str.match(_DATE)]).size:
            cells = cells.dt.as_unit("us").fillna(_spelt_dates(rest))
    return (
        (pd.to_datetime(cells, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1)
    ).to_numpy(np.float64, na_value=np.nan)


def _spelt_dates(text: pd.Series) -> pd.Series:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # pandas remarks on each day-first guess.
        dates = pd.to_datetime(
            text, format="mixed", dayfirst=bool(day_comes_first(text)), errors="coerce", utc=True
        )
    return dates.dt.as_unit("us")
