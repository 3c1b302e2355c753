"""How a kind of data becomes scaled numbers, and which stages then suit it."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone

from deepclust.errors import InputError
from deepclust.geometry.spaces import Metric
from deepclust.rows import Rows, check_size, finite
from deepclust.stages.manifolds import Smooth
from deepclust.stages.prepare import Prepare
from deepclust.training.trainer import Device

LONG_ROWS = 5_000
"""With more rows, the neighbour graph of many measurements can show the clusters' shapes."""
VECTOR_SAMPLE_SIZE = 75_000
"""Among wide rows that graph goes on getting better. MNIST's digits come apart at 70,000, not at 20,000."""
LONG_HOPS = 20
"""A longer graph takes more hops to cross."""


def vector_recipe(n_rows: int) -> dict[str, Any]:
    """Return the recipe for wide rows of numbers, whether they came as embeddings or as a table.

    Parameters
    ----------
    n_rows
        The number of rows. Long data is smoothed over more hops.
    """
    return {
        "encoder": "directions",
        "manifold": Smooth(hops=LONG_HOPS) if n_rows > LONG_ROWS else "smooth",
        "clusterer": "consensus",
        "sample_size": VECTOR_SAMPLE_SIZE,
    }


class Preparer:
    """What a fit asks of a kind of data.

    Attributes
    ----------
    autoencoder
        The encoder that the named methods use for it.
    metric
        How its prepared rows are compared. Under "cosine" they are unit vectors, or zeros where they are
        empty.
    timed
        Whether its last axis is time, so that it has a `heatmap`.
    costly
        Whether `transform` is slow enough to be kept in the stage cache.
    uses_torch
        Whether `transform` runs a network.
    weighs
        Whether it heeds `Prepare`'s weights.
    """

    autoencoder: ClassVar[str] = "mlp"
    metric: ClassVar[Metric] = "euclidean"
    timed: ClassVar[bool] = False
    costly: ClassVar[bool] = False
    uses_torch: ClassVar[bool] = False
    weighs: ClassVar[bool] = False

    @property
    def name(self) -> str:
        """What messages call it."""
        return type(self).__name__.lower()

    @property
    def is_weighted(self) -> bool:
        """Whether some of its features were made to count for more than others."""
        return False

    def rows(self, data: Any) -> Rows:
        """Return the data in the form that `fit` and `transform` take, or raise `InputError`."""
        return data

    def for_fit(self, prepare: Prepare, fewest: int, most: int | None) -> "Preparer":
        """Return the unfitted kind that is to be fitted with these settings, for so many clusters."""
        return self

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

    def allow_bfloat16(self) -> None:
        """Learn that its network, if it has one, would be quicker in bfloat16 on this machine."""

    def fit_costly(self, rows: Rows) -> tuple[dict[str, Any] | None, np.ndarray]:
        """Return any attributes that only its network's output can teach it, and the prepared training rows.

        A costly kind is asked after `fit`, so that each row goes through the network once.
        """
        return None, self.prepared(rows)

    def on(self, device: Device) -> Self:
        """Return this kind, set to run its network on a device if it has one."""
        return self

    def prepared(self, rows: Rows) -> np.ndarray:
        """Return `transform`'s result as the stages need it."""
        values = np.asanyarray(self.transform(rows), np.float32)
        if values.ndim < 2 or len(values) != len(rows):
            raise InputError(f"{type(self).__name__} made an array of {values.shape} of {len(rows)} rows.")
        check_size(values.size)
        return finite(values)

    def recipe(self, values: np.ndarray) -> dict[str, Any]:
        """Return the stages that "auto" means for these prepared rows. A slot not named is left out."""
        return {"encoder": "informative", "clusterer": "consensus"}

    def mark_used(self, features: np.ndarray) -> None:
        """Learn that only these of the prepared features decide a row's label."""

    def check_batch(self, rows: Rows) -> None:
        """Raise `InputError` if new rows, taken together, are not what the model was fitted on."""

    def successor(self) -> Self:
        """Return the unfitted kind that a refit starts from."""
        return clone(self)

    def settled(self, rows: Rows) -> dict[str, Any]:
        """Return the settings of `Prepare` under which a refit on these rows makes the same choices."""
        return {}
