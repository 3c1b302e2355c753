"""How well `AutoCluster` finds true classes, with the number of clusters given and not."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks import peers
from benchmarks.data import Labelled, sets
from benchmarks.records import ROOT, Options, Run, timed
from deepclust import AutoCluster
from deepclust.cli.search import USUAL
from deepclust.describing.keywords import keywords
from deepclust.geometry.projections import pca_scores
from deepclust.kinds import find_kind
from deepclust.kinds.text import sentences
from deepclust.results.metrics import against_truth
from deepclust.rows import MIN_SHARED, Rows, taken
from deepclust.stages.prepare import Prepare

GIVEN, CHOSEN = "K given", "K chosen"
PEER_DIMENSIONS = 50
WARM_UP_ROWS = 300
SEARCHED_ROWS = 1_000
WINDOW = 128
VECTORS = ROOT / "outputs" / "vectors"


def tables(options: Options) -> Iterator[Run]:
    """32 real tables, on which the recipe for tables was chosen."""
    return _beside_peers("tables", options)


def more_tables(options: Options) -> Iterator[Run]:
    """32 more real tables, for confirming a recipe and not for choosing one."""
    return _beside_peers("tables-2", options)


def clubench(options: Options) -> Iterator[Run]:
    """25 of CLUBench's tables, whole. The other 37 are held out, and run only if --only names them."""
    return _beside_peers("clubench", options)


def shapes(options: Options) -> Iterator[Run]:
    """16 made shapes in two or three dimensions."""
    return _beside_peers("shapes", options)


def images(options: Options) -> Iterator[Run]:
    """Three sets of small grey images."""
    return _beside_peers("images", options)


def ucr(options: Options) -> Iterator[Run]:
    """53 sets of series from the UCR archive."""
    for data in sets("ucr", options):
        yield from _runs(peers.Peer("auto", _auto, takes_count=True), data, data.rows, options.seeds)


def digits(options: Options) -> Iterator[Run]:
    """USPS and MNIST, with no number of clusters given."""
    for data in sets("digits", options):
        yield from _runs(peers.Peer("auto", _auto), data, data.rows, options.seeds)


def text(options: Options) -> Iterator[Run]:
    """Six sets of texts. Every method gets the same vectors, which are kept in outputs/vectors."""
    for data in sets("text", options):
        texts = data.rows.iloc[:, 0].astype(str).tolist()
        vectors = text_vectors(data.name, texts)
        others = peers.installed(peers.for_texts(texts)) if options.peers else []
        for method in [peers.Peer("auto", partial(_topics, texts), takes_count=True), *others]:
            method.fit(vectors[:WARM_UP_ROWS], 3, 0)
            yield from _runs(method, data, vectors, options.seeds)


def levels(options: Options) -> Iterator[Run]:
    """Windows of a smartwatch's six channels, by shape alone and as `auto` takes them. It needs seglearn.

    The data is that of Burns, Leung, Hardisty, Whyne, Henry and McLachlin (2018): seven shoulder exercises.
    """
    from seglearn.datasets import load_watch

    watch = load_watch()
    windows, truth = [], []
    for recording, exercise in zip(watch["X"], watch["y"], strict=True):
        for start in range(0, len(recording) - WINDOW, WINDOW):
            windows.append(recording[start : start + WINDOW].T)
            truth.append(exercise)
    for normalise, seed in itertools.product(("series", "auto"), options.seeds):
        model = AutoCluster(len(set(truth)), prepare=Prepare(normalise=normalise), random_state=seed)
        labels = model.fit_predict(np.array(windows))
        yield Run("smartwatch", f"normalise={normalise}", against_truth(np.array(truth), labels), GIVEN, seed)


def search(options: Options) -> Iterator[Run]:
    """Whether `deepclust search`, which sees no labels, raises the ARI on the tables.

    Its usual space is small, so this fits all of it and keeps what `score` prefers. No number of trials does
    more.
    """
    space = {key: values.split(",") for key, _, values in (each.partition("=") for each in USUAL)}
    choices = [dict(zip(space, values, strict=True)) for values in itertools.product(*space.values())]
    for data in sets("tables", options):
        rows, truth = data.rows[:SEARCHED_ROWS], data.truth[:SEARCHED_ROWS]
        count, seed = len(set(truth)), options.seeds[0]
        default = AutoCluster(count, random_state=seed).fit(rows)
        tried = [AutoCluster(count, random_state=seed, **choice).fit(rows) for choice in choices]
        best = tried[int(np.argmax([model.score(rows) for model in tried]))]
        yield Run(data.name, "auto", against_truth(truth, default.labels_), GIVEN, seed)
        yield Run(data.name, "searched", against_truth(truth, best.labels_), GIVEN, seed)


def agreement(options: Options) -> Iterator[Run]:
    """The ARI between two fits of each table: with another seed and order, and on 90% of the rows."""
    for data in itertools.chain(sets("tables", options), sets("tables-2", options)):
        order = np.random.default_rng(0).permutation(len(data.truth))
        first = AutoCluster(random_state=0).fit(data.rows).labels_
        for variant, rows in {
            "another seed and order": order,
            "90% of the rows": order[len(order) // 10 :],
        }.items():
            second = AutoCluster(random_state=1).fit(taken(data.rows, rows)).labels_
            yield Run(data.name, "auto", {"ari": adjusted_rand_score(first[rows], second)}, variant)


def _beside_peers(suite: str, options: Options) -> Iterator[Run]:
    """Peers get the prepared rows on their first principal components, and run with the first seed."""
    ours = peers.Peer("auto", _auto, takes_count=True)
    others = peers.installed(peers.FOR_POINTS) if options.peers else []
    for method in [ours, *others]:  # So that no time includes an import or compiling.
        method.fit(np.random.default_rng(0).random((WARM_UP_ROWS, 5)), 3, 0)
    for data in sets(suite, options):
        yield from _runs(ours, data, data.rows, options.seeds)
        points = _prepared(data.rows) if others else None
        for peer in others:
            yield from _runs(peer, data, points, options.seeds[:1])


def _runs(method: peers.Peer, data: Labelled, rows: Rows, seeds: tuple[int, ...]) -> Iterator[Run]:
    """In the ARI, what a method calls noise is one more cluster. In the accuracy it is wrong."""
    counts: dict[str, int | None] = {}
    if method.takes_count:
        counts[GIVEN] = data.n_classes
    if method.chooses_count:
        counts[CHOSEN] = None
    for seed, (variant, count) in itertools.product(seeds, counts.items()):
        found, seconds = timed(method.fit, rows, count, seed)
        labels, *levels = found.T if found.ndim == 2 else [found]
        scores = against_truth(data.truth, labels)
        values = {
            "ari": scores["ari"],
            "acc": scores["acc"],
            "clusters": len(set(labels)),
            "seconds": seconds,
        }
        if levels:
            values["best_level_ari"] = max(against_truth(data.truth, each)["ari"] for each in levels)
        yield Run(data.name, method.name, values, variant, seed)


def _auto(rows: Rows, count: int | None, seed: int) -> np.ndarray:
    """Return the labels, and beside them those of each level."""
    model = AutoCluster(count or "auto", random_state=seed).fit(rows)
    return np.c_[model.labels_, model.level_labels_]


def _topics(texts: list[str], vectors: np.ndarray, count: int | None, seed: int) -> np.ndarray:
    model = AutoCluster(count or "auto", kind="embeddings", random_state=seed).fit(vectors)
    keywords(
        texts[: len(vectors)], model.labels_, model.n_clusters_, MIN_SHARED
    )  # BERTopic's time has these too.
    return model.labels_


def _prepared(data: Rows) -> np.ndarray:
    kind = find_kind("auto", lambda each: each.recognises(data))
    rows = kind.rows(data)
    return pca_scores(kind.fit(rows, Prepare()).transform(rows), PEER_DIMENSIONS)


def text_vectors(name: str, texts: list[str]) -> np.ndarray:
    """Return a set's vectors, which are made once."""
    model, revision, _ = sentences.locate(sentences.model_for(texts))
    path = VECTORS / f"{name}.{Path(model).name}.npy"
    if not path.exists():
        VECTORS.mkdir(parents=True, exist_ok=True)
        np.save(path, sentences.embedder(model, revision, "cpu").embed(texts, ""))
    return np.load(path)
