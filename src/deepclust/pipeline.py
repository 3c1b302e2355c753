"""The estimator. Every model is a setting of it, and the command line builds this same object."""

import copy
import time
from collections.abc import Iterable
from dataclasses import field
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import torch
from pydantic import Field
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from deepclust.errors import InputError
from deepclust.progress import watcher
from deepclust.rows import Rows, as_rows, distinct, flat
from deepclust.settings import Count, Settings
from deepclust.stages.fitted import Assignment
from deepclust.stages.fitting import Fitting
from deepclust.stages.heatmap import occlusion_heatmap, on_own_steps
from deepclust.stages.plan import NAMED, make_plan
from deepclust.stages.prepare import Prepare
from deepclust.stages.prepare.tables import TablePreparer
from deepclust.storage import archive
from deepclust.training.trainer import Trainer


class DeepClustering(ClusterMixin, TransformerMixin, Settings):
    """Prepare, encode, fine-tune, embed on a manifold, cluster, refine.

    A 2-D array or a DataFrame is a table. ``(n, channels, time)``, or a list of ``(channels, time)``
    arrays, is series. ``(n, channels, height, width)`` is images.

    Parameters
    ----------
    n_clusters : a number, or "auto" to choose one from 2 to `max_clusters`.
    encoder, finetune, manifold, clusterer, refine : a stage's name, its settings object, None to leave it
        out, or "auto" for what the recipe for this kind of data has. With no clusterer, labels come from
        the learned centres, or else from k-means. The encoder "autoencoder" is "temporal" for series and
        "mlp" for the rest.
    prepare, trainer : how input is scaled, and where networks train.
    sample_size : the most rows that the manifold and the clusterer are fitted on. All rows get labels.
    outlier_share : a far group no larger than this share is flagged and gets no cluster of its own.
        0 turns that off.
    cache_dir : keep fitted stages and checkpoints here, and reuse them.

    Attributes
    ----------
    labels_, confidence_, outliers_, probabilities_ : what `assign` gives for the training rows.
    n_clusters_, choice_ : the number of clusters, and with "auto", how it was chosen.
    preparer_, stages_, plan_ : the fitted stages, and their names.
    codes_, embedding_, pretrained_ : the training rows after the encoder and after the manifold, and the
        encoder before any fine-tuning. Prediction needs none of them, so they are not saved.
    reading_ : how the command line read the training file, so that it reads new ones alike.
    initial_probabilities_ : with fine-tuning, the assignments before it.
    curves_, seconds_, cached_, hardware_ : the record of the fit.
    """

    n_clusters: Count | Literal["auto"] = field(default="auto", kw_only=False)
    prepare: Prepare | None = None
    encoder: Any = "autoencoder"
    finetune: Any = None
    manifold: Any = None
    clusterer: Any = None
    refine: Any = None
    trainer: Trainer | None = None
    max_clusters: Annotated[int, Field(ge=2)] = 12
    sample_size: Count = 100_000
    outlier_share: Annotated[float, Field(ge=0, le=0.2)] = 0.01
    random_state: Annotated[int, Field(ge=0)] | np.random.RandomState | None = None
    cache_dir: str | Path | None = None

    flat_is_series: ClassVar[bool] = False

    def fit(self, X: Any, y: object = None) -> Self:
        """Cluster `X`. `y` is ignored: labels never reach training."""
        self.check()
        start, trainer = time.perf_counter(), (self.trainer or Trainer()).check()
        watcher().stage("prepare")
        kind, rows = as_rows(X, flat_is_series=self.flat_is_series)
        asked = None if isinstance(self.n_clusters, str) else int(self.n_clusters)
        _check_enough(len(rows), asked, "sample")
        preparer = (self.prepare or Prepare()).check().for_kind(kind).fit(rows)
        watcher().roles(preparer.describe())
        discrete = isinstance(preparer, TablePreparer) and preparer.discrete
        stages = {slot: getattr(self, slot) for slot in NAMED}
        plan = make_plan(stages, kind, len(rows), preparer.shape_, discrete=discrete)
        values = preparer.transform(rows)
        _check_enough(len(distinct(values)), asked, "distinct row")
        cache_dir = Path(self.cache_dir).expanduser() if self.cache_dir else None
        fitting = Fitting(values, plan, seed=self._seed(), trainer=trainer, cache_dir=cache_dir)
        fitting.seconds["prepare"] = time.perf_counter() - start

        with trainer.thread_budget(), torch.random.fork_rng(devices=[]):
            fitting.encode(asked)
            fitting.set_outliers_aside(self.outlier_share)
            fitting.draw_sample(self.sample_size, asked or 2)
            choice = {} if asked else fitting.choose_n_clusters(self.max_clusters)
            n_clusters = asked or choice["choice"]
            fitting.finetune(n_clusters)
            fitting.embed(n_clusters)
            n_clusters = fitting.cluster(n_clusters)
            fitting.refine(n_clusters)
            result = fitting.assign(n_clusters)

        self.kind_, self.preparer_, self.stages_ = kind, preparer, fitting.stages
        self.plan_ = {slot: type(stage).__name__ for slot, stage in vars(plan).items() if stage is not None}
        self.n_features_in_ = rows.shape[1] if kind == "table" else preparer.shape_[0]
        self.n_clusters_, self.choice_ = n_clusters, choice or None
        self.labels_, self.confidence_, self.outliers_ = result.labels, result.confidence, result.outliers
        self.probabilities_, self.initial_probabilities_ = result.probabilities, fitting.initial_probabilities
        self.codes_, self.embedding_ = fitting.codes, flat(fitting.embedding)
        self.curves_, self.seconds_, self.cached_ = fitting.curves, fitting.seconds, fitting.cached
        self.hardware_, self.pretrained_ = trainer.hardware(), fitting.pretrained
        self.reading_: dict[str, Any] = {}
        if kind == "series":
            members = (np.asarray(values)[self.labels_ == cluster] for cluster in range(n_clusters))
            self.mean_series_ = np.array([each.sum(axis=0) / max(len(each), 1) for each in members])
        return self

    def prepared(self, X: Any) -> np.ndarray:
        """Return the rows as the encoder sees them."""
        rows = self._rows(X)
        return self.preparer_.transform(rows)

    def assign(self, X: Any) -> Assignment:
        """Return labels, probabilities, confidence and outlier flags, in one pass."""
        values = self.prepared(X)
        return self.stages_.assign(values, self._device())

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's cluster. It does not depend on which rows come together."""
        values = self.prepared(X)
        embedding = values if self.stages_.refine else self._embedded(values)
        return self.stages_.label(values, embedding, self._device())[0].astype(np.int64)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return (rows, clusters) probabilities, largest at the predicted cluster."""
        return self.assign(X).probabilities

    def transform(self, X: Any) -> np.ndarray:
        """Return the rows in the space that was clustered: on the manifold, or else as codes."""
        return flat(self._embedded(self.prepared(X)))

    def heatmap(self, X: Any) -> np.ndarray:
        """Return (rows, time) weights, 0 to 1, for the steps that led to each cluster. Padding is NaN."""
        rows = self._rows(X)
        if self.kind_ != "series":
            raise InputError("A heatmap is drawn over series, and this model was not fitted on series.")

        def probabilities(values: np.ndarray) -> np.ndarray:
            return self.stages_.probabilities(values, self._device())

        return on_own_steps(occlusion_heatmap(self.prepared(X), probabilities, self.mean_series_), rows)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model as a folder, which `load` reads."""
        check_is_fitted(self)
        saved = copy.copy(self)
        saved.cache_dir = None
        for name in ("codes_", "embedding_", "pretrained_"):
            saved.__dict__.pop(name, None)
        archive.write(saved, Path(path))

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self)
        kind, rows = as_rows(X, flat_is_series=self.kind_ == "series")
        if kind != self.kind_:
            raise InputError(f"The model was fitted on {self.kind_} data, but was given {kind} data.")
        return rows

    def _embedded(self, values: np.ndarray) -> np.ndarray:
        return self.stages_.embed(self.stages_.encode(values, self._device()))

    def _device(self) -> torch.device:
        """Return the device that the model trained on, or the CPU on a machine without it."""
        device = self.hardware_["device"]
        return torch.device(device if getattr(torch, device).is_available() else "cpu")

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _check_enough(count: int, n_clusters: int | None, unit: str) -> None:
    has = f"the data has only {count} {unit}{'s' * (count != 1)}"
    if count < 2:
        raise InputError(f"There is nothing to cluster: {has}.")
    if count < (n_clusters or 0):
        raise InputError(f"{n_clusters} clusters were asked for, but {has}. Ask for {count} or fewer.")


def load(path: str | PathLike[str], trusted: Iterable[str | type] = ()) -> DeepClustering:
    """Read a saved model. No code in the file is run.

    Only deepclust's and scikit-learn's own classes are built. List any others that the model uses, such as
    your own encoder, in `trusted`: as classes, or by their dotted names.
    """
    model = archive.read(Path(path), trusted)
    if not isinstance(model, DeepClustering):
        raise InputError(f"{path} is an entry of the stage cache, not a saved model.")
    return model
