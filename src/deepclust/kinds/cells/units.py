"""Currencies and units, and converting one into another."""

import functools
import re
import unicodedata
from typing import Any

import numpy as np

MULTIPLES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9}
_LOCAL_SIGNS = "kr rs rp rm zł kč ft fr lei r dollar euro pound"


@functools.cache
def _currencies() -> dict[str, str]:
    from babel.numbers import get_currency_symbol, list_currencies

    signs = {code.casefold(): get_currency_symbol(code, "en") for code in list_currencies()}
    return {word: word for word in _LOCAL_SIGNS.split()} | signs | {"us$": "$", "euro": "€", "dollar": "$"}


def currency(text: str) -> str | None:
    """Return one spelling of a currency's sign or code, or None if the text is neither."""
    if len(text) <= 4 and any(unicodedata.category(character) == "Sc" for character in text):
        return _currencies().get(text.casefold(), text.upper()) if len(text) > 1 else text
    word = text.casefold().removesuffix(".")
    return _currencies().get(word) or _currencies().get(word.removesuffix("s")) if len(word) > 0 else None


@functools.cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _known(unit: str) -> Any:
    """Return pint's unit of this name, or None. pint would work out a formula, so it is given none."""
    for name in (unit, unit.lower()) if re.fullmatch(r"[^\W\d_]+[23]?(/[^\W\d_]+)?|°[CF]", unit) else ():
        if (name := re.sub(r"([23])", r"**\1", name)) in _registry():
            return _registry().Unit(name)
    return None


def converted(values: np.ndarray, unit: str, to: str) -> np.ndarray | None:
    """Return the values in the unit `to`, or None if there is no fixed rate between the two."""
    if unit == to:
        return values
    if not (unit and to) or currency(unit) or currency(to):
        return None
    old, new = _known(unit), _known(to)
    if old is not None and new is not None and old.is_compatible_with(new):
        return _registry().Quantity(values, old).to(new).magnitude
    return values if unit.casefold().removesuffix("s") == to.casefold().removesuffix("s") else None
