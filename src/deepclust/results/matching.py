"""Which of an old model's clusters each new one is, and what became of the rest."""

from functools import cached_property

import numpy as np

from deepclust.describing.drift import Drift
from deepclust.engine.numbering import Change, sizes_of
from deepclust.geometry.partitions import best_matching
from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.results.drift import drift_of
from deepclust.rows import Rows

MIN_MATCH = 0.2
"""The share of a new cluster that must be an old one's, for it to take that one's number."""
MIN_PIECE = 0.7
"""The share of a new cluster that must be an old one's, for it to count as split off from that one."""
MIN_REMAINDER = 0.25
"""An old cluster is gone if it has kept less than this part of its share of the rows."""
ALL_MOVED = 0.8
"""Where this share of all rows are outliers, being one tells no cluster from another."""
NOVEL_SHARE = 0.25
"""A new cluster whose share of outliers is this much above an old one's is no piece of it."""
SURE_MEMBERSHIP = 0.95
OUTLIER_WEIGHT, NEAR_OUTLIER_WEIGHT = 0.1, 0.3
"""What an outlier's old label counts for, and what it does if one cluster is surely the nearest."""


def inherited(overlaps: np.ndarray, sizes: np.ndarray, numbers: np.ndarray, first_free: int) -> np.ndarray:
    """Return each new cluster's number: that of the old part which it matches, or else the next free one.

    The matching is one to one, and maximises the sum of overlap times purity.
    """
    purity = overlaps / np.maximum(sizes, 1)[:, None]
    gains = np.where(purity >= MIN_MATCH, overlaps * purity, 0)
    found = np.full(len(sizes), -1)
    for cluster, part in enumerate(best_matching(gains)):
        if part >= 0 and gains[cluster, part]:
            found[cluster] = numbers[part]
    is_new = found < 0
    found[is_new] = first_free + np.arange(is_new.sum())
    return found


class ClusterMatcher:
    """Matches a new model's clusters to an old one's, by what the old one makes of the new rows.

    Attributes
    ----------
    forward, labels
        The rows on their way through the old model, and their labels.
    is_unknown
        True for each row that is unlike those that the old model knows.
    """

    def __init__(self, old: DeepClustering, rows: Rows) -> None:
        self.old = old
        self.rows = rows
        self.numbering = old.stages_.numbering
        self.forward = old.forward(rows)
        self.labels = self.forward.labels
        self._outliers = self.forward.assignment().outliers
        outliers_tell = self._outliers.mean() < ALL_MOVED
        self.is_unknown = (self._outliers & outliers_tell) | (self.labels < 0)

    @cached_property
    def drift(self) -> Drift:
        """How the rows differ from those that the old model was fitted on."""
        sizes = sizes_of(self.labels, self.numbering.count)
        return drift_of(
            self.old, Dataset(name="", rows=self.rows), sizes, int(self._outliers.sum()), len(self.labels)
        )

    @cached_property
    def weights(self) -> np.ndarray:
        """What each row's old label counts for."""
        membership = self.forward.membership
        is_near = False if membership is None else membership.max(axis=1) > SURE_MEMBERSHIP
        weights = np.where(self.is_unknown, np.where(is_near, NEAR_OUTLIER_WEIGHT, OUTLIER_WEIGHT), 1.0)
        return np.where(self.labels >= 0, weights, 0.0)

    @cached_property
    def deserted(self) -> list[int]:
        """The numbers of the clusters that have lost most of their share."""
        weights = np.where(self.weights > OUTLIER_WEIGHT, self.weights, 0)
        sizes = np.bincount(self.labels.clip(0), weights, self.numbering.count)
        old_shares = sizes_of(self.old.labels_, len(sizes)) / len(self.old.labels_)
        return [
            n for n in self.numbering.in_use if sizes[n] < MIN_REMAINDER * old_shares[n] * len(self.labels)
        ]

    def numbers_for(self, labels: np.ndarray, count: int, *, merge: bool = True) -> np.ndarray:
        """Return the number that each of `count` new clusters inherits.

        With `merge`, those that match the parts of one merged cluster all get its number.
        """
        numbers = self.numbering.numbers if merge else np.arange(self.numbering.count)
        old_labels = self.forward.parts if merge else self.labels
        overlaps = np.zeros((count, len(numbers)))
        np.add.at(overlaps, (labels, old_labels), np.where(labels >= 0, self.weights, 0))
        return inherited(overlaps, sizes_of(labels, count), numbers, self.numbering.count)

    def changes(self, new: DeepClustering) -> list[Change]:
        """Return the clusters that a renumbered model has and the old one had not, and the reverse."""
        in_use = new.stages_.numbering.in_use
        gained = [self._origin(new.labels_, number) for number in in_use if number >= self.numbering.count]
        lost = [self._fate(new.labels_, number) for number in self.numbering.in_use if number not in in_use]
        return gained + lost

    def _origin(self, labels: np.ndarray, number: int) -> Change:
        is_member = labels == number
        sources = sizes_of(self.labels[is_member], self.numbering.count)
        source = int(sources.argmax())
        is_in_source = labels == source
        if sources[source] > MIN_PIECE * is_member.sum() and is_in_source.any():
            novelty = self.is_unknown[is_member].mean() - self.is_unknown[is_in_source].mean()
            if novelty < NOVEL_SHARE:
                return {"cluster": number, "change": "split", "from": source}
        return {"cluster": number, "change": "new"}

    def _fate(self, labels: np.ndarray, number: int) -> Change:
        name = self.old.names_[number]
        heirs = labels[(self.labels == number) & ~self.is_unknown & (labels >= 0)]
        if len(heirs) and number not in self.deserted:
            return {
                "cluster": number,
                "name": name,
                "change": "merged",
                "into": int(np.bincount(heirs).argmax()),
            }
        return {"cluster": number, "name": name, "change": "gone"}
