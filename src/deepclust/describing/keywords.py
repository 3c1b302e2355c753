"""The words that set a cluster of texts apart."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import regex
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from deepclust.describing.measures import Measure
from deepclust.describing.profiles import Profile
from deepclust.describing.rules import Condition, best_rule
from deepclust.rows import MIN_SHARED

MAX_KEYWORDS, MAX_DESCRIBING, MAX_CANDIDATES = 8, 5, 30
MIN_LIFT = 1.5
"""A keyword is at least this many times as common inside its cluster as outside."""
MIN_SHARES = (0.1, 0.05)
"""A keyword is in the first of these shares of its cluster's texts, or failing that, in the second."""
MAX_WORD_LENGTH = 64
"""A longer run of letters is a key or an inline picture."""
FEW_TEXTS = 200
"""Among no more texts than this, a report's description may use a word that only one text has."""

_UNSPACED = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"
_LETTER = r"[\p{L}\p{N}\p{M}_]"
# Possessive quantifiers, and starts only at the edge of a word, keep the time in step with the text's length.
_NO_WORDS = regex.compile(r"(?<!\S)(?=\S+?(?:://|@)\S)\S++|n?['’](?:t|s|ve|re|ll)\b")
_WORD = regex.compile(rf"({_UNSPACED}++)|([@/]?+{_LETTER}(?:{_LETTER}|-(?={_LETTER}))*+@?+)")
_ENDING = regex.compile(r"(?<=\w{3})(?:ies|y|es|e|s|ed|ing|en)$")


def words_of(text: str) -> list[str]:
    """Return a text's words, without addresses. A script with no spaces gives each pair of characters."""
    text = unicodedata.normalize("NFC", text.replace("İ", "I").lower())
    words = []
    for run, word in _WORD.findall(_NO_WORDS.sub(" ", text)):
        if run:
            words += [run[start : start + 2] for start in range(len(run) - 1)]
        elif 1 < len(word) <= MAX_WORD_LENGTH and word[0].isalpha() and word[-1] != "@":
            words.append(word)
    return [word for word in words if word not in ENGLISH_STOP_WORDS]


def keywords(texts: Sequence[str], labels: np.ndarray, n_clusters: int, fewest_rows: int) -> list[list[str]]:
    """Return each cluster's keywords, best first, among the words that at least `fewest_rows` texts have.

    A word scores p log(p / 1.5q) (1 - q)², where p and q are its shares of the texts inside and outside. The
    score is ours. Its last factor takes out grammar, in whatever language, as many other texts have that too.
    """
    counter = CountVectorizer(analyzer=words_of, binary=True, min_df=fewest_rows)
    try:
        has_word = counter.fit_transform(texts)
    except ValueError:  # No word is common enough.
        return [[] for _ in range(n_clusters)]
    vocabulary = counter.get_feature_names_out()
    is_member = csr_array(labels == np.arange(n_clusters)[:, None], dtype=int)
    totals = np.ravel(has_word.sum(axis=0))
    found = []
    for sparse_counts, size in zip(csr_array(is_member @ has_word), is_member.sum(axis=1), strict=True):
        counts = sparse_counts.toarray().ravel()
        inside = counts / max(size, 1)
        outside = (totals - counts + 1) / (len(labels) - size + 2)
        scores = inside * np.log((inside + 1e-12) / (MIN_LIFT * outside)) * (1 - outside) ** 2
        best = _widespread(scores, inside, outside)[:MAX_CANDIDATES]
        found.append(_one_of_each_stem(str(vocabulary[n]) for n in best)[:MAX_KEYWORDS])
    return found


def _widespread(scores: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Return the words that score, best first. Those that many of the cluster's texts have go first.

    A cluster with no such word takes those that it merely has more often than the others do.
    """
    by_score = np.argsort(-scores, kind="stable")
    tiers = [by_score[(scores > 0)[by_score] & (inside[by_score] >= share)] for share in MIN_SHARES]
    found = pd.unique(np.concatenate(tiers))
    if len(found):
        return found
    by_lead = np.argsort(outside - inside, kind="stable")
    return by_lead[(inside > outside)[by_lead] & (inside[by_lead] >= MIN_SHARES[-1])]


def _one_of_each_stem(words: Iterable[str]) -> list[str]:
    by_stem: dict[str, str] = {}
    for word in words:
        by_stem.setdefault(_ENDING.sub("", word), word)
    return list(by_stem.values())


def topic_profiles(texts: Sequence[str], labels: np.ndarray, clusters: Iterable[int]) -> dict[int, Profile]:
    """Describe each cluster by its keywords, and give it a rule of the three that best pick it out."""
    found = dict(enumerate(keywords(texts, labels, labels.max() + 1, 1 if len(texts) <= FEW_TEXTS else 2)))
    vocabulary = sorted({word for words in found.values() for word in words})
    if not vocabulary:
        return {}
    has_word = _presence(texts, vocabulary)
    profiles = {}
    for cluster in filter(found.get, clusters):
        words = found[cluster]
        conditions = [Condition(word, f'has "{word}"', has_word[word].toarray().ravel()) for word in words]
        common = [word for word in words if has_word[word].nnz >= MIN_SHARED]
        rule = best_rule(conditions, labels == cluster, join="or")
        profiles[cluster] = Profile(_about(words), rule, shareable_description=_about(common))
    return profiles


def _presence(texts: Sequence[str], words: list[str]) -> dict[str, csr_array]:
    counter = CountVectorizer(analyzer=words_of, binary=True, vocabulary=words)
    return dict(zip(words, csr_array(counter.transform(texts).T, dtype=bool), strict=True))


def word_measures(texts: Sequence[str], words: list[str]) -> list[Measure]:
    """Return for each word a measure that is 1 in the texts that have it, and else 0."""
    has_word = _presence(texts, words) if words else {}
    return [Measure(f'has "{word}"', each.toarray().ravel().astype(float)) for word, each in has_word.items()]


def _about(words: list[str]) -> str:
    return f"about {', '.join(words[:MAX_DESCRIBING])}" if words else ""
