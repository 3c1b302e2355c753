"""The user's file: what identifies it, and how a saved model reads it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deepclust.io.checksums import source_fingerprint
from deepclust.io.decoding import printable_name
from deepclust.io.joins import joined_suffix
from deepclust.io.options import ReadOptions
from deepclust.kinds.files import reading
from deepclust.kinds.streams import Stream, open_as
from deepclust.pipeline import DeepClustering
from deepclust.progress import watcher

_LEARNED_OPTIONS = ("new", "keeps_ignored", "required", "channels", "parsers")


def checked_fingerprint(source: Path, joined_with: ReadOptions | None = None) -> str:
    """Return the fingerprint of a file or a folder.

    Refuse one that cannot be read, or joined with such options.
    """
    with reading(source):
        if joined_with:
            joined_suffix(source, joined_with)
        return source_fingerprint(source)


def data_settings(source: Path, options: ReadOptions) -> dict[str, Any]:
    """Return what result.json says of a file. The keys are those of `configs/data/file.yaml`."""
    given = {name: value for name, value in vars(options).items() if name not in _LEARNED_OPTIONS}
    return {"path": printable_name(source.name)} | given


def options_for(model: DeepClustering, changes: Mapping[str, Any]) -> ReadOptions:
    """Return how the model's training data was read, with the `changes` that the user has just given."""
    learned = dict(model.reading_)
    earlier = learned.pop("options", {})
    given = {name: value for name, value in changes.items() if value not in (None, [])}
    ignored_before = list(earlier.get("ignore", ()))
    newly_ignored = [name for name in given.get("ignore", ()) if name not in ignored_before]
    named = [given[name] for name in ("id", "per", "time", "labels", "known") if name in given]
    required = [*named, *given.get("describe", ()), *given.get("text", ()), *newly_ignored]
    settled = {"new": True, "required": required, "ignore": [*ignored_before, *newly_ignored]}
    return ReadOptions(**earlier | learned | given | settled)


def open_for(
    model: DeepClustering, source: Path, options: ReadOptions, seed: int = 0, size: int | None = None
) -> Stream:
    """Read a file or a folder as the model's kind of data."""
    watcher().stage("read")
    return open_as(source, options, model.preparer_, seed, size)
