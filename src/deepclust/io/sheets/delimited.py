"""Text that is split by commas, semicolons, tabs, bars or spaces."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepclust.errors import InputError
from deepclust.io.cells import numbers
from deepclust.io.decoding import open_text
from deepclust.io.sheets.grid import Grid

SEPARATORS = ",;\t|"
HEAD_LINES, MIN_HEAD_LINES, HEAD_CHARACTERS = 200, 20, 4_000_000
"""The dialect and the header are found in the first lines, or in fewer if those are very long."""
BLOCK_CHARACTERS = 4_000_000
MAX_CELL_CHARACTERS = 20_000_000
MIN_EVEN_SHARE = 0.9
"""Spaces part columns only if they split this share of the lines into the same number of fields."""


@dataclass(frozen=True)
class Dialect:
    """What splits a line, and into how many fields most lines split. A space stands for any run of them."""

    separator: str
    width: int = 1

    def split(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """Yield each record's fields, minding quotes."""
        if self.separator == " ":
            lines = (line.strip(" \n").replace("\t", " ") + "\n" for line in lines)
        csv.field_size_limit(MAX_CELL_CHARACTERS)  # The module has only this one setting, for all readers.
        may_be_padded = self.separator != "\t"
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=may_be_padded, strict=strict)

    def split_plain(self, lines: list[str]) -> pa.Array | None:
        """Return each line's fields, many times faster than `split`, or None if only `split` can read them.

        A quoted field is read here if it holds no separator, quote or line break, as most from R or Arrow do.
        """
        if self.separator == " ":
            return None
        texts = pa.array([None if line == "\n" else line for line in lines], pa.large_string())
        if any('"' in line for line in lines):
            content = f'[^"{self.separator}]*'
            field = f'(?:"{content}"|{content})'
            plain_line = rf"^{field}(?:[{self.separator}]{field})*\n?$"
            if not pc.all(pc.match_substring_regex(texts, plain_line)).as_py():
                return None
            texts = pc.replace_substring(texts, '"', "")
        return pc.split_pattern(texts, self.separator)

    def split_literally(self, line: str) -> list[str]:
        """Return a line's fields, taking a quote that has no partner for a slip."""
        fields = (field.strip() for field in line.split(None if self.separator == " " else self.separator))
        return [
            field.strip('"') if field.count('"') == 1 or re.fullmatch('"[^"]*"', field) else field
            for field in fields
        ]


class _Candidate(NamedTuple):
    """A separator, with what ranks it first."""

    even_share: float
    wins_tie: bool
    width: int
    separator: str

    @property
    def dialect(self) -> Dialect:
        return Dialect(self.separator, self.width)


def find_dialect(lines: list[str]) -> Dialect:
    """Return the dialect that splits the most lines into the same number of fields."""
    lines = [line for line in lines if line.strip()]
    stated = re.fullmatch(r"(?i)sep=(.)\n", lines[0]) if lines else None
    if stated:
        return _candidate(lines[1:], stated[1]).dialect
    if _is_one_column_of_numbers(lines):
        return Dialect(";")  # Its commas are decimal marks.
    best = max((_candidate(lines, separator) for separator in SEPARATORS), key=lambda each: each[:-1])
    spaced = _candidate(lines, " ")
    if spaced.even_share > max(best.even_share, MIN_EVEN_SHARE) and _is_spaced(lines, spaced.dialect):
        return spaced.dialect
    return best.dialect


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    if len(lines) < 2 or "," in lines[0]:
        return False
    return all(re.fullmatch(r"-?[\d.]+(,\d+)?\s*", line) for line in lines[1:])


def _candidate(lines: list[str], separator: str) -> _Candidate:
    dialect = Dialect(separator)
    rows = list(dialect.split(lines))
    if len(rows) < min(3, len(lines)):  # An unclosed quote has swallowed the lines.
        rows = [dialect.split_literally(line) for line in lines]
    [(width, count)] = Counter(map(len, rows)).most_common(1) or [(1, 0)]
    if width <= 1:
        return _Candidate(0, separator == ",", width, separator)
    # Decimal commas can split lines evenly too, so on a tie another separator wins.
    return _Candidate(count / len(rows), separator != ",", width, separator)


def _is_spaced(lines: list[str], dialect: Dialect) -> bool:
    """Say whether the spaces part columns, and not the words of one, as in "61.2 kg" or "Store 7"."""
    header, *rows = dialect.split(lines[:30])
    columns = list(zip(*rows, strict=False))
    number = re.compile(r"[-+]?[\d.,]+(e.*)?|NA|(?i:nan)")
    worded = [column for column in columns if not all(map(number.fullmatch, column))]
    n_numeric = len(columns) - len(worded)
    n_constant = sum(len(set(column)) == 1 for column in worded)
    names_rows_as_r_does = len(header) == dialect.width - 1 and '"' in lines[0]
    has_header = len(header) == dialect.width or names_rows_as_r_does
    return n_numeric >= (1 if has_header else 2) and 2 * n_constant < len(columns)


def read_dialect(path: Path) -> Dialect:
    """Return a file's dialect."""
    with open_text(path) as file:
        head = list(itertools.islice(file, HEAD_LINES))
    while len(head) > MIN_HEAD_LINES and sum(map(len, head)) > HEAD_CHARACTERS:
        del head[len(head) // 2 :]
    if not "".join(head).strip():
        raise InputError(f"{path.name} is empty.")
    return find_dialect(head)


def read_grids(path: Path, dialect: Dialect) -> Iterator[Grid]:
    """Yield a file's cells in blocks. The first is of the same lines whatever the size of the others."""
    with open_text(path) as file:
        reader = _GridReader(file, dialect, path.name)
        lines = list(itertools.islice(file, HEAD_LINES))
        while lines:
            yield reader.grid(lines)
            lines = [*reader.unread(), *file.readlines(BLOCK_CHARACTERS)]


class _GridReader:
    """Splits lines into records, and sees to it that a stray quote swallows no rows."""

    def __init__(self, file: IO[str], dialect: Dialect, name: str) -> None:
        self.file = file
        self.dialect = dialect
        self.name = name
        self.lines_done = 0
        self.waiting = deque[str]()

    def unread(self) -> list[str]:
        """Return the lines that were taken from the file in search of a closing quote, and put back."""
        lines = list(self.waiting)
        self.waiting.clear()
        return lines

    def grid(self, lines: list[str]) -> Grid:
        """Return the records that start on these lines, which are the file's next."""
        if any("\0" in line for line in lines):
            raise InputError(f"{self.name} holds a NUL byte, so it is damaged or not text.")
        rows = self._one_record_a_line(lines)
        if rows is None:
            self.waiting.extend(lines)
            fields, starts = zip(*self._records(len(lines)), strict=True)
            return Grid.of(fields, starts)
        first = self.lines_done + 1
        self.lines_done += len(lines)
        return Grid.of(rows, range(first, first + len(lines)))

    def _one_record_a_line(self, lines: list[str]) -> pa.Array | list[list[str]] | None:
        """Return each line's fields, or None if some record is broken or has several lines."""
        rows = self.dialect.split_plain(lines)
        if rows is not None:
            return rows
        try:
            records = list(self.dialect.split(lines, strict=True))
        except csv.Error:
            return None
        return records if len(records) == len(lines) else None

    def _records(self, n_lines: int) -> Iterator[tuple[list[str], int]]:
        """Yield the fields and the first line of each record that starts within the next `n_lines`."""
        end = self.lines_done + n_lines
        while self.lines_done < end:
            taken: list[str] = []
            try:
                fields = next(self.dialect.split(self._next_lines(taken), strict=True))
            except csv.Error:
                fields = None
            if fields is None or (len(taken) > 1 and self._are_whole_rows(taken)):
                self.waiting.extendleft(reversed(taken[1:]))
                del taken[1:]
                fields = self._split_alone(taken[0])
            yield fields, self.lines_done + 1
            self.lines_done += len(taken)

    def _next_lines(self, taken: list[str]) -> Iterator[str]:
        """Yield lines for as long as they are asked for, and add each to `taken`."""
        while line := self.waiting.popleft() if self.waiting else self.file.readline():
            taken.append(line)
            yield line

    def _are_whole_rows(self, lines: list[str]) -> bool:
        """Say whether the lines of one record are each a row, between two stray quotes, and not one text."""
        rows = [self.dialect.split_literally(line) for line in lines if line.strip()]
        if len(rows) < 2 or any(len(row) != self.dialect.width for row in rows):
            return False
        numeric_places = {tuple(numbers.parse(field) is not None for field in row) for row in rows}
        if len(numeric_places) == 1 and any(numeric_places.pop()):
            return True
        is_prose = any(f"{self.dialect.separator} " in line for line in lines)
        return len(rows) > 3 and self.dialect.width > 2 and not is_prose

    def _split_alone(self, line: str) -> list[str]:
        for fields in (self.dialect.split_literally(line), next(self.dialect.split([line]))):
            if len(fields) == self.dialect.width or self.dialect.separator not in line:
                return fields
        raise InputError(
            f"{self.name} is malformed: line {self.lines_done + 1} has a quote that is not closed."
        )
