"""What the name of a log's column says about its numbers. These rules are ours."""

import re

from deepclust.io.cells.words import name_words
from deepclust.kinds.tables.identifiers import numbers_things

_QUANTITY = re.compile(r"(?i)quantit|qty|units\b|pieces|menge|anzahl|cantidad|^count$|items$")
_PRICE = re.compile(r"(?i)price|preis|prix|precio|unit.?cost")
_TOTAL = re.compile(r"(?i)total|gesamt|extended|(?<![a-z])line")
_CODE_ENDINGS = {
    *("id", "code", "key", "no", "nr", "num", "number", "zip", "zipcode", "postcode", "sku", "mcc"),
    *("type", "status", "category"),
}
_THINGS = {"order", "receipt", "product", "item", "article", "store", "shop", "branch", "region", "channel"}
_NON_ADDITIVE = {
    *("rating", "rate", "score", "stars", "percent", "percentage", "pct", "ratio", "per", "average", "mean"),
    *("age", "balance", "temp", "temperature", "speed", "lat", "latitude", "lon", "lng", "longitude"),
    *("year", "month", "week", "weekday", "day", "hour"),
}
_TIMES = {"time", "timestamp", "ts", "date", "datetime", "epoch", "unix", "created", "at"}


def names_quantity(name: str) -> bool:
    """Say whether the column counts the items of a line."""
    return _QUANTITY.search(name) is not None


def names_unit_price(name: str) -> bool:
    """Say whether the column is the price of one item, and not of the whole line."""
    return bool(_PRICE.search(name)) and not _TOTAL.search(name)


def names_non_additive(name: str) -> bool:
    """Say whether the column's sum would mean nothing, as that of ratings or of temperatures."""
    return not _NON_ADDITIVE.isdisjoint(name_words(name))


def names_code(name: str) -> bool:
    """Say whether the column's values stand for things, as in movieId, "Postal Code" or store."""
    words = name_words(name)
    return numbers_things(name) or " ".join(words) in _THINGS or not _CODE_ENDINGS.isdisjoint(words[-1:])


def names_time(name: str) -> bool:
    """Say whether the column says when something happened."""
    return not _TIMES.isdisjoint(name_words(name))
