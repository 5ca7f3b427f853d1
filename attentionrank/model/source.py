"""Find a model on disk, fetching it from the Hugging Face hub the first time."""

import hashlib
import json
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from attentionrank.errors import ModelError

_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]
_VOCABULARY_FILES = ["tokenizer.json", "vocab.*", "*.model"]
_FINGERPRINT_SAMPLES = 64
_STUDENT_FOLDER = Path(__file__).parent.parent / "data" / "student"
STUDENT = "attentionrank:student"
"""Our own small encoder, which comes with the package."""


class Pin(NamedTuple):
    revision: str
    fingerprint: str


PINS = {
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "1641cc4df64ac93f"
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "3f9d18d400a25412"
    ),
    "google-bert/bert-base-uncased": Pin(
        "86b5e0934494bd15c9632b12f734a8a67f723594", "223e5c71acaaf05b"
    ),
}
"""The models of the built-in profiles, so that a change on the hub cannot break an install."""


@dataclass(frozen=True)
class ModelSource:
    name: str
    folder: Path

    @cached_property
    def config(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise ModelError(
                f"Model {self.name} has a damaged config.json. Fetch it again."
            ) from error

    @property
    def shape(self) -> tuple[int, int]:
        """The number of layers, and of heads in each."""
        names = {"num_hidden_layers": "num_attention_heads", "n_layers": "n_heads"}
        for layers, heads in names.items():
            if layers in self.config and heads in self.config:
                return int(self.config[layers]), int(self.config[heads])
        raise ModelError(f"Model {self.name} is not a BERT-like encoder. Choose one that is.")

    @cached_property
    def fingerprint(self) -> str:
        """A hash that tells models apart by their weights, whatever their name or folder."""
        digest = hashlib.sha256()
        for path in _weights(self.folder):
            step = path.stat().st_size // _FINGERPRINT_SAMPLES + 1
            with path.open("rb") as file:
                for sample in range(_FINGERPRINT_SAMPLES):
                    file.seek(sample * step)
                    digest.update(file.read(16384))
        return digest.hexdigest()[:16]


def locate(name: str) -> ModelSource:
    """Resolve a folder or a hub name. The network is used only when the cache lacks the model."""
    folder = _STUDENT_FOLDER if name == STUDENT else Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith((".", "/", "~")):
            raise ModelError(f"Model folder {name} does not exist. Check the path.")
        folder = _pinned(name, PINS[name]) if name in PINS else _from_cache(name) or _download(name)
    if not _is_complete(folder):
        raise ModelError(
            f"Model {name} lacks config.json, a tokenizer or weights. "
            "Give a Hugging Face encoder, or a folder written by save_pretrained."
        )
    return ModelSource(name, folder)


def _weights(folder: Path) -> list[Path]:
    return next(filter(None, (sorted(folder.glob(pattern)) for pattern in _WEIGHT_FILES)), [])


def _is_complete(folder: Path) -> bool:
    has_vocabulary = any(any(folder.glob(pattern)) for pattern in _VOCABULARY_FILES)
    return (folder / "config.json").exists() and has_vocabulary and bool(_weights(folder))


def _pinned(name: str, pin: Pin) -> Path:
    """The folder with the pinned weights, which a cache or mirror may hold as another revision."""

    def is_right(folder: Path) -> bool:
        return ModelSource(name, folder).fingerprint == pin.fingerprint

    for revision in (pin.revision, None):
        if (folder := _from_cache(name, revision)) and is_right(folder):
            return folder
    try:
        folder = _download(name, pin.revision)
    except ModelError:
        folder = _download(name)
    if not is_right(folder):
        raise ModelError(
            f"The weights of {name} are not those of its revision {pin.revision}. "
            "Fetch that revision, or give the path of a folder that holds it."
        )
    return folder


def _from_cache(name: str, revision: str | None = None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError:
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and _is_complete(folder) else None


def _download(name: str, revision: str | None = None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger(__name__).info("Fetching the model %s", name)
    disable_progress_bars()
    try:
        for weights in _WEIGHT_FILES:
            patterns = [*_SMALL_FILES, weights]
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
            if _weights(folder):
                break
    except Exception as error:  # The hub raises its HTTP client's errors as well as its own.
        raise ModelError(
            f"Cannot get the model {name} ({type(error).__name__}). Check its name and the "
            "network, or give the path of a folder that holds it."
        ) from error
    return folder
