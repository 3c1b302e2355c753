"""The estimator. Every model is a setting of it, and the command line builds this same object."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import field, replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pyarrow as pa
from pydantic import Field
from sklearn.base import ClusterMixin, clone
from sklearn.utils import ClassifierTags, Tags, check_random_state

from deepclust.describing.drift import Usual
from deepclust.errors import InputError
from deepclust.fitted import Fitted
from deepclust.io.dataset import Dataset
from deepclust.kinds import Kind, find_kind
from deepclust.progress import watcher
from deepclust.rows import MIN_SHARED, Rows, distinct
from deepclust.settings import Count, Settings
from deepclust.stages import steps
from deepclust.stages.forward import Forward, Stages
from deepclust.stages.numbering import Numbering, by_size, sizes_of
from deepclust.stages.plan import SLOTS, Plan, as_object, make_plan
from deepclust.stages.prepare import Prepare
from deepclust.stages.runner import Runner
from deepclust.storage import archive
from deepclust.storage.fingerprint import fingerprint
from deepclust.training.trainer import Trainer

USUAL_MOST = 12
"""What a manifold's size allows for, when the number of clusters is still open."""
_NESTED: dict[str, Any] = dict.fromkeys(SLOTS) | {"prepare": Prepare, "trainer": Trainer}


class DeepClustering(ClusterMixin, Fitted, Settings):
    """Prepare, encode, fine-tune, embed on a manifold, cluster, refine.

    Parameters
    ----------
    n_clusters
        A number; "auto" to choose one, up to `max_clusters` if that is given; or a range to choose within, as
        ``(5, 20)`` or "5..20".
    kind
        "table", "series", "images", "text", "embeddings" or a `Kind`. Under "auto", a list or a Series of str
        is text; a 2-D array or a DataFrame is a table, unless it plainly holds embeddings or only text; ``(n,
        channels, time)``, or a list of (channels, time) arrays, is series; and (n, channels, height,
        width) is images.
    encoder, finetune, manifold, clusterer, refine
        A stage's name, its settings object, None to leave it out, or "auto" for what the recipe for this kind
        of data has. With no clusterer, labels come from the learned centres, or else from k-means. The
        encoder "autoencoder" is "temporal" for series and "mlp" for the rest.
    prepare, trainer
        How input is scaled, and where networks train.
    sample_size
        The most rows that the manifold and the clusterer are fitted on. All rows get labels.
    outlier_share
        A far group no larger than this share is flagged and gets no cluster of its own. 0 turns that off.
    cache_dir
        Keep fitted stages and checkpoints here, and reuse them.
    max_clusters
        The most that "auto" may choose.
    random_state
        The seed. The same one, on the same number of threads, gives the same labels.

    Attributes
    ----------
    labels_, confidence_, outliers_, probabilities_
        What `assign` gives for the training rows.
    n_clusters_, choice_
        The number of clusters, and with "auto", how it was chosen.
    structure_
        Whether the data has groups: "separate", "overlapping" or "none".
    kind_, preparer_
        The name of the kind of data, and that kind as fitted, which prepares rows.
    stages_, plan_
        The fitted stages, and their names.
    keywords_, names_
        For texts, each cluster's keywords; and each cluster's name.
    prepared_, codes_, embedding_, pretrained_
        The training rows before and after the encoder and after the manifold, and the encoder before any
        fine-tuning. Like the probabilities, they are not saved.
    changes_
        After `edit` or `refit`, the clusters that are new, gone, split or merged.
    reading_
        How the command line read the training file, so that it reads new ones alike.
    initial_probabilities_
        With fine-tuning, the assignments before it.
    curves_, seconds_, cached_, hardware_
        The record of the fit.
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
    sample_size: Count = 100_000
    outlier_share: Annotated[float, Field(ge=0, le=0.2)] = 0.01
    random_state: Annotated[int, Field(ge=0)] | np.random.RandomState | None = None
    cache_dir: str | Path | None = None

    def fit(self, X: Any, y: object = None) -> Self:
        """Cluster `X`. Labels never reach training.

        Parameters
        ----------
        X
            A table, texts, embeddings, series or images, as `kind` describes.
        y
            Ignored.
        """
        self.check()
        runner = Runner(self._seed(), (self.trainer or Trainer()).check())
        fewest, most = self._range()
        asked = fewest if fewest == most else None
        with runner.trainer.in_use():
            kind, rows, values, plan = self._prepare(runner, X, fewest)

        with runner.trainer.confined():
            data = steps.encode(runner, plan, values, asked, by_angle=kind.by_angle)
            if hasattr(data.encoder, "kept_"):
                kind.mark_used(data.encoder.kept_)
            data = pretrained = replace(data, weighted=kind.weighted)
            structure, inliers, weights = steps.look(runner, plan, data, self.outlier_share, self.sample_size)
            inliers, sampled = steps.draw_sample(
                runner, data.codes, inliers, weights, self.sample_size, fewest
            )

            tuner, count, choice, device = None, asked, None, runner.trainer.device
            if plan.finetune:  # It needs the number of clusters, which is otherwise chosen on the manifold.
                count, choice = steps.count(runner, steps.survey(data, structure, sampled), fewest, most)
                tuner, data = steps.finetune(runner, plan, data, inliers, count)
            manifold, layout = steps.lay_out(runner, plan, data.codes[sampled], count or most or USUAL_MOST)
            survey = steps.survey(data, structure, sampled, layout)
            if count is None and not getattr(plan.clusterer, "counts_itself", False):
                count, choice = steps.count(runner, survey, fewest, most)
            clusterer, prototypes, count = steps.cluster(runner, plan, tuner, survey, count)
            if plan.manifold and not manifold:
                manifold = steps.place(prototypes, survey)

            stages = Stages(
                count,
                Numbering.plain(count),
                data.encoder,
                tuner,
                manifold,
                clusterer,
                by_angle=kind.by_angle,
            )
            found = Forward(stages, values, device, codes=data.codes)
            stages = steps.refine(runner, plan, found, inliers)
            with runner.timed("assign"):
                stages = steps.weigh(runner, stages, prototypes, survey, choice)
                if self.outlier_share:
                    stages = replace(stages, detectors=steps.guard(runner, data, prototypes.at(sampled)))
                found = Forward(stages, values, device, codes=data.codes, embedding=found.embedding)
                self.hold(found)

        self.kind_, self.preparer_, self.stages_ = kind.name, kind, stages
        self.plan_ = {slot: type(stage).__name__ for slot, stage in vars(plan).items() if stage is not None}
        self.n_features_in_ = getattr(kind, "n_features_in_", values.shape[1])
        self.shape_, self.pretrained_ = values.shape[1:], pretrained.encoder
        self.choice_, self.structure_, self.n_groups_ = choice, structure.verdict, structure.count
        self.keywords_, self.given_names_ = (
            kind.keywords(rows, self.labels_, count, MIN_SHARED),
            dict[int, str](),
        )
        self.usual_: Usual | None = Usual.of(kind.sampled_measures(Dataset(name="", rows=rows)))
        self.initial_probabilities_ = tuner and tuner.assignments(pretrained.codes, device, initial=True)
        self.mean_series_ = prototypes.at(sampled).centres(values, count) if kind.timed else None
        self.curves_, self.seconds_, self.cached_ = runner.curves, runner.seconds, runner.cached
        self.hardware_, self.reading_ = runner.trainer.hardware(), dict[str, Any]()
        self._keep_names(X)
        self.seen_ = fingerprint(rows) if kind.costly else None
        self.changes_: list[dict[str, Any]] | None = None
        return self.renumber(by_size(sizes_of(self.labels_, count)))

    def _keep_names(self, X: Any) -> None:
        names = list(X.column_names if isinstance(X, pa.Table) else getattr(X, "columns", ()))
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        else:
            self.__dict__.pop("feature_names_in_", None)

    def _range(self) -> tuple[int, int | None]:
        """Return the fewest and the most clusters allowed."""
        if not isinstance(self.n_clusters, str | tuple | list):
            return int(self.n_clusters), int(self.n_clusters)
        if self.n_clusters == "auto":
            return 2, self.max_clusters
        ends = (
            self.n_clusters.split("..")
            if isinstance(self.n_clusters, str)
            else list(map(str, self.n_clusters))
        )
        if not (len(ends) == 2 and all(map(str.isdecimal, ends)) and 2 <= int(ends[0]) <= int(ends[1])):
            raise InputError(
                f"n_clusters is {self.n_clusters!r}, but should be a number, 'auto', or a range like '2..20'."
            )
        return int(ends[0]), int(ends[1])

    def _prepare(self, runner: Runner, X: Any, asked: int) -> tuple[Kind, Rows, np.ndarray, Plan]:
        """Return the fitted kind of data, its rows, those as prepared, and the stages to run."""
        with runner.timed("prepare"):
            kind = find_kind(self.kind, lambda each: each.recognises(X))
            rows = kind.rows(X)
            _check_enough(len(rows), asked, "sample", kind.if_alone(rows) if len(rows) == 1 else "")
            decided: dict[str, Any] = getattr(as_object("encoder", self.encoder), "preparation", dict)()
            kind.fit(rows, clone(self.prepare or Prepare()).set_params(**decided).check())
            watcher().roles(kind.describe())
            values = None if kind.costly else kind.prepared(rows)
            runner.use_cache(self.cache_dir, [rows, vars(kind)] if kind.costly else values)
        if values is None:
            _, values = runner.run("embed", None, lambda _: (None, kind.prepared(rows)), seeded=False)
        filled = values[values.any(axis=1)] if kind.by_angle else values
        _check_enough(len(distinct(filled)), asked, "distinct row")
        recipe = kind.recipe(values) | {"autoencoder": kind.autoencoder}
        return kind, rows, values, make_plan(self.get_params(deep=False), recipe, values.shape[1:], kind.name)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters.

        Parameters
        ----------
        deep
            Whether to add those of each stage, even of one that is given by its name.
        """
        found = super().get_params(deep)
        for slot in _NESTED if deep else ():
            if isinstance(found[slot], str | None):
                with suppress(InputError):  # An unknown name is for `fit` to report.
                    inner = stage.get_params() if isinstance(stage := self._nested(slot), Settings) else {}
                    found |= {f"{slot}__{name}": value for name, value in inner.items()}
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

    def _nested(self, slot: str) -> Any:
        return (
            as_object(slot, getattr(self, slot)) if slot in SLOTS else getattr(self, slot) or _NESTED[slot]()
        )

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
    has = f"the data has only {count} {unit}{'s' * (count != 1)}"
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
