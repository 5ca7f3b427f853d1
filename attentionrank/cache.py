"""Files that are built once and shared by every process on the machine."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from attentionrank.errors import ModelError


def cache_folder() -> Path:
    return Path(os.environ.get("ATTENTIONRANK_CACHE_DIR") or user_cache_path("attentionrank"))


def cached_file(name: str, build: Callable[[], bytes]) -> Path:
    """Build the file unless it exists. One process builds it, and none sees half of it."""
    path = cache_folder() / name
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                if not path.exists():
                    _write_whole(path, build())
    except OSError as error:
        raise ModelError(
            f"Cannot write to the cache {path.parent} ({error.strerror}). "
            "Set ATTENTIONRANK_CACHE_DIR to a writable folder."
        ) from error
    return path


def _write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
