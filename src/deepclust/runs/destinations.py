"""Where results go, and what they may replace."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from deepclust.errors import InputError
from deepclust.storage.files import STAGING, locked
from deepclust.storage.locations import MODEL_FILES

FIGURES = (
    "map",
    "timeline",
    "typical",
    "heatmap",
    "cluster_counts",
    "confusion",
    "spaces",
    "losses",
    "reconstructions",
    "walk",
)
JOINED = tuple(f"joined.{suffix}" for suffix in ("csv", "tsv", "xlsx", "xlsm", "parquet", "json", "jsonl"))
OUTPUTS = (
    "labels.csv",
    "test_labels.csv",
    *(f"model/{name}" for name in MODEL_FILES),
    "report.html",
    *(f"figures/{name}.png" for name in FIGURES),
    "heatmap.npy",
    "answers.json",
    *JOINED,
    "result.json",
)
"""Every file that a run may write, besides its log and its W&B folder."""


def run_name() -> str:
    """Return a name that sorts by time, and that two runs started in the same second do not share."""
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(3)}"


def result_folder(source: Path, out: Path | None, *, overwrite: bool) -> Path:
    """Return the folder for a result, refusing one where writing would lose something."""
    folder = out or Path("outputs") / run_name()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. --out takes a folder.")
    is_inside_source = out is not None and folder.resolve().is_relative_to(source.resolve())
    if is_inside_source or any(source.resolve().is_relative_to(path.resolve()) for path in _taken(folder)):
        raise InputError(f"Writing to {folder} would change the input. Choose another --out.")
    _check_replaceable(folder, overwrite=overwrite)
    return folder


@contextmanager
def claimed(folder: Path, *, overwrite: bool, joined: str | None = None) -> Iterator[None]:
    """Keep a folder for one run, which may write the file `joined`.

    Refuse it if that would lose something.
    """
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder / ".run.lock", timeout=0))
        except TimeoutError:
            raise InputError(f"Another run is writing to {folder}. Choose another folder.") from None
        _check_replaceable(folder, overwrite=overwrite, joined=joined)
        yield


def written_files(record: dict[str, Any]) -> list[str]:
    """Return the files that a result's run wrote. Where it does not list them, any output may be its own."""
    return [name for name in OUTPUTS if name in record.get("files", OUTPUTS)]


def _taken(folder: Path) -> list[Path]:
    """Return the files and subfolders that have the names of a run's."""
    paths = [folder / name for name in dict.fromkeys(output.partition("/")[0] for output in OUTPUTS)]
    if (folder / STAGING).exists():  # A run was killed here, and may have left folders that show nothing.
        return [path for path in paths if path.is_file() or any(each.exists() for each in path.glob("*"))]
    return [path for path in paths if path.exists()]


def _own_record(folder: Path) -> dict[str, Any] | None:
    try:
        record = json.loads((folder / "result.json").read_bytes())
        return record if "deepclust" in record["versions"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _check_replaceable(folder: Path, *, overwrite: bool, joined: str | None = None) -> None:
    record = _own_record(folder)
    taken = [path.name for path in _taken(folder) if not (record and path.name == "result.json")]
    if record is None or "error" in record:  # A run that failed wrote its record and nothing else.
        foreign = taken
    else:
        own = written_files(record)
        at_risk = [name for name in OUTPUTS if name not in JOINED or name == joined]
        foreign = [name for name in at_risk if (folder / name).exists() and name not in own]
        foreign += [name for name in at_risk if (folder / name).is_dir()]
        foreign += [name for name in ("model", "figures") if (folder / name).is_file()]
    if foreign:
        raise InputError(
            f"{folder} holds a {foreign[0]} that is not from an earlier run. Choose another folder."
        )
    if taken and not overwrite:
        raise InputError(f"{folder} already holds {taken[0]}. Choose another --out, or add --overwrite.")


def pictured_runs(folder: Path) -> set[Path]:
    """Return the W&B runs in a result's folder that hold a copy of one of its figures."""
    pattern = "wandb/*run-*/files/media/images/figures/{}_*.png"
    return {picture.parents[4] for name in FIGURES for picture in folder.glob(pattern.format(name))}


def check_labels_file(out: Path, inputs: list[Path], *, overwrite: bool) -> None:
    """Refuse to write labels over an input, or unasked over anything else."""
    if any(out.resolve().is_relative_to(each.resolve()) for each in inputs):
        raise InputError(f"Writing {out} would change the input. Choose another --out.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. --out takes the name of a CSV file.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Choose another --out, or add --overwrite.")


def model_folder(path: Path) -> Path:
    """Return the model's folder, given that or its result's."""
    return path / "model" if (path / "result.json").exists() else path
