"""Naming, merging and splitting a fitted model's clusters, and moving rows between them."""

import copy
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from deepclust.diagnostics.confidence import SoftMembership
from deepclust.engine.numbering import Change, by_size, sizes_of
from deepclust.errors import InputError
from deepclust.geometry.prototypes import Prototypes
from deepclust.geometry.spaces import Metric
from deepclust.io.dataset import Dataset
from deepclust.io.decoding import valid_text
from deepclust.pipeline import DeepClustering
from deepclust.progress import Watcher, watching
from deepclust.results.moving import boundary
from deepclust.rows import MIN_SHARED, Rows, distinct, flat, sample
from deepclust.stages.prepare import Prepare
from deepclust.storage.fingerprint import fingerprint

SPLIT_ROWS = 15_000
"""A split is fitted on at most this many of the cluster's rows."""
SPLIT_RANK = 3
MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class TakeLevel:
    """Go to the level that has so many clusters."""

    n_clusters: int


@dataclass(frozen=True)
class Merge:
    """Make each group of clusters one, with the group's lowest number."""

    groups: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Split:
    """Split each of these clusters into so many pieces."""

    pieces: Mapping[int, int]


@dataclass(frozen=True)
class Rename:
    """Name these clusters. An empty name takes a given one away."""

    names: Mapping[int, str]


@dataclass(frozen=True)
class Move:
    """Move the rows at these positions `into` a cluster, or with None into a new one of this `name`."""

    rows: Sequence[int]
    into: int | None = None
    name: str = ""


Edit = TakeLevel | Merge | Split | Move | Rename


def edit(
    model: DeepClustering,
    X: Any = None,
    *,
    names: Mapping[int, str] | None = None,
    merge: Sequence[Sequence[int]] | Sequence[int] = (),
    split: Mapping[int, int] | Sequence[int] | int = (),
    move: Mapping[int | str, Sequence[int]] | None = None,
) -> DeepClustering:
    """Return a model with clusters merged, then split, then given moved rows, then named.

    The given model stays as it is. No other cluster changes its number or its rows. A number that falls
    out of use is not given again.

    Parameters
    ----------
    model : DeepClustering
        A fitted model.
    X : optional
        The rows that it was fitted on. Only a split and a move need them.
    names : dict, optional
        A name for each of these numbers. An empty name takes a given one away.
    merge : list, optional
        Groups of numbers, as ``[[3, 5], [0, 1]]``. A group keeps its lowest number.
    split : list or dict, optional
        Numbers to split in two, or as ``{4: 3}``, into so many. The largest piece keeps the number and the
        name, and the others take the next free numbers.
    move : dict, optional
        The positions of rows that are to go to a cluster's number, or to a new cluster's name, as
        ``{2: [17, 40], "VIP": [3, 8]}``. The model learns a boundary around them, so rows that are much like
        them follow, and one that it cannot tell from those that stay is left behind.

    Returns
    -------
    DeepClustering
        It predicts the edited clusters. Its `changes_` lists the merges, splits and moves, if any.
    """
    groups: Any = [merge] if len(merge) and np.isscalar(merge[0]) else merge
    pieces = split if isinstance(split, Mapping) else dict.fromkeys(np.atleast_1d(split).tolist(), 2)
    rows = X.rows if isinstance(X, Dataset) else X
    moves = [
        Move(moved, name=target) if isinstance(target, str) else Move(moved, into=target)
        for target, moved in (move or {}).items()
    ]
    return apply_edits(model, [Merge(groups), Split(pieces), *moves, Rename(names or {})], rows)


def apply_edits(model: DeepClustering, edits: Sequence[Edit], rows: Rows | None = None) -> DeepClustering:
    """Return a copy of a model with these edits made in order. Splits and moves need its `rows`."""
    check_is_fitted(model)
    start = copy.copy(model) if rows is None else with_training_rows(model, rows)
    start.changes_ = None
    return continue_edits(start, edits, rows)


def continue_edits(model: DeepClustering, edits: Sequence[Edit], rows: Rows | None) -> DeepClustering:
    """Return a copy of a model that has its training `rows` already. The edits add to its `changes_`."""
    edited = copy.copy(model)
    edited.earlier_sizes_ = None
    changes: list[Change] = list(model.changes_ or [])
    edited.changes_ = changes
    for each in edits:
        match each:
            case TakeLevel(n_clusters):
                if n_clusters != edited.n_clusters_:
                    changes.clear()  # They name clusters by their numbers at the level before.
                edited = edited.at_level(n_clusters)
                edited.changes_ = changes
            case Merge(groups):
                changes += _merge(edited, groups)
            case Split(pieces):
                if pieces and rows is None:
                    raise InputError("A split needs the rows that the model was fitted on. Give them as X.")
                _check_numbers(edited, pieces)
                for number, count in pieces.items():
                    changes += _split(edited, rows, number, count)
            case Move():
                if rows is None:
                    raise InputError("A move needs the rows that the model was fitted on. Give them as X.")
                changes += _move(edited, rows, each)
            case Rename(names):
                _rename(edited, names)
    edited.changes_ = changes or None
    if changes and rows is not None:
        edited.find_names(edited.preparer_.rows(rows))
    return edited


def with_training_rows(model: DeepClustering, rows: Rows, *, check: bool = True) -> DeepClustering:
    """Return a copy of a model that has its training rows again. A saved model holds none."""
    restored = copy.copy(model)
    restored.keep_training_batch(model.batch(rows, check=check))
    restored.rows_fingerprint_ = fingerprint(model.preparer_.rows(rows)) if model.preparer_.costly else None
    return restored


def _check_numbers(model: DeepClustering, numbers: Iterable[int]) -> None:
    in_use = model.stages_.numbering.in_use
    merged_into = {
        each["cluster"]: each["into"] for each in model.changes_ or [] if each["change"] == "merged"
    }
    for number in numbers:
        if number not in in_use:
            fate = f" It is merged into {merged_into[number]}." if number in merged_into else ""
            raise InputError(
                f"There is no cluster {number!r}.{fate} There are {', '.join(map(str, in_use))}."
            )


def _merge(model: DeepClustering, groups: Sequence[Sequence[int]]) -> list[Change]:
    names = model.names_
    numbers = np.arange(model.stages_.numbering.count)
    for group in groups:
        _check_numbers(model, group)
        if len(set(group)) < 2:
            raise InputError(f"A merge needs two different clusters, and {list(group)} has one.")
        current = numbers[list(group)]  # An earlier group may have merged some of them.
        numbers[np.isin(numbers, current)] = current.min()
    model.renumber(numbers, len(numbers))
    return [
        {"change": "merged", "cluster": old, "name": names[old], "into": new}
        for old, new in enumerate(numbers.tolist())
        if new != old
    ]


def _split(model: DeepClustering, rows: Rows, number: int, count: int) -> list[Change]:
    """Cluster the members anew. New rows then go to the piece whose prototypes are nearest."""
    if count < 2:
        raise InputError(f"Cluster {number} cannot be split into {count}. Ask for 2 pieces or more.")
    is_member = model.labels_ == number
    is_inlier = is_member & ~model.outliers_
    members = np.flatnonzero(is_inlier if is_inlier.sum() >= is_member.sum() / 2 else is_member)
    codes = flat(model.codes_[members[sample(len(members), SPLIT_ROWS, seed=0)]])
    if not len(members) or len(distinct(codes)) < count:
        raise InputError(f"Cluster {number} has too few distinct rows to be split into {count}.")

    pieces = _cluster_codes(codes, count, model.stages_.metric)
    sizes = sizes_of(_membership(codes, pieces).transform(model.codes_[is_member]).argmax(axis=1), count)
    if not sizes.all():
        raise InputError(f"Cluster {number} does not come apart into {count} pieces.")
    new_numbers = model.stages_.numbering.count + np.arange(count - 1)
    largest_first = np.r_[number, new_numbers]
    split_like(model, rows, number, codes, largest_first[by_size(sizes)[pieces]])
    return [{"change": "split", "cluster": each, "from": number} for each in new_numbers.tolist()]


def _cluster_codes(codes: np.ndarray, count: int, metric: Metric) -> np.ndarray:
    model = DeepClustering(
        count,
        kind="embeddings" if metric == "cosine" else "table",
        prepare=Prepare(scale="none"),
        encoder="auto" if metric == "cosine" else None,
        manifold="auto",
        clusterer="auto",
        random_state=0,
    )
    with watching(Watcher()):
        return model.fit(codes).labels_


def _membership(codes: np.ndarray, pieces: np.ndarray) -> SoftMembership:
    # These groups differ from the model's own, and two exact means could give a row away between them.
    prototypes = replace(Prototypes.find(codes, pieces), blurred=True)
    return SoftMembership(rank=SPLIT_RANK).fit(codes, prototypes, pieces.max() + 1, seed=0)


def split_like(model: DeepClustering, rows: Rows, number: int, codes: np.ndarray, labels: np.ndarray) -> None:
    """Split a cluster in place, as these examples of its codes are labelled. `rows` are the training rows."""
    numbers, pieces = np.unique(labels, return_inverse=True)
    _divide(model, rows, number, _membership(codes, pieces), numbers)


def _divide(
    model: DeepClustering, rows: Rows, number: int, membership: SoftMembership, numbers: np.ndarray
) -> None:
    """Share a cluster's rows out among these `numbers`, in place."""
    numbering = model.stages_.numbering.split(number, membership, numbers)
    unchanged = {n: name for n, name in model.stages_.level.found_names.items() if n not in numbers}
    model.stages_ = model.stages_.with_level(numbering=numbering, found_names=unchanged)
    model.label_again()
    model.keep_nested_levels()
    if model.keywords_:  # Other clusters keep theirs, and so their names.
        kind = model.preparer_
        fresh = kind.keywords(kind.rows(rows), model.labels_, numbering.count, MIN_SHARED)
        model.keywords_ = [fresh[n] if n in numbers else model.keywords_[n] for n in range(numbering.count)]


def _move(model: DeepClustering, rows: Rows, move: Move) -> list[Change]:
    """Give each cluster that has some of the rows a boundary, beyond which its rows go to the target."""
    before = model.labels_
    positions = np.asarray(move.rows)
    if positions.dtype.kind not in "iu" or not ((positions >= 0) & (positions < len(before))).all():
        raise InputError(f"Give the rows to move by their positions, 0 to {len(before) - 1:,}.")
    if move.into is not None:
        _check_numbers(model, [move.into])
    target = model.stages_.numbering.count if move.into is None else move.into
    is_moved = np.isin(np.arange(len(before)), positions)
    sources = np.setdiff1d(before[is_moved], [target, -1]).tolist()
    if not sources:
        raise InputError("There is nothing to move: these rows are there already, or are in no cluster.")

    names = model.names_
    changes: list[Change] = []
    for source in sources:
        is_member = before == source
        if is_moved[is_member].all():
            _hand_over(model, source, target)
            changes.append({"change": "merged", "cluster": source, "name": names[source], "into": target})
            continue
        membership = boundary(model.codes_[is_member], is_moved[is_member])
        n_moved = int(membership.transform(model.codes_[is_member]).argmax(axis=1).sum())
        if 0 < n_moved < is_member.sum():
            _divide(model, rows, source, membership, np.array([source, target]))
            changes.append({"change": "moved", "cluster": source, "into": target, "n_rows": n_moved})
    if not changes:
        raise InputError("The model cannot tell these rows from the others in their cluster, so they stay.")
    if move.name:
        _rename(model, {target: move.name})
    return changes


def _hand_over(model: DeepClustering, source: int, target: int) -> None:
    """Give all of a cluster's rows another number, in place. That number keeps its own name."""
    model.given_names_ = {number: name for number, name in model.given_names_.items() if number != source}
    numbers = np.arange(model.stages_.numbering.count)
    numbers[source] = target
    model.renumber(numbers, len(numbers))


def _rename(model: DeepClustering, names: Mapping[int, str]) -> None:
    _check_numbers(model, names)
    on_one_line = {int(number): " ".join(valid_text(str(name)).split()) for number, name in names.items()}
    model.given_names_ = {number: name for number, name in (model.given_names_ | on_one_line).items() if name}
    all_names = model.names_
    for name, uses in Counter(all_names[number] for number in model.stages_.numbering.in_use).items():
        if uses > 1:
            raise InputError(f"Two clusters would be named {name!r}. Merge them, or choose another name.")
        if len(name) > MAX_NAME_LENGTH and name in on_one_line.values():
            raise InputError(f"A name may have {MAX_NAME_LENGTH} characters, and one has {len(name):,}.")
