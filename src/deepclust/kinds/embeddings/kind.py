"""Embeddings as a kind of data."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from deepclust.describing.keywords import keywords, topic_profiles, word_measures
from deepclust.describing.measures import Measure
from deepclust.describing.profiles import Profile
from deepclust.drawing import short
from deepclust.errors import InputError
from deepclust.io.cells.locale import locale_of
from deepclust.io.cells.vectors import stack_vectors
from deepclust.io.cells.words import column_key, find_column
from deepclust.io.dataset import Dataset
from deepclust.io.frames import Tabular, as_table, named_frame
from deepclust.io.options import ReadOptions
from deepclust.io.parts import ColumnRequest
from deepclust.io.tables import table_parts
from deepclust.io.texts import TEXT_COLUMNS, joined_texts
from deepclust.kinds.base import Kind
from deepclust.kinds.describer import Members
from deepclust.kinds.embeddings.recognition import (
    are_embeddings,
    as_frame,
    fractional_columns,
    vector_columns,
)
from deepclust.kinds.preparer import vector_recipe
from deepclust.rows import Rows, finite, power_of_two_scale, sample, taken
from deepclust.stages.prepare import Prepare

MAX_KEYWORD_ROWS = 50_000
MAX_SHOWN_COLUMNS, MAX_SHOWN_CELL, MAX_SHOWN_TEXT = 6, 120, 200


class UnitVectors(Kind):
    """A kind whose prepared rows are unit vectors, or zeros where there is nothing to cluster."""

    metric = "cosine"

    def texts_of(self, rows: Rows) -> pd.Series | None:
        """Return each row's text, if the rows have any."""
        return None

    def recipe(self, values: np.ndarray) -> dict[str, Any]:
        return vector_recipe(len(values))

    def keywords(self, rows: Rows, labels: np.ndarray, n_clusters: int, fewest_rows: int) -> list[list[str]]:
        chosen = sample(len(rows), MAX_KEYWORD_ROWS, seed=0)
        texts = self.texts_of(taken(rows, chosen) if isinstance(rows, pd.DataFrame | pd.Series) else rows)
        return [] if texts is None else keywords(texts.tolist(), labels[chosen], n_clusters, fewest_rows)

    def keyword_measures(self, rows: Rows, words: list[str]) -> list[Measure]:
        texts = self.texts_of(rows)
        return [] if texts is None else word_measures(texts.tolist(), words)

    def profiles(self, data: Dataset, labels: np.ndarray, clusters: Iterable[int]) -> dict[int, Profile]:
        chosen = self.measured(len(labels))
        texts = self.texts_of(taken(data.rows, chosen))
        return {} if texts is None else topic_profiles(texts.tolist(), labels[chosen], clusters)

    def details(self, rows: Rows, positions: np.ndarray) -> list[dict[str, str]]:
        texts = self.texts_of(taken(rows, positions)) if len(positions) else None
        if texts is None:
            return super().details(rows, positions)
        return [
            {"text": short(" ".join(text[: 3 * MAX_SHOWN_TEXT].split()), MAX_SHOWN_TEXT)} for text in texts
        ]

    def draw_clusters(
        self, data: Dataset, values: np.ndarray, members: Members, typical: Members, names: list[str]
    ) -> None:
        return None


class Embeddings(UnitVectors):
    """Vectors: an array, a table's columns of numbers, or one column that holds a vector in each cell.

    Attributes
    ----------
    columns_, others_
        The table's columns that are used, and the rest.
    text_columns_
        Those of the rest that give the clusters their keywords.
    """

    def parts(self, path: Path, options: ReadOptions) -> Iterator[Dataset]:
        named = options.text_columns
        used = getattr(self, "columns_", None)
        needed = frozenset(map(column_key, used)) if used else None
        request = ColumnRequest(verbatim=frozenset(map(column_key, named)), needed=needed)
        for part in table_parts(path, options, request):
            rows = part.rows
            wanted = [name for name in named if not options.new or name in options.required or name in rows]
            rows.attrs[TEXT_COLUMNS] = [find_column(name, rows.columns) for name in wanted]
            yield replace(part, rows=rows)

    def recognises(self, data: Any) -> bool:
        return are_embeddings(data)

    def rows(self, data: Any) -> Tabular:
        frame = as_frame(data)
        if frame is None:
            return as_table(data)
        listed = vector_columns(frame)
        original = named_frame(data)
        if original is not None and locale_of(original):  # Its reader left as text what was not one length.
            uneven = [name for name in listed if original[name].dtype != object]
            if uneven and len(uneven) == len(listed):
                raise InputError(f"The vectors in column {uneven[0]!r} differ in length.")
            frame = original
            listed = [name for name in listed if name not in uneven]
        is_one_column = len(getattr(self, "columns_", ())) == 1 and self.columns_[0] in frame
        return frame if listed or is_one_column else as_table(frame)

    def fit(self, rows: Tabular, prepare: Prepare) -> Self:
        self.columns_: list[str] = []
        self.others_: list[str] = []
        self.text_columns_: list[str] = []
        if isinstance(rows, pd.DataFrame):
            found = vector_columns(rows) or fractional_columns(rows) or list(rows.select_dtypes("number"))
            self.columns_ = [name for name in found if (prepare.roles or {}).get(name) != "ignore"]
            if not self.columns_:
                raise InputError("The table has no column of vectors, and no columns of numbers.")
            self.others_ = rows.columns.difference(self.columns_, sort=False).tolist()
            self.text_columns_ = list(rows.attrs.get(TEXT_COLUMNS, ()))
        self.n_features_in_ = self._vectors(rows).shape[1]
        return super().fit(rows, prepare)

    def texts_of(self, rows: Rows) -> pd.Series | None:
        has_texts = (
            isinstance(rows, pd.DataFrame) and self.text_columns_ and set(self.text_columns_) <= set(rows)
        )
        return joined_texts(rows, self.text_columns_) if has_texts else None

    def _vectors(self, rows: Tabular) -> np.ndarray:
        """Return (rows, values), with NaN for a missing vector."""
        if not isinstance(rows, pd.DataFrame):
            return rows
        frame = rows[self._columns_in(rows)]
        if frame.shape[1] == 1 and frame.isna().all(axis=None) and hasattr(self, "n_features_in_"):
            return np.full((len(frame), self.n_features_in_), np.nan)
        listed = vector_columns(frame)
        if not listed:
            try:
                is_single = all(dtype == np.float32 for dtype in frame.dtypes)
                return frame.to_numpy(np.float32 if is_single else float, na_value=np.nan)
            except ValueError as error:
                raise InputError(f"The vectors hold something other than numbers: {error}") from None
        stacked = [values for name in frame if (values := stack_vectors(frame[name])) is not None]
        if len(stacked) < frame.shape[1]:
            raise InputError(f"The vectors in column {listed[0]!r} differ in length.")
        return stacked[0] if len(stacked) == 1 else np.hstack(stacked)

    def _columns_in(self, frame: pd.DataFrame) -> list[str]:
        """Return the columns that hold the vectors, which new rows may hold in another way than training."""
        if self.columns_ and set(self.columns_) <= set(frame):
            return self.columns_
        if listed := vector_columns(frame):
            return listed
        is_numbered = frame.columns.tolist() == [str(position) for position in range(frame.shape[1])]
        if is_numbered or not self.columns_:
            return list(frame.columns)
        return [find_column(name, frame.columns) for name in self.columns_]

    def transform(self, rows: Tabular) -> np.ndarray:
        values = self._vectors(rows)
        if values.shape[1] != self.n_features_in_:
            raise InputError(
                f"The vectors have {values.shape[1]} values, but the model's had {self.n_features_in_}."
            )
        vectors = np.empty(values.shape, np.float32)
        np.divide(values, power_of_two_scale(values, axis=1), out=vectors, casting="same_kind")
        vectors[np.isnan(vectors).all(axis=1)] = 0
        lengths = np.sqrt(np.einsum("ij,ij->i", finite(vectors), vectors, dtype=np.float64))
        vectors /= np.where(lengths > 0, lengths, 1)[:, None]
        return vectors

    def describe(self) -> list[tuple[str, ...]]:
        name = str(self.columns_[0]) if len(self.columns_) == 1 else "vectors"
        lines: list[tuple[str, ...]] = [
            (name, "embeddings", f"{self.n_features_in_} values, compared by angle")
        ]
        for other in self.others_:
            is_text = other in self.text_columns_
            lines.append(
                (str(other), "ignore", "gives the keywords" if is_text else "not part of the vectors")
            )
        return lines

    def details(self, rows: Rows, positions: np.ndarray) -> list[dict[str, str]]:
        others = [name for name in self.others_ if isinstance(rows, pd.DataFrame) and name in rows]
        if not others or self.texts_of(rows.iloc[:1]) is not None:
            return super().details(rows, positions)
        cells = rows.iloc[positions][others[:MAX_SHOWN_COLUMNS]]
        return cells.map(lambda cell: str(cell)[:MAX_SHOWN_CELL]).to_dict("records")

    def cells(self, rows: Rows) -> pd.DataFrame:
        if not isinstance(rows, pd.DataFrame):
            return pd.DataFrame(index=range(len(rows)))
        return rows[[name for name in self.others_ if name in rows]]
