"""Steering a fitted model by answering its questions."""

import copy
from collections.abc import Hashable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from deepclust.errors import InputError, counted
from deepclust.guidance.knowledge import Knowledge
from deepclust.guidance.questions import Questioner
from deepclust.guidance.teaching import Teaching
from deepclust.guided import Guider, check_groups, without_guidance
from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.results.answers import check_ids, read_answers, write_answers
from deepclust.results.editing import with_training_rows

MIN_CHECKED_ANSWERS = 8


class Guide:
    """Asks which groups some rows belong to, and gives a model that follows the answers.

    Rows go by their positions in `X`, from 0. Nothing is embedded or encoded again after it is made.

    Parameters
    ----------
    model : DeepClustering
        A fitted or a loaded model, which stays as it is. The groups that it knew already count as answers.
    X
        The rows that it was fitted on, or others like them.
    path : str or Path, optional
        A file that keeps the answers, by each row's ID or index. It is written at every change, and a later
        guide with the same `path` goes on from there.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from deepclust import AutoCluster, Guide
    >>> X, species = load_iris(return_X_y=True)
    >>> guide = Guide(AutoCluster(random_state=0).fit(X), X)
    >>> for _ in range(5):
    ...     guide.answer({row: species[row] for row in guide.questions(4)})
    >>> sorted(guide.model.names_)
    ['0', '1', '2']
    """

    def __init__(self, model: DeepClustering, X: Any, *, path: str | PathLike[str] | None = None) -> None:
        check_is_fitted(model)
        given = X.rows if isinstance(X, Dataset) else X
        self._unaided, known = _start(with_training_rows(model, given))
        self._guider = Guider(self._unaided, model.preparer_.rows(given))
        self._ids = _ids_of(X, len(self._unaided.labels_))
        self._path = None if path is None else Path(path)
        self._skipped: set[int] = set()
        self._questioner: Questioner | None = None
        if self._path:
            check_ids(self._ids)
            if self._path.exists():
                known = read_answers(self._path, self._ids)
        self._adopt(known)

    def _adopt(self, knowledge: Knowledge) -> None:
        self._teaching: Teaching = self._guider.teaching(knowledge)
        self._model: DeepClustering | None = None

    def _change(self, knowledge: Knowledge) -> None:
        check_groups(self._unaided, knowledge)
        if self._path:
            write_answers(self._path, knowledge, self._ids)
        self._adopt(knowledge)

    @property
    def _knowledge(self) -> Knowledge:
        return self._teaching.knowledge

    def questions(self, count: int = 4) -> list[int]:
        """Return the positions of the rows whose answers would teach it most.

        None has been answered or skipped.

        Parameters
        ----------
        count : int
            How many. There are fewer once the rows run out.
        """
        if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"The number of questions must be a whole number, and not {count!r}.")
        pool = self._teaching.pool
        if self._questioner is None or self._questioner.pool is not pool:
            self._questioner = Questioner(pool)
        is_answered = np.isin(pool.rows, list(self._knowledge.groups))
        is_open = ~is_answered & ~np.isin(pool.rows, list(self._skipped))
        probabilities = self._teaching.lesson.probabilities
        asked = self._questioner.ask(count, self._teaching.answers.rows, is_open, probabilities)
        return pool.rows[asked].tolist()

    def answer(self, answers: Mapping[int, Hashable]) -> None:
        """Say which groups some rows belong to. If any answer is refused, none is taken.

        Parameters
        ----------
        answers : dict
            A name or a number for each row's position. It replaces the row's earlier answer, and None
            withdraws that.
        """
        if not hasattr(answers, "items"):
            raise InputError("Give the answers as a dict, such as {17: 'fraud', 230: 'regular'}.")
        self._change(self._knowledge.with_answers(answers))

    def together(self, first: int, second: int) -> None:
        """Say that two rows belong in one cluster.

        Parameters
        ----------
        first, second : int
            Their positions.
        """
        self._change(self._knowledge.with_pair(first, second, together=True))

    def apart(self, first: int, second: int) -> None:
        """Say that two rows belong in different clusters.

        Parameters
        ----------
        first, second : int
            Their positions.
        """
        self._change(self._knowledge.with_pair(first, second, together=False))

    def withdraw(self, row: int, other: int | None = None) -> None:
        """Take back a row's answer, or what was said of a pair.

        Parameters
        ----------
        row, other : int
            The row's position, and for a pair, the other's.
        """
        if other is not None:
            self._change(self._knowledge.without_pair(row, other))
        elif self._knowledge.row(row) in self._knowledge.answers:
            self.answer({row: None})
        else:
            raise InputError(f"Row {row} has no answer to withdraw.")

    def skip(self, row: int) -> None:
        """Say that you cannot tell a row's group, so that this guide does not ask about it again.

        Parameters
        ----------
        row : int
            Its position.
        """
        self._skipped.add(self._knowledge.row(row))

    @property
    def answers(self) -> dict[int, str]:
        """The name of each answered row's group."""
        return dict(self._knowledge.answers)

    @property
    def model(self) -> DeepClustering:
        """A fitted model that follows the answers so far. Later answers give a new one."""
        if self._model is None:
            self._model = self._guider.model(self._teaching) if self._knowledge else copy.copy(self._unaided)
        return self._model

    @property
    def accuracy(self) -> float | None:
        """The estimated share of the unanswered rows in named groups that are in the right one.

        It comes from the answers alone, and is None until there are eight of them, of two groups.
        """
        teaching = self._teaching
        if len(teaching.answers.rows) < MIN_CHECKED_ANSWERS or len(teaching.names) < 2:
            return None
        return teaching.held_out.accuracy(teaching.lesson)

    @property
    def suspects(self) -> dict[int, str]:
        """The rows whose answers look mistaken, each with the group that the other answers suggest.

        They keep their answers until you change them.
        """
        return self._teaching.suspects

    def __repr__(self) -> str:
        knowledge = self._knowledge
        n_pairs = len(knowledge.together | knowledge.apart)
        counts = (len(knowledge.answers), "answer"), (len(self._teaching.names), "group"), (n_pairs, "pair")
        return f"<Guide: {', '.join(counted(*each) for each in counts)}>"


def _start(model: DeepClustering) -> tuple[DeepClustering, Knowledge]:
    """Return the model to guide, and what it knows of its rows.

    Earlier guidance is learned again from its answers. Where those are of other rows, or its clusters have
    been edited since, it stays as it is and is built on.
    """
    level, guidance = model.stages_.level, model.stages_.guidance
    if guidance is not None and model.knowledge_ is not None and model.known_.any():
        names = [level.given_names.get(number) for number in level.numbering.numbers[: len(guidance.groups)]]
        is_uncut = np.array_equal(level.of_leaves, model.stages_.parents) and not level.numbering.splits
        if is_uncut and level.n_clusters == level.n_found and names == guidance.groups:
            return without_guidance(model), model.knowledge_
    labels = model.labels_
    known = {row: level.given_names.get(int(labels[row])) for row in np.flatnonzero(model.known_).tolist()}
    return model, Knowledge(len(labels)).with_answers(known)


def _ids_of(X: Any, n_rows: int) -> Any:
    if isinstance(X, Dataset):
        return X.row_ids
    has_index = isinstance(X, pd.DataFrame | pd.Series) and len(X) == n_rows
    return X.index.to_flat_index() if has_index else range(n_rows)
