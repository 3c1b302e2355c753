"""`deepclust search`: Optuna looks for the settings with the best label-free score."""

import json
import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import optuna
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState
from sqlalchemy.exc import SQLAlchemyError

from deepclust.cli.config import build, build_model, compose, explain, settings_of
from deepclust.cli.terminal import console, plain
from deepclust.errors import DeepclustError, InputError
from deepclust.io.dataset import Dataset
from deepclust.runs.job import UNFINISHED
from deepclust.storage.files import locked, remove, write_json
from deepclust.storage.fingerprint import derive_seed, fingerprint

Space = dict[str, BaseDistribution]
USUAL = ["manifold=none,pca,forces", "clusterer=kmeans,gmm,agglomerative,consensus"]
FINISHED = (TrialState.COMPLETE, TrialState.FAIL)
STUDY, BEST = "search.db", "best.json"


def space_of(varied: list[str]) -> Space:
    """Return what "key=a,b" and "key=low..high" allow. A range of tenfold or more is logarithmic."""
    space: Space = {}
    for key, _, values in (each.partition("=") for each in varied):
        if key.lstrip("+").partition(".")[0] in ("data", "kind", "prepare", "seed"):
            raise InputError(
                f"{key} cannot be varied: scores compare only on the same rows, and seeds are no setting."
            )
        try:
            space[key] = _distribution(values)
        except ValueError:
            raise InputError(f"Write --vary {key}=A,B or {key}=LOW..HIGH, not {values!r}.") from None
    return space


def _distribution(values: str) -> BaseDistribution:
    if ".." not in values and "," in values:
        return CategoricalDistribution(values.split(","))
    low, high = values.split("..")
    is_logarithmic = 0 < 10 * float(low) <= float(high)
    if low.isdecimal() and high.isdecimal():
        return IntDistribution(int(low), int(high), log=is_logarithmic)
    return FloatDistribution(float(low), float(high), log=is_logarithmic)


def search(overrides: list[str], varied: list[str], trials: int, folder: Path) -> None:
    """Run trials until the study in `folder` has so many, and write best.json."""
    space = space_of(varied or USUAL)
    settings, cache_dir = _composed(overrides)
    _check_replaceable(folder)
    if settings["data"].get("path") and not any(each.startswith("cache_dir=") for each in overrides):
        cache_dir = str(folder / UNFINISHED)  # The user's data stays out of the shared cache.
    dataset = build(settings["data"])
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with locked(folder / ".search.lock"), _storage(folder / STUDY) as storage:
        name = fingerprint(settings, repr(space), dataset.rows)  # Other settings or rows are another study.
        study = optuna.create_study(
            storage=storage, study_name=name, direction="maximize", load_if_exists=True
        )
        for number in range(len(study.get_trials(states=FINISHED)), trials):
            choices = _suggest(study, space, derive_seed(settings["seed"], f"trial {number}"))
            try:
                score = _score(_composed([*overrides, *_as_overrides(choices)])[0], dataset, cache_dir)
            except DeepclustError as error:
                score = None
                outcome = f"failed: {error}"
            else:
                outcome = f"score {score:.3f}"
            state = TrialState.FAIL if score is None else TrialState.COMPLETE
            study.add_trial(
                optuna.create_trial(state=state, value=score, params=choices, distributions=space)
            )
            console.print(plain(f"#{number} {' '.join(_as_overrides(choices))}: {outcome}"))
        remove(folder / UNFINISHED)
        if not study.get_trials(states=[TrialState.COMPLETE]):
            raise DeepclustError("Every trial failed.")
        best_score = study.best_value
        best = [*overrides, *_as_overrides(study.best_params)]
        write_json(folder / BEST, {"score": best_score, "overrides": best})
    console.print(plain(f"Best score {best_score:.3f}: deepclust train {shlex.join(best)}"))


def _suggest(study: optuna.Study, space: Space, seed: int) -> dict[str, Any]:
    """Return the next settings to try, given only the finished trials.

    A stopped trial then leaves no trace.
    """
    finished = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    finished.add_trials(study.get_trials(states=FINISHED))
    return finished.ask(space).params


def _score(settings: dict[str, Any], dataset: Dataset, cache_dir: str | None) -> float:
    model = build_model(settings, dataset, cache_dir)
    return model.fit(dataset.rows).score(dataset.rows)


def _composed(overrides: list[str]) -> tuple[dict[str, Any], str | None]:
    try:
        config = compose(overrides)
        return settings_of(config), config.cache_dir
    except (HydraException, OmegaConfBaseException) as error:
        raise explain(error) from error


def _as_overrides(choices: dict[str, Any]) -> list[str]:
    return [f"{key}={value}" for key, value in choices.items()]


@contextmanager
def _storage(path: Path) -> Iterator[optuna.storages.RDBStorage]:
    """Open a study's database, and turn its failures into one line. No URL could spell every path."""
    try:
        storage = optuna.storages.RDBStorage(
            "sqlite://", engine_kwargs={"creator": lambda: sqlite3.connect(path)}
        )
        try:
            yield storage
        finally:
            storage.engine.dispose()
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
        cause = getattr(error, "orig", None) or getattr(error.__cause__, "orig", error)
        raise DeepclustError(f"{path} cannot be written ({cause}). Is the disk full?") from error


def _check_replaceable(folder: Path) -> None:
    """Refuse a folder whose best.json or search.db is not an earlier search's."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. --out takes a folder.")
    for name, is_ours in ((BEST, _is_best), (STUDY, _is_study)):
        if (folder / name).exists() and not is_ours(folder / name):
            raise InputError(
                f"{folder} holds a {name} that is not from an earlier search. Choose another --out."
            )


def _is_best(path: Path) -> bool:
    try:
        return path.with_name(STUDY).exists() and set(json.loads(path.read_bytes())) == {"score", "overrides"}
    except (OSError, ValueError, TypeError):
        return False


def _is_study(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as database:
            tables = {
                name for [name] in database.execute("select name from sqlite_master where type = 'table'")
            }
    except sqlite3.Error:
        return False
    return not tables or bool(tables & {"studies", "study_directions", "version_info"})
