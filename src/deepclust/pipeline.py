"""The estimator. Every model is a setting of it, and the command line builds this same object."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import field
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
import pyarrow as pa
from pydantic import Field
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils import ClassifierTags, Tags, check_random_state

from deepclust.describing.drift import DriftReference
from deepclust.engine.fitting import Fit, fit_stages
from deepclust.engine.plan import SLOTS, Plan, as_object, make_plan
from deepclust.engine.preparing import prepare_rows
from deepclust.engine.request import Request, cluster_range
from deepclust.engine.runner import Runner
from deepclust.errors import InputError, counted
from deepclust.fitted import Fitted
from deepclust.geometry.spaces import Space, has_content
from deepclust.guidance.knowledge import Knowledge
from deepclust.guided import Guider, check_groups
from deepclust.io.dataset import Dataset
from deepclust.kinds import Kind, find_kind
from deepclust.rows import Rows, count_distinct
from deepclust.settings import Count, Settings
from deepclust.stages.prepare import Prepare
from deepclust.storage import archive
from deepclust.storage.fingerprint import fingerprint
from deepclust.training.trainer import Hardware, Trainer

SAMPLE_SIZE = 15_000
"""What "auto" means, unless the recipe has a size."""
_DEFAULTS = {"prepare": Prepare, "trainer": Trainer}
_NESTED = (*SLOTS, *_DEFAULTS)
"""The parameters that have parameters of their own."""


class DeepClustering(ClusterMixin, Fitted, Settings):
    """Prepare, encode, fine-tune, embed on a manifold, cluster, refine.

    Parameters
    ----------
    n_clusters
        A number; "auto" to choose one, up to `max_clusters` if that is given; or a range to choose within, as
        ``(5, 20)`` or "5..20".
    kind
        "table", "series", "recording", "images", "text", "embeddings" or a `Kind`, such as a `Log`. Under
        "auto", a list or a Series of str is text; a 2-D array or a DataFrame is a table, unless it plainly
        holds embeddings or only text; ``(n, channels, time)``, or a list of (channels, time) arrays, is
        series, and one such array alone is a recording; and (n, channels, height, width) is images.
    encoder, finetune, manifold, clusterer, refine
        A stage's name, its settings object, None to leave it out, or "auto" for what the recipe for this kind
        of data has. With no clusterer, labels come from the learned centres, or else from k-means. The
        encoder "autoencoder" is "temporal" for series and "mlp" for the rest.
    prepare, trainer
        How input is scaled, and where networks train.
    sample_size
        The most rows that the manifold and the clusterer are fitted on. All rows get labels. "auto" is 75,000
        for texts, embeddings and wide tables, and 15,000 for the rest.
    max_levels
        The most levels of detail that a fit gives, up to four.
    min_cluster_size
        The fewest rows that a cluster may have, at any level: a number, or under 1, a share of the rows.
    outlier_share
        A far group no larger than this share is flagged and gets no cluster of its own. 0 turns that off.
    cache_dir
        Keep fitted stages and checkpoints here, and reuse them.
    max_clusters
        The most that "auto" may choose.
    random_state
        The seed. The same one, on the same number of threads, gives the same labels.
    encoder_seed
        A seed for the encoder alone. Fits that share it and a `cache_dir` reuse one pretraining, whatever
        their `random_state`.

    Attributes
    ----------
    labels_, confidence_, outliers_, probabilities_
        What `assign` gives for the training rows.
    n_clusters_, choice_
        The number of clusters, and with "auto", how it was chosen.
    known_
        True for each training row whose cluster the user gave.
    levels_
        The number of clusters at each level, from coarse to fine. `at_level` takes another of them.
    structure_
        Whether the data has groups: "separate", "overlapping" or "none".
    kind_, preparer_
        The name of the kind of data, and that kind as fitted, which prepares rows.
    stages_, plan_
        The fitted stages, and their names.
    keywords_, names_
        For texts, each cluster's keywords; and each cluster's name, which for a table comes from its columns.
    prepared_, codes_, embedding_, pretrained_
        The training rows before and after the encoder and after the manifold, and the encoder before any
        fine-tuning. Like the probabilities, they are not saved.
    changes_
        After `edit` or `refit`, the clusters that are new, gone, split or merged.
    earlier_sizes_
        After `refit`, how many rows each number had in the earlier model.
    reading_
        How the command line read the training file, so that it reads new ones alike.
    initial_probabilities_
        With fine-tuning, the assignments before it.
    curves_, seconds_, cached_, hardware_
        The record of the fit. `seconds_` has each step, and as "fit", the whole with any cached stage counted
        at the time that it first took.
    """

    n_clusters: Count | str | tuple[Any, ...] | list[Any] = field(default="auto", kw_only=False)
    kind: Any = "auto"
    prepare: Prepare | None = None
    encoder: Any = "autoencoder"
    finetune: Any = None
    manifold: Any = None
    clusterer: Any = None
    refine: Any = None
    trainer: Trainer | None = None
    max_clusters: Annotated[int, Field(ge=2)] | None = None
    min_cluster_size: Count | Annotated[float, Field(gt=0, lt=1)] | None = None
    max_levels: Annotated[int, Field(ge=1, le=4)] = 1
    sample_size: Count | Literal["auto"] = 100_000
    outlier_share: Annotated[float, Field(ge=0, le=0.2)] = 0.01
    random_state: Annotated[int, Field(ge=0)] | np.random.RandomState | None = None
    encoder_seed: Annotated[int, Field(ge=0)] | None = None
    cache_dir: str | Path | None = None

    def fit(self, X: Any, y: object = None, *, known: Any = None) -> Self:
        """Cluster `X`.

        Parameters
        ----------
        X
            A table, texts, embeddings, series or images, as `kind` describes.
        y
            Ignored. True labels only score.
        known
            For each row the group that you know it to be in, or None or NaN. Those rows keep their groups,
            the clusters take their names, and similar rows follow.
        """
        return self._fit(X, None, known)

    def fit_around(self, X: Any, labels: np.ndarray) -> Self:
        """Fit every stage but the clusterer, to rows whose clusters are settled already. `refit` does this.

        Parameters
        ----------
        X
            As for `fit`.
        labels
            Each row's cluster, from 0 to one less than `n_clusters`.
        """
        return self._fit(X, np.asarray(labels))

    def _fit(self, X: Any, labels: np.ndarray | None, known: Any = None) -> Self:
        self.check()
        runner = Runner(self._seed(), (self.trainer or Trainer()).check(), self.encoder_seed)
        fewest, _ = cluster_range(self.n_clusters, self.max_clusters)
        kind, rows = self._read(runner, X, fewest)
        knowledge = Knowledge(len(rows)) if known is None else Knowledge.of_column(known, len(rows))
        check_groups(self, knowledge)
        prepared = self._prepare(runner, kind, rows, fewest)
        recipe = kind.recipe(prepared.values) | {"autoencoder": kind.autoencoder}
        request = self._request(recipe, len(prepared), labels)
        plan = make_plan(self.get_params(deep=False), recipe, prepared.values.shape[1:], kind.name)
        runner.hardware = Hardware(runner.trainer, uses_torch=kind.uses_torch or plan.uses_torch)
        with runner.hardware.confined():
            fit = fit_stages(runner, plan, prepared, request)

        self._keep_stages(fit, plan, runner)
        self.keep_training_batch(fit.batch)
        self._keep_description(kind, rows, fit)
        self._keep_feature_names(X)
        if knowledge:
            with runner.timed("guide"), runner.hardware.confined():
                guider = Guider(self, rows)
                self.__dict__.update(vars(guider.model(guider.teaching(knowledge))))
        self.seconds_["fit"] = runner.seconds_without_cache()
        return self

    def _request(self, recipe: dict[str, Any], n_rows: int, labels: np.ndarray | None) -> Request:
        fewest, most = cluster_range(self.n_clusters, self.max_clusters)
        size = (
            self.sample_size
            if isinstance(self.sample_size, Integral)
            else recipe.get("sample_size", SAMPLE_SIZE)
        )
        request = Request(
            fewest=fewest,
            most=most,
            sample_size=int(size),
            outlier_share=self.outlier_share,
            max_levels=min(self.max_levels, recipe.get("max_levels", self.max_levels)),
            verdict=recipe.get("structure"),
            min_size=self.min_size(n_rows),
            labels=labels,
        )
        request.check_labels(n_rows)
        request.check_min_size(n_rows)
        return request

    def _read(self, runner: Runner, X: Any, min_clusters: int) -> tuple[Kind, Rows]:
        """Return the unfitted kind of data, and its rows."""
        with runner.timed("prepare"):
            kind = find_kind(self.kind, lambda each: each.recognises(X))
            fewest, most = cluster_range(self.n_clusters, self.max_clusters)
            kind = cast(
                Kind, kind.for_fit(self._preparation(), 1 if self.n_clusters == "auto" else fewest, most)
            )
            rows = kind.rows(X)
            _check_enough(len(rows), min_clusters, "sample", kind.if_alone(rows) if len(rows) == 1 else "")
        return kind, rows

    def _prepare(self, runner: Runner, kind: Kind, rows: Rows, min_clusters: int) -> Space:
        """Fit the kind of data, and return the rows as prepared."""
        runner.hardware = Hardware(runner.trainer, uses_torch=kind.uses_torch)
        with runner.hardware.confined():
            values = prepare_rows(runner, kind, rows, self._preparation(), self.cache_dir)
        is_filled = has_content(values, kind.metric)
        filled = values if is_filled.all() else values[is_filled]
        _check_enough(count_distinct(filled, enough=max(min_clusters, 2)), min_clusters, "distinct row")
        is_table = values.ndim == 2 and kind.metric == "euclidean"
        return Space(values, kind.metric, are_columns=is_table, is_weighted=kind.is_weighted)

    def _preparation(self) -> Prepare:
        """Return the user's `prepare`, with whatever the encoder decides, such as the text model."""
        encoder = as_object("encoder", self.encoder)
        decided = encoder.preparation() if encoder and hasattr(encoder, "preparation") else {}
        return clone(self.prepare or Prepare()).set_params(**decided).check()

    def _keep_stages(self, fit: Fit, plan: Plan, runner: Runner) -> None:
        """Keep the fitted stages, and the record of how they were found."""
        self.stages_ = fit.stages
        self.plan_ = plan.names
        self.pretrained_ = fit.pretrained
        self.choice_ = fit.choice
        self.structure_ = fit.structure.verdict
        self.n_groups_ = fit.structure.count
        self.curves_ = runner.curves
        self.seconds_ = runner.seconds
        self.cached_ = runner.cached
        self.hardware_ = runner.hardware.summary()
        self.changes_ = None
        self.earlier_sizes_ = None
        self.knowledge_ = None

    def _keep_description(self, kind: Kind, rows: Rows, fit: Fit) -> None:
        """Keep what was learned about the input, and about each cluster in the input's own terms."""
        values = fit.batch.prepared
        if fit.stages.encoder is not None and hasattr(fit.stages.encoder, "kept_"):
            kind.mark_used(fit.stages.encoder.kept_)
        self.kind_ = kind.name
        self.preparer_ = kind
        self.shape_ = values.shape[1:]
        self.n_features_in_ = getattr(kind, "n_features_in_", values.shape[1])
        self.reading_: dict[str, Any] = {}
        self.rows_fingerprint_ = fingerprint(rows) if kind.costly else None
        self.find_keywords(rows)
        self.find_names(rows)
        n_found = int(fit.stages.parents.max()) + 1
        self.mean_series_ = fit.prototypes.centres(values, n_found) if kind.timed else None
        measures = kind.sampled_measures(Dataset(name="", rows=rows))
        self.drift_reference_: DriftReference | None = DriftReference.of(measures)

    def _keep_feature_names(self, X: Any) -> None:
        names = list(X.column_names if isinstance(X, pa.Table) else getattr(X, "columns", ()))
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters.

        Parameters
        ----------
        deep
            Whether to add those of each stage, even of one that is given by its name.
        """
        found = super().get_params(deep)
        if not deep:
            return found
        for slot in _NESTED:
            if not isinstance(found[slot], str | None):
                continue
            with suppress(InputError):  # An unknown name is for `fit` to report.
                stage = self._nested(slot)
                if isinstance(stage, Settings):
                    found |= {f"{slot}__{name}": value for name, value in stage.get_params().items()}
        return found

    def set_params(self, **changes: Any) -> Self:
        """Set parameters.

        Parameters
        ----------
        **changes
            ``manifold__n_neighbors=5`` turns a stage's name into its object first.
        """
        super().set_params(**{name: value for name, value in changes.items() if "__" not in name})
        inner = {name: value for name, value in changes.items() if "__" in name}
        for slot in {name.partition("__")[0] for name in inner} & {*_NESTED}:
            if (stage := self._nested(slot)) is None:
                raise InputError(f"This model has no {slot} whose settings could be changed. Name one.")
            setattr(self, slot, clone(stage))  # The object may be a default that other models share.
        return super().set_params(**inner)

    def _nested(self, slot: str) -> BaseEstimator | None:
        """Return the settings object of a stage, or of `prepare` or `trainer`."""
        if slot in SLOTS:
            return as_object(slot, getattr(self, slot))
        return getattr(self, slot) or _DEFAULTS[slot]()

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.kind in ("auto", "table")
        tags.input_tags.allow_nan = self.kind == "series"
        # scikit-learn's sparse checks read this of whatever has predict_proba.
        tags.classifier_tags = ClassifierTags(multi_class=self.n_clusters != 2)
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _check_enough(count: int, n_clusters: int, unit: str, advice: str = "") -> None:
    has = f"the data has only {counted(count, unit)}"
    if count < 2:
        raise InputError(f"There is nothing to cluster: {has}. {advice}".strip())
    if count < n_clusters:
        raise InputError(f"{n_clusters} clusters were asked for, but {has}. Ask for {count} or fewer.")


def load(path: str | PathLike[str], trusted: Iterable[str | type] = ()) -> DeepClustering:
    """Read a saved model. No code in the file is run.

    Only deepclust's classes, scikit-learn's estimators and torch's layers are built.

    Parameters
    ----------
    path
        The model's folder.
    trusted
        Other classes that the model may build, such as your own encoder: as classes, or by their or their
        module's dotted name.
    """
    model = archive.read(Path(path), trusted)
    if not isinstance(model, DeepClustering):
        raise InputError(f"{path} is an entry of the stage cache, not a saved model.")
    return model
