"""Choosing, fetching and running a sentence-transformers model. Only its weights cross the network."""

import copy
import functools
import hashlib
import math
import re
import threading
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.preprocessing import normalize

from deepclust.errors import InputError
from deepclust.progress import silenced, track, watcher
from deepclust.rows import sample

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FOREIGN_SHARE, PLAINLY_FOREIGN = 0.05, 0.01
"""One text in twenty must be a hundred times as likely in another language as in English."""
IDENTIFIED_TEXTS, IDENTIFIED_CHARACTERS = 400, 500
MAX_PIECES, BATCH_SIZE = 64, 32
TOKEN_STEP, BATCH_TOKENS = 4, 384
"""In bfloat16, pieces are padded to a multiple of the first, and a batch has about the second."""
SPARE_TOKENS = 4
"""A piece leaves room for the model's own marks, and for a word that is cut differently at its edge."""

_FETCHED_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]
_LOCK = threading.RLock()
"""A tokenizer keeps its truncation as state, so only one thread may use a text model at a time."""


def model_for(texts: Sequence[str]) -> str:
    """Return the English model, unless one text in twenty is plainly in another language."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    texts = sorted(texts)  # So that the rows' order cannot decide.
    odds = []
    for position in sample(len(texts), IDENTIFIED_TEXTS, seed=0):
        chances = dict(identifier.rank(texts[position][:IDENTIFIED_CHARACTERS].lower()))
        odds.append(chances["en"] / max(chances.values()))
    some_are_foreign = np.mean(np.less(odds, PLAINLY_FOREIGN)) >= FOREIGN_SHARE
    most_lean_foreign = np.mean(np.less(odds, 0.5)) > 0.5  # Short English texts often do, but not most.
    return MULTILINGUAL if some_are_foreign or most_lean_foreign else ENGLISH


def locate(name: str, revision: str | None = None) -> tuple[str, str, Path]:
    """Return a model's full name, its revision and its folder, fetching it if it is not on this machine."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder.resolve()), revision or _digest(folder), folder
    if folder.is_absolute() or name.startswith((".", "~")):
        raise InputError(
            f"There is no folder {name}, where the text model should be. Give --text-model FOLDER."
        )
    name = name if "/" in name else f"sentence-transformers/{name}"
    folder = _fetch(name, revision)
    if not any(folder.rglob("*.safetensors")) and not any(folder.rglob("*.bin")):
        raise InputError(
            f"The text model {name} has no weights in the safetensors format. Those in .bin files are "
            "pickles, "
            f"and are not fetched. If you trust them, run `hf download {name} --local-dir DIR` and give "
            "--text-model DIR."
        )
    return name, folder.name, folder


def _fetch(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    wanted: dict[str, Any] = {
        "revision": revision,
        "allow_patterns": _FETCHED_FILES,
        "ignore_patterns": ["o*/*"],  # The onnx/ and openvino/ copies.
    }
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(name, local_files_only=True, **wanted))
        if (folder / "modules.json").exists() and any(folder.rglob("*.safetensors")):
            return folder
    watcher().note(f"Fetching the text model {name}. Your texts stay on this machine.")
    try:
        with silenced("huggingface_hub"):
            return Path(snapshot_download(name, **wanted))
    except Exception as error:  # The hub's client has a different error for each way of being offline.
        raise InputError(
            f"The text model {name} could not be fetched ({type(error).__name__}). Check the name and the "
            f"connection, or run `hf download {name} --local-dir DIR` elsewhere and give --text-model DIR."
        ) from error


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(each for pattern in (*_FETCHED_FILES, "*.bin") for each in folder.rglob(pattern)):
        if not any(part.startswith(".") for part in path.relative_to(folder).parts):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def embedder(name: str, revision: str, device: str) -> "Embedder":
    """Return the model, ready to run. No code among its files is run."""
    with _LOCK:
        return _load(name, revision, device)


@functools.lru_cache(2)
def _load(name: str, revision: str, device: str) -> "Embedder":
    with redirect_stdout(None):  # transformers prints a line if W&B is offline.
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

    folder = locate(name, revision)[2]
    disable_progress_bar()
    try:
        with silenced("transformers", "sentence_transformers"):
            model = SentenceTransformer(
                str(folder), device=device, local_files_only=True, trust_remote_code=False
            )
    except Exception as error:  # Each of its files has a reader, with errors of its own.
        raise InputError(f"{name} is no sentence-transformers model that can be loaded: {error}") from error
    return Embedder(model)


def _encoded(
    model: "SentenceTransformer", batch: list[str], prefix: str | None, **options: Any
) -> np.ndarray:
    vectors = model.encode(batch, prompt=prefix, batch_size=len(batch), show_progress_bar=False, **options)
    return normalize(vectors.astype(np.float32))


class Embedder:
    """Turns texts of any length into unit vectors."""

    def __init__(self, model: "SentenceTransformer") -> None:
        self.model = model

    @property
    def own_prefix(self) -> str:
        """The prompt that the model declares for clustering, or else its default one."""
        prompts = {name.lower(): prompt for name, prompt in self.model.prompts.items()}
        return prompts.get("clustering") or self.model.prompts.get(self.model.default_prompt_name) or ""

    def embed(self, texts: Sequence[str], prefix: str | None, *, bfloat16: bool = False) -> np.ndarray:
        """Return a unit vector for each text, the mean of its pieces', or zeros if it is empty."""
        from deepclust.nn.devices import full_precision

        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}  # Copies share a vector.
        vectors = np.zeros((len(numbers), self.model.get_embedding_dimension()), np.float32)
        with _LOCK, silenced("transformers"), full_precision():
            room = self._room(prefix)
            owned = [
                (piece, n) for text, n in numbers.items() if text for piece in self.pieces_of(text, room)
            ]
            if owned:
                pieces, owners = zip(*owned, strict=True)
                encode = self._in_bfloat16 if bfloat16 else self._in_float32
                np.add.at(vectors, list(owners), encode(np.array(pieces, dtype=object), prefix))
        return normalize(vectors)[[numbers[text] for text in texts]]

    def _in_float32(self, pieces: np.ndarray, prefix: str | None) -> np.ndarray:
        order = np.argsort(
            [-len(piece) for piece in pieces], kind="stable"
        )  # Like lengths need little padding.
        batches = np.split(order, range(BATCH_SIZE, len(order), BATCH_SIZE))
        encoded = [_encoded(self.model, pieces[batch].tolist(), prefix) for batch in track(batches)]
        return np.concatenate(encoded)[order.argsort()]

    def _in_bfloat16(self, pieces: np.ndarray, prefix: str | None) -> np.ndarray:
        """Encode each piece in a batch whose shape follows from its own length alone.

        Another shape would round differently, and in bfloat16 that could change a label.
        """
        tokens = self.model.tokenizer([(prefix or "") + piece for piece in pieces])["input_ids"]
        # Each has some padding, as a batch with none would take another way through attention.
        steps = np.array([len(each) // TOKEN_STEP + 1 for each in tokens])
        lengths = np.minimum(TOKEN_STEP * steps, self.model.max_seq_length)
        batches = []
        for length in np.unique(lengths).tolist():
            rows = np.flatnonzero(lengths == length)
            size = max(BATCH_TOKENS // length, 1)
            batches += [(rows[start : start + size], size, length) for start in range(0, len(rows), size)]

        vectors = np.empty((len(pieces), self.model.get_embedding_dimension()), np.float32)
        for rows, size, length in track(batches):
            filled = [*pieces[rows], *[""] * (size - len(rows))]
            padding = {"text": {"padding": "max_length", "max_length": length}}
            vectors[rows] = _encoded(self._halved, filled, prefix, processing_kwargs=padding)[: len(rows)]
        return vectors

    @functools.cached_property
    def _halved(self) -> "SentenceTransformer":
        """The model in bfloat16."""
        return copy.deepcopy(self.model).bfloat16()

    @property
    def gains_from_bfloat16(self) -> bool:
        """Whether it is a transformer that is large enough."""
        from deepclust.nn.precision import gains_from_bfloat16

        return not math.isinf(self._room(None)) and gains_from_bfloat16(self.model)

    def _room(self, prefix: str | None) -> float:
        """Return how many tokens a piece may have."""
        limit = self.model.max_seq_length or math.inf
        if math.isinf(limit):
            return limit
        room = limit - SPARE_TOKENS - (self._n_tokens(prefix) if prefix else 0)
        if room < 1:
            raise InputError(f"The prefix leaves no room for a text, as the model reads only {limit} tokens.")
        return room

    def _n_tokens(self, text: str) -> int:
        return len(self.model.tokenizer.tokenize(text))

    def pieces_of(self, text: str, room: float) -> list[str]:
        """Cut a text into equal pieces of at most `room` tokens. A book is read at `MAX_PIECES` places."""
        if len(text.encode(errors="replace")) <= room:  # A token has at least one byte.
            return [text]
        starts = self._token_starts(text, room)
        n_pieces = max(math.ceil(len(starts) / room), 1)
        cuts = [starts[len(starts) * number // n_pieces] for number in range(1, n_pieces)]
        pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
        return [pieces[n] for n in np.linspace(0, n_pieces - 1, min(n_pieces, MAX_PIECES)).astype(int)]

    def _token_starts(self, text: str, room: float) -> list[int]:
        """Return where each token starts. A tokenizer that does not say is asked about each word in turn."""
        tokenizer = self.model.tokenizer
        if getattr(tokenizer, "is_fast", False):
            spans = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
            return [start for start, _ in spans]
        starts: list[int] = []
        for word in re.finditer(rf"\S{{1,{max(int(room) // 2, 1)}}}", text):
            n_tokens = self._n_tokens(word[0])
            starts += [word.start() + len(word[0]) * number // n_tokens for number in range(n_tokens)]
        return starts
