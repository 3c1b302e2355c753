"""Which of an old model's clusters each new one is, and what became of the rest."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from deepclust.describing.drift import Drift
from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.revising.batches import drift_of
from deepclust.stages.numbering import sizes_of

MATCH, PIECE, LEFT = 0.2, 0.7, 0.25
"""The share of a new cluster that must be an old one's for it to take that number, or to be a piece of it;
and the part of its share under which an old cluster is gone."""
ALL_MOVED, STRANGER = 0.8, 0.25
"""Where this share of all rows is flagged, a flag tells no cluster from another. A new cluster with this much
more flagged than an old one is no piece of it."""


def inherited(overlaps: np.ndarray, sizes: np.ndarray, numbers: np.ndarray, first_free: int) -> np.ndarray:
    """Return each new cluster's number: that of the old part which it matches, or else the next free one."""
    purity = overlaps / np.maximum(sizes, 1)[:, None]
    gains, found = overlaps * purity * (purity >= MATCH), np.full(len(sizes), -1)
    for cluster, part in zip(*linear_sum_assignment(gains, maximize=True), strict=True):
        if gains[cluster, part]:
            found[cluster] = numbers[part]
    found[found < 0] = first_free + np.arange((found < 0).sum())
    return found


class Recognition:
    """What an old model makes of new rows.

    Attributes
    ----------
    seen, labels
        The rows on their way through it, and their labels.
    flagged
        True for each row that it does not know.
    """

    def __init__(self, old: DeepClustering, rows: Any) -> None:
        self.old, self.rows, self.seen = old, rows, old.forward(rows)
        self.labels, self._outliers = self.seen.labels, self.seen.assignment().outliers
        self.flagged = self._outliers & (self._outliers.mean() < ALL_MOVED) | (self.labels < 0)
        self.numbering = old.stages_.numbering

    @cached_property
    def drift(self) -> Drift:
        """How the rows differ from those that it was fitted on."""
        sizes, batch = sizes_of(self.labels, self.numbering.count), Dataset(name="", rows=self.rows)
        return drift_of(self.old, batch, sizes, int(self._outliers.sum()), len(self.labels))

    @cached_property
    def weights(self) -> np.ndarray:
        """What each row's label counts for. A flagged row that is much nearest one cluster may be its own."""
        near = False if self.seen.closeness is None else self.seen.closeness.max(axis=1) > 0.95
        return np.where(self.flagged, np.where(near, 0.3, 0.1), 1.0) * (self.labels >= 0)

    @cached_property
    def deserted(self) -> list[int]:
        """The numbers of the clusters that have lost most of their share."""
        now = np.bincount(self.labels.clip(0), self.weights * (self.weights > 0.1), self.numbering.count)
        before = sizes_of(self.old.labels_, len(now)) / len(self.old.labels_)
        return [n for n in self.numbering.in_use if now[n] < LEFT * before[n] * len(self.labels)]

    def numbers_for(self, labels: np.ndarray, count: int, *, merge: bool = True) -> np.ndarray:
        """Return the number that each of `count` new clusters inherits.

        With `merge`, those that match the parts of one merged cluster all get its number.
        """
        numbers, matched = (
            (self.numbering.numbers, self.seen.parts)
            if merge
            else (np.arange(self.numbering.count), self.labels)
        )
        overlaps = np.zeros((count, len(numbers)))
        np.add.at(overlaps, (labels, matched), self.weights * (labels >= 0))
        return inherited(overlaps, sizes_of(labels, count), numbers, self.numbering.count)

    def changes(self, new: DeepClustering) -> list[dict[str, Any]]:
        """Return the clusters that a renumbered model has and the old one had not, and the reverse."""
        in_use, changes = new.stages_.numbering.in_use, list[dict[str, Any]]()
        for number in (each for each in in_use if each >= self.numbering.count):
            changes.append({"cluster": number, **self._origin(new.labels_, number)})
        for number in sorted({*self.numbering.in_use} - {*in_use}):
            heirs = new.labels_[(self.labels == number) & ~self.flagged & (new.labels_ >= 0)]
            stayed = len(heirs) and number not in self.deserted
            change = (
                {"change": "merged", "into": int(np.bincount(heirs).argmax())}
                if stayed
                else {"change": "gone"}
            )
            changes.append({"cluster": number, "name": self.old.names_[number], **change})
        return changes

    def _origin(self, labels: np.ndarray, number: int) -> dict[str, Any]:
        inside = labels == number
        source = int((sources := sizes_of(self.labels[inside], self.numbering.count)).argmax())
        if sources[source] > PIECE * inside.sum() and (heir := labels == source).any():
            strangeness = self.flagged[inside].mean() - self.flagged[heir].mean()
            return {"change": "split", "from": source} if strangeness < STRANGER else {"change": "new"}
        return {"change": "new"}
