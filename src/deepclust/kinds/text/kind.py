"""Text as a kind of data."""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from deepclust.describing.measures import Measure
from deepclust.errors import InputError
from deepclust.io import texts as reading
from deepclust.io.dataset import Dataset
from deepclust.io.frames import named_frame, parsed_vectors
from deepclust.io.options import ReadOptions
from deepclust.kinds.embeddings.kind import UnitVectors
from deepclust.kinds.tables.roles import FREE_TEXT, roles_at_a_glance
from deepclust.kinds.text import sentences
from deepclust.rows import Rows, check_size, sample
from deepclust.stages.prepare import Prepare
from deepclust.training.trainer import Device

PROBE = "The same sentence gives the same vector."
PROBE_TOLERANCE = 2e-3
MIN_WORDS = 2
"""A column whose cells have fewer words on average is never taken for the text."""


class Text(UnitVectors):
    """Texts, as the vectors of a sentence-transformers model.

    Attributes
    ----------
    model_, revision_
        That model's name or folder, and its commit or a checksum of its files.
    prefix_
        What stands before each text. None leaves that to the model, and keeps no room for it.
    bfloat16_
        Whether the model runs in that precision. It does wherever the saved model goes, so that labels stay.
    probe_
        The model's vector for a fixed sentence, by which it is known again.
    columns_
        The columns of a frame that hold the text.
    """

    unit = "text"
    costly = True
    rereads = True
    uses_torch = True
    n_features_in_ = 1
    _device = "cpu"

    def on(self, device: Device) -> Self:
        placed = copy.copy(self)
        placed._device = str(device)
        return placed

    def claims(self, path: Path, options: ReadOptions) -> bool:
        return bool(options.text) or reading.is_folder_of_texts(path) or reading.is_list_of_texts(path)

    def parts(self, path: Path, options: ReadOptions) -> Iterator[Dataset]:
        return reading.text_parts(path, options, lambda frame: text_columns(frame, alone=False))

    def recognises(self, data: Any) -> bool:
        if _is_column(data):
            cells = pd.Series(data if isinstance(data, pd.Series) else list(data), dtype=object)
            return pd.api.types.infer_dtype(cells.dropna()) == "string" and parsed_vectors(cells) is None
        frame = named_frame(data)
        return frame is not None and not frame.empty and bool(text_columns(frame, alone=True))

    def rows(self, data: Any) -> pd.Series:
        if isinstance(data, str):
            raise InputError("Pass a list of texts, not one text.")
        if _is_column(data):
            texts = reading.cleaned(data)
            texts.attrs = {reading.TEXT_COLUMNS: getattr(data, "attrs", {}).get(reading.TEXT_COLUMNS, [])}
        else:
            texts = self._from_frame(data)
        if texts.empty:
            raise InputError("There are no texts.")
        return texts

    def _from_frame(self, data: Any) -> pd.Series:
        frame = named_frame(data)
        if frame is None:
            raise InputError("Texts come as a list or a Series of str, or as a frame with a column of them.")
        columns = getattr(self, "columns_", None) or text_columns(frame, alone=False)
        if not columns:
            raise InputError("The table has no column of free text. Pass the column itself.")
        return reading.joined_texts(frame.rename(columns=str), columns)

    def texts_of(self, rows: Rows) -> pd.Series:
        return self.rows(rows)

    def fit(self, texts: pd.Series, prepare: Prepare) -> Self:
        filled = texts[texts != ""]
        if filled.empty:
            raise InputError("Every text is empty.")
        self.columns_: list[str] = texts.attrs.get(reading.TEXT_COLUMNS, [])
        if parsed_vectors(filled) is not None:
            raise InputError(
                "These texts spell vectors of numbers. Cluster them as embeddings, with no --text."
            )
        name = prepare.text_model or sentences.model_for(filled.tolist())
        self.model_, self.revision_, _ = sentences.locate(name, prepare.text_revision)
        embedder = self._embedder()
        self.prefix_: str | None = embedder.own_prefix if prepare.text_prefix is None else prepare.text_prefix
        self.probe_ = embedder.embed([PROBE], self.prefix_)[0]
        self.bfloat16_ = False
        return super().fit(texts, prepare)

    def allow_bfloat16(self) -> None:
        self.bfloat16_ = self._embedder().gains_from_bfloat16

    def _embedder(self) -> sentences.Embedder:
        return sentences.embedder(self.model_, self.revision_, self._device)

    def transform(self, texts: pd.Series) -> np.ndarray:
        check_size(len(texts) * len(self.probe_))
        embedder = self._embedder()
        probe = embedder.embed([PROBE], self.prefix_)[0]
        if probe.shape != self.probe_.shape or not np.allclose(probe, self.probe_, atol=PROBE_TOLERANCE):
            raise InputError(f"{self.model_} is not the text model that was used in training.")
        return embedder.embed(texts.tolist(), self.prefix_, bfloat16=self.bfloat16_)

    def describe(self) -> list[tuple[str, ...]]:
        prefix = f", after {self.prefix_!r}" if self.prefix_ else ""
        remark = f"read by {self.model_} at {self.revision_[:7]}{prefix}"
        return [(", ".join(self.columns_) or "texts", "text", remark)]

    def settled(self, texts: pd.Series) -> dict[str, Any]:
        return {"text_model": self.model_, "text_revision": self.revision_, "text_prefix": self.prefix_}

    def cells(self, rows: Rows) -> pd.DataFrame:
        return pd.DataFrame({"text": rows.to_numpy()})

    def measures(self, data: Dataset) -> list[Measure]:
        return [Measure("length", data.rows.str.len().to_numpy(float), unit="characters")]


def text_columns(frame: pd.DataFrame, *, alone: bool) -> list[str]:
    """Return the columns of free text, or else the wordiest.

    With `alone`, none if another column is of use.
    """
    frame = frame.iloc[sample(len(frame), reading.SURVEYED_ROWS, seed=0)].rename(columns=str)
    lengths = {name: _mean_words(frame[name]) for name, dtype in frame.dtypes.items() if dtype.kind == "O"}
    worded = [name for name, length in lengths.items() if length >= MIN_WORDS]
    if not worded:
        return []
    findings = roles_at_a_glance(frame)
    free = [name for name in worded if name in findings and findings[name].reason == FREE_TEXT]
    if alone and any(finding.role != "ignore" for name, finding in findings.items() if name not in free):
        return []
    if free:
        return free
    unused = [name for name in worded if name in findings and findings[name].role == "ignore"]
    candidates = unused or ([] if alone else worded)
    return [max(candidates, key=lengths.__getitem__)] if candidates else []


def _mean_words(column: pd.Series | pd.DataFrame) -> float:
    """Return a column's words a cell, or 0 if its name is repeated or its cells spell vectors or objects."""
    if isinstance(column, pd.DataFrame) or parsed_vectors(column) is not None:
        return 0.0
    texts = (cell for cell in column if isinstance(cell, str))
    return reading.mean_words(text for text in texts if not text.startswith(("{'", '{"')))


def _is_column(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return not data or not (isinstance(data[0], list | tuple | dict) or getattr(data[0], "ndim", 0) > 0)
    return len(getattr(data, "shape", ())) == 1
