"""The UCR and UEA archives of time series (Dau et al. 2018; Bagnall et al. 2018)."""

import csv
import re
import zipfile
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from deepclust.errors import InputError, suggest
from deepclust.experiments.download import fetch, unpacked
from deepclust.experiments.splits import check_split, dataset_of
from deepclust.io.dataset import Dataset
from deepclust.io.decoding import read_text
from deepclust.io.series.archives import parse_ts, parse_tsv
from deepclust.storage.files import replacing
from deepclust.storage.locations import data_folder

URL = "https://timeseriesclassification.com/aeon-toolkit/"
ZENODO_URL = "https://zenodo.org/records/"
RECORDS = dict(csv.reader(Path(__file__).with_name("ucr_sets.csv").read_text("utf-8").splitlines()[1:]))
"""Each known set's record in Zenodo's tsml community, as aeon 1.6 lists them."""
SPLITS = ("TRAIN", "TEST")


def load_ucr(name: str, split: str = "all") -> Dataset:
    """Return a set from `ucr/<name>/` in the data folder, or else download it. See `dataset_of`."""
    check_split(split)
    root = data_folder() / "ucr"
    known = {each.casefold(): each for each in [*RECORDS, *(path.name for path in root.glob("*/"))]}
    name = known.get(str(name).casefold(), str(name))
    # The archives grow, so an unknown name is tried, unless it is nearly a known one.
    misspelt = name.casefold() not in known and get_close_matches(name.casefold(), known, cutoff=0.8)
    if misspelt or not re.fullmatch(r"[\w-]+", name):
        raise InputError(
            f"There is no UCR set {name!r} in the archive or in {root}. {suggest(name, known.values())}"
        )
    if not _pair(root / name):
        try:
            _download(root / name)
        except InputError as error:
            raise InputError(
                f"{error} Or put {name}_TRAIN and {name}_TEST (.ts or .tsv) in {root / name}."
            ) from error
    parts = [(parse_ts if p.suffix == ".ts" else parse_tsv)(read_text(p), p.name) for p in _pair(root / name)]
    return dataset_of(
        name, [(rows, np.array(labels, object) if labels else None) for rows, labels in parts], split
    )


def _pair(folder: Path) -> list[Path]:
    """Return a set's train and test files, or nothing if the folder has no complete pair."""
    pairs = ([folder / f"{folder.name}_{split}{suffix}" for split in SPLITS] for suffix in (".tsv", ".ts"))
    return next((paths for paths in pairs if all(path.exists() for path in paths)), [])


def _download(folder: Path) -> None:
    """Fetch a set from Zenodo, or else from the archive's own site, which has outages."""
    files = [f"{folder.name}_{split}.ts" for split in SPLITS]
    placed = folder.with_suffix(".zip").exists()
    if not placed and (record := RECORDS.get(folder.name)):
        with suppress(InputError):
            for file in files:
                fetch(f"{ZENODO_URL}{record}/files/{file}", folder / file)
            return
    path = fetch(f"{URL}{folder.name}.zip", folder.with_suffix(".zip"))
    try:
        with zipfile.ZipFile(path) as archive:
            members = {Path(member).name: member for member in archive.namelist()}
            for file in files:
                with replacing(folder / file) as temporary:
                    temporary.write_bytes(unpacked(archive, members[file]))
    except (zipfile.BadZipFile, KeyError) as error:
        advice = "Delete it to try again." if placed else "Try again later."
        raise InputError(f"{path} is not an archive of that set's .ts files. {advice}") from error
    finally:
        if not placed:
            path.unlink()
