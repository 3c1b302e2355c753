"""Tables in which a column of text counts beside the others."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from deepclust.describing.keywords import keywords, topic_profiles, word_measures
from deepclust.describing.measures import Measure
from deepclust.describing.profiles import Profile
from deepclust.io.dataset import Dataset
from deepclust.io.frames import Tabular
from deepclust.io.texts import cleaned
from deepclust.kinds.tables.kind import Table
from deepclust.kinds.text.kind import Text
from deepclust.rows import Rows, distinct, sample, taken
from deepclust.settings import Settings
from deepclust.stages.prepare import Prepare
from deepclust.training.trainer import Device

FITTED_TEXTS = 5_000
MAX_DIMENSIONS, TEXTS_A_DIMENSION = 32, 10


class TextBlock(Settings):
    """One column's sentence vectors, as their principal components.

    Attributes
    ----------
    text_
        The fitted kind of data that embeds the texts.
    mean_, axes_
        The projection. Its features have a total variance of 1.
    """

    name: str

    def fit(self, texts: pd.Series, prepare: Prepare) -> Self:
        """Choose the text model."""
        self.text_ = Text().fit(texts, prepare)
        return self

    def fit_axes(self, vectors: np.ndarray) -> Self:
        """Learn the projection. An axis counts by its variance above the noise's."""
        vectors = vectors[sample(len(vectors), FITTED_TEXTS, seed=0)]
        vectors = vectors[distinct(vectors)]
        vectors = vectors[vectors.any(axis=1)]
        self.mean_ = vectors.mean(axis=0)
        _, lengths, axes = np.linalg.svd(vectors - self.mean_, full_matrices=False)
        size = min(max(len(vectors) // TEXTS_A_DIMENSION, 2), MAX_DIMENSIONS, len(lengths))
        variances = np.square(lengths) / len(vectors)
        noise = variances[size] if size < len(variances) else 0
        gains = 1 - noise / (variances[:size] + 1e-30)
        self.axes_ = axes[:size].T * gains / (np.sqrt((variances[:size] * gains**2).sum()) or 1)
        return self

    def features(self, vectors: np.ndarray) -> np.ndarray:
        """Return (rows, components). An empty text lies in the middle."""
        return np.einsum("rv,vc->rc", vectors - self.mean_, self.axes_) * vectors.any(axis=1, keepdims=True)


class TableWithText(Table):
    """A table with a block of features for each column in the role "text".

    Each block has as much variance as all the other columns have together, times its weight squared.

    Attributes
    ----------
    blocks_, block_scale_
        The texts' blocks, and what brings one to that variance.
    """

    costly = True
    uses_torch = True
    _device = "cpu"

    @property
    def name(self) -> str:
        return "table"

    @property
    def is_weighted(self) -> bool:
        return True

    def on(self, device: Device) -> Self:
        placed = copy.copy(self)
        placed._device = str(device)
        return placed

    def fit(self, table: Tabular, prepare: Prepare) -> Self:
        super().fit(table, prepare)
        some = taken(table, sample(len(table), FITTED_TEXTS, seed=0))
        unweighted = super().transform(some) / self._feature_weights()
        self.block_scale_ = float(np.sqrt(unweighted.var(axis=0).sum())) or 1.0
        unweighted_prepare = Prepare(**prepare.get_params() | {"weights": None})
        names = [name for name, role, _ in self.roles_ if role == "text"]
        self.blocks_ = [
            TextBlock(name=name).fit(self._texts(table, name), unweighted_prepare) for name in names
        ]
        return self

    def _texts(self, table: Tabular, name: str) -> pd.Series:
        return cleaned(self.source_cells(self._with_names(table), name).column)

    def _all_texts(self, table: Tabular) -> list[str]:
        return [
            "\n".join(row)
            for row in zip(*(self._texts(table, each.name) for each in self.blocks_), strict=True)
        ]

    def allow_bfloat16(self) -> None:
        for block in self.blocks_:
            block.text_.allow_bfloat16()

    def fit_costly(self, table: Tabular) -> tuple[dict[str, Any], np.ndarray]:
        vectors = self._vectors(table)
        blocks = [block.fit_axes(own) for block, own in zip(self.blocks_, vectors, strict=True)]
        return {"blocks_": blocks}, self._features(table, vectors)

    def transform(self, table: Tabular) -> np.ndarray:
        return self._features(table, self._vectors(table))

    def _vectors(self, table: Tabular) -> list[np.ndarray]:
        return [each.text_.on(self._device).transform(self._texts(table, each.name)) for each in self.blocks_]

    def _features(self, table: Tabular, vectors: list[np.ndarray]) -> np.ndarray:
        blocks = [
            self.block_scale_ * self._weights.get(block.name, 1) * block.features(own)
            for block, own in zip(self.blocks_, vectors, strict=True)
        ]
        return np.hstack([super().transform(table), *blocks], dtype=np.float32)

    def feature_names(self, count: int) -> list[str]:
        return super().feature_names(count) + [each.name for each in self.blocks_ for _ in each.axes_.T]

    def settled(self, table: Tabular) -> dict[str, Any]:
        return super().settled(table) | self.blocks_[0].text_.settled(pd.Series())

    def describe(self) -> list[tuple[str, ...]]:
        models = {each.name: each.text_.describe()[0][2] for each in self.blocks_}
        return [
            (name, role, f"{models[name]}, {remark}" if name in models else remark)
            for name, role, remark in super().describe()
        ]

    def restated_columns(self, data: Dataset, labels: np.ndarray) -> list[str]:
        return []

    def details(self, rows: Tabular, positions: np.ndarray) -> list[dict[str, str]]:
        if not len(positions):
            return []
        texts = self.blocks_[0].text_.details(
            pd.Series(self._all_texts(taken(rows, positions))), np.arange(len(positions))
        )
        return [text | cells for text, cells in zip(texts, super().details(rows, positions), strict=True)]

    def keywords(self, rows: Rows, labels: np.ndarray, n_clusters: int, fewest_rows: int) -> list[list[str]]:
        chosen = self.measured(len(labels))
        return keywords(self._all_texts(taken(rows, chosen)), labels[chosen], n_clusters, fewest_rows)

    def keyword_measures(self, rows: Rows, words: list[str]) -> list[Measure]:
        return word_measures(self._all_texts(rows), words)

    def profiles(self, data: Dataset, labels: np.ndarray, clusters: Iterable[int]) -> dict[int, Profile]:
        clusters = list(clusters)
        chosen = self.measured(len(labels))
        by_words = topic_profiles(self._all_texts(taken(data.rows, chosen)), labels[chosen], clusters)
        by_columns = super().profiles(data, labels, clusters)
        return {
            each: _joined(by_words.get(each, Profile()), by_columns.get(each, Profile())) for each in clusters
        }

    def reasons(self, data: Dataset, values: np.ndarray, nearest: np.ndarray) -> list[str]:
        [width] = self.shape_
        in_columns = super().reasons(data, values[:, :width], nearest[:, :width])
        squares = np.square(values - nearest)
        is_the_text = squares[:, width:].sum(axis=1) > squares[:, :width].sum(axis=1)
        return np.where(is_the_text, "its text is unlike the usual ones", in_columns).tolist()


def _joined(by_words: Profile, by_columns: Profile) -> Profile:
    """Return a profile of both. It leaves out columns that differ by no more than chance."""
    told = [by_words, by_columns] if by_columns.is_telling or not by_words.description else [by_words]
    rules = [each.rule for each in told if each.rule]
    return replace(
        by_columns,
        description="; ".join(filter(None, (each.description for each in told))),
        shareable_description="; ".join(filter(None, (each.shareable_description for each in told))),
        rule=max(rules, key=lambda rule: rule.precision * rule.recall, default=None),
    )
