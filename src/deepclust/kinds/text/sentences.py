"""Choosing, fetching and running a sentence-transformers model. Only its weights cross the network."""

import functools
import hashlib
import math
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from deepclust.errors import InputError
from deepclust.progress import silenced, track, watcher
from deepclust.rows import sample

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FOREIGN_SHARE = 0.05
MOST_PIECES, BATCH = 64, 32
_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]


def model_for(texts: Sequence[str]) -> str:
    """Return the English model, unless one text in twenty is plainly in another language."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier, odds = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True), []
    for position in sample(len(texts), 400, seed=0):
        chances = dict(identifier.rank(texts[position][:500].lower()))
        odds.append(chances["en"] / max(chances.values()))
    # Short English texts often look a little more like something else, but not most of them.
    foreign = np.mean(np.less(odds, 0.01)) >= FOREIGN_SHARE or np.mean(np.less(odds, 0.5)) > 0.5
    return MULTILINGUAL if foreign else ENGLISH


def locate(name: str, revision: str | None = None) -> tuple[str, str, Path]:
    """Return a model's full name, its revision and its folder, fetching it if it is not on this machine."""
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve()), revision or _digest(folder), folder
    if folder.is_absolute() or name.startswith((".", "~")):
        raise InputError(f"There is no folder {name}, where the text model should be.")
    from huggingface_hub import snapshot_download

    name = name if "/" in name else f"sentence-transformers/{name}"
    wanted: dict[str, Any] = {"revision": revision, "allow_patterns": _FILES, "ignore_patterns": ["o*/*"]}
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(name, local_files_only=True, **wanted))
        if (folder / "modules.json").exists() and any(folder.rglob("*.safetensors")):
            return name, folder.name, folder
    watcher().note(f"Fetching the text model {name}. Your texts stay on this machine.")
    try:
        with silenced("huggingface_hub"):
            folder = Path(snapshot_download(name, **wanted))
    except Exception as error:  # The hub's client has a different error for each way of being offline.
        raise InputError(
            f"The text model {name} could not be fetched ({type(error).__name__}). Check the name and the "
            f"connection, or run `hf download {name} --local-dir DIR` elsewhere and give --text-model DIR."
        ) from error
    return name, folder.name, folder


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(each for end in (*_FILES, "*.bin") for each in folder.rglob(end)):
        if not any(part.startswith(".") for part in path.relative_to(folder).parts):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


@functools.lru_cache(2)
def network(name: str, revision: str, device: str) -> Any:
    """Return the model, ready to run. No code among its files is run."""
    with redirect_stdout(None):  # transformers prints a line if W&B is offline.
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

    folder = locate(name, revision)[2]
    disable_progress_bar()
    try:
        with silenced("transformers", "sentence_transformers"):
            return SentenceTransformer(
                str(folder), device=device, local_files_only=True, trust_remote_code=False
            )
    except Exception as error:  # Each of its files has a reader, with errors of its own.
        raise InputError(f"{name} is no sentence-transformers model that can be loaded: {error}") from error


def pieces_of(text: str, model: Any) -> list[str]:
    """Cut a text into equal pieces that the model reads whole. A book is read at `MOST_PIECES` places."""
    room = (model.max_seq_length or np.inf) - 4
    if len(text.encode(errors="replace")) <= room:
        return [text]
    with silenced("transformers"):
        spans = model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    count = max(math.ceil(len(spans) / room), 1)
    starts = [spans[len(spans) * number // count][0] for number in range(1, count)]
    pieces = [text[start:end] for start, end in zip([0, *starts], [*starts, len(text)], strict=True)]
    return [pieces[n] for n in np.linspace(0, len(pieces) - 1, min(len(pieces), MOST_PIECES)).astype(int)]


def embed(texts: Sequence[str], model: Any) -> np.ndarray:
    """Return a unit vector for each text, the mean of its pieces', or zeros if it is empty."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}  # Copies get one and the same.
    pieces = [(piece, row) for text, row in rows.items() if text for piece in pieces_of(text, model)]
    pieces.sort(key=lambda each: -len(each[0]))  # Pieces of like length need little padding.
    vectors = np.zeros((len(rows), model.get_embedding_dimension()), np.float32)
    for start in track(range(0, len(pieces), BATCH)):
        batch, owners = zip(*pieces[start : start + BATCH], strict=True)
        found = model.encode(
            list(batch), batch_size=BATCH, normalize_embeddings=True, show_progress_bar=False
        )
        np.add.at(vectors, list(owners), found)
    return normalize(vectors)[[rows[text] for text in texts]]
