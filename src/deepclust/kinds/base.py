"""What the pipeline and the report ask of a kind of data."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from deepclust.describing.measures import Measure
from deepclust.describing.profiles import Profile, profiles
from deepclust.drawing import Figure
from deepclust.errors import InputError
from deepclust.io.dataset import Dataset, whole
from deepclust.io.options import ReadOptions
from deepclust.judging.survey import NARROW
from deepclust.kinds import curves
from deepclust.rows import Rows, check_size, finite, flat, sample
from deepclust.settings import Settings
from deepclust.stages.manifolds import Forces
from deepclust.stages.prepare import Prepare

Members = Mapping[int, np.ndarray]
"""Some rows of each cluster, by their positions."""
MEASURED_ROWS, MEASURED_VALUES = 20_000, 10_000_000


class Kind(Settings):
    """A kind of data. A subclass supplies `transform`, and whichever of the rest it can do better.

    Attributes
    ----------
    autoencoder
        The encoder that the named methods use for it.
    timed
        Whether its last axis is time, so that it has a `heatmap`.
    by_angle
        Whether prepared rows are unit vectors. A row of zeros then has nothing to be clustered by.
    costly
        Whether `transform` is slow enough to be kept in the stage cache.
    rereads
        Whether a table in which it recognises its rows is to be read again, its own way.
    weighs
        Whether it heeds `Prepare`'s weights.
    """

    autoencoder: ClassVar[str] = "mlp"
    timed: ClassVar[bool] = False
    by_angle: ClassVar[bool] = False
    costly: ClassVar[bool] = False
    rereads: ClassVar[bool] = False
    weighs: ClassVar[bool] = False

    @property
    def name(self) -> str:
        """What messages call it."""
        return type(self).__name__.lower()

    def claims(self, path: Path, options: ReadOptions) -> bool:
        """Say whether a file is of this kind, where the user has not said."""
        return False

    def read(self, path: Path, options: ReadOptions) -> Dataset:
        """Read a file or a folder. Once fitted, read it as new data for the model."""
        if type(self).parts is Kind.parts:
            raise InputError(f"{type(self).__name__} has no `read`, so it cannot read {path.name}.")
        return whole(self.parts(path, options))

    def parts(self, path: Path, options: ReadOptions) -> Iterator[Dataset]:
        """Yield what `read` gives, a piece at a time. A kind supplies one or the other."""
        yield self.read(path, options)

    def recognises(self, data: Any) -> bool:
        """Say whether data in memory is of this kind, where the user has not said."""
        return False

    def rows(self, data: Any) -> Rows:
        """Return the data in the form that `fit` and `transform` take, or raise `InputError`."""
        return data

    def if_alone(self, rows: Rows) -> str:
        """Return advice for a user who has just one row."""
        return ""

    def fit(self, rows: Rows, prepare: Prepare) -> Self:
        """Learn what `transform` needs. It is saved with the model, so keep no rows."""
        if prepare.weights and not self.weighs:
            raise InputError(f"Only a table's columns can be weighted, and this data is read as {self.name}.")
        self.prepare_ = prepare
        return self

    def transform(self, rows: Rows) -> np.ndarray:
        """Return scaled numbers: for each row (features), (channels, time) or (channels, height, width)."""
        raise NotImplementedError

    @property
    def weighted(self) -> bool:
        """Whether some of its features were made to count for more than others."""
        return False

    def mark_used(self, features: np.ndarray) -> None:
        """Learn that only these of the prepared features decide a row's label."""

    def check_batch(self, rows: Rows) -> None:
        """Raise `InputError` if new rows, taken together, are not what the model was fitted on."""

    def prepared(self, rows: Rows) -> np.ndarray:
        """Return `transform`'s result as the stages need it."""
        values = np.asanyarray(self.transform(rows), np.float32)
        if values.ndim < 2 or len(values) != len(rows):
            raise InputError(f"{type(self).__name__} made an array of {values.shape} of {len(rows)} rows.")
        check_size(values.size)
        return finite(values)

    def recipe(self, values: np.ndarray) -> dict[str, Any]:
        """Return the stages that "auto" means for these prepared rows. A slot not named is left out."""
        narrow = (np.ptp(flat(values), axis=0) > 0).sum() <= NARROW
        manifold = None if narrow else Forces(n_neighbors=int(np.clip(len(values) ** 0.5 / 5, 15, 20)))
        return {"encoder": "informative", "manifold": manifold, "clusterer": "consensus"}

    def describe(self) -> list[tuple[str, ...]]:
        """Return how the input was understood, as lines of a name, a role and a remark."""
        return []

    def feature_names(self, count: int) -> list[str]:
        """Return what each of the `count` prepared features comes from."""
        return [f"feature {position}" for position in range(count)]

    def details(self, rows: Rows, positions: np.ndarray) -> list[dict[str, str]]:
        """Return what the report shows of each of these rows, beside its ID."""
        return [{} for _ in positions]

    def settled(self, rows: Rows) -> dict[str, Any]:
        """Return the settings of `Prepare` under which a refit on these rows makes the same choices."""
        return {}

    def measures(self, data: Dataset) -> list[Measure]:
        """Return facts about each row in the user's own units, always in the same order."""
        return []

    def measured(self, count: int) -> np.ndarray:
        """Return the positions of as many of `count` rows as are worth measuring."""
        most = MEASURED_VALUES // int(np.prod(getattr(self, "shape_", 1)))
        return sample(count, int(np.clip(most, 500, MEASURED_ROWS)), seed=0)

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

    def draw_rows(self, strips: dict[str, np.ndarray]) -> Figure:
        """Draw a labelled line of prepared rows for each entry."""
        return curves.strips(strips)

    def draw_clusters(
        self, data: Dataset, values: np.ndarray, members: Members, typical: Members, names: list[str]
    ) -> Figure | None:
        """Draw each cluster's typical rows, under its name."""
        return curves.bands(curves.Curves.of(values), members, typical, names)

    def heatmap(self, rows: Rows, shares: Callable[[np.ndarray], np.ndarray], means: Any) -> np.ndarray:
        """Return a weight for each step of each row, given the model's `shares` and the clusters' `means`."""
        raise InputError("A heatmap is drawn over series, and this model was not fitted on series.")
