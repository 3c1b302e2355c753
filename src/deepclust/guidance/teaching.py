"""One state of the user's knowledge, and all that follows from it for a pool of rows."""

from functools import cached_property

import numpy as np

from deepclust.geometry.partitions import members_of
from deepclust.guidance.checking import HeldOut, hold_out
from deepclust.guidance.knowledge import Knowledge, Pair
from deepclust.guidance.learning import Examples, Lesson, learn
from deepclust.guidance.pairs import with_pairs
from deepclust.guidance.pool import Pool
from deepclust.rows import evenly

MAX_EXAMPLES = 1_000
"""The time of the kernel regression grows with the cube of the examples."""


class Teaching:
    """Each result is worked out once, when first asked for.

    Attributes
    ----------
    names
        The groups, which are the first classes.
    """

    def __init__(self, pool: Pool, knowledge: Knowledge) -> None:
        self.pool = pool
        self.knowledge = knowledge
        self.names = sorted(set(knowledge.groups.values()))
        self._place_of = dict(zip(pool.rows.tolist(), range(len(pool)), strict=True))
        self._class_of = {name: number for number, name in enumerate(self.names)}

    @cached_property
    def answers(self) -> Examples:
        """The rows of the pool whose groups are named, at most `MAX_EXAMPLES` of them."""
        named = sorted(
            (self._place_of[row], name)
            for row, name in self.knowledge.groups.items()
            if row in self._place_of
        )
        rows = np.array([row for row, _ in named], int)
        classes = np.array([self._class_of[name] for _, name in named], int)
        return Examples(rows, classes, len(self.names)).at(from_every_class(classes, MAX_EXAMPLES))

    @cached_property
    def examples(self) -> Examples:
        """The answers, and the rows of pairs with the classes that suit them."""
        unnamed = [chain for chain in self.knowledge.chains if chain[0] not in self.knowledge.groups]
        if not unnamed:
            return self.answers
        chains = [[self._place_of[row] for row in chain] for chain in unnamed]
        together, apart = (self._in_pool(pairs) for pairs in (self.knowledge.together, self.knowledge.apart))
        return with_pairs(self.pool, self.answers, chains, together, apart)

    def _in_pool(self, pairs: frozenset[Pair]) -> list[Pair]:
        return [(self._place_of[first], self._place_of[second]) for first, second in sorted(pairs)]

    @cached_property
    def lesson(self) -> Lesson:
        """What the examples teach."""
        return learn(self.pool, self.examples)

    @cached_property
    def held_out(self) -> HeldOut:
        """How each answer fares when it is left out."""
        return hold_out(self.pool, self.answers)

    @property
    def suspects(self) -> dict[int, str]:
        """The rows whose answers look mistaken, the worst first, each with a likelier group."""
        found = self.held_out.suspects() if len(self.names) > 1 else {}
        rows = {int(self.pool.rows[row]): self.names[group] for row, group in found.items()}
        return {row: name for row, name in rows.items() if row in self.knowledge.answers}

    @property
    def known_classes(self) -> np.ndarray:
        """For every row, the class that it must have, or -1."""
        classes = np.full(self.knowledge.n_rows, -1)
        rows = self.pool.rows[self.examples.rows]
        is_said = np.isin(rows, self.knowledge.rows)  # The others only stand in for a cluster.
        classes[rows[is_said]] = self.examples.classes[is_said]
        classes[list(self.knowledge.groups)] = [
            self._class_of[name] for name in self.knowledge.groups.values()
        ]
        return classes


def from_every_class(classes: np.ndarray, size: int) -> np.ndarray:
    """Return `size` positions, in order.

    Each class has its share of them, and a small one has all its own.
    """
    if len(classes) <= size:
        return np.arange(len(classes))
    members = members_of(classes)
    least = max(size // (2 * len(members)), 1)
    quotas = (max(size * len(rows) // len(classes), least) for rows in members)
    return np.sort(
        np.concatenate([rows[evenly(len(rows), quota)] for rows, quota in zip(members, quotas, strict=True)])
    )
