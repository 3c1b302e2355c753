"""The saved format: a manifest, and a skops archive of plain arrays and named classes. No pickle."""

import hashlib
import json
import pkgutil
import re
import zipfile
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import skops.io
from sklearn.base import BaseEstimator

from deepclust.errors import InputError
from deepclust.storage.files import STAGING, replacing_files, write_json
from deepclust.storage.locations import MODEL_FILES

FORMAT = 1
MANIFEST, ARCHIVE = "deepclust.json", "state.skops"
LIBRARIES = ("deepclust", "numpy", "scikit-learn", "torch", "pytorch-lightning", "umap-learn", "openTSNE")


def versions() -> dict[str, str]:
    """Return the versions that can change a result."""
    return {name: version(name) for name in (*LIBRARIES, "tslearn", "timm")}


def type_name(cls: type) -> str:
    """Return the name by which a class is saved and trusted."""
    return f"{cls.__module__}.{cls.__name__}"


def write(content: Any, folder: Path) -> None:
    """Save `content` as `folder`, which must be new, empty or an earlier save."""
    ours = (*MODEL_FILES, STAGING, f"{STAGING}.lock")
    if folder.exists() and not (folder.is_dir() and all(path.name in ours for path in folder.iterdir())):
        raise InputError(f"{folder} exists and is not a saved model. Choose another folder.")
    with replacing_files(folder, MODEL_FILES) as temporary:
        skops.io.dump(content, temporary / ARCHIVE, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
        manifest = {"format_version": FORMAT, "sha256": _digest(temporary / ARCHIVE), "versions": versions()}
        write_json(temporary / MANIFEST, manifest)


def read(folder: Path, trusted: Iterable[str | type] = ()) -> Any:
    """Load what `write` saved, building only deepclust's and scikit-learn's estimators and `trusted`."""
    if not (folder / MANIFEST).is_file():
        hint = (
            f"Did you mean {folder / 'model'}?" if (folder / "model").is_dir() else f"It has no {MANIFEST}."
        )
        raise InputError(f"{folder} is not a saved model. {hint}")
    allowed = {each if isinstance(each, str) else type_name(each) for each in trusted}
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if manifest["format_version"] > FORMAT:
            raise InputError(
                f"{folder} is in format {manifest['format_version']}, which is newer than this deepclust "
                f"reads ({FORMAT}). Upgrade deepclust."
            )
        if manifest["sha256"] != _digest(folder / ARCHIVE):
            raise InputError(f"{folder} is damaged: {ARCHIVE} does not match its checksum.")
        needed = skops.io.get_untrusted_types(file=folder / ARCHIVE)
        if foreign := [name for name in needed if not (name in allowed or _is_ours(name))]:
            raise InputError(
                f"{folder} needs code from outside deepclust and scikit-learn. If you trust it, load with "
                f"trusted={foreign} (on the command line: --trust NAME)."
            )
        return skops.io.load(folder / ARCHIVE, trusted=needed)
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{folder} needs code that cannot be imported here: {error}.") from error
    except Exception as error:
        raise InputError(f"{folder} is damaged: {type(error).__name__}: {error}") from error


def _is_ours(name: str) -> bool:
    """Say whether `name` is an estimator defined in deepclust, and not merely imported by a module there."""
    if not re.match(r"deepclust\.(stages|training|pipeline|methods)\.", name):
        return False
    found = pkgutil.resolve_name(name)
    return isinstance(found, type) and issubclass(found, BaseEstimator) and type_name(found) == name


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
