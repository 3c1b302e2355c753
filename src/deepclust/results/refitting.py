"""Fitting a model anew, so that clusters which are still there keep their rows, numbers and names."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from deepclust.engine.numbering import sizes_of
from deepclust.engine.request import cluster_range
from deepclust.geometry.neighbours import NeighbourIndex
from deepclust.geometry.partitions import renumbered, silhouettes
from deepclust.guidance.knowledge import Knowledge
from deepclust.guided import Guider, check_groups
from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.results.editing import SPLIT_ROWS, split_like
from deepclust.results.matching import NOVEL_SHARE, ClusterMatcher
from deepclust.rows import MIN_SHARED, flat, sample
from deepclust.stages.prepare import Prepare

MIN_GAIN = 0.05
"""How much higher a fresh partition's silhouette must be for it to replace the old boundaries."""
SCORED_ROWS = 3_000


def refit(old: DeepClustering, X: Any, n_clusters: int | str | None = None) -> DeepClustering:
    """Return a model with an old one's settings, fitted on new rows, whose clusters keep their identity.

    The old boundaries stay, unless the rows have drifted and a fresh partition of them is plainly clearer.
    A cluster takes the number and the name of the old one that most of its rows would have got. Any other
    takes a number that was never used. The merges and splits of `edit` are made again, and what a
    guided model was taught is taught again.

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
    matcher = ClusterMatcher(old, X.rows if isinstance(X, Dataset) else X)
    unfitted = _unfitted_like(old, matcher.rows)
    known = X.known if isinstance(X, Dataset) else None
    if old.stages_.guidance is not None or (known is not None and pd.notna(known).any()):
        return _refit_guided(unfitted.set_params(n_clusters=n_clusters or "auto"), matcher, known)
    new = _fit_with_edits(clone(unfitted), matcher, n_clusters)
    if n_clusters is not None and not _is_allowed(new.n_clusters_, n_clusters, old.max_clusters):
        # The edits cannot be made again with so many clusters.
        new = unfitted.set_params(n_clusters=n_clusters).fit(matcher.rows)
        new.renumber(matcher.numbers_for(new.labels_, new.n_clusters_, merge=False), matcher.numbering.count)
    named = [number for number in matcher.numbering.in_use if old.keywords_ or number in old.given_names_]
    new.given_names_ = {
        number: old.names_[number] for number in named if number in new.stages_.numbering.numbers
    }
    return _with_changes(new, matcher)


def _refit_guided(new: DeepClustering, matcher: ClusterMatcher, known: np.ndarray | None) -> DeepClustering:
    """Fit afresh, and teach the fit the old model's clusters as if they were answers.

    Only the rows that are `known` now keep their groups. A fresh cluster of unfamiliar rows is taught
    nothing, and so stays.
    """
    old, n_rows = matcher.old, len(matcher.labels)
    said = Knowledge(n_rows) if known is None else Knowledge.of_column(known, n_rows)
    new.fit(matcher.rows)
    is_novel = np.isin(new.labels_, _novel_clusters(matcher, new))
    is_taught = ~matcher.is_unknown & ~is_novel & ~np.isin(matcher.labels, matcher.deserted)
    old_names = old.names_
    taught = {row: old_names[matcher.labels[row]] for row in np.flatnonzero(is_taught).tolist()}
    knowledge = Knowledge(n_rows, taught | dict(said.answers))
    check_groups(new, knowledge)
    guider = Guider(new, new.preparer_.rows(matcher.rows))
    new = guider.model(guider.teaching(knowledge), pinned=said.rows)

    old_numbers = {old_names[number]: number for number in matcher.numbering.in_use}
    free_numbers = itertools.count(matcher.numbering.count)
    names = [new.given_names_.get(number) for number in range(new.n_clusters_)]
    numbers = [old_numbers[name] if name in old_numbers else next(free_numbers) for name in names]
    new.renumber(numbers, matcher.numbering.count)
    unnamed = {
        old_names[n] for n in matcher.numbering.in_use if not old.keywords_ and n not in old.given_names_
    }
    new.given_names_ = {number: name for number, name in new.given_names_.items() if name not in unnamed}
    return _with_changes(new, matcher)


def _with_changes(new: DeepClustering, matcher: ClusterMatcher) -> DeepClustering:
    """Return the new model, with the old clusters' names and sizes, and what has become of them."""
    in_use = new.stages_.numbering.in_use
    kept = {
        number: name for number, name in matcher.old.stages_.level.found_names.items() if number in in_use
    }
    new.stages_ = new.stages_.with_level(found_names=kept)
    new.find_names(new.preparer_.rows(matcher.rows))
    new.changes_ = matcher.changes(new)
    new.earlier_sizes_ = sizes_of(matcher.old.labels_, matcher.numbering.count).tolist()
    return new


def _novel_clusters(matcher: ClusterMatcher, fresh: DeepClustering) -> np.ndarray:
    """Return the fresh clusters of which many rows are unlike those that the old model knows."""
    n_unknown = sizes_of(fresh.labels_[matcher.is_unknown], fresh.n_clusters_)
    return np.flatnonzero(n_unknown > NOVEL_SHARE * sizes_of(fresh.labels_, fresh.n_clusters_))


def _unfitted_like(old: DeepClustering, rows: Any) -> DeepClustering:
    """Return a model with the old one's settings, and with the choices that it made about the input."""
    kind = old.preparer_
    prepare = clone(old.prepare or Prepare()).set_params(**kind.settled(kind.rows(rows)))
    trainer = old.trainer and old.trainer.on_this_machine()
    return clone(old).set_params(kind=kind.successor(), prepare=prepare, trainer=trainer)


def _is_allowed(count: int, asked: int | str, max_clusters: int | None) -> bool:
    fewest, most = cluster_range(asked, max_clusters)
    return asked == "auto" or (fewest <= count and (most is None or count <= most))


def _fit_with_edits(
    model: DeepClustering, matcher: ClusterMatcher, n_clusters: int | str | None
) -> DeepClustering:
    """Return the model fitted and numbered like the old one, with the old merges and splits made again."""
    old = matcher.old
    if isinstance(n_clusters, int | np.integer):  # The stages find the clusters as they were before any edit.
        n_clusters = max(int(n_clusters) + old.stages_.level.n_found - old.n_clusters_, 1)
    new = _fit(model, matcher, n_clusters)
    new.renumber(matcher.numbers_for(new.labels_, new.n_clusters_), matcher.numbering.count)
    if matcher.numbering.splits:
        _split_again(new, matcher)
    return new


def _fit(model: DeepClustering, matcher: ClusterMatcher, asked: int | str | None) -> DeepClustering:
    """Return the model fitted around the old boundaries, or afresh where that is plainly clearer."""
    old, old_labels = matcher.old, matcher.forward.found
    old_count = old.stages_.level.n_found
    has_drifted = bool(matcher.drift.changes)
    # Learned centres and HDBSCAN draw boundaries of their own.
    can_keep = old.stages_.clusterer is not None and old.plan_.get("clusterer") != "HDBSCAN"
    if can_keep and not has_drifted and asked in (None, old_count) and sizes_of(old_labels, old_count).all():
        return _fit_around(model, matcher.rows, old_labels)

    model.set_params(n_clusters=_likely_count(matcher) if asked is None else asked).fit(matcher.rows)
    were_groups = old.structure_ == model.structure_ == "separate" and old.n_groups_ == old_count
    if (
        asked is None and has_drifted and were_groups
    ):  # The old clusters were the data's groups, so are the new.
        if model.n_groups_ != model.n_clusters:
            model.set_params(n_clusters=model.n_groups_).fit(matcher.rows)
        return model

    labels = _amended_labels(matcher, model) if can_keep else None
    if labels is None or (asked is not None and labels.max() + 1 != model.n_clusters_):
        return model
    rows = sample(len(labels), SCORED_ROWS, seed=0)
    kept, fresh = silhouettes(flat(model.codes_[rows]), [labels[rows] + 1, model.labels_[rows] + 1])
    return _fit_around(model, matcher.rows, labels) if kept > fresh - MIN_GAIN else model


def _fit_around(model: DeepClustering, rows: Any, labels: np.ndarray) -> DeepClustering:
    return model.set_params(n_clusters=int(labels.max()) + 1).fit_around(rows, labels.clip(0))


def _likely_count(matcher: ClusterMatcher) -> int:
    """Return the old count, with one more for a rise in outliers, and less the deserted clusters."""
    old_count = matcher.old.stages_.level.n_found
    if not matcher.drift.changes:
        return old_count
    has_more_outliers = matcher.drift.outliers["changed"]
    n_gained = 1 if has_more_outliers and matcher.is_unknown.any() else 0
    # If all rows have moved, they may crowd around one old cluster without being one group.
    fewest = min(old_count, 2) if has_more_outliers else 1
    return max(old_count + n_gained - len(matcher.deserted), fewest)


def _amended_labels(matcher: ClusterMatcher, fresh: DeepClustering) -> np.ndarray | None:
    """Return the old labels, with the novel fresh clusters, and without the old ones that are gone."""
    old_labels, old_count = matcher.forward.found, matcher.old.stages_.level.n_found
    is_novel = np.isin(fresh.labels_, _novel_clusters(matcher, fresh))
    labels = np.where(is_novel, old_count + fresh.labels_, old_labels)

    remainders = sizes_of(labels, old_count)[:old_count]
    emptied = np.flatnonzero(remainders < NOVEL_SHARE * sizes_of(old_labels, old_count))
    is_orphan = (np.isin(matcher.labels, matcher.deserted) & ~is_novel) | np.isin(labels, emptied)
    settled = np.flatnonzero(~is_orphan & (labels >= 0))
    if not len(settled):
        return None
    if is_orphan.any():
        settled = settled[sample(len(settled), SPLIT_ROWS, seed=0)]
        _, nearest = NeighbourIndex(flat(fresh.codes_[settled])).nearest(fresh.codes_[is_orphan], 1)
        labels[is_orphan] = labels[settled[nearest[:, 0]]]
    labels[labels >= 0] = renumbered(labels[labels >= 0])
    return labels


def _split_again(new: DeepClustering, matcher: ClusterMatcher) -> None:
    """Where a new cluster holds several pieces of one that the user split, part it as the old model would."""
    old_labels = matcher.labels
    before_splits = matcher.numbering.labels(matcher.forward.found)
    old_sizes = sizes_of(old_labels[~matcher.is_unknown], matcher.numbering.count)
    for number in new.stages_.numbering.in_use:
        is_member = ~matcher.is_unknown & (new.labels_ == number)
        is_member &= np.isin(before_splits, before_splits[is_member & (old_labels == number)])
        held = sizes_of(old_labels[is_member], len(old_sizes))
        is_free = ~np.isin(np.arange(len(old_sizes)), new.stages_.numbering.numbers)
        pieces = np.flatnonzero(is_free & (held >= MIN_SHARED) & (held > old_sizes / 2))
        if pieces.size:
            members = np.flatnonzero(is_member & np.isin(old_labels, [number, *pieces]))
            members = members[sample(len(members), SPLIT_ROWS, seed=0)]
            split_like(new, matcher.rows, number, flat(new.codes_[members]), old_labels[members])
