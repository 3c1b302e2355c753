"""Fitting a model anew, so that clusters which are still there keep their rows, numbers and names."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from deepclust.io.dataset import Dataset
from deepclust.judging.neighbours import Index
from deepclust.judging.partitions import renumbered, silhouettes
from deepclust.judging.survey import Survey
from deepclust.pipeline import DeepClustering
from deepclust.revising.editing import SPLIT_ROWS, divide
from deepclust.revising.matching import STRANGER, Recognition
from deepclust.rows import MIN_SHARED, flat, sample
from deepclust.stages.clusterers.base import Clusterer
from deepclust.stages.numbering import sizes_of
from deepclust.stages.prepare import Prepare

CLEARER = 0.05
"""How much higher a fresh partition's silhouette must be for it to replace the old boundaries."""


class Carried(Clusterer):
    """Gives the rows the `labels` that they have already, so that all else is fitted around those."""

    labels: Any = None

    surveys = True

    def fit_predict(self, survey: Survey) -> np.ndarray:
        return self.labels[survey.positions]


def refit(old: DeepClustering, X: Any, n_clusters: int | str | None = None) -> DeepClustering:
    """Return a model with an old one's settings, fitted on new rows, whose clusters keep their identity.

    The old boundaries stay, unless the rows have drifted and a fresh partition of them is plainly clearer.
    A cluster takes the number and the name of the old one that most of its rows would have got. Any other
    takes a number that was never used. The merges and splits of `edit` are made again.

    Parameters
    ----------
    old : DeepClustering
        A fitted model. It stays as it is.
    X
        The new rows, with the columns that the old model uses.
    n_clusters : int or str, optional
        As for `DeepClustering`. It comes before the edits, where both cannot hold. By default as many as
        before, and one more or fewer for each group that the data has gained or lost.

    Returns
    -------
    DeepClustering
        Its `changes_` lists the clusters that are new, gone, split or merged.
    """
    check_is_fitted(old)
    known = Recognition(old, X.rows if isinstance(X, Dataset) else X)
    settled = old.preparer_.settled(old.preparer_.rows(known.rows))
    prepare = clone(old.prepare or Prepare()).set_params(**settled)
    kind = old.kind_ if old.kind == "auto" else old.kind
    trainer = old.trainer and old.trainer.on_this_machine()
    unfitted = clone(old).set_params(kind=kind, prepare=prepare, trainer=trainer)
    new = _with_edits(clone(unfitted), known, n_clusters)
    if n_clusters is not None and not _is_allowed(
        new.n_clusters_, unfitted.set_params(n_clusters=n_clusters)
    ):
        new = unfitted.fit(known.rows)  # The edits cannot be made again with so many clusters.
        numbers = known.numbers_for(new.labels_, new.n_clusters_, merge=False)
        new.renumber(numbers, known.numbering.count)
    named = (n for n in known.numbering.in_use if old.keywords_ or n in old.given_names_)
    new.given_names_ = {n: old.names_[n] for n in named if n in new.stages_.numbering.numbers}
    new.changes_ = known.changes(new)
    return new


def _with_edits(model: DeepClustering, known: Recognition, n_clusters: int | str | None) -> DeepClustering:
    """Return the model fitted and numbered like the old one, with the old merges and splits made again."""
    old = known.old
    if isinstance(n_clusters, int | np.integer):  # The stages find the clusters as they were before any edit.
        n_clusters = max(int(n_clusters) + old.stages_.n_clusters - old.n_clusters_, 1)
    new = _fitted(model, known, n_clusters)
    new.renumber(known.numbers_for(new.labels_, new.n_clusters_), known.numbering.count)
    if known.numbering.splits:
        _split_again(new, known)
    return new


def _is_allowed(count: int, model: DeepClustering) -> bool:
    fewest, most = model._range()
    return model.n_clusters == "auto" or (fewest <= count and (most is None or count <= most))


def _fitted(model: DeepClustering, known: Recognition, asked: int | str | None) -> DeepClustering:
    """Return the model fitted on the old boundaries or afresh. Learned centres and HDBSCAN cannot be led."""
    old, found = known.old, known.seen.found
    count, steady = old.stages_.n_clusters, not known.drift.changes
    can_carry = old.stages_.clusterer is not None and old.plan_.get("clusterer") != "HDBSCAN"
    if can_carry and steady and asked in (None, count) and sizes_of(found, count).all():
        return _carried(model, known, found)
    if asked is None:
        hinted = count + known.drift.outliers["changed"] * bool(known.flagged.any()) - len(known.deserted)
        # If all rows have moved, they may crowd around one old cluster without being one group.
        fewest = min(count, 2) if known.drift.outliers["changed"] else 1
        model.set_params(n_clusters=count if steady else max(hinted, fewest)).fit(known.rows)
        # Where the old clusters were the data's separate groups, so are the new ones.
        by_groups = old.structure_ == model.structure_ == "separate" and old.n_groups_ == count
        if by_groups and not steady:
            if model.n_groups_ != model.n_clusters:
                model.set_params(n_clusters=model.n_groups_).fit(known.rows)
            return model
    else:
        model.set_params(n_clusters=asked).fit(known.rows)
    if not can_carry or (labels := _amended(known, model)) is None:
        return model
    rows = sample(len(labels), 3_000, seed=0)
    kept, fresh = silhouettes(flat(model.codes_[rows]), [labels[rows] + 1, model.labels_[rows] + 1])
    allowed = asked is None or labels.max() + 1 == model.n_clusters_
    return _carried(model, known, labels) if allowed and kept > fresh - CLEARER else model


def _amended(known: Recognition, fresh: DeepClustering) -> np.ndarray | None:
    """Return the old labels, without the clusters that are gone, and with the fresh ones that are strange."""
    labels, count = known.seen.found.copy(), known.old.stages_.n_clusters
    flagged, sizes = (
        sizes_of(each, fresh.n_clusters_) for each in (fresh.labels_[known.flagged], fresh.labels_)
    )
    novel = np.isin(fresh.labels_, np.flatnonzero(flagged > STRANGER * sizes))
    labels[novel] = count + fresh.labels_[novel]
    lost = np.isin(known.labels, known.deserted) & ~novel
    before = sizes_of(known.seen.found, count)
    lost |= np.isin(labels, np.flatnonzero(sizes_of(labels, count)[:count] < STRANGER * before))
    if not len(stay := np.flatnonzero(~lost & (labels >= 0))):
        return None
    if lost.any():
        stay = stay[sample(len(stay), SPLIT_ROWS, seed=0)]
        nearest = Index(flat(fresh.codes_[stay])).nearest(fresh.codes_[lost], 1)[1][:, 0]
        labels[lost] = labels[stay[nearest]]
    labels[labels >= 0] = renumbered(labels[labels >= 0])
    return labels


def _carried(model: DeepClustering, known: Recognition, labels: np.ndarray) -> DeepClustering:
    own, old = model.clusterer, known.old
    model.set_params(n_clusters=int(labels.max()) + 1, clusterer=Carried(labels=labels.clip(0))).fit(
        known.rows
    )
    model.plan_["clusterer"] = old.plan_["clusterer"]
    return model.set_params(clusterer=own)


def _split_again(new: DeepClustering, known: Recognition) -> None:
    """Where a new cluster holds several pieces of one that the user split, part it as the old model would."""
    was, wholes = known.labels, known.numbering.labels(known.seen.found)
    sizes = sizes_of(was[~known.flagged], known.numbering.count)
    for number in new.stages_.numbering.in_use:
        inside = ~known.flagged & (new.labels_ == number)
        inside &= np.isin(wholes, wholes[inside & (was == number)])
        counts = sizes_of(was[inside], len(sizes))
        free = ~np.isin(np.arange(len(sizes)), new.stages_.numbering.numbers)
        if (pieces := np.flatnonzero(free & (counts >= MIN_SHARED) & (counts > sizes / 2))).size:
            members = np.flatnonzero(inside & np.isin(was, [number, *pieces]))
            members = members[sample(len(members), SPLIT_ROWS, seed=0)]
            divide(new, known.rows, number, flat(new.codes_[members]), was[members])
