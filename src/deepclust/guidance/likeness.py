"""The rows that are like those of the one group that is known. Every other row keeps its unaided cluster.

This is learning from positive and unlabelled rows. The threshold is that of Lee and Liu (2003).
"""

import warnings
from typing import Self

import numpy as np
from scipy.special import bdtrc, expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from deepclust.guidance.pool import Pool
from deepclust.settings import Settings

MAX_COLUMNS, SQUARED_SCORES = 100, 10
MAX_STANDARD_SCORE = 6
STRENGTHS = (0.03, 0.3, 3)
"""The inverse penalties that are tried."""
N_FOLDS = 5
MIN_LIFT, MAX_CHANCE = 1.2, 0.01
"""Known rows must be so many times as common among the rows taken as among all, and that beyond chance."""
WHOLE_CLUSTER = 0.75
"""A cluster of which this share is like the known rows is all theirs."""
SELF_TRAINING_ROUNDS = 2


class Likeness(Settings):
    """A logistic regression on the columns, their squares and the unaided clusters.

    Class 0 is the known group, and class c + 1 is what is left of unaided cluster c.
    """

    def fit(self, pool: Pool, known: np.ndarray) -> Self:
        """Learn from these rows of the pool. If nothing sets them apart, no other row is taken."""
        self.projection_ = pool.projection
        self.n_clusters_ = pool.n_clusters
        self.on_columns_ = pool.projection.are_columns and pool.points.shape[1] <= MAX_COLUMNS
        terms = self._terms(pool.points, pool.clusters)
        self.mean_ = terms.mean(axis=0)
        self.deviation_ = terms.std(axis=0) + 1e-3 * terms.std(axis=0).mean() + 1e-30
        features = self._features(pool.points, pool.clusters)
        is_known = np.isin(np.arange(len(pool)), known)

        tried = {strength: _held_out_scores(features, is_known, strength) for strength in STRENGTHS}
        strength = max(tried, key=lambda each: _best_threshold(tried[each], is_known)[1])
        threshold, _ = _best_threshold(tried[strength], is_known)
        is_taken = tried[strength] >= threshold
        self.slopes_ = np.zeros(features.shape[1])
        self.offset_ = -np.inf
        self.whole_clusters_ = np.zeros(0, int)
        if not _is_beyond_chance(is_taken, is_known):
            return self

        # The rows that were taken join the known ones, which moves the boundary into the gap around them all.
        for _ in range(SELF_TRAINING_ROUNDS):
            is_taken |= is_known
            if is_taken.all():
                break
            regression = _regression(features, is_taken, strength, balanced=False)
            self.slopes_, self.offset_ = regression.coef_[0], float(regression.intercept_[0])
            is_taken = regression.decision_function(features) > 0
        taken_shares = np.bincount(pool.clusters + 1, is_taken, pool.n_clusters + 1)[1:] / pool.sizes
        self.whole_clusters_ = np.flatnonzero(taken_shares >= WHOLE_CLUSTER)
        return self

    def predict_proba(self, points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """Return the (rows, classes) probabilities of rows with these unaided clusters."""
        chances = expit(self._features(points, clusters) @ self.slopes_ + self.offset_)
        is_taken_whole = np.isin(clusters, self.whole_clusters_)
        chances = np.where(is_taken_whole, (1 + chances) / 2 + 1e-6, chances)[:, None]
        is_own_cluster = clusters[:, None] == np.arange(self.n_clusters_)
        return np.hstack([chances, (1 - chances).clip(0) * is_own_cluster])

    def _terms(self, points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        linear = points - self.projection_.mean_ if self.on_columns_ else self.projection_.scores(points)
        squares = np.square(linear if self.on_columns_ else linear[:, :SQUARED_SCORES])
        return np.hstack([linear, squares, clusters[:, None] == np.arange(self.n_clusters_)])

    def _features(self, points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        standard = (self._terms(points, clusters) - self.mean_) / self.deviation_
        return standard.clip(-MAX_STANDARD_SCORE, MAX_STANDARD_SCORE)


def _regression(
    features: np.ndarray, is_in: np.ndarray, strength: float, *, balanced: bool
) -> LogisticRegression:
    """Return the fitted regression. Balanced, the other rows together weigh what the rows in the group do."""
    weights = np.where(is_in, 1, is_in.sum() / (~is_in).sum()) if balanced else None
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return LogisticRegression(C=strength).fit(features, is_in, weights)


def _held_out_scores(features: np.ndarray, is_known: np.ndarray, strength: float) -> np.ndarray:
    """Return each row's score from a regression that did not see it."""
    folds = is_known.argsort(kind="stable").argsort() % N_FOLDS
    scores = np.zeros(len(features))
    for fold in range(N_FOLDS):
        regression = _regression(features[folds != fold], is_known[folds != fold], strength, balanced=True)
        scores[folds == fold] = regression.decision_function(features[folds == fold])
    return scores


def _best_threshold(scores: np.ndarray, is_known: np.ndarray) -> tuple[float, float]:
    """Return the threshold with the highest recall² / (share of the rows taken), and that value.

    It is in proportion to precision times recall, and needs no row that is known to be outside the group.
    """
    thresholds = np.sort(scores[is_known])[::-1]
    recalls = np.arange(1, len(thresholds) + 1) / len(thresholds)
    n_taken = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    merits = np.where(recalls >= 0.5, recalls**2 * len(scores) / n_taken, 0)
    return float(thresholds[merits.argmax()]), float(merits.max())


def _is_beyond_chance(is_taken: np.ndarray, is_known: np.ndarray) -> bool:
    share = is_taken[~is_known].mean()
    chance = bdtrc(is_taken[is_known].sum() - 1, is_known.sum(), share)
    return bool(is_taken[is_known].mean() >= MIN_LIFT * share and chance < MAX_CHANCE)
