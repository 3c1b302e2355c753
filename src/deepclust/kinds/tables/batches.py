"""Whether a new batch can be read as the training table was."""

import numpy as np

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.ordinals import OrdinalParser
from deepclust.io.cells.parser import MIN_PARSED_SHARE, ColumnParser
from deepclust.kinds.tables.columns import CategoryColumn, Column
from deepclust.kinds.tables.places import PlaceColumn
from deepclust.progress import watcher

UNLIKELY, MIN_BLANK_CHANCE = 1e-3, 0.05
"""An empty column is refused if chance would so seldom give it. Any row may have a blank with this chance."""
MORE_BLANKS, MIN_ROWS_FOR_A_NOTE = 0.2, 10
STRAY_SHARE = 0.002
"""This share of the cells may have digits that cannot be read, beyond what training had."""
MIN_ROWS_OF_NEW_VALUES = 20


def check_column(column: Column, cells: Cells, blank_share: float) -> None:
    """Refuse a column that says nothing to the model, which would label its rows without it."""
    values = column.read(cells)
    is_filled = values != "" if isinstance(column, CategoryColumn) else cells.filled | np.isfinite(values)
    chance_of_all_blank = max(blank_share, MIN_BLANK_CHANCE) ** len(is_filled)
    if not is_filled.any() and chance_of_all_blank < UNLIKELY:
        raise InputError(f"Column {column.name!r} is empty, and the model needs it.")
    if isinstance(column, CategoryColumn):
        _check_categories(column, values[is_filled], blank_share)
    elif not isinstance(column, PlaceColumn):
        check_quantities(column.parser_, cells, column.role, blank_share)
    share = 1 - is_filled.mean()
    if share > blank_share + MORE_BLANKS and len(is_filled) >= MIN_ROWS_FOR_A_NOTE:
        watcher().note(f"Column {column.name!r} is {share:.0%} blank, against {blank_share:.0%} in training.")


def check_quantities(parser: ColumnParser, cells: Cells, role: str, blank_share: float = 0.0) -> np.ndarray:
    """Return a column's values, unless it is spelt in another way than in training, or much is unreadable."""
    parser.check(cells)
    values = parser.read(cells)
    is_filled = cells.filled | np.isfinite(values)
    if not isinstance(parser, OrdinalParser):  # It has checked its own, and "don't know" is a blank.
        _check_unread(parser, cells, role, is_filled & np.isnan(values), is_filled.sum(), blank_share)
    return values


def _check_unread(
    parser: ColumnParser, cells: Cells, role: str, is_unread: np.ndarray, n_filled: int, blank_share: float
) -> None:
    """Refuse many cells that cannot be read. A word may mean unknown, but digits mean something."""
    if not is_unread.any():
        return
    texts = cells.column[is_unread].astype("str")
    with_digits = texts[texts.str.contains(r"\d")]
    allowed_share = 2 * blank_share
    has_many_figures = len(with_digits) > (allowed_share + STRAY_SHARE) * n_filled
    max_words = max((1 - MIN_PARSED_SHARE + allowed_share) * n_filled, 1) if n_filled > 1 else 0
    if has_many_figures or len(texts) > max_words:
        remark = f" ({parser.remark})" if parser.remark else ""
        example = (with_digits if len(with_digits) else texts).iloc[0]
        wanted = "number" if role == "amount" else role
        raise InputError(f"Column {cells.name!r} should hold a {wanted}{remark}, but has {example!r}.")
    watcher().note(f"In column {cells.name!r}, {len(texts):,} cell(s) like {texts.iloc[0]!r} count as blank.")


def _check_categories(column: CategoryColumn, values: np.ndarray, blank_share: float) -> None:
    """Refuse a flag with an unknown word, and many values of which none is known."""
    is_comparable = len(values) and column.categories_ and blank_share < 0.5
    if not is_comparable or np.isin(values, column.categories_).any():
        return
    message = f"Column {column.name!r} has {values[0]!r}, and none of the values that it had in training"
    if column.is_flag or (len(set(values)) > 1 and len(values) >= MIN_ROWS_OF_NEW_VALUES):
        raise InputError(f"{message}, such as {column.categories_[0]!r}.")
    watcher().note(f"{message}.")
