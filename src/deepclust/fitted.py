"""What a fitted estimator does: label rows, renumber its clusters, and save itself."""

import copy
import math
from dataclasses import replace
from itertools import chain, zip_longest
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from deepclust.describing.keywords import MAX_KEYWORDS
from deepclust.engine.forward import Assignment, Batch, Forward, Stages
from deepclust.engine.numbering import Change, Numbering, summed_by_number
from deepclust.errors import InputError
from deepclust.geometry.partitions import silhouettes
from deepclust.guidance.knowledge import Knowledge, group_name
from deepclust.io.cells.words import key
from deepclust.kinds import Kind
from deepclust.rows import MIN_SHARED, Rows, flat, sample
from deepclust.selection.count import Choice
from deepclust.storage import archive
from deepclust.storage.fingerprint import fingerprint
from deepclust.training.trainer import Device, Hardware, Trainer

_ABOUT_EACH_ROW = (
    "prepared_",
    "codes_",
    "placed_",
    "probabilities_",
    "initial_probabilities_",
    "rows_fingerprint_",
)
"""What could be turned back into the training rows, and so is never saved."""
_SAVED_FOR_EACH_ROW = ("level_labels_", "confidence_", "outliers_", "known_clusters_")
SCORED_ROWS = 3_000
SAME_CONFIDENCE = 0.002
MIN_AGREEMENT = 0.999
"""The share of the labels that must come out as they were. Another machine may round a few differently."""


class Fitted(TransformerMixin):
    """The methods of `DeepClustering` that need a fit first."""

    if TYPE_CHECKING:
        stages_: Stages
        preparer_: Kind
        n_clusters: Any
        max_clusters: int | None
        min_cluster_size: float | None
        max_levels: int
        choice_: Choice | None
        mean_series_: np.ndarray | None
        placed_: np.ndarray | None
        knowledge_: Knowledge | None
        changes_: list[Change] | None
        earlier_sizes_: list[int] | None
        initial_probabilities_: np.ndarray | None
        rows_fingerprint_: str | None

    @property
    def n_clusters_(self) -> int:
        """How many clusters there are. After an edit or a refit, their numbers may have gaps."""
        return self.stages_.level.n_clusters

    @property
    def levels_(self) -> list[int]:
        """The number of clusters at each level, from coarse to fine."""
        return [level.n_clusters for level in self.stages_.levels]

    @property
    def keywords_(self) -> list[list[str]]:
        """For texts, each number's keywords."""
        return self.stages_.level.keywords

    @keywords_.setter
    def keywords_(self, keywords: list[list[str]]) -> None:
        self.stages_ = self.stages_.with_level(keywords=keywords)

    @property
    def given_names_(self) -> dict[int, str]:
        """The names that the user gave, by the clusters' numbers."""
        return self.stages_.level.given_names

    @given_names_.setter
    def given_names_(self, names: dict[int, str]) -> None:
        self.stages_ = self.stages_.with_level(given_names=names)

    @property
    def labels_(self) -> np.ndarray:
        """Each training row's cluster."""
        return self.level_labels_[:, self.stages_.chosen].astype(np.int64)

    @property
    def known_(self) -> np.ndarray:
        """True for each training row whose cluster the user gave."""
        known = self.known_clusters_
        return np.zeros(len(self.level_labels_), bool) if known is None else known >= 0

    @property
    def embedding_(self) -> np.ndarray:
        """The training rows after the manifold. They are placed there when first asked for."""
        if self.placed_ is None:
            self.placed_ = flat(self.stages_.embedded(self.codes_))
        return self.placed_

    @property
    def names_(self) -> list[str]:
        """Each number's name: the one that it was given, or else one from its keywords and its columns."""
        return self.stages_.level.names()

    @property
    def device(self) -> Device:
        """Where its networks run on this machine."""
        return self.hardware.device

    @property
    def hardware(self) -> Hardware:
        """Its trainer's settings, as far as this machine can follow them."""
        trainer = (self.trainer or Trainer()).on_this_machine()
        return Hardware(trainer, uses_torch=self.stages_.uses_torch or self.preparer_.uses_torch)

    @property
    def training_batch(self) -> Batch:
        """What it says about the rows that it was fitted on. A loaded model no longer has them."""
        return Batch(
            labels=self.labels_,
            probabilities=self.probabilities_,
            confidence=self.confidence_,
            outliers=self.outliers_,
            level_labels=self.level_labels_,
            prepared=self.prepared_,
            codes=self.codes_,
            embedding=self.placed_,
            initial_probabilities=self.initial_probabilities_,
            known=self.known_clusters_,
            is_training=True,
        )

    def keep_training_batch(self, batch: Batch) -> None:
        """Set the attributes about each training row.

        Parameters
        ----------
        batch : Batch
            What the stages make of those rows.
        """
        self.level_labels_ = batch.level_labels
        self.probabilities_ = batch.probabilities
        self.confidence_ = batch.confidence
        self.outliers_ = batch.outliers
        self.prepared_ = batch.prepared
        self.codes_ = batch.codes
        self.placed_ = batch.embedding
        self.initial_probabilities_ = batch.initial_probabilities
        self.known_clusters_: np.ndarray | None = batch.known

    def at_level(self, n_clusters: int) -> Self:
        """Return the model at another of its `levels_`. Nothing is fitted, and this model stays as it is.

        Parameters
        ----------
        n_clusters
            That level's number of clusters.
        """
        check_is_fitted(self)
        if isinstance(n_clusters, bool) or n_clusters not in self.levels_:
            levels = ", ".join(map(str, self.levels_))
            raise InputError(f"There is no level of {n_clusters!r} clusters. The levels have {levels}.")
        model = copy.copy(self)
        if n_clusters == self.n_clusters_:
            return model
        model.stages_ = replace(self.stages_, chosen=self.levels_.index(n_clusters))
        model.changes_ = None
        model.earlier_sizes_ = None
        if hasattr(self, "codes_"):
            model.label_again()
        else:  # A loaded model has no rows to work that out from.
            model.__dict__.pop("confidence_", None)
        return model

    def min_size(self, n_rows: int) -> int:
        """Return `min_cluster_size` as a number of rows, or 0 if there is none.

        Parameters
        ----------
        n_rows
            How many rows there are in all.
        """
        size = self.min_cluster_size or 0
        return math.ceil(round(size * n_rows, 6)) if size < 1 else int(size)

    def find_keywords(self, rows: Rows) -> None:
        """Give the clusters of every level their keywords, if the rows have words.

        Parameters
        ----------
        rows
            The training rows, as their kind has them.
        """
        levels = (
            replace(level, keywords=self.preparer_.keywords(rows, labels, level.numbering.count, MIN_SHARED))
            for level, labels in zip(self.stages_.levels, self.level_labels_.T, strict=True)
        )
        self.stages_ = replace(self.stages_, levels=tuple(levels))

    def find_names(self, rows: Rows) -> None:
        """Name each cluster of every level that has no name from its columns yet, if the rows have columns.

        Parameters
        ----------
        rows
            The training rows, as their kind has them.
        """
        levels = self.stages_.levels
        unnamed = [[n for n in each.numbering.in_use if n not in each.found_names] for each in levels]
        if not any(unnamed):
            return
        taken = [[*each.given_names.values(), *each.found_names.values()] for each in levels]
        found = self.preparer_.names(rows, self.level_labels_, unnamed, taken)
        named = (
            replace(each, found_names=each.found_names | new) for each, new in zip(levels, found, strict=True)
        )
        self.stages_ = replace(self.stages_, levels=tuple(named))

    def label_again(self) -> None:
        """Bring the attributes about each training row up to date, after a change to the levels."""
        without_detectors = replace(self.stages_, detectors=())
        forward = Forward(
            without_detectors,
            self.prepared_,
            self.device,
            codes=self.codes_,
            embedding=self.placed_,
            known=self.known_clusters_,
        )
        batch = replace(
            forward.batch(), outliers=self.outliers_, initial_probabilities=self.initial_probabilities_
        )
        self.keep_training_batch(batch)

    def keep_nested_levels(self) -> None:
        """Drop the levels that an edit of the one in use has left crossing it, or with as many clusters."""
        own = self.stages_.level
        kept = [
            position
            for position, level in enumerate(self.stages_.levels)
            if level is own
            or (level.n_clusters != own.n_clusters and (level.is_within(own) or own.is_within(level)))
        ]
        kept.sort(key=lambda position: self.levels_[position])
        levels = tuple(self.stages_.levels[position] for position in kept)
        self.level_labels_ = self.level_labels_[:, kept]
        self.stages_ = replace(self.stages_, levels=levels, chosen=kept.index(self.stages_.chosen))

    def batch(self, X: Any, *, check: bool = True) -> Batch:
        """Return what `assign` does, with the rows in each space. The training rows are not worked out again.

        Parameters
        ----------
        X, check
            As for `assign`.
        """
        check_is_fitted(self)
        known = getattr(self, "rows_fingerprint_", None)
        if known and known == fingerprint(self.preparer_.rows(X)):
            return self.training_batch
        values = self.prepared(X, check=check)
        if np.array_equal(values, getattr(self, "prepared_", ())):
            return self.training_batch
        batch = self._forward(values).batch()
        if self.known_clusters_ is None or not self._was_fitted_on(batch):
            return batch
        forward = Forward(self.stages_, values, self.device, codes=batch.codes, known=self.known_clusters_)
        return forward.batch()

    def _was_fitted_on(self, batch: Batch) -> bool:
        """Say whether rows get what the training rows got, in their order.

        A loaded model has no better test.
        """
        if len(batch.labels) != len(self.level_labels_):
            return False
        is_same = (batch.labels == self.labels_) & (batch.outliers == self.outliers_)
        is_same &= np.abs(batch.confidence - getattr(self, "confidence_", batch.confidence)) < SAME_CONFIDENCE
        return bool(np.mean(is_same | self.known_) >= MIN_AGREEMENT)

    def batch_with_known(self, X: Any, groups: np.ndarray) -> Batch:
        """Return the `batch` of a piece of the training file, in which rows of known groups keep those.

        Parameters
        ----------
        X
            Rows of the kind and form that the model was fitted on.
        groups
            The name of each row's group, or None.
        """
        names = self.stages_.guidance.groups if self.stages_.guidance else []
        # Each piece of the file has its own spelling of a group.
        clusters = {key(name): number for number, name in enumerate(names)}
        codes, spellings = pd.factorize(groups)
        known = np.array([*(clusters.get(key(group_name(each) or ""), -1) for each in spellings), -1])[codes]
        return Forward(self.stages_, self.prepared(X, check=False), self.device, known=known).batch()

    def reordered(self, order: np.ndarray) -> Self:
        """Return the model with what it saves about each training row in another order, and without the rows.

        Parameters
        ----------
        order
            The rows' positions now.
        """
        model = object.__new__(type(self))
        model.__dict__.update(self._without_rows())
        for name in _SAVED_FOR_EACH_ROW:
            if getattr(self, name, None) is not None:
                setattr(model, name, getattr(model, name)[order])
        model.knowledge_ = self.knowledge_ and self.knowledge_.reordered(order)
        return model

    def forward(self, X: Any, *, check: bool = True) -> Forward:
        """Return the rows on their way through the stages, for their `codes`, `embedding` and `labels`.

        Parameters
        ----------
        X, check
            As for `assign`.
        """
        return self._forward(self.prepared(X, check=check))

    def prepared(self, X: Any, *, check: bool = True) -> np.ndarray:
        """Return the rows as the encoder sees them.

        Parameters
        ----------
        X, check
            As for `assign`.
        """
        check_is_fitted(self)
        rows = self.preparer_.rows(X)
        if check:
            self.preparer_.check_batch(rows)
        return self.preparer_.on(self.device).prepared(rows)

    def assign(self, X: Any, *, check: bool = True) -> Assignment:
        """Return labels, probabilities, confidence and outlier flags, in one pass.

        Parameters
        ----------
        X
            Rows of the kind and form that the model was fitted on.
        check
            Whether to refuse a batch that contradicts training, as an empty column does. A piece of a sorted
            file may.
        """
        return self.forward(X, check=check).assignment()

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's cluster. It does not depend on which rows come together.

        Parameters
        ----------
        X
            Rows of the kind and form that the model was fitted on.
        """
        return self.forward(X).labels

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return (rows, clusters) probabilities, largest at the predicted cluster.

        Parameters
        ----------
        X
            Rows of the kind and form that the model was fitted on.
        """
        return self.assign(X).probabilities

    def transform(self, X: Any) -> np.ndarray:
        """Return the rows in the space that was clustered: on the manifold, or else as codes.

        Parameters
        ----------
        X
            Rows of the kind and form that the model was fitted on.
        """
        return flat(self.forward(X).embedding)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each column that `transform` gives.

        Parameters
        ----------
        input_features
            If given, they must be the training columns' names.
        """
        check_is_fitted(self)
        if input_features is not None:
            if not np.array_equal(input_features, getattr(self, "feature_names_in_", input_features)):
                raise InputError("input_features is not equal to feature_names_in_.")
            if len(input_features) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}.")
        width = self._forward(np.zeros((1, *self.shape_), np.float32)).embedding[0].size
        return np.array([f"{type(self).__name__.lower()}{n}" for n in range(width)], dtype=object)

    def heatmap(self, X: Any) -> np.ndarray:
        """Return (rows, time) weights, 0 to 1, for the steps that led to each cluster. Padding is NaN.

        Parameters
        ----------
        X
            Rows of the kind and form that the model was fitted on.
        """
        check_is_fitted(self)
        kind = self.preparer_
        return kind.heatmap(kind.rows(X), lambda values: self._forward(values).shares, self.mean_series_)

    def score(self, X: Any, y: object = None) -> float:
        """Return the silhouette of the predicted clusters in the prepared input. Higher is better.

        Parameters
        ----------
        X
            Rows of the kind and form that the model was fitted on.
        y
            Ignored.
        """
        values = self.prepared(X)
        rows = values[sample(len(values), SCORED_ROWS, seed=0)]
        return float(silhouettes(flat(rows), [self._forward(rows).labels + 1])[0])

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model as a folder, which `load` reads. It holds none of the training rows.

        Parameters
        ----------
        path
            The folder. An earlier model there is replaced.
        """
        check_is_fitted(self)
        saved = object.__new__(type(self))
        saved.__dict__.update(self._without_rows(), cache_dir=None)
        archive.write(saved, Path(path))

    def _without_rows(self) -> dict[str, Any]:
        state = {
            name: value for name, value in vars(self).items() if name not in (*_ABOUT_EACH_ROW, "pretrained_")
        }
        if "confidence_" in state:  # In full it would be a distance from the row to a prototype.
            state["confidence_"] = state["confidence_"].round(3)
        return state

    def __getstate__(self) -> dict[str, Any]:
        """A pickle, such as Dask sends to its workers, holds no more than a saved model does."""
        return self._without_rows()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__dict__.update(copy.deepcopy(vars(self), memo))
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)

    def renumber(self, numbers: ArrayLike, count: int = 0) -> Self:
        """Give the clusters other numbers, in place. Clusters that get the same number become one.

        Parameters
        ----------
        numbers
            The new number of each cluster.
        count
            How many numbers count as given already, if more than are in use.
        """
        numbers = np.asarray(numbers)
        count = max(count, int(numbers.max()) + 1)
        self.stages_ = self.stages_.with_level(numbering=self.stages_.numbering.changed(numbers, count))
        labels = Numbering(numbers, count).labels(self.labels_)
        self.level_labels_ = self.level_labels_.copy()
        self.level_labels_[:, self.stages_.chosen] = labels
        if hasattr(self, "probabilities_"):
            self.probabilities_ = summed_by_number(self.probabilities_, numbers, count)
        if self.keywords_:
            self.keywords_ = [
                _merged_keywords(self.keywords_, np.flatnonzero(numbers == n)) for n in range(count)
            ]
        lowest_last = sorted(self.given_names_.items(), reverse=True)
        self.given_names_ = {int(numbers[old]): name for old, name in lowest_last}
        stays_whole = np.bincount(numbers)[numbers] == 1
        found_names = self.stages_.level.found_names.items()
        self.stages_ = self.stages_.with_level(
            found_names={int(numbers[old]): name for old, name in found_names if stays_whole[old]}
        )
        self.keep_nested_levels()
        return self

    def _forward(self, values: np.ndarray) -> Forward:
        return Forward(self.stages_, values, self.device)


def _merged_keywords(keywords: list[list[str]], clusters: np.ndarray) -> list[str]:
    """Return the keywords of several clusters that become one, taken from each in turn."""
    in_turn = chain.from_iterable(zip_longest(*(keywords[cluster] for cluster in clusters)))
    return list(dict.fromkeys(word for word in in_turn if word))[:MAX_KEYWORDS]
