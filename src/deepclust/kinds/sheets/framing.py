"""From a grid's text to a frame. Columns of plain numbers are read all at once, however many there are."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.kinds.cells import dates, numbers
from deepclust.kinds.cells.words import BLANKS, Habits
from deepclust.kinds.sheets.grid import Grid
from deepclust.kinds.sheets.header import Outline, of_numbers
from deepclust.rows import sample

MayType = Callable[[str, str | None], bool]
"""Says whether the column of this name may be read as plain numbers with this decimal mark."""

# Leading zeros, and more digits than a float holds, make a code.
_PLAIN = r"^(?:-?(?:0|[1-9]\d{{0,14}})(?:{0}\d+)?(?:[eE][+-]?\d+)?|(?i:|na|n/a|nan|null))$"


def find_habits(grid: Grid, rows: np.ndarray, outline: Outline, separator: str | None) -> Habits:
    """Return what the first block shows of the file's spelling. A workbook has no separator."""
    columns = outline.columns[sample(len(outline.columns), 100, seed=0)]
    table = grid.table(rows[sample(len(rows), 10_000 // len(columns), seed=0)], columns)
    texts = set(table.ravel())
    written = {text: numbers.take_apart(text) for text in texts}
    unclear = {
        mark for mark in ".," for text, each in written.items() if each and each.unclear and mark in text
    }
    usual = "." if separator in (",", None) or "," not in unclear else None
    orders = dates.shown_order([dates.take_apart(text) for text in texts if not written[text]])
    return Habits(
        shown_decimal=numbers.shown_mark(written.values()),
        shown_dayfirst=orders == {"dmy"} if orders in ({"dmy"}, {"mdy"}) else None,
        usual_decimal=("," if unclear != {"."} else None) if separator == ";" else usual,
        blanks=sorted({text.lower() for text in table[:, of_numbers(table)].ravel()} & BLANKS),
        fractions=separator is None,
    )


def to_frame(
    grid: Grid, rows: np.ndarray, outline: Outline, mark: str | None, may_type: MayType
) -> pd.DataFrame:
    """Return these rows. A column stays text unless each cell is a bare number, and `may_type` its name."""
    cells, shape = grid.take(rows, outline.columns), (len(outline.columns), len(rows))
    plain = pc.match_substring_regex(cells, _PLAIN.format(f"[{mark or '#'}]")).to_numpy(zero_copy_only=False)
    typed = plain.reshape(shape).all(axis=1) & np.array([may_type(name, mark) for name in outline.names])
    digits = cells if typed.all() else cells.filter(pa.array(np.repeat(typed, len(rows))))
    digits = pc.replace_substring(digits, ",", ".") if mark == "," else digits
    blank = pc.or_(pc.equal(digits, ""), pc.ascii_is_alpha(pc.utf8_slice_codeunits(digits, 0, 1)))
    values = pc.if_else(blank, None, digits).cast(pa.float64()).to_numpy(zero_copy_only=False)
    names = np.array(outline.names, dtype=object)
    numeric = pd.DataFrame(values.reshape(typed.sum(), len(rows)).T, columns=names[typed])
    texts = {
        names[column]: pd.array(cells.slice(column * len(rows), len(rows)).take(np.arange(len(rows))), "str")
        for column in np.flatnonzero(~typed)
    }
    return pd.concat([numeric, pd.DataFrame(texts)], axis=1)[outline.names] if texts else numeric
