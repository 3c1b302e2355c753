"""Naming, merging and splitting a fitted model's clusters."""

import copy
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from deepclust.errors import InputError
from deepclust.io.dataset import Dataset
from deepclust.io.decoding import valid_text
from deepclust.judging.confidence import Closeness
from deepclust.judging.prototypes import Prototypes
from deepclust.pipeline import DeepClustering
from deepclust.progress import Watcher, watching
from deepclust.rows import MIN_SHARED, distinct, flat, sample
from deepclust.stages.forward import Forward
from deepclust.stages.numbering import by_size, sizes_of
from deepclust.stages.prepare import Prepare

SPLIT_ROWS, LONGEST_NAME = 15_000, 200


def edit(
    model: DeepClustering,
    X: Any = None,
    *,
    names: Mapping[int, str] | None = None,
    merge: Sequence[Sequence[int]] | Sequence[int] = (),
    split: Mapping[int, int] | Sequence[int] | int = (),
) -> DeepClustering:
    """Return a model with clusters merged, then split, then named. The given model stays as it is.

    No other cluster changes its number or its rows. A number that falls out of use is not given again.

    Parameters
    ----------
    model : DeepClustering
        A fitted model.
    X : optional
        The rows that it was fitted on. Only a split needs them.
    names : dict, optional
        A name for each of these numbers. An empty name takes a given one away.
    merge : list, optional
        Groups of numbers, as ``[[3, 5], [0, 1]]``. A group keeps its lowest number.
    split : list or dict, optional
        Numbers to split in two, or as ``{4: 3}``, into so many. The largest piece keeps the number and the
        name, and the others take the next free numbers.

    Returns
    -------
    DeepClustering
        It predicts the edited clusters. Its `changes_` lists the merges and splits, if any.
    """
    check_is_fitted(model)
    rows = X.rows if isinstance(X, Dataset) else X
    edited = copy.copy(model) if rows is None else model.applied_to(rows)
    groups: Any = [merge] if len(merge) and np.isscalar(merge[0]) else merge
    edited.changes_ = _merge(edited, groups)
    pieces = split if isinstance(split, Mapping) else dict.fromkeys(np.atleast_1d(split).tolist(), 2)
    if pieces and rows is None:
        raise InputError("A split needs the rows that the model was fitted on. Give them as X.")
    _check_numbers(edited, pieces)
    for number, count in pieces.items():
        edited.changes_ += _split(edited, rows, number, count)
    _name(edited, names or {})
    edited.changes_ = edited.changes_ or None
    return edited


def _check_numbers(model: DeepClustering, numbers: Iterable[int]) -> None:
    in_use = model.stages_.numbering.in_use
    for number in (number for number in numbers if number not in in_use):
        merges = (each for each in model.changes_ or [] if each["change"] == "merged")
        into = [f" It is merged into {each['into']}." for each in merges if each["cluster"] == number]
        raise InputError(f"There is no cluster {number!r}.{''.join(into)} There are {str(in_use)[1:-1]}.")


def _merge(model: DeepClustering, groups: Sequence[Sequence[int]]) -> list[dict[str, Any]]:
    numbers, names = np.arange(model.stages_.numbering.count), model.names_
    for group in groups:
        _check_numbers(model, group)
        if len(set(group)) < 2:
            raise InputError(f"A merge needs two different clusters, and {list(group)} has one.")
        numbers[np.isin(numbers, numbers[list(group)])] = numbers[list(group)].min()
    model.renumber(numbers, len(numbers))
    moved = np.flatnonzero(numbers != np.arange(len(numbers))).tolist()
    return [{"change": "merged", "cluster": n, "name": names[n], "into": int(numbers[n])} for n in moved]


def _split(model: DeepClustering, rows: Any, number: int, count: int) -> list[dict[str, Any]]:
    """Cluster the members anew. New rows then go to the piece whose prototypes are nearest."""
    if count < 2:
        raise InputError(f"Cluster {number} cannot be split into {count}. Ask for 2 pieces or more.")
    inside = model.labels_ == number
    usual = inside & ~model.outliers_
    members = np.flatnonzero(usual if usual.sum() >= inside.sum() / 2 else inside)
    codes = flat(model.codes_[members[sample(len(members), SPLIT_ROWS, seed=0)]])
    if not len(members) or len(distinct(codes)) < count:
        raise InputError(f"Cluster {number} has too few distinct rows to be split into {count}.")
    stages: dict[str, Any] = dict.fromkeys(("manifold", "clusterer"), "auto")
    kind = "embeddings" if model.stages_.by_angle else "table"
    inner = DeepClustering(
        count, kind=kind, prepare=Prepare(scale="none"), encoder=None, random_state=0, **stages
    )
    with watching(Watcher()):
        pieces = inner.fit(codes).labels_
    nearest = _closeness(codes, pieces).transform(model.codes_[inside]).argmax(axis=1)
    if not (sizes := sizes_of(nearest, count)).all():
        raise InputError(f"Cluster {number} does not come apart into {count} pieces.")
    new = model.stages_.numbering.count + np.arange(count - 1)
    divide(model, rows, number, codes, np.r_[number, new][by_size(sizes)[pieces]])
    return [{"change": "split", "cluster": each, "from": number} for each in new.tolist()]


def _closeness(codes: np.ndarray, pieces: np.ndarray) -> Closeness:
    # These groups differ from the model's own, and two exact means could give a row away between them.
    prototypes = replace(Prototypes.find(codes, pieces), blurred=True)
    return Closeness().fit(codes, prototypes, pieces.max() + 1, seed=0)


def divide(model: DeepClustering, rows: Any, number: int, codes: np.ndarray, labels: np.ndarray) -> None:
    """Split a cluster of a model that holds `rows`, as these examples of its codes are labelled."""
    numbers, pieces = np.unique(labels, return_inverse=True)
    numbering = model.stages_.numbering.split(number, _closeness(codes, pieces), numbers)
    model.stages_, model.initial_probabilities_ = replace(model.stages_, numbering=numbering), None
    model.hold(Forward(model.stages_, model.prepared_, model.device, codes=model.codes_))
    if old := model.keywords_:  # Other clusters keep theirs, and so their names.
        new = model.preparer_.keywords(model.preparer_.rows(rows), model.labels_, numbering.count, MIN_SHARED)
        model.keywords_ = [new[n] if n in numbers else old[n] for n in range(numbering.count)]


def _name(model: DeepClustering, names: Mapping[int, str]) -> None:
    _check_numbers(model, names)
    given = model.given_names_ | {
        int(n): " ".join(valid_text(str(name)).split()) for n, name in names.items()
    }
    model.given_names_ = {number: name for number, name in given.items() if name}
    every = model.names_
    for name, uses in Counter(every[n] for n in model.stages_.numbering.in_use).items():
        if uses > 1:
            raise InputError(f"Two clusters would be named {name!r}. Merge them, or choose another name.")
        if len(name) > LONGEST_NAME and name in names.values():
            raise InputError(f"A name may have {LONGEST_NAME} characters, and one has {len(name):,}.")
