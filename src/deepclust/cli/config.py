"""From a composed Hydra config to the objects that it describes."""

import hashlib
import json
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import hydra
from hydra.errors import InstantiationException, OverrideParseException
from hydra.utils import instantiate
from omegaconf import DictConfig, MissingMandatoryValue, OmegaConf

from deepclust.errors import DeepclustError, InputError
from deepclust.runs.destinations import run_name
from deepclust.storage.locations import cache_folder

if TYPE_CHECKING:
    from deepclust.io.dataset import Dataset
    from deepclust.pipeline import DeepClustering

_PACKAGED = Path(__file__).parents[1] / "configs"
CONFIGS = _PACKAGED if (_PACKAGED / "train.yaml").exists() else Path(__file__).parents[3] / "configs"
"""The package's own copy when installed from a wheel, and the checkout's when editable."""

GROUPS = ("data", "model", "kind", "encoder", "finetune", "manifold", "clusterer", "refine")
LIMITS = ("max_clusters", "min_cluster_size", "max_levels", "sample_size", "outlier_share")
MODEL_KEYS = ("prepare", *GROUPS[2:], "trainer", "encoder_seed", *LIMITS)


def compose(overrides: list[str]) -> DictConfig:
    """Return the config that `train` would make of these overrides."""
    with hydra.initialize_config_dir(str(CONFIGS), version_base="1.3"):
        return hydra.compose("train", overrides, return_hydra_config=True)


def settings_of(config: DictConfig) -> dict[str, Any]:
    """Return, as plain values, what decides a job's result. A stage that is off is None."""
    return {key: _plain(config[key]) for key in ("seed", "n_clusters", "data", *MODEL_KEYS)}


def _plain(value: Any) -> Any:
    if not isinstance(value, DictConfig):
        return value
    if value.get("_target_", "") is None:
        return None
    return OmegaConf.to_container(value, resolve=True, throw_on_missing=True)


def build(description: Any) -> Any:
    """Return the object that a plain `_target_` description stands for."""
    if not isinstance(description, dict):
        return description
    arguments = dict(description)
    if "_target_" not in arguments:
        raise InputError(f"This part of the config names no class in _target_: {description}")
    target = arguments.pop("_target_")
    if target is None:
        return None
    parts = {name: build(v) for name, v in arguments.items() if isinstance(v, dict) and "_target_" in v}
    try:
        # Arguments are passed as they are, or OmegaConf would read "${...}" in a user's column name.
        return instantiate({"_target_": target, "_partial_": True})(**arguments | parts)
    except InstantiationException as error:
        raise InputError(f"{target} cannot be imported: {error.__cause__ or error}") from error
    except TypeError as error:
        if "argument" not in str(error):
            raise
        raise InputError(f"{target}: {error}") from error


def build_model(settings: dict[str, Any], dataset: "Dataset", cache_dir: str | None) -> "DeepClustering":
    """Return the estimator that some settings describe, for a data set."""
    from deepclust.pipeline import DeepClustering
    from deepclust.runs.models import n_clusters_for

    return DeepClustering(
        n_clusters_for(dataset, settings["n_clusters"]),
        random_state=settings["seed"],
        cache_dir=cache_dir,
        **{key: build(settings[key]) for key in MODEL_KEYS},
    )


def read_named_data(record: dict[str, Any]) -> "Dataset":
    """Return the data set that a run was made from.

    Our config, and not the record, says which code reads it.
    """
    name = record.get("choices", {}).get("data")
    if name not in {path.stem for path in (CONFIGS / "data").glob("*.yaml")}:
        raise InputError(f"There is no data set {name!r} to read the rows from. Give their file with --data.")
    own = settings_of(compose([f"data={name}"]))["data"]
    asked = record["settings"]["data"]
    plain = [
        key
        for key in own.keys() & asked.keys()
        if not key.startswith("_") and not isinstance(asked[key], dict)
    ]
    return build(own | {key: asked[key] for key in plain})


def explain(error: BaseException) -> DeepclustError:
    """Return one of Hydra's many-line complaints as one line."""
    if isinstance(error, MissingMandatoryValue):
        return InputError(f"A value is needed: add {error.full_key}=... to the command.")
    if isinstance(error, OverrideParseException):
        name, _, value = error.override.partition("=")
        quoted = shlex.quote(f'{name}="{value}"')
        return InputError(f"Hydra cannot parse {error.override}. If that is one value, write {quoted}.")
    text = re.split(r"Config search path:|\n\s+full_key:|See https://", str(error))[0]
    if options := getattr(error, "options", None):
        text = f"{text.partition('Available options')[0].strip()}. Choose from {', '.join(options)}."
    return InputError(" ".join(text.split()))


def _short_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def _sweep_name(experiment: str | None, overrides: list[str]) -> str:
    """Name a sweep after its command, so that the same command finds its earlier work."""
    return f"{experiment or 'sweep'}_{_short_hash(sorted(overrides))}"


def _job_name(*, _root_: DictConfig) -> str:
    """Name a job after its settings, so that it has one folder however it was asked for."""
    settings = settings_of(_root_)
    choices = _root_.hydra.runtime.choices
    words = f"{settings['data'].get('name', choices['data'])}_{choices['model']}_seed{settings['seed']}"
    return re.sub(r"[^\w-]", "-", words)[:80] + f"_{_short_hash(settings)}"


OmegaConf.register_new_resolver("run_name", run_name, use_cache=True, replace=True)
OmegaConf.register_new_resolver("sweep_name", _sweep_name, use_cache=True, replace=True)
OmegaConf.register_new_resolver("job_name", _job_name, replace=True)
OmegaConf.register_new_resolver("cache_folder", lambda: str(cache_folder()), replace=True)
