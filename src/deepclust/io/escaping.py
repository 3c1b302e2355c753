"""Keeping users' text as text wherever we write it. HTML is escaped by the template."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.io.decoding import valid_text

_FORMULA_START = r"^\s*[=+@-]"
_AMOUNT = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3} )? ?[\d.,'’\x{a0}\x{202f} ]*\d[.,]?(?:[eE][+-]?\d+)?"
_UNIT = r"(?: ?%| ?(?:[‰°\p{Sc}]|% ?\pL|[^\PLeE]|[eE]\pL)[^=(|!\r\n]*| [eE])?"
"""A word straight after a number makes no formula, so long as nothing could call a function or a program."""
_HARMLESS = rf"^\s*(?:[+-](?:{_AMOUNT}{_UNIT}|(?i:inf|infinity)|\p{{Sc}})|[+-]+)\s*$"
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "†": r"$^\dagger$",
    "–": "--",
    "\n": " ",
    **{character: "\\" + character for character in "&%$#_{}"},
}


def runs_as_formula(texts: pa.Array) -> np.ndarray:
    """Return True for each text that a spreadsheet would run.

    A signed number, with or without a unit, is safe.
    """
    runs = pc.match_substring_regex(texts, _FORMULA_START).to_numpy(zero_copy_only=False)
    suspects = np.flatnonzero(runs)
    is_harmless = pc.match_substring_regex(texts.take(suspects), _HARMLESS).to_numpy(zero_copy_only=False)
    runs[suspects[is_harmless]] = False
    return runs


def for_spreadsheet(cells: list[object]) -> list[object]:
    """Return the cells with an apostrophe before each text that a spreadsheet would run as a formula."""
    texts = pa.array([valid_text(cell) if isinstance(cell, str) else "" for cell in cells], pa.large_string())
    return [f"'{cell}" if runs else cell for cell, runs in zip(cells, runs_as_formula(texts), strict=True)]


def for_spreadsheets(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table whose every text, and every column's name, is `for_spreadsheet`."""
    safe = table.set_axis(for_spreadsheet(list(table.columns)), axis=1)
    for position in np.flatnonzero([dtype.kind == "O" for dtype in table.dtypes]):
        codes, values = pd.factorize(table.iloc[:, position])
        safe.isetitem(position, np.array([*for_spreadsheet(values.tolist()), None], dtype=object)[codes])
    return safe


def for_latex(text: str) -> str:
    """Escape LaTeX's special characters."""
    return "".join(_LATEX.get(character, character) for character in text)


def for_markdown(text: str) -> str:
    """Escape what would end a table cell or start a tag, a link or emphasis."""
    return re.sub(r"([\\`*<>|&$~]|\](?=[(\[])|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
