"""A column as its distinct cells, each of which is read once however many rows have it."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from deepclust.io.cells.locale import Locale, locale_of
from deepclust.io.cells.words import BLANKS, MISSING, cell_text, key


class Cells:
    """A column of a table, or some rows of one.

    Attributes
    ----------
    typed
        Whether it holds numbers already, so that there is nothing to parse.
    """

    def __init__(self, column: pd.Series) -> None:
        self.column = column
        self.name = str(column.name)
        self.locale = locale_of(column) or Locale()
        self.typed = pd.api.types.is_numeric_dtype(column.dtype)

    @property
    def witnesses(self) -> Sequence[str]:
        """One cell of each form that the whole column has."""
        return self.locale.witnesses.get(self.name, ())

    @property
    def has_infinity(self) -> bool:
        """Whether the whole column is known to hold infinity, perhaps in other rows than these."""
        return any(re.fullmatch(r"(?i)[-+]?inf(inity)?", cell) for cell in self.witnesses)

    @cached_property
    def _factorized(self) -> tuple[np.ndarray, list[object]]:
        codes, distinct = pd.factorize(self.column)
        values = distinct.tolist()
        if self.witnesses and not self.typed:
            present = {str(value).strip() for value in values}
            values += [cell for cell in self.witnesses if cell not in present]
        return codes, values

    @property
    def values(self) -> list[object]:
        """The distinct cells as they came, followed by those witnesses that are not among them."""
        return self._factorized[1]

    @cached_property
    def texts(self) -> list[str]:
        """The distinct cells as trimmed text."""
        return [cell_text(value) for value in self.values]

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows have each distinct cell, or 0 if it is a blank. A witness counts as one row."""
        codes = self._factorized[0]
        counts = np.bincount(codes[codes >= 0], minlength=len(self.values)).clip(min=1)
        is_blank = np.array([text.lower() in BLANKS for text in self.texts], bool)
        return np.where(is_blank, 0, counts)

    @cached_property
    def filled_texts(self) -> list[str]:
        """The distinct cells that are not blanks, as trimmed text."""
        return [text for text, count in zip(self.texts, self.counts, strict=True) if count]

    @property
    def filled(self) -> np.ndarray:
        """True for each row that is not blank."""
        if self.typed:
            return self.column.notna().to_numpy()
        return self.by_row(self.counts > 0, blank=False)

    def by_row(self, values: Iterable[object], blank: object = np.nan) -> np.ndarray:
        """Spread a value for each distinct cell over the rows. A row with no cell gets `blank`."""
        dtype = object if isinstance(blank, str) else None
        return np.array([*values, blank], dtype)[self._factorized[0]]

    def share(self, chosen: Iterable[object]) -> float:
        """Return the share of the filled rows whose distinct cell is chosen."""
        is_chosen = np.array([bool(each) for each in chosen], bool)
        return float(self.counts[is_chosen].sum() / max(self.counts.sum(), 1))


def categories(cells: Cells, known: Collection[str] = ()) -> np.ndarray:
    """Return each row's value in one spelling, with "" for a blank. A `known` value is never a blank."""
    blanks = _blank_words(cells) - set(known)
    names = [key(re.sub(r"^(-?[0-9]+)[.,]0$", r"\1", text)) for text in cells.texts]
    return cells.by_row(["" if name in blanks else name.removesuffix(".") for name in names], blank="")


def _blank_words(cells: Cells) -> set[str]:
    """Return what stands for a blank in a column of categories. "NA" does, unless it can be a value."""
    words = cells.filled_texts
    if words and all(re.fullmatch(r"[-+.,0-9]+", word) for word in words):
        return BLANKS
    if all(re.fullmatch(r"[A-Z]{2,5}", word) for word in words):  # Such as EU, APAC and NA.
        return MISSING
    return MISSING | set(cells.locale.blanks)


def first_spellings(cells: Cells) -> np.ndarray:
    """Return each row's category as it was first spelt, with None for a blank."""
    names = categories(cells)
    spelt = pd.Series(cells.by_row(cells.texts, blank="")).groupby(names).transform("first")
    return np.where(names == "", np.array(None), spelt.to_numpy(object))
