"""From what was asked for to the stages that will run, refusing what makes no sense before any training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from deepclust.errors import InputError, suggest
from deepclust.settings import Settings
from deepclust.stages.base import CENTRES, INPUT, Need, Stage, forms, uses_torch
from deepclust.stages.plan import Deferred
from deepclust.tags import names_in, tagged

if TYPE_CHECKING:
    from deepclust.stages.encoders.base import Encoder
    from deepclust.stages.finetune.base import Tuner
    from deepclust.stages.refine.base import Refiner

Estimator = TypeVar("Estimator", bound=BaseEstimator)
StageChoice: TypeAlias = str | BaseEstimator | None
"""A stage as the user gives it: by its name, as its settings object, or None to leave it out."""

SLOTS = ("encoder", "finetune", "manifold", "clusterer", "refine")
SKLEARN_METHODS = {"manifold": ("fit_transform",), "clusterer": ("fit_predict", "predict", "predict_proba")}
"""Any scikit-learn style estimator will do in these slots, if it has one of these methods."""
AUTO_SIZES = {"n_components": (2, 10), "code_size": (10, 30), "distinct_rows": (2, 10**9)}
"""Where these settings are "auto", they are the number of clusters, held within these bounds."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Unfitted settings for each stage, or None where it is left out."""

    encoder: "Encoder | None"
    finetune: "Tuner | None"
    manifold: BaseEstimator | None
    clusterer: BaseEstimator
    refine: "Refiner | None"

    @property
    def names(self) -> dict[str, str]:
        """The class of each stage, by its slot."""
        return {slot: type(stage).__name__ for slot, stage in vars(self).items() if stage is not None}

    @property
    def uses_torch(self) -> bool:
        """Whether any stage runs a network."""
        return uses_torch(*vars(self).values())


def as_object(slot: str, asked: StageChoice) -> BaseEstimator | None:
    """Return the object that a stage's name stands for, None for no stage, or a `Deferred`."""
    if not isinstance(asked, str | None):
        return asked
    if asked == "auto" or (slot, asked) == ("encoder", "autoencoder"):
        return Deferred(name=asked)
    if asked is None or asked == "none":
        return Deferred() if slot == "clusterer" else None  # Something must give the labels.
    if asked not in names_in(slot):
        raise InputError(f"There is no {slot} {asked!r}. {suggest(asked, [*names_in(slot), 'none', 'auto'])}")
    return tagged(f"{slot}/{asked}")()


def make_plan(
    asked: Mapping[str, StageChoice], recipe: Mapping[str, StageChoice], shape: tuple[int, ...], kind: str
) -> Plan:
    """Return the stages for prepared rows of this shape. The kind's `recipe` says what "auto" means."""
    stages: dict[str, Any] = {}
    given: tuple[Need, ...] = (INPUT,)
    for slot in SLOTS:
        stage = as_object(slot, asked[slot])
        if isinstance(stage, Deferred):
            stage = _resolved(stage, slot, recipe, given)
        stages[slot] = stage
        if stage is not None:
            _check_type(stage, slot)
            _check_needs(stage, slot, given, forms(shape), kind)
            given = getattr(stage, "gives", ())
    return Plan(**stages)


def _resolved(
    deferred: Deferred, slot: str, recipe: Mapping[str, StageChoice], given: tuple[Need, ...]
) -> BaseEstimator | None:
    """Return the recipe's stage, with the changes that the user made to it."""
    choice = recipe.get(slot if deferred.name == "auto" else deferred.name or "")
    if not choice and slot == "clusterer":
        choice = "centres" if CENTRES in given else "kmeans"
    stage = as_object(slot, choice)
    if not deferred.changes:
        return stage
    if stage is None:
        names = ", ".join(deferred.changes)
        raise InputError(f"Auto has no {slot} for this data, so {names} cannot be set. Name one.")
    unknown = deferred.changes.keys() - stage.get_params().keys()
    if unknown:
        raise InputError(
            f"The {slot} for this data is {type(stage).__name__}, which has no setting {min(unknown)!r}."
        )
    return stage.set_params(**deferred.changes)


def _check_type(stage: BaseEstimator, slot: str) -> None:
    methods = SKLEARN_METHODS.get(slot, ())
    if isinstance(stage, Stage):
        fits = stage.slot == slot
    else:
        fits = hasattr(stage, "get_params") and any(hasattr(stage, method) for method in methods)
    if isinstance(stage, type) or not fits:
        other = f", or a scikit-learn estimator with {' or '.join(methods)}" if methods else ""
        raise InputError(f"{stage!r} cannot be the {slot}: it must be an object of a {slot} class{other}.")


def _check_needs(
    stage: BaseEstimator, slot: str, given: tuple[Need, ...], offered: list[Need], kind: str
) -> None:
    name = f"The {type(stage).__name__} {slot}"
    for setting, value in stage.get_params().items():
        if isinstance(value, str) and value.startswith("precomputed"):
            raise InputError(
                f"{name} has {setting}={value!r}, but is given rows that are scaled and sampled, and no "
                "matrix "
                "of distances. Pass the rows themselves, and name a metric."
            )
    if isinstance(stage, Settings):
        stage.check()
    if not isinstance(stage, Stage):
        return
    if stage.takes and stage.takes not in offered:
        raise InputError(f"{name} takes {stage.takes.what}, not this {kind} data. {stage.takes.advice}")
    unmet = [need for need in stage.needs() if need not in given]
    if unmet:
        raise InputError(f"{name} needs {unmet[0].what}. {unmet[0].advice}")


def configured(
    stage: Estimator, *, n_clusters: int | None, seed: int, is_clusterer: bool = False
) -> Estimator:
    """Return a copy of a stage with its seed, and whatever follows from the number of clusters, filled in."""
    changes: dict[str, int] = {}
    for name, value in stage.get_params().items():
        if isinstance(value, str) and value == "n_clusters":
            if n_clusters is None:
                raise InputError(f"This stage's {name} is the number of clusters, so give that as a number.")
            changes[name] = n_clusters
        elif isinstance(stage, Settings) and name in AUTO_SIZES and value == "auto":
            fewest, most = AUTO_SIZES[name]
            changes[name] = min(max(n_clusters or 0, fewest), most)
        elif name.rpartition("__")[2] == "random_state" and value is None:
            changes[name] = seed
    count_setting = _count_setting(stage) if is_clusterer else None
    if count_setting and n_clusters:
        changes[count_setting] = n_clusters
    return clone(stage).set_params(**changes)


def _count_setting(clusterer: BaseEstimator) -> str | None:
    """Return the name of the setting for the number of clusters, which in a `Pipeline` is its last step's."""
    settings = clusterer.get_params()
    last = clusterer
    prefix = ""
    while isinstance(last, Pipeline):
        name, last = last.steps[-1]
        prefix += f"{name}__"
    return next((prefix + name for name in ("n_clusters", "n_components") if prefix + name in settings), None)
