"""What each column of a table is. No rule here depends on the order of the rows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells.clocks import ClockParser, DurationParser
from deepclust.io.cells.column import Cells, categories
from deepclust.io.cells.dates import DateParser
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.cells.ordinals import OrdinalParser
from deepclust.io.cells.parser import ColumnParser
from deepclust.io.cells.words import words_in
from deepclust.io.frames import flat_frame
from deepclust.kinds.tables.identifiers import is_id, numbers_things
from deepclust.kinds.tables.places import find_places
from deepclust.rows import MIN_SHARED
from deepclust.stages.prepare import Role

MAX_CATEGORIES = 20
"""A category gets an indicator for each of its commonest values, up to this many."""
MIN_WORDS = 4
"""Cells with this many words on average are free text, unless each is repeated in about ten rows."""
ID_SHARE, MANY_VALUES_SHARE = 0.9, 0.5
"""With more distinct values than these shares of its rows, a column is an ID, or at least no category."""
MIN_COVERED_SHARE = 1 / 3
"""The commonest values of a category must cover this share of its rows."""
FEW_VALUES = 5
MIN_SKEWED_VALUES = 11
EARLIEST_MONTH = 190_001
"""The least number that can be a date: January 1900."""

AS_ASKED = "as you asked"
AN_ID = "looks like an ID"
FREE_TEXT = "free text; the role text makes it count, and --text clusters by it alone"
ONLY_RARE_VALUES = f"no value has {MIN_SHARED} rows"
TIME_PARSERS: dict[Role, type[ColumnParser]] = {
    "date": DateParser,
    "clock": ClockParser,
    "duration": DurationParser,
}


class Finding(NamedTuple):
    """A column's role, the reason where it is not plain, and how its values are read."""

    role: Role
    reason: str = ""
    parser: ColumnParser | None = None


def as_asked(cells: Cells, role: Role) -> Finding:
    """Return the finding for a column whose role the user gave."""
    if role == "category" and not (_category_counts(categories(cells)) >= MIN_SHARED).any():
        return Finding("ignore", ONLY_RARE_VALUES)
    if role in ("category", "ignore"):
        return Finding(role, AS_ASKED)
    if role == "text":
        return Finding(role, AS_ASKED)
    if role == "ordinal":
        return Finding(role, AS_ASKED, _ordinal_parser(cells))
    parser_type = TIME_PARSERS.get(role, NumberParser)
    parser = parser_type.learn(cells) or parser_type()
    if cells.filled.any() and np.isnan(parser.read(cells)).all():
        example = cells.column[cells.filled].iloc[0]
        raise InputError(f"Column {cells.name!r} cannot be a {role}: it has {example!r}.")
    return Finding(role, AS_ASKED, parser)


def in_order(cells: Cells, answers: Sequence[object]) -> Finding:
    """Return the finding for a column whose answers the user gave, from the lowest to the highest."""
    parser = OrdinalParser.listed(answers)
    parser.check(cells)
    return Finding("ordinal", AS_ASKED, parser)


def _ordinal_parser(cells: Cells) -> ColumnParser:
    parser = OrdinalParser.learn(cells, fewest=1) or NumberParser.learn(cells)
    if parser is None:
        some = ",".join(cells.filled_texts[:3])
        raise InputError(
            f"The order of the answers in column {cells.name!r} is not known. Give them from the lowest "
            f'to the highest, as --order "{cells.name}={some}".'
        )
    return parser


def infer_role(cells: Cells) -> Finding:
    """Return what a column's values show it to be."""
    ordinal = OrdinalParser.learn(cells)
    if ordinal and cells.column.nunique() > 1:
        return Finding("ordinal", "", ordinal)
    dtype = cells.column.dtype
    has_few_values = isinstance(dtype, pd.CategoricalDtype) and cells.column.nunique() <= max(
        len(cells.column) / MIN_SHARED, FEW_VALUES
    )
    is_worded = dtype.kind == "b" or has_few_values or _are_codes(cells)
    finding = None if is_worded else _quantity_role(cells)
    return finding or _worded_role(categories(cells))


def roles_at_a_glance(frame: pd.DataFrame) -> dict[str, Finding]:
    """Return each column's role, to tell a table from other data. An ambiguous column is not yet refused."""
    table = flat_frame(frame)
    findings = {}
    for name in table:
        try:
            findings[name] = infer_role(Cells(table[name]))
        except InputError:
            # It holds numbers or dates. The fit asks about it, unless the user has ignored it.
            findings[name] = Finding("number")
    with suppress(InputError):  # The same goes for degrees.
        for place in find_places(table, {}):
            findings |= dict.fromkeys(place.sources, Finding("number"))
    return findings


def _category_counts(names: np.ndarray) -> pd.Series:
    return pd.Series(names[names != ""]).value_counts()


def _worded_role(names: np.ndarray) -> Finding:
    """Return the finding for a column that holds no quantities, given each row's value in one spelling."""
    counts = _category_counts(names)
    n_filled = counts.sum()
    n_values = len(counts)
    if not n_filled:
        return Finding("ignore", "empty")
    if n_values == 1 and n_filled == len(names):
        return Finding("ignore", "constant")
    mean_words = np.average([words_in(name) for name in counts.index], weights=counts)
    if mean_words >= MIN_WORDS and n_values > max(n_filled / 10, FEW_VALUES):
        return Finding("ignore", FREE_TEXT)
    if n_values > max(ID_SHARE * n_filled, 3):
        return Finding("ignore", AN_ID)
    covered = counts.head(MAX_CATEGORIES).sum()
    if n_values > max(MANY_VALUES_SHARE * n_filled, 3) or covered < MIN_COVERED_SHARE * n_filled:
        return Finding("ignore", f"too many values ({n_values:,})")
    if counts.max() < MIN_SHARED:
        return Finding("ignore", ONLY_RARE_VALUES)
    return Finding("category")


def _quantity_role(cells: Cells) -> Finding | None:
    """Return the finding for a column of numbers or times with at least two values."""
    for role, parser_type in TIME_PARSERS.items():
        may_fit = not cells.typed or (role == "date" and _may_be_dates(cells))
        parser = parser_type.learn(cells) if may_fit else None
        if parser:
            values = parser.read(cells)
            return Finding(role, "", parser) if np.nanmin(values) < np.nanmax(values) else None
    parser = NumberParser.learn(cells)
    if not parser:
        return None
    numbers = parser.read(cells)
    if np.isinf(numbers).any():
        return Finding("number", "", parser)  # Its column refuses it, by row.
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or numbers.min() == numbers.max():
        return None
    if numbers_things(cells.name) and (numbers % 1 == 0).all():
        return Finding("ignore", AN_ID) if len(np.unique(numbers)) > MAX_CATEGORIES else None
    if is_id(numbers, cells):
        return Finding("ignore", AN_ID)
    return Finding("amount" if is_skewed(numbers) else "number", "", parser)


def _may_be_dates(cells: Cells) -> bool:
    """Say whether typed numbers are whole and as long as 202401, which spares most columns a slow look."""
    numbers = NumberParser().read(cells)
    numbers = numbers[~np.isnan(numbers)]
    return bool((numbers >= EARLIEST_MONTH).all() and (numbers == numbers.round()).all())


def _are_codes(cells: Cells) -> bool:
    """Say whether leading zeros belong to the values, as in a postcode, and do not merely pad them.

    Days and hours are padded to two digits, and other counts to three. Such a column is one of codes only if
    it has few values.
    """
    lengths = [] if cells.typed else [len(text) for text in cells.texts if re.fullmatch(r"0[0-9]+", text)]
    if not lengths:
        return False
    length = max(lengths)
    texts = cells.filled_texts
    if length > 6:
        return True
    have_one_length = np.mean([len(text) == length for text in texts]) > 0.9
    max_values = {2: FEW_VALUES, 3: MAX_CATEGORIES}.get(length, len(texts))
    return bool(have_one_length and len(texts) <= max_values)


def is_skewed(numbers: np.ndarray) -> bool:
    """Say whether the middle 96% of the values has a skewness over 1, or a mean of twice its median."""
    low, high = np.quantile(numbers, [0.02, 0.98])
    bulk = numbers[(numbers >= low) & (numbers <= high)]
    if low < 0 or len(np.unique(bulk)) < MIN_SKEWED_VALUES:
        return False
    offsets = (bulk - bulk.mean()) / high
    return bool(np.mean(offsets**3) > offsets.std() ** 3 or bulk.mean() > 2 * np.median(bulk))
