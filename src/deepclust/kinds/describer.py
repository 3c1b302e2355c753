"""How a kind of data is put into words and pictures."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from deepclust.describing.measures import Measure
from deepclust.describing.profiles import Profile, profiles
from deepclust.drawing import Figure
from deepclust.errors import InputError
from deepclust.io.dataset import Dataset
from deepclust.kinds import curves
from deepclust.rows import Rows, sample
from deepclust.selection.structure import MEANINGS, Verdict

Members = Mapping[int, np.ndarray]
"""Some rows of each cluster, by their positions."""
MIN_MEASURED_ROWS, MAX_MEASURED_ROWS = 500, 20_000
MAX_MEASURED_VALUES = 10_000_000


class Describer:
    """What a result and its report ask of a kind of data.

    Attributes
    ----------
    unit
        What one row is called.
    meanings
        What each verdict on the structure says.
    """

    unit: ClassVar[str] = "row"
    meanings: ClassVar[Mapping[Verdict, str]] = MEANINGS

    def describe(self) -> list[tuple[str, ...]]:
        """Return how the input was understood, as lines of a name, a role and a remark."""
        return []

    def feature_names(self, count: int) -> list[str]:
        """Return what each of the `count` prepared features comes from."""
        return [f"feature {position}" for position in range(count)]

    def details(self, rows: Rows, positions: np.ndarray) -> list[dict[str, str]]:
        """Return what the report shows of each of these rows, beside its ID."""
        return [{} for _ in positions]

    def cells(self, rows: Rows) -> pd.DataFrame:
        """Return all that the explorer shows, searches and downloads of each row."""
        return pd.DataFrame(self.details(rows, np.arange(len(rows))), range(len(rows)))

    def previews(self, rows: Rows, values: np.ndarray, side: int) -> list[dict[str, Any]]:
        """Return for each row a "picture" of at most `side` pixels, or "curves", or nothing."""
        return [{} for _ in values]

    def keyword_measures(self, rows: Rows, words: list[str]) -> list[Measure]:
        """Return whether each row has each of these words, if rows have words."""
        return []

    def measures(self, data: Dataset) -> list[Measure]:
        """Return facts about each row in the user's own units, always in the same order."""
        return []

    def measured(self, count: int) -> np.ndarray:
        """Return the positions of as many of `count` rows as are worth measuring."""
        most = MAX_MEASURED_VALUES // int(np.prod(getattr(self, "shape_", 1)))
        return sample(count, int(np.clip(most, MIN_MEASURED_ROWS, MAX_MEASURED_ROWS)), seed=0)

    def sampled_measures(self, data: Dataset) -> list[Measure]:
        """Return the `measures` of the rows that are `measured`."""
        return self.measures(data.at(self.measured(len(data.rows))))

    def profiles(self, data: Dataset, labels: np.ndarray, clusters: Iterable[int]) -> dict[int, Profile]:
        """Return what sets each cluster apart. One that gets no profile is described by a typical row."""
        return profiles(self.sampled_measures(data), labels[self.measured(len(labels))], clusters)

    def reasons(self, data: Dataset, values: np.ndarray, nearest: np.ndarray) -> list[str] | None:
        """Return where each of these outliers' prepared `values` differ from the `nearest` usual ones."""
        return None

    def keywords(self, rows: Rows, labels: np.ndarray, n_clusters: int, fewest_rows: int) -> list[list[str]]:
        """Return words for each cluster, if rows have any, and none that fewer than `fewest_rows` have."""
        return []

    def names(
        self, rows: Rows, labels: np.ndarray, clusters: list[list[int]], taken: list[list[str]]
    ) -> list[dict[int, str]]:
        """Return new names for some clusters of each level. The labels are (rows, levels)."""
        return [{} for _ in clusters]

    def amounts(self, data: Dataset) -> list[Measure]:
        """Return the measures whose sum over rows means something, for every row."""
        return []

    def places(self, rows: Rows) -> np.ndarray | None:
        """Return each row's latitude + i longitude, if rows have a place."""
        return None

    def restated_columns(self, data: Dataset, labels: np.ndarray) -> list[str]:
        """Return the one or two columns that the clusters only restate, if there are such."""
        return []

    def written_labels(self, table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
        """Return the lines of labels.csv, given a line for each row of the data."""
        return table.iloc[data.input_order]

    def draw_rows(self, strips: dict[str, np.ndarray]) -> Figure:
        """Draw a labelled line of prepared rows for each entry."""
        return curves.strips(strips)

    def draw_clusters(
        self, data: Dataset, values: np.ndarray, members: Members, typical: Members, names: list[str]
    ) -> Figure | None:
        """Draw each cluster's typical rows, under its name."""
        return curves.bands(curves.Curves.of(values), members, typical, names)

    def heatmap(
        self, rows: Rows, shares: Callable[[np.ndarray], np.ndarray], means: np.ndarray | None
    ) -> np.ndarray:
        """Return a weight for each step of each row, given the model's `shares` and the clusters' `means`."""
        raise InputError("A heatmap is drawn over series, and this model was not fitted on series.")
