"""Whether a new batch can be read as the training table was."""

import numpy as np

from deepclust.errors import InputError
from deepclust.kinds.cells.spelling import ENOUGH
from deepclust.kinds.cells.words import Cells
from deepclust.kinds.tables.columns import CategoryColumn, Column
from deepclust.progress import watcher

UNLIKELY = 1e-3


def check_column(column: Column, cells: Cells, blank_share: float) -> None:
    """Refuse a column that says nothing to the model, which would label its rows without it."""
    values = column.read(cells)
    filled = values != "" if isinstance(column, CategoryColumn) else cells.filled | np.isfinite(values)
    # A row or two may well have a blank, even where training had none.
    if not filled.any() and max(blank_share, 0.05) ** len(filled) < UNLIKELY:
        raise InputError(f"Column {column.name!r} is empty, and the model needs it.")
    if isinstance(column, CategoryColumn):
        _check_categories(column, values[filled], blank_share)
    else:
        column.spelling_.check(cells)
        _check_values(column, cells, filled & np.isnan(values), filled.sum(), blank_share)
    if (share := 1 - filled.mean()) > blank_share + 0.2 and len(filled) >= 10:
        watcher().note(f"Column {column.name!r} is {share:.0%} blank, against {blank_share:.0%} in training.")


def _check_values(column: Column, cells: Cells, unread: np.ndarray, filled: int, blank_share: float) -> None:
    if not unread.any():
        return
    texts = cells.column[unread].astype("str")
    figures = texts[texts.str.contains(r"\d")]  # A word may mean unknown, but these mean something.
    allowed = 2 * blank_share
    if len(figures) > (allowed + 0.002) * filled or len(texts) > max((1 - ENOUGH + allowed) * filled, 1) - (
        filled < 2
    ):
        spelt = f" ({remark})" if (remark := column.spelling_.remark) else ""
        example = (figures if len(figures) else texts).iloc[0]
        role = "number" if column.role == "amount" else column.role
        raise InputError(f"Column {column.name!r} should hold a {role}{spelt}, but has {example!r}.")
    watcher().note(
        f"In column {column.name!r}, {len(texts):,} cell(s) like {texts.iloc[0]!r} count as blank."
    )


def _check_categories(column: CategoryColumn, values: np.ndarray, blank_share: float) -> None:
    known = np.isin(values, column.categories_)
    if len(values) and not known.any() and blank_share < 0.5:
        message = f"Column {column.name!r} has {values[0]!r}, and none of the values that it had in training"
        if column.is_flag or (len(set(values)) > 1 and len(values) >= 20):
            raise InputError(f"{message}, such as {column.categories_[0]!r}.")
        watcher().note(f"{message}.")
