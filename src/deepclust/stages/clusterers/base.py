"""What the pipeline asks of a clusterer."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.base import BaseEstimator

from deepclust.settings import Count
from deepclust.stages.base import CENTRES, Need, Stage


@dataclass(frozen=True)
class Clustering:
    """What every clusterer gives for the sample.

    Attributes
    ----------
    labels
        Each row's cluster, with -1 for noise.
    predictor
        What labels new rows, if the clusterer can do so without holding rows. Otherwise prototypes do.
    labels_by
        Where new rows are labelled: on the manifold, among the codes, or by the learned centres.
    """

    labels: np.ndarray
    n_clusters: int
    predictor: BaseEstimator | None = None
    labels_by: Literal["embedding", "codes", "centres"] = "embedding"


class Clusterer(Stage):
    """Has `fit` and `predict_proba` or `predict`, or else `fit_predict`. The pipeline fills in both settings.

    Rows come flat, unless it `takes` a form. With a `max_rows` setting it is fitted on a sample. One that
    needs the codes as well as the embedding defines `cluster(candidates)` instead, which returns a
    `Clustering`.

    Parameters
    ----------
    n_clusters
        How many to find.
    random_state
        The seed.
    """

    n_clusters: Count = 8
    random_state: int | None = None

    slot = "clusterer"


class Centres(Stage):
    """Take the labels from the centres that fine-tuning learned."""

    slot = "clusterer"

    def needs(self) -> tuple[Need, ...]:
        return (CENTRES,)
