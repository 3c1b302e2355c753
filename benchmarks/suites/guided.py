"""Guided clustering. The benchmark plays the user, and scores the rows that were not asked about."""

import itertools
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.semi_supervised import LabelSpreading

from benchmarks import inputs
from benchmarks.data import Labelled, sets
from benchmarks.records import ROOT, Options, Run, timed
from benchmarks.suites.accuracy import PEER_DIMENSIONS, text_vectors
from deepclust import AutoCluster, Guide
from deepclust.geometry.projections import pca_scores
from deepclust.kinds.files import load_file
from deepclust.storage.locations import data_folder

FEW_ANSWERS, MANY_ANSWERS = (4, 8, 12, 20, 28, 36, 50), (20, 50, 100, 200)
AT_ONCE, ROWS_PER_ANSWER = 4, 3
WRONG_SHARE, CHECKED = 0.1, 50
MISTAKEN = "Guide, a tenth wrong"
TIMED_ROWS, TIMED_ROUNDS = 100_000, 10


def guided(options: Options) -> Iterator[Run]:
    """ARI against the number of answers, beside three baselines. --only takes suites, or "speed"."""
    for suite in filter(options.wants, ("tables", "tables-2", "text", "photos", "ucr")):
        budgets = MANY_ANSWERS if suite in ("text", "photos") else FEW_ANSWERS
        for data, seed in itertools.product(_sets(suite), options.seeds):
            name = f"{suite}/{data.name}"
            cache = ROOT / "outputs" / "stages" if suite in ("photos", "ucr") else None
            model = AutoCluster(
                kind="embeddings" if suite == "text" else "auto", random_state=seed, cache_dir=cache
            )
            model.fit(data.rows)
            yield Run(name, "Guide", {"ari": adjusted_rand_score(data.truth, model.labels_)}, "0", seed)
            for budget, values in _played(model, data, data.truth, budgets):
                yield Run(name, "Guide", values, str(budget), seed)
            if suite.startswith("tables"):
                for budget, values in _played(model, data, _mistaken(data, seed), (CHECKED,)):
                    yield Run(name, MISTAKEN, values, str(budget), seed)
            if options.peers and seed == options.seeds[0]:
                yield from _baselines(
                    name, pca_scores(model.codes_, PEER_DIMENSIONS), data.truth, budgets, seed
                )
    if options.wants("speed"):
        yield _speed()


def _sets(suite: str) -> Iterator[Labelled]:
    if suite == "photos":
        photos = load_file(str(data_folder() / "photos"))
        yield Labelled(suite, photos.rows, pd.factorize(photos.labels)[0])
        return
    for data in sets(suite, Options()):
        is_text = suite == "text"
        rows = text_vectors(data.name, data.rows.iloc[:, 0].astype(str).tolist()) if is_text else data.rows
        yield Labelled(data.name, rows, data.truth)


def _mistaken(data: Labelled, seed: int) -> np.ndarray:
    """Return the classes, with a tenth of them changed to another."""
    rng = np.random.default_rng(seed)
    others = (data.truth + rng.integers(1, data.n_classes, len(data.truth))) % data.n_classes
    return np.where(rng.random(len(data.truth)) < WRONG_SHARE, others, data.truth)


def _played(
    model: AutoCluster, data: Labelled, answers: np.ndarray, budgets: tuple[int, ...]
) -> Iterator[tuple[int, dict[str, float]]]:
    """Yield the scores after each number of answers."""
    guide = Guide(model, data.rows)
    for budget in budgets:
        wanted = min(budget, len(answers) // ROWS_PER_ANSWER)
        while questions := guide.questions(min(AT_ONCE, wanted - len(guide.answers))):
            guide.answer({row: answers[row] for row in questions})
        truth, labels = data.truth[~guide.model.known_], guide.model.labels_[~guide.model.known_]
        values = {"ari": adjusted_rand_score(truth, labels)}
        if budget == CHECKED and guide.accuracy is not None:
            names = np.array(guide.model.names_)[labels]
            is_right = (names == truth.astype(str))[np.isin(names, list(guide.answers.values()))]
            wrong = {row for row in guide.answers if answers[row] != data.truth[row]}
            values |= {"estimate_error": abs(guide.accuracy - is_right.mean()), "wrong": len(wrong)}
            values |= {"suspects": len(guide.suspects), "wrong_suspects": len(wrong & guide.suspects.keys())}
        yield budget, values


def _baselines(
    name: str, points: np.ndarray, truth: np.ndarray, budgets: tuple[int, ...], seed: int
) -> Iterator[Run]:
    """The baselines get the codes that `Guide` has, on their first principal components."""
    points = points / points.std()
    order = np.random.default_rng(seed).permutation(len(truth))
    methods: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
        "logistic regression": _logistic,
        "LabelSpreading": _spreading,
    }
    wanted = {budget: min(budget, len(truth) // ROWS_PER_ANSWER) for budget in budgets}
    for (budget, count), (method, fit) in itertools.product(wanted.items(), methods.items()):
        asked, others = np.split(order, [count])
        labels = fit(points, asked, truth[asked]) if np.ptp(truth[asked]) else 0 * truth
        yield Run(
            name, method, {"ari": adjusted_rand_score(truth[others], labels[others])}, str(budget), seed
        )
    if name.startswith("tables") and find_spec("cobras_ts"):  # On one set of texts it does not end.
        pairs, partitions = _cobras(points, truth, max(wanted.values()), seed)
        for budget, count in wanted.items():
            others = np.setdiff1d(order, pairs[:count])
            labels = np.array(partitions[min(count, len(partitions)) - 1])
            yield Run(
                name, "COBRAS", {"ari": adjusted_rand_score(truth[others], labels[others])}, str(budget), seed
            )


def _logistic(points: np.ndarray, asked: np.ndarray, answers: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        return LogisticRegression(max_iter=300).fit(points[asked], answers).predict(points)


def _spreading(points: np.ndarray, asked: np.ndarray, answers: np.ndarray) -> np.ndarray:
    partly = np.full(len(points), -1)
    partly[asked] = answers
    with warnings.catch_warnings(action="ignore"):
        return LabelSpreading("knn", n_neighbors=10, alpha=0.9).fit(points, partly).transduction_


@dataclass
class _PairAnswerer:
    """Answers COBRAS's questions, and notes them."""

    truth: np.ndarray
    pairs: list[tuple[int, int]] = field(default_factory=list)

    def query_points(self, first: int, second: int) -> bool:
        self.pairs.append((first, second))
        return bool(self.truth[first] == self.truth[second])

    def continue_cluster_process(self) -> bool:
        return True

    def update_clustering(self, clustering: object) -> None:
        """It shows nothing."""


def _cobras(
    points: np.ndarray, truth: np.ndarray, n_pairs: int, seed: int
) -> tuple[list[tuple[int, int]], list[list[int]]]:
    """Return the pairs that COBRAS (Van Craenendonck et al. 2018) asked about, and its labels after each."""
    from cobras_ts.cobras_kmeans import COBRAS_kmeans

    np.random.seed(seed)  # noqa: NPY002 (It has no seed of its own.)
    answerer = _PairAnswerer(truth)
    old_alias = mock.patch.object(np, "int", int, create=True)  # It was written for NumPy 1.19.
    with warnings.catch_warnings(action="ignore"), old_alias:
        partitions = COBRAS_kmeans(points, answerer, n_pairs).cluster()[1]
    return answerer.pairs, partitions


def _speed() -> Run:
    """Return the seconds of a fit on a long table, of a round of questions, and of the new model."""
    with tempfile.TemporaryDirectory() as folder:
        rows = pd.read_csv(inputs.customers(Path(folder), TIMED_ROWS))
    model, fit = timed(AutoCluster(random_state=0).fit, rows)
    guide = Guide(model, rows)

    def rounds() -> None:
        for _ in range(TIMED_ROUNDS):
            guide.answer({row: rows["x0"].iloc[row] > 0 for row in guide.questions(AT_ONCE)})

    seconds = {"fit": fit, "round": timed(rounds)[1] / TIMED_ROUNDS, "model": timed(lambda: guide.model)[1]}
    return Run("speed", "Guide", seconds)
