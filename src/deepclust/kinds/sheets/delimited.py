"""Text that is split by commas, semicolons, tabs, bars or spaces."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from deepclust.errors import InputError
from deepclust.kinds.cells.numbers import take_apart
from deepclust.kinds.decoding import open_text
from deepclust.kinds.sheets.grid import Grid

SEPARATORS = ",;\t|"
LOOK_AHEAD, BLOCK, LONGEST_CELL = 200, 4_000_000, 20_000_000


@dataclass(frozen=True)
class Dialect:
    """What splits a line, and into how many fields most lines split. A space stands for any run of them."""

    separator: str
    width: int = 1

    def split(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """Yield each record's fields, minding quotes."""
        if self.separator == " ":
            lines = (line.strip(" \n").replace("\t", " ") + "\n" for line in lines)
        padded = self.separator != "\t"
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=padded, strict=strict)

    def literally(self, line: str) -> list[str]:
        """Return a line's fields, where a quote that has no partner is a slip."""
        fields = [field.strip() for field in line.split(self.separator.strip(" ") or None)]
        return [f.strip('"') if f.count('"') == 1 or re.fullmatch('"[^"]*"', f) else f for f in fields]


def find_dialect(lines: list[str]) -> Dialect:
    """Return the dialect that splits the most lines into the same number of fields."""
    lines = [line for line in lines if line.strip()]
    if lines and (stated := re.fullmatch(r"(?i)sep=(.)\n", lines[0])):
        return _ranked(lines[1:], stated[1])[-1]
    if (
        len(lines) > 1
        and "," not in lines[0]
        and all(re.fullmatch(r"-?[\d.]+(,\d+)?\s*", x) for x in lines[1:])
    ):
        return Dialect(";")  # One column, with decimal commas.
    best = max((_ranked(lines, each) for each in SEPARATORS), key=lambda ranks: ranks[:-1])
    spaced = _ranked(lines, " ")
    return (spaced if spaced[0] > max(best[0], 0.9) and _is_spaced(lines, spaced[-1]) else best)[-1]


def _is_spaced(lines: list[str], dialect: Dialect) -> bool:
    """Say whether the spaces part columns, and not the words of one, as in "61.2 kg" or "Store 7"."""
    header, *rows = dialect.split(lines[:30])
    columns = list(zip(*rows, strict=False))
    numeric = [
        all(re.fullmatch(r"[-+]?[\d.,]+(e.*)?|NA|(?i:nan)", cell) for cell in each) for each in columns
    ]
    named = len(header) == dialect.width or (len(header) == dialect.width - 1 and '"' in lines[0])
    constant = sum(len(set(each)) == 1 for each, n in zip(columns, numeric, strict=True) if not n)
    return any(numeric) and (named or sum(numeric) > 1) and 2 * constant < len(columns)


def _ranked(lines: list[str], separator: str) -> tuple[float, bool, int, Dialect]:
    readings = (list(Dialect(separator).split(lines)), [Dialect(separator).literally(each) for each in lines])
    # An unclosed quote leaves few records, and then the lines as they stand say more.
    rows = readings[len(readings[0]) < min(3, len(lines))]
    [(width, count)] = Counter(map(len, rows)).most_common(1) or [(1, 0)]
    # Decimal commas can split lines evenly too, so on a tie another separator wins.
    share = count / len(rows) if width > 1 else 0
    return share, (separator != ",") == bool(share), width, Dialect(separator, width)


def read_delimited(path: Path) -> tuple[Dialect, Iterator[Grid]]:
    """Return a file's dialect, and its cells in blocks."""
    csv.field_size_limit(LONGEST_CELL)
    with open_text(path) as file:
        head = list(itertools.islice(file, LOOK_AHEAD))
    while len(head) > 20 and sum(map(len, head)) > BLOCK:
        del head[len(head) // 2 :]
    if not "".join(head).strip():
        raise InputError(f"{path.name} is empty.")
    dialect = find_dialect(head)
    return dialect, _blocks(path, dialect)


def _blocks(path: Path, dialect: Dialect) -> Iterator[Grid]:
    with open_text(path) as file:
        waiting = deque[str]()
        reader = _Records(waiting, file, dialect, path.name)
        while lines := [*waiting, *file.readlines(BLOCK), *itertools.islice(file, LOOK_AHEAD)]:
            ahead = list(itertools.islice(file, LOOK_AHEAD))
            if len(ahead) < LOOK_AHEAD:  # A footer is known by the rows above it, so they share a block.
                lines, ahead = lines + ahead, []
            waiting.clear()
            waiting.extend(ahead)
            if any("\0" in line for line in lines):
                raise InputError(f"{path.name} holds a NUL byte, so it is damaged or not text.")
            if dialect.separator == " " or any('"' in line for line in lines):
                waiting.extendleft(reversed(lines))
                yield Grid.of(*zip(*reader.records(len(lines)), strict=True))
            else:  # With no quotes to mind, Arrow splits many times faster.
                rows = pc.split_pattern(pa.array(lines, pa.large_string()), dialect.separator)
                yield Grid.of(rows, range(reader.line + 1, reader.line + 1 + len(lines)))
                reader.line += len(lines)


class _Records:
    """Reads quoted records, and sees to it that a stray quote swallows no rows."""

    def __init__(self, waiting: deque[str], file: IO[str], dialect: Dialect, name: str) -> None:
        self.waiting, self.file, self.dialect, self.name, self.line = waiting, file, dialect, name, 0

    def _lines(self, taken: list[str]) -> Iterator[str]:
        while line := self.waiting.popleft() if self.waiting else self.file.readline():
            taken.append(line)
            yield line

    def records(self, count: int) -> Iterator[tuple[list[str], int]]:
        """Yield the fields and the first line of each record that starts within the next `count` lines."""
        end = self.line + count
        while self.line < end:
            taken: list[str] = []
            try:
                fields = next(self.dialect.split(self._lines(taken), strict=True))
            except csv.Error:
                fields = None
            if fields is None or (len(taken) > 1 and self._are_rows(taken)):
                self.waiting.extendleft(reversed(taken[1:]))
                fields, taken = self._alone(taken[0]), taken[:1]
            yield fields, self.line + 1
            self.line += len(taken)

    def _are_rows(self, lines: list[str]) -> bool:
        """Say whether the lines of one record are each a whole row, and not the lines of a text."""
        rows = [self.dialect.literally(line) for line in lines if line.strip()]
        if len(rows) < 2 or any(len(row) != self.dialect.width for row in rows):
            return False
        first, *others = {tuple(take_apart(field) is not None for field in row) for row in rows}
        prose = any(f"{self.dialect.separator} " in line for line in lines)
        return (any(first) and not others) or (len(rows) > 3 and self.dialect.width > 2 and not prose)

    def _alone(self, line: str) -> list[str]:
        for fields in (self.dialect.literally(line), next(self.dialect.split([line]))):
            if len(fields) == self.dialect.width or self.dialect.separator not in line:
                return fields
        raise InputError(f"{self.name} is malformed: line {self.line + 1} has a quote that is not closed.")
