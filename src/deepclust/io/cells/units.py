"""Currencies and units, and converting one into another."""

import functools
import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pint

MULTIPLES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9}
MAX_SIGN_LENGTH = 4
"""A currency's sign may have a country's letters, as R$ and US$ do."""
_LOCAL_SIGNS = "kr rs rp rm zł kč ft fr lei r dollar euro pound"
_SIMPLE_UNIT = re.compile(r"[^\W\d_]+[23]?(/[^\W\d_]+)?|°[CF]")


@functools.cache
def _currencies() -> dict[str, str]:
    """Return one spelling of each currency, by each of its spellings in lower case."""
    from babel.numbers import get_currency_symbol, list_currencies

    local = {word: word for word in _LOCAL_SIGNS.split()}
    by_code = {code.casefold(): get_currency_symbol(code, "en") for code in list_currencies()}
    return local | by_code | {"us$": "$", "euro": "€", "dollar": "$"}


def currency(text: str) -> str | None:
    """Return one spelling of a currency's sign or code, or None if the text is neither."""
    has_sign = any(unicodedata.category(character) == "Sc" for character in text)
    if has_sign and len(text) <= MAX_SIGN_LENGTH:
        return text if len(text) == 1 else _currencies().get(text.casefold(), text.upper())
    word = text.casefold().removesuffix(".")
    if not word:
        return None
    return _currencies().get(word) or _currencies().get(word.removesuffix("s"))


@functools.cache
def _registry() -> "pint.UnitRegistry":
    import pint

    return pint.UnitRegistry()


def _pint_unit(unit: str) -> "pint.Unit | None":
    """Return pint's unit of this name, or None. pint would work out a formula, so it is given none."""
    if not _SIMPLE_UNIT.fullmatch(unit):
        return None
    for spelling in (unit, unit.lower()):
        name = re.sub(r"([23])", r"**\1", spelling)
        if name in _registry():
            return _registry().Unit(name)
    return None


def converted(values: np.ndarray, unit: str, to: str) -> np.ndarray | None:
    """Return the values in the unit `to`, or None if there is no fixed rate between the two."""
    if unit == to:
        return values
    if not (unit and to) or currency(unit) or currency(to):
        return None
    source, target = _pint_unit(unit), _pint_unit(to)
    if source is not None and target is not None and source.is_compatible_with(target):
        return _registry().Quantity(values, source).to(target).magnitude
    is_same_noun = unit.casefold().removesuffix("s") == to.casefold().removesuffix("s")  # 1 visit, 3 visits
    return values if is_same_noun else None
