"""`deepclust search`: Optuna looks for the settings with the best label-free score."""

import shlex
from pathlib import Path
from typing import Any

import optuna
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from deepclust.cli.config import build, build_model, compose, explain, settings_of
from deepclust.cli.terminal import console, plain
from deepclust.errors import DeepclustError, InputError
from deepclust.storage.files import locked, write_json
from deepclust.storage.fingerprint import derive_seed, fingerprint

Space = dict[str, optuna.distributions.BaseDistribution]
USUAL = ["manifold=none,pca,forces", "clusterer=kmeans,gmm,agglomerative,consensus"]
FINISHED = (optuna.trial.TrialState.COMPLETE, optuna.trial.TrialState.FAIL)


def space_of(varied: list[str]) -> Space:
    """Return what "key=a,b" and "key=low..high" allow. A range of tenfold or more is logarithmic."""
    space: Space = {}
    for key, _, values in (each.partition("=") for each in varied):
        if key.lstrip("+").partition(".")[0] in ("data", "kind", "prepare", "seed"):
            raise InputError(
                f"{key} cannot be varied: scores compare only on the same rows, and seeds are no setting."
            )
        if ".." not in values and "," in values:
            space[key] = optuna.distributions.CategoricalDistribution(values.split(","))
            continue
        whole = values.replace(".", "", 2).isdecimal() and values.count(".") == 2
        sort: Any = optuna.distributions.IntDistribution if whole else optuna.distributions.FloatDistribution
        try:
            low, high = map(int if whole else float, values.split(".."))
            space[key] = sort(low, high, log=0 < 10 * low <= high)
        except ValueError:
            raise InputError(f"Write --vary {key}=A,B or {key}=LOW..HIGH, not {values!r}.") from None
    return space


def _composed(overrides: list[str]) -> tuple[dict[str, Any], str | None]:
    try:
        config = compose(overrides)
        return settings_of(config), config.cache_dir
    except (HydraException, OmegaConfBaseException) as error:
        raise explain(error) from error


def _spelt(choices: dict[str, Any]) -> list[str]:
    return [f"{key}={value}" for key, value in choices.items()]


def search(overrides: list[str], varied: list[str], trials: int, folder: Path) -> None:
    """Run trials until the study in `folder` has so many, and write best.json."""
    space, (settings, _) = space_of(varied or USUAL), _composed(overrides)
    dataset = build(settings["data"])
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with locked(folder / ".search.lock"):
        storage = optuna.storages.RDBStorage(f"sqlite:///{(folder / 'search.db').resolve().as_posix()}")
        name = fingerprint(settings, repr(space), dataset.rows)  # Other settings or rows are another study.
        study = optuna.create_study(
            storage=storage, study_name=name, direction="maximize", load_if_exists=True
        )
        for number in range(len(study.get_trials(states=FINISHED)), trials):
            # Seeded by the trial, so that a search that was stopped ends as an unbroken one does.
            study.sampler = optuna.samplers.TPESampler(seed=derive_seed(settings["seed"], f"trial {number}"))
            trial = study.ask(space)
            own, cache_dir = _composed([*overrides, *_spelt(trial.params)])
            try:
                model = build_model(own, dataset.n_classes * dataset.counts_classes, cache_dir)
                outcome = f"score {(score := model.fit(dataset.rows).score(dataset.rows)):.3f}"
                study.tell(trial, score)
            except DeepclustError as error:
                outcome = f"failed: {error}"
                study.tell(trial, state=FINISHED[1])
            console.print(plain(f"#{number} {' '.join(_spelt(trial.params))}: {outcome}"))
        if not study.get_trials(states=FINISHED[:1]):
            raise DeepclustError("Every trial failed.")
        best = [*overrides, *_spelt(study.best_params)]
        write_json(folder / "best.json", {"score": study.best_value, "overrides": best})
    console.print(plain(f"Best score {study.best_value:.3f}: deepclust train {shlex.join(best)}"))
