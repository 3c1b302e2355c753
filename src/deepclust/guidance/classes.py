"""The classifier that a guided model keeps, and which of its classes become clusters."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from deepclust.geometry.partitions import renumbered, squared_distances
from deepclust.guidance.likeness import Likeness
from deepclust.guidance.pool import Pool
from deepclust.guidance.student import Student
from deepclust.guidance.teaching import Teaching
from deepclust.rows import MIN_SHARED

MIN_REMAINDER = 0.2
"""An unanswered cluster that is left with under this share of its rows is given up."""


@dataclass(frozen=True, kw_only=True)
class Classes:
    """A classifier, whose first classes are the named groups.

    Attributes
    ----------
    probabilities
        What it gives the pool's rows.
    clusters
        Each class's cluster, or -1 for one that is given up.
    names
        The clusters' names, for those that have one.
    """

    classifier: Student | Likeness
    probabilities: np.ndarray
    clusters: np.ndarray
    names: dict[int, str]


def fit_classes(
    teaching: Teaching, earlier_names: Mapping[int, str], min_size: float, most: int | None
) -> Classes:
    """Return the classes, as at most `most` clusters. An unanswered one needs `min_size` rows of the pool.

    An unanswered cluster keeps the name that it has among `earlier_names`. If that is a group's, it joins the
    group.
    """
    pool = teaching.pool
    classifier, origins = _fit_classifier(teaching)
    probabilities = classifier.predict_proba(pool.points, pool.clusters)
    labels = probabilities.argmax(axis=1)
    names = [earlier_names.get(origin) for origin in origins.tolist()]
    names[: len(teaching.names)] = teaching.names
    clusters = np.array([names.index(name) if name else own for own, name in enumerate(names)])

    is_unanswered = (origins >= 0) & (clusters == np.arange(len(clusters)))
    enough = np.maximum(MIN_REMAINDER * pool.sizes[origins], max(min_size, 1))
    clusters[is_unanswered & (np.bincount(labels, minlength=len(clusters)) < enough)] = -1
    while most and _count(clusters) > most and _count(clusters[is_unanswered]):
        clusters = _with_one_fewer(pool, labels, clusters, is_unanswered)
    clusters[clusters >= 0] = renumbered(clusters[clusters >= 0])
    named = {
        cluster: name for cluster, name in zip(clusters.tolist(), names, strict=True) if name and cluster >= 0
    }
    return Classes(classifier=classifier, probabilities=probabilities, clusters=clusters, names=named)


def _fit_classifier(teaching: Teaching) -> tuple[Student | Likeness, np.ndarray]:
    """Return the classifier, and for each of its classes the unanswered cluster that it is, or -1."""
    pool, examples = teaching.pool, teaching.examples
    has_one_group = examples.n_classes == len(teaching.names) == 1
    if has_one_group and MIN_SHARED <= len(examples.rows) <= len(pool) - MIN_SHARED:
        return Likeness().fit(pool, examples.rows), np.r_[-1, np.arange(pool.n_clusters)]
    lesson = teaching.lesson
    return Student().fit(pool, lesson), np.r_[np.full(examples.n_classes, -1), lesson.unanswered]


def _count(clusters: np.ndarray) -> int:
    return len(np.unique(clusters[clusters >= 0]))


def _with_one_fewer(
    pool: Pool, labels: np.ndarray, clusters: np.ndarray, is_unanswered: np.ndarray
) -> np.ndarray:
    """Merge the two nearest unanswered clusters, or give up the last one."""
    free = np.unique(clusters[is_unanswered & (clusters >= 0)])
    if len(free) == 1:
        return np.where(clusters == free[0], -1, clusters)
    gaps = squared_distances(np.array([pool.places[clusters[labels] == each].mean(axis=0) for each in free]))
    np.fill_diagonal(gaps, np.inf)
    kept, absorbed = free[list(np.unravel_index(gaps.argmin(), gaps.shape))]
    return np.where(clusters == absorbed, kept, clusters)
