"""What the user has said about some rows. Rows are named by their positions."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from deepclust.errors import InputError
from deepclust.io.decoding import valid_text
from deepclust.rows import from_tensor

Pair = tuple[int, int]
MAX_GROUPS, MAX_NAME_LENGTH = 1_000, 200


@dataclass(frozen=True)
class Knowledge:
    """Answers and pairs that do not contradict each other.

    A change returns a new one, or raises `InputError`.

    Attributes
    ----------
    answers
        The name of each answered row's group.
    together, apart
        Pairs of rows, the lower first.
    """

    n_rows: int
    answers: Mapping[int, str] = field(default_factory=dict)
    together: frozenset[Pair] = frozenset()
    apart: frozenset[Pair] = frozenset()

    @classmethod
    def of_column(cls, known: Any, n_rows: int) -> Self:
        """Return what a column says, which has a group or a blank for each row."""
        known = from_tensor(known)
        if np.ndim(known) != 1:
            raise InputError(
                "`known` takes one entry for each row: its group, or None where that is unknown."
            )
        column = pd.Series(known).astype(object).reset_index(drop=True)
        if len(column) != n_rows:
            raise InputError(f"`known` has {len(column):,} entries, and the data has {n_rows:,} rows.")
        codes, groups = pd.factorize(column)
        names = [*map(group_name, groups), None]
        answers = {row: name for row in np.flatnonzero(codes >= 0).tolist() if (name := names[codes[row]])}
        return cls(n_rows, answers)._checked()

    def __bool__(self) -> bool:
        return bool(self.answers or self.together or self.apart)

    def with_answers(self, answers: Mapping[int, Hashable]) -> Self:
        """Return it with these answers in the place of the rows' earlier ones. A blank withdraws one."""
        named = {**self.answers, **{self.row(row): group_name(group) for row, group in answers.items()}}
        return replace(self, answers={row: name for row, name in named.items() if name})._checked()

    def with_pair(self, first: int, second: int, *, together: bool) -> Self:
        """Return it with one more pair."""
        if together:
            return replace(self, together=self.together | {self._pair(first, second)})._checked()
        return replace(self, apart=self.apart | {self._pair(first, second)})._checked()

    def without_pair(self, first: int, second: int) -> Self:
        """Return it without whatever was said of these two rows as a pair."""
        pair = self._pair(first, second)
        if pair not in self.together | self.apart:
            raise InputError(f"Rows {pair[0]} and {pair[1]} were not given as a pair.")
        return replace(self, together=self.together - {pair}, apart=self.apart - {pair})

    def reordered(self, order: np.ndarray) -> Self:
        """Return the same of rows in another order, given their positions now."""
        moved = order.argsort().tolist()

        def pairs(old: frozenset[Pair]) -> frozenset[Pair]:
            return frozenset(self._pair(moved[first], moved[second]) for first, second in old)

        answers = {moved[row]: name for row, name in self.answers.items()}
        return replace(self, answers=answers, together=pairs(self.together), apart=pairs(self.apart))

    def row(self, position: object) -> int:
        """Return a row's position, refusing anything else."""
        is_whole = isinstance(position, int | np.integer) and not isinstance(position, bool)
        if not is_whole or not 0 <= position < self.n_rows:  # type: ignore[operator]
            raise InputError(
                f"There is no row {position!r}. Rows go by their position, 0 to {self.n_rows - 1:,}."
            )
        return int(position)  # type: ignore[call-overload]

    def _pair(self, first: int, second: int) -> Pair:
        low, high = sorted((self.row(first), self.row(second)))
        if low == high:
            raise InputError(f"A pair needs two rows, and this has row {low} twice.")
        return low, high

    @cached_property
    def chains(self) -> list[list[int]]:
        """The rows of all pairs, in sets that must each stay together."""
        joined = DisjointSet(sorted({row for pair in self.together | self.apart for row in pair}))
        for pair in self.together:
            joined.merge(*pair)
        return sorted(sorted(chain) for chain in joined.subsets())

    @cached_property
    def groups(self) -> dict[int, str]:
        """The group of each row that was answered, or that is together with one that was."""
        groups = dict(self.answers)
        for chain in self.chains:
            name = next((self.answers[row] for row in chain if row in self.answers), None)
            groups |= dict.fromkeys(chain, name) if name else {}
        return groups

    @property
    def rows(self) -> np.ndarray:
        """Every row of which something was said."""
        return np.array(sorted({*self.answers, *(row for chain in self.chains for row in chain)}), int)

    def _checked(self) -> Self:
        n_groups = len(set(self.answers.values()))
        if n_groups > MAX_GROUPS:
            raise InputError(f"{n_groups:,} groups are named, and the limit is {MAX_GROUPS:,}. Are they IDs?")
        for chain in self.chains:
            by_name = {self.answers[row]: row for row in chain if row in self.answers}
            if len(by_name) > 1:
                (name, row), (other_name, other), *_ = by_name.items()
                raise _contradiction(
                    f"rows {row} and {other} belong together, but are {name!r} and {other_name!r}"
                )
        chain_of = {row: number for number, chain in enumerate(self.chains) for row in chain}
        for first, second in sorted(self.apart):
            if chain_of[first] == chain_of[second]:
                raise _contradiction(f"rows {first} and {second} belong both together and apart")
            if first in self.groups and self.groups[first] == self.groups.get(second):
                raise _contradiction(
                    f"rows {first} and {second} belong apart, but both are {self.groups[first]!r}"
                )
        return self


def _contradiction(what: str) -> InputError:
    return InputError(
        f"That would be a contradiction: {what}. Nothing was changed. Withdraw one of them first."
    )


def group_name(group: object) -> str | None:
    """Return a group as the name of a cluster, or None for a blank.

    2.0 is "2", as a number or as text, because blanks make floats of a column of whole numbers.
    """
    if not pd.api.types.is_scalar(group):
        raise InputError(f"A group is a word or a number, and not {group!r}.")
    if pd.isna(group):
        return None
    name = re.sub(r"^(-?\d+)\.0$", r"\1", " ".join(valid_text(str(group)).split()))
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A group's name may have {MAX_NAME_LENGTH} characters, and one has {len(name):,}.")
    return name or None
