"""A saved folder: a manifest, a JSON tree and plain arrays. No pickle."""

import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from deepclust.errors import InputError
from deepclust.storage.decoding import Decoder
from deepclust.storage.encoding import Encoding
from deepclust.storage.files import STAGING, replacing_files, write_json
from deepclust.storage.locations import MODEL_FILES
from deepclust.storage.migrations import MIGRATIONS, read_format_1

FORMAT = 1 + len(MIGRATIONS)
MANIFEST, TREE, ARRAYS, SKOPS = MODEL_FILES
LIBRARIES = ("deepclust", "numpy", "scikit-learn", "torch", "pytorch-lightning", "umap-learn", "openTSNE")


def versions() -> dict[str, str]:
    """Return the versions that can change a result."""
    return {name: version(name) for name in (*LIBRARIES, "tslearn", "timm")}


def write(content: Any, folder: Path) -> None:
    """Save `content` as `folder`, which must be new, empty or an earlier save."""
    ours = (*MODEL_FILES, STAGING, f"{STAGING}.lock")
    if folder.exists() and not (folder.is_dir() and all(path.name in ours for path in folder.iterdir())):
        raise InputError(f"{folder} exists and is not a saved model. Choose another folder.")
    encoding = Encoding(content)
    with replacing_files(folder, MODEL_FILES) as temporary:
        (temporary / TREE).write_text(json.dumps(encoding.tree), encoding="utf-8")
        np.savez(temporary / ARRAYS, allow_pickle=False, **encoding.arrays)
        digests = {name: _digest(temporary / name) for name in (TREE, ARRAYS)}
        write_json(
            temporary / MANIFEST, {"format_version": FORMAT, "sha256": digests, "versions": versions()}
        )


def read(folder: Path, trusted: Iterable[str | type] = ()) -> Any:
    """Load what `write` saved, in this or any released format."""
    if not (folder / MANIFEST).is_file():
        hint = (
            f"Did you mean {folder / 'model'}?" if (folder / "model").is_dir() else f"It has no {MANIFEST}."
        )
        raise InputError(f"{folder} is not a saved model. {hint}")
    try:
        tree, arrays = _contents(folder)
        decoder = Decoder(arrays, trusted)
        foreign = sorted(set(decoder.untrusted(tree)))
        if foreign:
            raise InputError(
                f"{folder} needs code from outside deepclust and scikit-learn. If you trust it, load with "
                f"trusted={foreign} (on the command line: --trust NAME)."
            )
        return decoder.build(tree)
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{folder} needs code that cannot be imported here: {error}.") from error
    except Exception as error:
        raise InputError(f"{folder} is damaged: {type(error).__name__}: {error}") from error


def _contents(folder: Path) -> tuple[Any, dict[str, np.ndarray]]:
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    saved_in = manifest["format_version"]
    if saved_in > FORMAT:
        raise InputError(
            f"{folder} is in format {saved_in}, which is newer than this deepclust reads ({FORMAT}). "
            "Upgrade deepclust."
        )
    digests = (
        {SKOPS: manifest["sha256"]} if saved_in == 1 else {n: manifest["sha256"][n] for n in (TREE, ARRAYS)}
    )
    for name, digest in digests.items():
        if digest != _digest(folder / name):
            raise InputError(f"{folder} is damaged: {name} does not match its checksum.")
    if saved_in == 1:
        tree, arrays = read_format_1(folder / SKOPS)
    else:
        with np.load(folder / ARRAYS, allow_pickle=False) as file:
            arrays = dict(file)
        tree = json.loads((folder / TREE).read_bytes())
    for migrate in MIGRATIONS[saved_in - 1 :]:
        tree = migrate(tree, arrays)
    return tree, arrays


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
