"""Arrays as text, for storing them in JSON."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, fields
from io import BytesIO
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import unit


def pack_array(array: NDArray[Any]) -> str:
    file = BytesIO()
    np.save(file, array)
    return b64encode(file.getvalue()).decode()


def unpack_array(text: str) -> NDArray[Any]:
    return np.asarray(np.load(BytesIO(b64decode(text))))


@dataclass(frozen=True)
class StoredArrays:
    """For a record whose fields are all arrays."""

    def as_json(self) -> dict[str, str]:
        return {field.name: pack_array(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, str]) -> Self:
        return cls(**{name: unpack_array(array) for name, array in stored.items()})


def as_bytes(vectors: Floats) -> NDArray[np.int8]:
    """A byte for each number. Only a vector's direction is kept."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.round(127 * vectors / largest), np.int8)


def from_bytes(vectors: NDArray[np.int8]) -> Floats:
    return unit(vectors.astype(np.float32))
