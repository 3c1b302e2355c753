"""How a file is to be read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from deepclust.errors import InputError
from deepclust.io.cells.locale import Locale
from deepclust.io.cells.parser import ColumnParser
from deepclust.memo import built_once
from deepclust.settings import Count, Settings

ColumnName = str | int


class ReadOptions(Settings):
    """How to read a file. A saved model keeps most of them, so that new files are read the same way.

    Parameters
    ----------
    id
        The column that names each row, or with `time`, each series.
    per
        Makes the table a log, which is summed up into a row for each value of this column.
    time
        Makes the table a long one: a row for each series and time, and a column for each channel. In a log,
        it is the events' date.
    labels
        A column of true classes, which only scores.
    known
        A partly filled column of groups that the user knows, which guide the clusters.
    ignore, describe
        Columns to leave out; and to leave out, but to profile the clusters by.
    window, stride
        Cut series into windows of this length, one every `stride`: in readings, or as "30s".
    text
        The columns whose text is to be clustered. Beside embeddings, they give the keywords.
    series_rows
        Each row is one series, and each column a time step.
    sheet
        The sheet of a workbook; by default the largest that is not hidden.
    decimal, dayfirst, header
        Settle what the file itself leaves open.
    new
        The file is for a fitted model, so it may lack columns that the model does not use.
    keeps_ignored
        Whether to keep the columns that play no part, for the user to look at.
    required
        The columns that even such a file must have, as the user has just named them.
    channels, parsers
        The columns that are a fitted model's channels, and how they were spelt.
    """

    id: ColumnName | None = None
    per: ColumnName | None = None
    time: ColumnName | None = None
    labels: ColumnName | None = None
    known: ColumnName | None = None
    ignore: Sequence[ColumnName] = ()
    describe: Sequence[ColumnName] = ()
    window: Count | str | None = None
    stride: Count | str | None = None
    text: Sequence[ColumnName] | str = ()
    series_rows: bool = False
    sheet: str | int | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    dayfirst: bool | None = None
    new: bool = False
    keeps_ignored: bool = False
    required: Sequence[ColumnName] = ()
    channels: Sequence[str] = ()
    parsers: Mapping[str, ColumnParser] | None = None

    @property
    def locale(self) -> Locale:
        """What the user has stated of the file's spelling."""
        return Locale(decimal=self.decimal, dayfirst=self.dayfirst)

    @property
    def text_columns(self) -> list[ColumnName]:
        """The columns of `text`, as a list."""
        return [self.text] if isinstance(self.text, str) else list(self.text)

    @built_once
    def for_spelling(self) -> "ReadOptions":
        """Return the options that say how the file is laid out and spelt, and that set no column apart.

        They are the same object each time, so a file that was opened with them is not looked through again.
        """
        return ReadOptions(
            sheet=self.sheet, header=self.header, decimal=self.decimal, dayfirst=self.dayfirst, new=self.new
        )

    def refuse_columns(self, path: Path) -> None:
        """Raise `InputError` if columns were named, for a file that has none."""
        names_columns = (
            self.id or self.per or self.time or self.labels or self.known or self.ignore or self.describe
        )
        if self.required or (names_columns and not self.new):
            raise InputError(
                f"{path.name} has no columns to name. Its labels, if any, are read by themselves."
            )
