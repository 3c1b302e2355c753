"""From what was asked for to the stages that will run, refusing what makes no sense before any training."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from deepclust.errors import InputError, suggest
from deepclust.settings import Settings
from deepclust.stages.base import CENTRES, INPUT, Need, Stage, forms
from deepclust.tags import names_in, tagged

SLOTS = ("encoder", "finetune", "manifold", "clusterer", "refine")
METHODS = {"manifold": ("fit_transform",), "clusterer": ("fit_predict", "predict", "predict_proba")}
"""Any scikit-learn style estimator will do in these slots, if it has one of these methods."""

AUTO_SIZES = {"n_components": (2, 10), "code_size": (10, 30), "distinct_rows": (2, 10**9)}
"""Where these settings are "auto", they are the number of clusters, held within these bounds."""


class Deferred(Settings):
    """Changes to a stage that only the data can choose, such as "auto"."""

    name: str | None = None
    changes: dict[str, Any] | None = None

    def set_params(self, **changes: Any) -> Self:
        self.changes = (self.changes or {}) | changes
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self.changes or {}) if deep else super().get_params(deep=False)


def autoencoder(**settings: Any) -> Deferred:
    """Return whichever autoencoder suits the data, with those settings that are not "usual"."""
    return Deferred(name="autoencoder", changes={name: v for name, v in settings.items() if v != "usual"})


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Unfitted settings for each stage, or None where it is left out."""

    encoder: Any
    finetune: Any
    manifold: Any
    clusterer: Any
    refine: Any


def as_object(slot: str, asked: Any) -> Any:
    """Return the object that a stage's name stands for, None for no stage, or a `Deferred`."""
    if not isinstance(asked, str | None):
        return asked
    if asked == "auto" or (slot, asked) in (("encoder", "autoencoder"), ("clusterer", None)):
        return Deferred(name=asked)
    if asked is None or asked == "none":
        return Deferred() if slot == "clusterer" else None
    if asked not in names_in(slot):
        raise InputError(f"There is no {slot} {asked!r}. {suggest(asked, [*names_in(slot), 'none', 'auto'])}")
    return tagged(f"{slot}/{asked}")()


def make_plan(asked: Mapping[str, Any], recipe: Mapping[str, Any], shape: tuple[int, ...], kind: str) -> Plan:
    """Return the stages for prepared rows of this shape. The kind's `recipe` says what "auto" means."""
    stages: dict[str, Any] = {}
    given: tuple[Need, ...] = (INPUT,)
    for slot in SLOTS:
        stage = as_object(slot, asked[slot])
        if isinstance(stage, Deferred):
            chosen = recipe.get(slot if stage.name == "auto" else stage.name or "")
            fallback = ("centres" if CENTRES in given else "kmeans") if slot == "clusterer" else None
            stage = _changed(as_object(slot, chosen or fallback), slot, stage.changes)
        stages[slot] = stage
        if stage is not None:
            _check(stage, slot, given, forms(shape), kind)
            given = getattr(stage, "gives", ())
    return Plan(**stages)


def _changed(stage: Any, slot: str, changes: dict[str, Any] | None) -> Any:
    if changes and stage is None:
        raise InputError(
            f"Auto has no {slot} for this data, so {', '.join(changes)} cannot be set. Name one."
        )
    for name in sorted(set(changes or ()) - set(stage.get_params() if changes else ())):
        raise InputError(
            f"The {slot} for this data is {type(stage).__name__}, which has no setting {name!r}."
        )
    return stage.set_params(**changes) if changes else stage


def _check(stage: Any, slot: str, given: tuple[Need, ...], offered: list[Need], kind: str) -> None:
    name, methods = f"The {type(stage).__name__} {slot}", METHODS.get(slot, ())
    usable = hasattr(stage, "get_params") and any(hasattr(stage, method) for method in methods)
    if isinstance(stage, type) or not (stage.slot == slot if isinstance(stage, Stage) else usable):
        other = f", or a scikit-learn estimator with {' or '.join(methods)}" if methods else ""
        raise InputError(f"{stage!r} cannot be the {slot}: it must be an object of a {slot} class{other}.")
    for setting, value in stage.get_params().items():
        if isinstance(value, str) and value.startswith("precomputed"):
            raise InputError(
                f"{name} has {setting}={value!r}, but is given rows that are scaled and sampled, and no "
                "matrix "
                "of distances. Pass the rows themselves, and name a metric."
            )
    if isinstance(stage, Settings):
        stage.check()
    if isinstance(stage, Stage):
        if stage.takes and stage.takes not in offered:
            raise InputError(f"{name} takes {stage.takes.what}, not this {kind} data. {stage.takes.advice}")
        for need in (need for need in stage.needs() if need not in given):
            raise InputError(f"{name} needs {need.what}. {need.advice}")


def configured(stage: Any, *, n_clusters: int | None, seed: int, is_clusterer: bool = False) -> Any:
    """Return a copy of a stage with its seed, and whatever follows from the number of clusters, filled in."""
    settings, changes = stage.get_params(), dict[str, int]()
    for name, value in settings.items():
        if isinstance(value, str) and value == "n_clusters":
            if n_clusters is None:
                raise InputError(f"This stage's {name} is the number of clusters, so give that as a number.")
            changes[name] = n_clusters
        elif isinstance(stage, Settings) and name in AUTO_SIZES and value == "auto":
            fewest, most = AUTO_SIZES[name]
            changes[name] = min(max(n_clusters or 0, fewest), most)
        elif name.rpartition("__")[2] == "random_state" and value is None:
            changes[name] = seed
    last, prefix = stage, ""
    while isinstance(last, Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
    counts = [prefix + name for name in ("n_clusters", "n_components") if prefix + name in settings]
    if is_clusterer and n_clusters and counts:
        changes[counts[0]] = n_clusters
    return clone(stage).set_params(**changes)
