"""Find a model on disk, fetching it from the Hugging Face hub the first time."""

import hashlib
import json
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from attentionrank.errors import ModelError

_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]
_VOCABULARY_FILES = ["tokenizer.json", "vocab.*", "*.model"]
_FINGERPRINT_SAMPLES = 64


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
        """Layers, and heads in each."""
        for layers, heads in (
            ("num_hidden_layers", "num_attention_heads"),
            ("n_layers", "n_heads"),
        ):
            if layers in self.config and heads in self.config:
                return int(self.config[layers]), int(self.config[heads])
        raise ModelError(f"Model {self.name} is not a BERT-like encoder. Choose one that is.")

    @cached_property
    def fingerprint(self) -> str:
        """Tells models apart by their weights, whatever their name or folder."""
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
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith((".", "/", "~")):
            raise ModelError(f"Model folder {name} does not exist. Check the path.")
        folder = _from_cache(name) or _download(name)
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


def _from_cache(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:
        return None
    return (
        Path(config).parent
        if isinstance(config, str) and _is_complete(Path(config).parent)
        else None
    )


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger(__name__).info("Fetching the model %s", name)
    disable_progress_bars()
    try:
        for weights in _WEIGHT_FILES:
            folder = Path(snapshot_download(name, allow_patterns=[*_SMALL_FILES, weights]))
            if _weights(folder):
                break
    except Exception as error:  # The hub raises its HTTP client's errors as well as its own.
        raise ModelError(
            f"Cannot get the model {name} ({type(error).__name__}). Check its name and the "
            "network, or give the path of a folder that holds it."
        ) from error
    return folder
