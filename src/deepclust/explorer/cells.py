"""Every cell that the input has of the rows: to show, to search, to colour by and to download."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from deepclust.describing.measures import Measure
from deepclust.io.cells.words import unique_names
from deepclust.io.decoding import valid_text
from deepclust.kinds.tables.measuring import of_frame
from deepclust.results.result import Result, shown

MAX_SHOWN_COLUMNS, MAX_SEARCHED_COLUMNS, MAX_COLOURED_COLUMNS = 60, 200, 2_000
N_NAMING_ROWS = 5


class RowCells:
    """A result's rows as a table, with the columns that were not clustered on too."""

    def __init__(self, result: Result) -> None:
        self._result = result
        data = result.data
        truth = None if data.labels is None else pd.DataFrame({"true class": data.labels})
        parts = [result.kind.cells(data.rows), data.spans, data.extras, data.ignored, truth]
        frames = [each.reset_index(drop=True) for each in parts if each is not None]
        self.frame = pd.concat(frames, axis=1)
        self.frame.columns = unique_names(self.frame.columns)

    def of(self, rows: np.ndarray) -> list[dict[str, str]]:
        """Return the first cells of some rows, as text."""
        some = self.frame.iloc[rows, :MAX_SHOWN_COLUMNS].astype(object)
        return [dict(zip(some.columns, map(shown, row), strict=True)) for row in some.to_numpy()]

    def search(self, query: str) -> np.ndarray:
        """Return the rows that have every word of the query, in their ID or in a cell."""
        found = np.arange(len(self.frame))
        for word in pc.utf8_lower(pa.array(valid_text(query).split(), pa.string())).to_pylist():
            texts = self._texts if len(found) == len(self.frame) else self._texts.take(found)
            found = found[pc.match_substring(texts, word).to_numpy(zero_copy_only=False)]
        return found

    @cached_property
    def _texts(self) -> pa.Array:
        columns = [pd.Series(self._result.dataset.row_ids)]
        columns += [column for _, column in self.frame.iloc[:, :MAX_SEARCHED_COLUMNS].items()]
        texts = map(_as_texts, columns)
        joined = pc.binary_join_element_wise(*texts, "\n", null_handling="replace")
        return pc.utf8_lower(joined)

    @cached_property
    def measures(self) -> dict[str, Callable[[], Measure]]:
        """By its name, what reads each measure of the kind of data, and each other column."""
        result = self._result
        first_rows = np.arange(min(N_NAMING_ROWS, len(self.frame)))
        own = [each.name for each in result.kind.measures(result.data.at(first_rows))]
        found = {name: partial(self._own_measure, position) for position, name in enumerate(own)}
        found |= {
            name: partial(self._other_measure, name) for name in self.frame if name not in (*own, "text")
        }
        return dict(list(found.items())[:MAX_COLOURED_COLUMNS])

    @cached_property
    def _own_measures(self) -> list[Measure]:
        return self._result.kind.measures(self._result.data)

    def _own_measure(self, position: int) -> Measure:
        return self._own_measures[position]

    def _other_measure(self, name: str) -> Measure:
        return of_frame(self.frame[[name]])[0]


def _as_texts(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column.to_numpy(), from_pandas=True).cast(pa.string())
    codes, values = pd.factorize(column.astype("str"))
    return pa.array([*map(valid_text, values), ""], pa.string()).take(codes % (len(values) + 1))
