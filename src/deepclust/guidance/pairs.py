"""From pairs of rows to classes. How they are assigned is ours."""

import numpy as np

from deepclust.geometry.partitions import renumbered
from deepclust.guidance.knowledge import Pair
from deepclust.guidance.learning import Examples, learn
from deepclust.guidance.pool import Pool

SURE = 0.8
"""A pair of rows that are each this sure of their classes says something of those classes."""
UNLIKELY = 0.1
"""A chain that may only join classes that are less likely than this gets a class of its own."""


def with_pairs(
    pool: Pool, answers: Examples, chains: list[list[int]], together: list[Pair], apart: list[Pair]
) -> Examples:
    """Return the answers with a class for each of the unanswered `chains`. The answers keep their classes.

    A chain is a set of rows that must-link pairs join, and `apart` has the cannot-link pairs.
    Each chain takes the likeliest class that has no row which it must stay apart from. The surest go first,
    and the others are judged again with what those have taught.
    """
    lesson = learn(pool, answers)
    merged = _merged_classes(lesson.probabilities, answers.n_classes, together, apart)
    is_paired = np.isin(lesson.examples.rows, [row for chain in chains for row in chain])
    examples = Examples(lesson.examples.rows, merged[lesson.examples.classes], merged.max() + 1)
    examples = examples.at(~is_paired)
    cannot_link = {chain[0]: _rows_of_pairs_with(chain, apart) for chain in chains}

    waiting = chains
    n_at_once = 1
    while waiting:
        probabilities = learn(pool, examples).probabilities[:, : examples.n_classes]
        chances = {chain[0]: np.exp(np.log(probabilities[chain] + 1e-3).mean(axis=0)) for chain in waiting}
        settled = set(examples.rows.tolist())
        is_free = {chain[0]: settled.isdisjoint(cannot_link[chain[0]]) for chain in waiting}
        waiting = sorted(waiting, key=lambda chain: (is_free[chain[0]], -chances[chain[0]].max(initial=0)))
        for chain in waiting[:n_at_once]:
            barred = examples.classes[np.isin(examples.rows, cannot_link[chain[0]])]
            chosen = _likeliest(chances[chain[0]], barred, examples.n_classes)
            examples = examples.plus(np.array(chain), np.full(len(chain), chosen))
        waiting = waiting[n_at_once:]
        n_at_once = 1 + (len(chains) - len(waiting)) // 4
    return examples


def _rows_of_pairs_with(chain: list[int], pairs: list[Pair]) -> list[int]:
    """Return both rows of every pair that has a row of the chain."""
    members = set(chain)
    return [row for pair in pairs if not members.isdisjoint(pair) for row in pair]


def _likeliest(chances: np.ndarray, barred: np.ndarray, n_classes: int) -> int:
    allowed = np.where(np.isin(np.arange(len(chances)), barred), -1, chances)
    is_pushed_out = len(barred) and allowed.max(initial=-1) < UNLIKELY * chances.max(initial=1e-3)
    return n_classes if is_pushed_out or not len(chances) else int(allowed.argmax())


def _merged_classes(
    probabilities: np.ndarray, n_named: int, together: list[Pair], apart: list[Pair]
) -> np.ndarray:
    """Return each class's new number.

    Two are one if more pairs join them than part them, unless both are named.
    """
    classes = probabilities.argmax(axis=1)
    is_sure = probabilities.max(axis=1) >= SURE
    votes = np.zeros((probabilities.shape[1],) * 2, int)
    for pairs, vote in (([pair for pair in together if is_sure[list(pair)].all()], 1), (apart, -1)):
        for first, second in pairs:
            votes[classes[first], classes[second]] += vote
    votes = np.triu(votes + votes.T, 1)

    numbers = np.arange(len(votes))
    for first, second in sorted(np.argwhere(votes > 0).tolist(), key=lambda pair: -votes[tuple(pair)]):
        low, high = sorted(numbers[[first, second]])
        between = (votes + votes.T)[np.ix_(numbers == low, numbers == high)].sum()
        if high >= n_named and between > 0:
            numbers[numbers == high] = low
    return renumbered(numbers)
