"""The user's answers as a file, in which rows go by their IDs."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from deepclust.errors import InputError
from deepclust.guidance.knowledge import Knowledge
from deepclust.storage.files import write_json

Ids = Sequence[object] | np.ndarray
FORMAT = "deepclust answers 1"


def check_ids(ids: Ids) -> None:
    """Refuse IDs by which answers could not be found again."""
    if len(set(map(str, ids))) < len(ids):
        raise InputError(
            "Answers are kept by row ID, and some rows share one. Give each row an ID of its own."
        )


def write_answers(path: Path, knowledge: Knowledge, ids: Ids) -> None:
    """Replace the file whole, so that a kill leaves either these answers or the earlier ones."""
    content = {
        "format": FORMAT,
        "answers": [[str(ids[row]), group] for row, group in knowledge.answers.items()],
        "together": [[str(ids[row]) for row in pair] for pair in sorted(knowledge.together)],
        "apart": [[str(ids[row]) for row in pair] for pair in sorted(knowledge.apart)],
    }
    write_json(path, content)


def read_answers(path: Path, ids: Ids) -> Knowledge:
    """Return the file's answers, for rows with these IDs in any order."""
    check_ids(ids)
    positions = {str(each): position for position, each in enumerate(ids)}

    def row(name: str) -> int:
        if name not in positions:
            raise InputError(f"{path} has an answer about row {name!r}, which is not among these rows.")
        return positions[name]

    try:
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT:
            raise ValueError(content["format"])
        answers = {row(name): group for name, group in content["answers"]}
        pairs = [
            (row(a), row(b), kind == "together") for kind in ("together", "apart") for a, b in content[kind]
        ]
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a file of deepclust's answers. Choose another name.") from None
    knowledge = Knowledge(len(ids)).with_answers(answers)
    for first, second, together in pairs:
        knowledge = knowledge.with_pair(first, second, together=together)
    return knowledge
