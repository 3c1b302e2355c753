"""Whether clusters only restate one or two of many columns. The test is ours."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from deepclust.describing.measures import Measure
from deepclust.describing.profiles import MIN_STRENGTH, repeats
from deepclust.describing.traits import strengths

N_CANDIDATES = 5
MIN_ACCURACY = 0.97
LEAVES_PER_CLUSTER = 2


def restated_columns(measures: Sequence[Measure], labels: np.ndarray) -> list[str]:
    """Return the fewest columns, at most two, from which a small decision tree gives nearly every label.

    Real groups often show in any one of their numbers. So numbers count only if no other column sets any
    cluster apart. Categories always do, since each cluster is then a value that the user knew of.
    """
    count = labels.max() + 1
    sizes = np.bincount(labels[labels >= 0], minlength=count)
    if np.count_nonzero(sizes) < 2 or len(measures) < 2:
        return []
    by_cluster = np.array([strengths(each, labels, count) for each in measures])
    is_telling = (by_cluster >= MIN_STRENGTH + 1 / np.sqrt(sizes.clip(1))).any(axis=1)
    candidates = np.argsort(-(by_cluster @ sizes), kind="stable")[:N_CANDIDATES].tolist()
    for size in range(1, min(3, len(measures))):
        for positions in itertools.combinations(candidates, size):
            chosen = [measures[position] for position in positions]
            others = [
                measures[position]
                for position in np.flatnonzero(is_telling).tolist()
                if position not in positions
            ]
            are_categories = all(each.scale == "category" or each.is_flag for each in chosen)
            say_it_all = all(any(repeats(each, other) for each in chosen) for other in others)
            if (are_categories or say_it_all) and _give_the_labels(chosen, labels):
                return [each.name for each in chosen]
    return []


def _give_the_labels(measures: list[Measure], labels: np.ndarray) -> bool:
    """A large cluster must not hide small ones, so each is held to nearly the same bar."""
    from sklearn.tree import DecisionTreeClassifier

    features = np.hstack([_features(each) for each in measures])
    tree = DecisionTreeClassifier(max_leaf_nodes=LEAVES_PER_CLUSTER * len(np.unique(labels)), random_state=0)
    is_right = pd.Series(tree.fit(features, labels).predict(features) == labels)
    return bool(min(is_right.mean(), is_right.groupby(labels).mean().mean()) >= MIN_ACCURACY)


def _features(measure: Measure) -> np.ndarray:
    if measure.scale == "category":
        return pd.get_dummies(np.where(measure.is_rare, "", measure.words)).to_numpy(float)
    if measure.places is not None:
        return np.c_[measure.places.real, measure.places.imag % 360]
    return pd.Series(measure.values).rank().to_numpy()[:, None]
