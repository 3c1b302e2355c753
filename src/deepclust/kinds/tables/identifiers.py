"""Whether a column of whole numbers only names things. These rules are ours."""

import re

import numpy as np

from deepclust.io.cells.column import Cells
from deepclust.io.parts import MAX_EXACT_INTEGER

MIN_VALUES = 11
CONSECUTIVE_SHARE = 0.95
"""A count of rows may have this share of its steps at 1, where some rows were deleted."""
MIN_RESTARTED_VALUES, RESTARTED_SHARE = 61, 0.8
"""A count that starts again has its neighbouring values equally often. So do months, hours and minutes."""
CHANCE_REPEATS = 10
"""IDs repeat this many times less often than measurements would, where those would repeat this many times."""
DISTINCT_SHARE = 0.98
CODE_DIGITS, PHONE_DIGITS, KEY_DIGITS = 5, 7, 15
KOLMOGOROV_BAR, MAX_UNEVENNESS = 1.6, 0.12
"""Values are evenly spread if they pass Kolmogorov's test at about 1%, or with repeats, come this close."""

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key|nr|no)\.?$|^id[\W_]|^(row|index)$)|[a-z]I[dD]$")
_PREFIXED_ID_NAME = re.compile(r"(?i:\w[\W_]id)$|[a-z]I[dD]$")  # Such as customer_id, which measures nothing.
_INDEX_NAME = re.compile(r"(?i)unnamed: 0|column 1|__index_level_0__")
_CODE_NAME = re.compile(r"(?i)(^|[\W_])(zip|postcode|plz|code|number|account|sku|ean|isbn|ssn)$")
_PHONE_NAME = re.compile(r"(?i)phone|mobile|^tel\b")
_THINGS = "order|receipt|transaction|ticket|booking|session|product|item|article|stock|part|store|customer"
_NUMBERED_THING = re.compile(rf"(?i)(invoice|{_THINGS})[\W_]*(no|nr|num|number|code|id|#)\.?|invoice|sku")
_EPOCH_TIME = re.compile(r"1\d{15}(\d{3})?")  # Since 2001, in microseconds or nanoseconds.


def numbers_things(name: str) -> bool:
    """Say whether a column's name is that of a number given to invoices, products or the like."""
    return _NUMBERED_THING.fullmatch(name.strip()) is not None


def is_id(numbers: np.ndarray, cells: Cells) -> bool:
    """Say whether a column's numbers are IDs. Its name can tip the balance, and no more."""
    if (numbers % 1 != 0).any():
        return False
    values, counts = np.unique(numbers, return_counts=True)
    if values[0] >= MAX_EXACT_INTEGER and len(values) < DISTINCT_SHARE * len(cells.filled_texts):
        return True  # They differ in digits that no float holds.
    if len(values) < MIN_VALUES:
        return False
    if _is_count(values, counts) or _repeats_too_seldom(values, len(numbers)):
        return True
    lengths = {len(f"{value:.0f}") for value in (values[0], values[-1])}
    n_digits = lengths.pop() if len(lengths) == 1 else 0
    all_differ = len(values) >= DISTINCT_SHARE * len(numbers)
    if _INDEX_NAME.fullmatch(cells.name) and all_differ:
        return True
    if _ID_NAME.search(cells.name) or _INDEX_NAME.fullmatch(cells.name):
        is_unique_id = len(values) == len(numbers) and _PREFIXED_ID_NAME.search(cells.name) is not None
        return (
            is_unique_id
            or n_digits >= CODE_DIGITS
            or _is_evenly_spread(numbers, values, all_differ=all_differ)
        )
    if all_differ and n_digits >= KEY_DIGITS:
        is_time = _EPOCH_TIME.fullmatch(f"{values[0]:.0f}") and np.ptp(values) <= values[0] / 2
        return not is_time
    is_code = n_digits >= CODE_DIGITS and _CODE_NAME.search(cells.name)
    return bool(is_code or (n_digits >= PHONE_DIGITS and _PHONE_NAME.search(cells.name)))


def _is_count(values: np.ndarray, counts: np.ndarray) -> bool:
    """Say whether the values count rows: once, or several times over, as in files that were joined."""
    is_next = np.diff(values) == 1
    if counts.max() == 1:
        return bool(is_next.mean() >= CONSECUTIVE_SHARE)
    is_equally_often = np.diff(counts) == 0
    return bool(
        len(values) >= MIN_RESTARTED_VALUES and (is_next & is_equally_often).mean() >= RESTARTED_SHARE
    )


def _repeats_too_seldom(values: np.ndarray, n_rows: int) -> bool:
    """Compare with n draws from s values, of which n - s (1 - exp(-n / s)) are expected to be repeats."""
    span = values[-1] - values[0] + 1
    expected = n_rows + span * np.expm1(-n_rows / span)
    return bool(expected >= CHANCE_REPEATS and n_rows - len(values) <= expected / CHANCE_REPEATS)


def _is_evenly_spread(numbers: np.ndarray, values: np.ndarray, *, all_differ: bool) -> bool:
    """Say whether numbers are as good as uniform, which IDs are and measurements seldom are."""
    shares = (np.sort(numbers) - values[0]) / np.ptp(values)
    unevenness = np.abs(shares - np.linspace(0, 1, len(numbers))).max()
    if all_differ:
        return bool(unevenness < KOLMOGOROV_BAR / np.sqrt(len(numbers)))
    fills_its_range = len(values) > max(0.9 * (np.ptp(values) + 1), 20)
    return bool(unevenness < MAX_UNEVENNESS and fills_its_range)
