"""What each column of a table is."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.judging.prototypes import SIZE
from deepclust.kinds.cells.clocks import Clock, Durations
from deepclust.kinds.cells.dates import Dates
from deepclust.kinds.cells.numbers import Numbers
from deepclust.kinds.cells.spelling import Spelling
from deepclust.kinds.cells.words import Cells, categories
from deepclust.stages.prepare import Role

MAX_CATEGORIES = 20
AN_ID, FREE_TEXT = "looks like an ID", "free text; --text clusters by it"
SPELLINGS: dict[Role, type[Spelling]] = {"date": Dates, "clock": Clock, "duration": Durations}
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|nr|no)\.?$|^id[\W_]|^(row|index|unnamed: 0)$)|[a-z]I[dD]$"
)
_CODE_NAME = re.compile(r"(?i)(^|[\W_])(zip|postcode|plz|code|number|account|sku|ean|isbn|ssn)$")
_PHONE_NAME = re.compile(r"(?i)phone|mobile|^tel\b")


class Finding(NamedTuple):
    """A column's role, the reason where it is not plain, and how its values are read."""

    role: Role
    reason: str = ""
    spelling: Spelling | None = None


def words_in(text: str) -> float:
    """Return how many words a text has. In a script with no spaces, two characters count as one."""
    return len(text.split()) + (
        0 if text.isascii() else len(re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]", text)) / 2
    )


def as_asked(cells: Cells, role: Role) -> Finding:
    """Return the finding for a column whose role the user gave."""
    if role in ("category", "ignore"):
        return Finding(role, "as you asked")
    sort = SPELLINGS.get(role, Numbers)
    spelling = sort.learn(cells) or sort()
    if cells.filled.any() and np.isnan(spelling.read(cells)).all():
        raise InputError(
            f"Column {cells.name!r} cannot be a {role}: it has {cells.column[cells.filled].iloc[0]!r}."
        )
    return Finding(role, "as you asked", spelling)


def infer_role(cells: Cells) -> Finding:
    """Return what a column's values show it to be."""
    dtype = cells.column.dtype
    declared = isinstance(dtype, pd.CategoricalDtype) and len(cells.values) <= max(len(cells.column) / 5, 5)
    worded = dtype.kind == "b" or declared or _are_codes(cells)
    if not worded and (found := _spelt_role(cells)):
        return found
    names = categories(cells)
    counts = pd.Series(names[names != ""]).value_counts()
    if not (filled := counts.sum()):
        return Finding("ignore", "empty")
    if len(counts) == 1 and filled == len(names):
        return Finding("ignore", "constant")
    wordy = np.average([words_in(name) for name in counts.index], weights=counts) >= 4
    if wordy and len(counts) > max(filled / 10, 5):
        return Finding("ignore", FREE_TEXT)
    if len(counts) > max(0.9 * filled, 3):
        return Finding("ignore", AN_ID)
    if len(counts) > max(filled / 2, 3) or counts.head(MAX_CATEGORIES).sum() < filled / 3:
        return Finding("ignore", f"too many values ({len(counts):,})")
    if counts.max() < SIZE:
        return Finding("ignore", f"no value has {SIZE} rows")
    return Finding("category")


def _spelt_role(cells: Cells) -> Finding | None:
    """Return the finding for a column of numbers or times with at least two values."""
    for role, sort in SPELLINGS.items():
        if (not cells.typed or (role == "date" and _may_be_dates(cells))) and (spelling := sort.learn(cells)):
            values = spelling.read(cells)
            return Finding(role, "", spelling) if np.nanmin(values) < np.nanmax(values) else None
    if not (spelling := Numbers.learn(cells)):
        return None
    numbers = spelling.read(cells)
    if np.isinf(numbers).any():
        return Finding("number", "", spelling)  # Its column refuses it, by row.
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers) or numbers.min() == numbers.max():
        return None
    if is_id(numbers, cells.name):
        return Finding("ignore", AN_ID)
    return Finding("amount" if is_skewed(numbers) else "number", "", spelling)


def _may_be_dates(cells: Cells) -> bool:
    """Say whether numbers are as long as 202401, which spares most columns a slow look."""
    numbers = Numbers().read(cells)
    return not ((numbers < 190_001) | (numbers > numbers.round()) | (numbers < numbers.round())).any()


def _are_codes(cells: Cells) -> bool:
    """Say whether leading zeros belong to the values, as in a postcode, and do not merely pad them."""
    if cells.typed or not any(re.fullmatch(r"0[0-9]+", text) for text in cells.texts):
        return False
    texts = [text for text, count in zip(cells.texts, cells.counts, strict=True) if count]
    padded = max(len(text) for text in texts if re.fullmatch(r"0[0-9]+", text))
    even = np.mean([len(text) == padded for text in texts]) > 0.9
    return bool(padded > 6 or (even and (padded > 3 or len(texts) <= (5, MAX_CATEGORIES)[padded == 3])))


def is_id(numbers: np.ndarray, name: str) -> bool:
    """Say whether whole numbers only name things. A column's name can tip the balance, and no more."""
    if (numbers % 1 != 0).any() or len(values := np.unique(numbers)) <= 10:
        return False
    span, repeats = values[-1] - values[0] + 1, len(numbers) - len(values)
    by_chance = len(numbers) - span * -np.expm1(-len(numbers) / span)  # Measurements would repeat so often.
    counting = not repeats and (np.diff(values) == 1).mean() >= 0.95
    if counting or (by_chance >= 10 and repeats <= by_chance / 10) or (np.diff(numbers) == 1).mean() >= 0.8:
        return True
    digits = len(f"{values[0]:.0f}") if len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}") else 0
    all_differ, rising = repeats <= len(numbers) / 50, (np.diff(numbers) > 0).all()
    if _ID_NAME.search(name) or name in ("column 1", "__index_level_0__"):
        drawn = _unevenness(numbers) < (1.6 / len(numbers) ** 0.5 if all_differ else 0.12)
        return bool(rising or digits >= 5 or (drawn and (all_differ or len(values) > max(0.9 * span, 20))))
    if all_differ and digits >= 15:  # As long as that, only a time in micro- or nanoseconds is a quantity.
        return not re.match(r"1\d{15}(\d{3})?$", f"{values[0]:.0f}") or span > values[0] / 2
    return bool((digits >= 5 and _CODE_NAME.search(name)) or (digits >= 7 and _PHONE_NAME.search(name)))


def _unevenness(numbers: np.ndarray) -> float:
    """Return the distance from an even spread, which IDs have and measurements seldom do."""
    shares = (np.sort(numbers) - numbers.min()) / np.ptp(numbers)
    return float(np.abs(shares - np.linspace(0, 1, len(numbers))).max())


def is_skewed(numbers: np.ndarray) -> bool:
    """Say whether the bulk of the values, not just a few strays, has a long right tail."""
    low, high = np.quantile(numbers, [0.02, 0.98])
    bulk = numbers[(numbers >= low) & (numbers <= high)]
    if low < 0 or len(np.unique(bulk)) <= 10:
        return False
    offsets = (bulk - bulk.mean()) / high
    return bool(np.mean(offsets**3) > offsets.std() ** 3 or bulk.mean() > 2 * np.median(bulk))
