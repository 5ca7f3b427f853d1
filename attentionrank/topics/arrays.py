"""Helpers for arrays, and arrays as text, for storing them in JSON."""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from io import BytesIO
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats, Ints

_CHUNK = 128
T = TypeVar("T")


def chunk_slices(count: int) -> Iterator[slice]:
    """Split rows into chunks, so that an array with a number for each text and topic stays small."""
    return (slice(start, start + _CHUNK) for start in range(0, count, _CHUNK))


def in_chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[rows] for rows in chunk_slices(len(items)))


def pack_array(array: NDArray[Any]) -> str:
    file = BytesIO()
    np.save(file, array)
    return b64encode(file.getvalue()).decode()


def unpack_array(text: str) -> NDArray[Any]:
    return np.asarray(np.load(BytesIO(b64decode(text))))


@dataclass(frozen=True)
class StoredArrays:
    """A base that stores a record as JSON, if all its fields are arrays."""

    def as_json(self) -> dict[str, str]:
        return {field.name: pack_array(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, str]) -> Self:
        return cls(**{name: unpack_array(array) for name, array in stored.items()})


def as_bytes(vectors: Floats) -> NDArray[np.int8]:
    """Quantize vectors to a byte for each number. Only a vector's direction is kept."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    scaled = 127 * vectors
    scaled /= largest  # In place, since a long list has tens of megabytes.
    return np.asarray(scaled.round(out=scaled), np.int8)


def from_bytes(vectors: NDArray[np.int8]) -> Floats:
    return unit(vectors.astype(np.float32))


def by_row(rows: Any, matrix: Any) -> Floats:
    """`rows @ matrix`, with each row rounded as it would be alone, so that no batch changes a score.

    A sparse product is so by itself.
    """
    is_dense = isinstance(rows, np.ndarray) and isinstance(matrix, np.ndarray)
    return np.asarray((rows[:, None] @ matrix)[:, 0] if is_dense else rows @ matrix)


def by_topic(topics: Ints, values: Floats, count: int) -> Any:
    """A sparse matrix with a row for each of `count` topics, and a column a text.

    The arguments have a row a text: the topics that were weighed for it, and a value for each.
    """
    from scipy.sparse import csr_array

    texts, columns = np.nonzero(values)
    entries = values[texts, columns].astype(np.float32)
    return csr_array((entries, (topics[texts, columns], texts)), (count, len(topics)))
