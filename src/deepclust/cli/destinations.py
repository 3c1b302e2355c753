"""Where results go, and what they may replace."""

import secrets
import time
from pathlib import Path

from deepclust.errors import InputError

OUTPUTS = ("labels.csv", "model", "report.html", "figures", "heatmap.npy")
"""What a run writes besides its record, its log and its W&B folder."""


def run_name() -> str:
    """Return a name that sorts by time, and that two runs started in the same second do not share."""
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(3)}"


def result_folder(source: Path, out: Path | None, *, overwrite: bool) -> Path:
    """Return the folder for a result, refusing one where writing would lose something."""
    folder = out or Path("outputs") / run_name()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. --out takes a folder.")
    inside = out is not None and folder.resolve().is_relative_to(source.resolve())
    if inside or any(source.resolve().is_relative_to((folder / name).resolve()) for name in OUTPUTS):
        raise InputError(f"Writing to {folder} would change the input. Choose another --out.")
    taken = [name for name in (*OUTPUTS, "result.json") if (folder / name).exists()]
    only_failed = taken == ["result.json"] and '"error":' in (folder / taken[0]).read_text(errors="replace")
    if taken and not (overwrite or only_failed):
        raise InputError(f"{folder} already holds {taken[0]}. Choose another --out, or add --overwrite.")
    return folder


def check_run_folder(folder: Path) -> None:
    """Refuse to replace files that have our names, but that no run of ours wrote."""
    record = folder / "result.json"
    ours = record.is_file() and '"deepclust":' in record.read_text(errors="replace")
    if not ours and (taken := [name for name in (*OUTPUTS, record.name) if (folder / name).exists()]):
        raise InputError(
            f"{folder} holds a {taken[0]} that is not from an earlier run. Choose another folder."
        )


def check_labels_file(out: Path, inputs: list[Path], *, overwrite: bool) -> None:
    """Refuse to write labels over an input, or unasked over anything else."""
    if any(out.resolve().is_relative_to(each.resolve()) for each in inputs):
        raise InputError(f"Writing {out} would change the input. Choose another --out.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. --out takes the name of a CSV file.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists. Choose another --out, or add --overwrite.")
