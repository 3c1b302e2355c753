"""Unsaved steps, in a file beside the result."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from deepclust.errors import InputError
from deepclust.results.editing import Merge, Move, Rename, Split, TakeLevel
from deepclust.results.history import Answer, Step
from deepclust.storage.files import replacing

FORMAT = "deepclust draft 1"
KINDS: dict[str, type[Step]] = {
    "level": TakeLevel,
    "merge": Merge,
    "split": Split,
    "move": Move,
    "rename": Rename,
    "answer": Answer,
}


def parse_step(fields: Mapping[str, Any]) -> Step:
    """Return the step that a page or a draft spells as its "kind" and its fields."""
    return TypeAdapter(KINDS[fields["kind"]]).validate_python(fields)


class Draft:
    """The file RESULT.draft.json.

    Parameters
    ----------
    result, version
        The result's folder, and what tells this result from a later one in the same place.
    """

    def __init__(self, result: Path, version: str) -> None:
        self.path = result.with_name(f"{result.name}.draft.json")
        self._version = version

    def read(self) -> tuple[list[Step], int]:
        """Return the steps, and how many of them are done. With no file there are none."""
        if not self.path.exists():
            return [], 0
        try:
            content = json.loads(self.path.read_bytes())
            is_ours = (content["format"], content["result"]) == (FORMAT, self._version)
            steps = [parse_step(each) for each in content["steps"]]
            position = range(len(steps) + 1)[content["position"]]
        except (ValueError, LookupError, TypeError):
            is_ours = False
        if not is_ours:
            raise InputError(
                f"{self.path} is damaged, or is of a result that was replaced. Move or delete it."
            )
        return steps, position

    def write(self, steps: Sequence[Step], position: int) -> None:
        """Replace the file whole, so that a kill leaves either these steps or the earlier ones."""
        names = {kind: name for name, kind in KINDS.items()}
        spelt = [{"kind": names[type(step)], **vars(step)} for step in steps]
        content = {"format": FORMAT, "result": self._version, "position": position, "steps": spelt}
        with replacing(self.path) as temporary:
            temporary.write_text(json.dumps(content), encoding="utf-8")

    def delete(self) -> None:
        """Remove the file, once its steps are saved."""
        self.path.unlink(missing_ok=True)
