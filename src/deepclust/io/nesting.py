"""Records with objects inside them, as flat columns: {"address": {"city": ...}} gives address.city."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from deepclust.io.cells.words import column_key
from deepclust.io.decoding import valid_text

MAX_RARE_KEYS = 50
"""With more rare keys than this, the keys are data, such as the products in a basket, and not columns."""
RARE_SHARE, RARE_COUNT = 0.01, 5
"""A key is rare if under this share of the records have it, or under so many where that is a small share."""
OTHER_FIELDS = "other fields"
_PLAIN_TYPES = {str, int, float, bool, list, type(None)}

Record = Mapping[str, object]


def flattened(record: Record, prefix: str = "") -> dict[str, object]:
    """Return a record's values by their dotted names."""
    flat: dict[str, object] = {}
    for name, value in record.items():
        if type(value) in _PLAIN_TYPES and not prefix and type(name) is str and name.isascii():
            flat[name] = value  # The usual case, which is worth its own line in a file of millions.
        elif isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{name}.")
        else:
            flat[valid_text(f"{prefix}{name}")] = value
    return flat


class Keys:
    """Which keys flat records have, counted so that the order of the records makes no difference."""

    def __init__(self) -> None:
        self.n_records = 0
        self._counts = Counter[str]()
        self._filled: set[str] = set()
        self._last_places: dict[str, int] = {}

    def add(self, records: Sequence[Record]) -> None:
        """Take in some flat records."""
        self.n_records += len(records)
        for record in records:
            if not record.keys() <= self._filled:
                self._filled.update(name for name, value in record.items() if value is not None)
        for names, count in Counter(map(tuple, records)).items():
            for place, name in enumerate(names):
                self._counts[name] += count
                self._last_places[name] = max(place, self._last_places.get(name, 0))

    def columns(self, needed: Collection[str] = ()) -> dict[str, str]:
        """Return the column of each key, in the order of a record that has them all.

        A key is its own column, unless it is one of many rare ones and its `column_key` is not `needed`.
        Those share one column of text, which is named after their object. So the table grows with the
        content.
        """
        parents = {name[:end] for name in self._counts for end, mark in enumerate(name) if mark == "."}
        null_objects = parents - self._filled
        names = sorted(self._counts.keys() - null_objects, key=lambda name: (self._last_places[name], name))
        min_count = max(RARE_SHARE * self.n_records, min(RARE_COUNT, self.n_records / 10))
        rare = [name for name in names if self._counts[name] < min_count]
        columns = {name: name for name in names}
        if len(rare) <= MAX_RARE_KEYS:
            return columns
        object_counts = Counter[str]()
        for name in names:
            object_counts[_outermost(name)] += self._counts[name]
        for name in rare:
            if column_key(name) not in needed:
                is_common_object = object_counts[_outermost(name)] >= min_count
                columns[name] = _outermost(name) if is_common_object else OTHER_FIELDS
        return columns


def _outermost(name: str) -> str:
    return name.partition(".")[0]


def cells_by_column(records: Sequence[Record], columns: Mapping[str, str]) -> dict[str, list[object]]:
    """Return each column's cells, given each key's column. A key that a record lacks gives None."""
    shared = {column for name, column in columns.items() if column != name}
    cells = {column: [each.get(column) for each in records] for column in dict.fromkeys(columns.values())}
    if not shared:
        return cells
    for position, record in enumerate(records):
        fields: dict[str, dict[str, object]] = defaultdict(dict)
        for name, value in record.items():
            if value is not None and columns.get(name) in shared:
                fields[columns[name]][name] = value
        for column, own in fields.items():
            cells[column][position] = str(own)
    return cells
