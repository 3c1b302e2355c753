"""How often guidance is right, judged by leaving answers out."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from deepclust.guidance.learning import Examples, Lesson, learn
from deepclust.guidance.pool import Pool

N_FOLDS = 10
PRIOR_CURVE, PRIOR_WEIGHT = np.array([-1.0, 1.3]), 1.0
"""The curve that few answers leave in place. It is the one that fits the benchmark's tables."""
SUSPECT_CHANCE, RIVAL_CHANCE = 0.1, 0.7
"""An answer looks mistaken if the others give its group under the first, and one other group over
the second.
"""
MIN_PEERS = 2
"""The other group must have so many answers, and the row's own group one more than itself."""


@dataclass(frozen=True)
class HeldOut:
    """The answers, and for each what was learned of its row without it.

    Attributes
    ----------
    chances
        (answers, groups). What is left of 1 went to clusters with no answer.
    """

    answers: Examples
    chances: np.ndarray

    def accuracy(self, lesson: Lesson) -> float:
        """Return the expected share of the other rows in answered groups that are in the right one.

        The questions were the hardest rows, so their own share would be too low. They only calibrate the
        stated chances (Platt 1999), which are then averaged over all rows.
        """
        is_judged = self.chances.max(axis=1) > 1 - self.chances.sum(axis=1)
        stated = _features(self.chances[is_judged])
        signs = np.where(self.chances.argmax(axis=1) == self.answers.classes, 1, -1)[is_judged]

        def loss(curve: np.ndarray) -> float:
            return (
                -log_expit(signs * (stated @ curve)).sum()
                + PRIOR_WEIGHT * np.square(curve - PRIOR_CURVE).sum()
            )

        others = np.delete(lesson.probabilities, self.answers.rows, axis=0)
        others = others[others.argmax(axis=1) < self.answers.n_classes]
        if not len(others):
            return 1.0
        return float(expit(_features(others) @ minimize(loss, PRIOR_CURVE).x).mean())

    def suspects(self) -> dict[int, int]:
        """Return the rows whose answers look mistaken, the worst first, each with the likelier group."""
        own = self.chances[np.arange(len(self.chances)), self.answers.classes]
        rivals = self.chances.argmax(axis=1)
        sizes = np.bincount(self.answers.classes, minlength=self.answers.n_classes)
        has_peers = (sizes[self.answers.classes] >= MIN_PEERS) & (sizes[rivals] >= MIN_PEERS)
        is_suspect = has_peers & (own < SUSPECT_CHANCE) & (self.chances.max(axis=1) > RIVAL_CHANCE)
        worst_first = [each for each in own.argsort(kind="stable") if is_suspect[each]]
        return {int(self.answers.rows[each]): int(rivals[each]) for each in worst_first}


def hold_out(pool: Pool, answers: Examples) -> HeldOut:
    """Learn again without each tenth of the answers. Each group's answers are dealt out among the tenths."""
    folds = answers.classes.argsort(kind="stable").argsort() % N_FOLDS
    chances = np.zeros((len(answers.rows), answers.n_classes))
    for fold in np.unique(folds):
        lesson = learn(pool, answers.at(folds != fold))
        chances[folds == fold] = lesson.probabilities[answers.rows[folds == fold], : answers.n_classes]
    return HeldOut(answers, chances)


def _features(chances: np.ndarray) -> np.ndarray:
    """Return 1, and the log-odds of each row's likeliest class against its next."""
    second, first = np.sort(chances, axis=1)[:, -2:].T + 0.01
    return np.c_[np.ones(len(chances)), np.log(first / second)]
