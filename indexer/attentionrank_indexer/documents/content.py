"""The texts in a document's `_source`."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.similarity_hash import similarity_hash

_BETWEEN_VALUES = re.compile(r"[;|\n]")
_MOST_VALUES = 200


class Address(NamedTuple):
    index: str  # type: ignore[assignment]  # It hides the tuple's method of that name.
    id: str
    routing: str | None = None

    @classmethod
    def of(cls, hit: Json) -> Self:
        """The address of a hit, or of a place in a sample."""
        return cls(hit["_index"], hit["_id"], hit.get("_routing", hit.get("routing")))

    def as_place(self) -> Json:
        routing = {"routing": self.routing} if self.routing else {}
        return {"_index": self.index, "_id": self.id, **routing}


@dataclass(frozen=True)
class Content:
    """The parts of a document that its tags depend on."""

    texts: list[tuple[str, float]]
    """The document's texts, each with its field's weight."""
    language: str | None = None
    labels: Sequence[str] = ()
    """The owner's own topics, for a watch that learns from them."""
    pinned: Sequence[str] = ()
    excluded: Sequence[str] = ()
    address: Address | None = None
    """Where the document is stored, which identifies it as an example."""
    analysis: Any | None = None
    """The model's analysis of these texts from when it counted them, if that was kept."""

    @classmethod
    def of(
        cls, source: Json, fields: Mapping[str, float], language_field: str | None = None
    ) -> Self:
        texts = [(t, weight) for name, weight in fields.items() for t in strings_at(source, name)]
        language = next(strings_at(source, language_field), None) if language_field else None
        return cls(texts, language)

    @property
    def digest(self) -> str:
        editors = [self.labels, self.pinned, self.excluded]
        return short_hash([self.texts, self.language, *editors * any(editors)], length=16)

    @property
    def checksum(self) -> str:
        """A hash of the texts alone. The state index stores it, so it is too short to reveal them."""
        return short_hash([text for text, _ in self.texts], length=6)

    @cached_property
    def similarity_hash(self) -> str:
        return similarity_hash(" ".join(text for text, _ in self.texts))


def values_at(source: Json, field: str | None) -> list[str]:
    """The owner's labels in a field. One text may hold several, with `;`, `|` or lines between."""
    texts = strings_at(source, field) if field else ()
    values = (" ".join(part.split()) for text in texts for part in _BETWEEN_VALUES.split(text))
    return list(filter(None, dict.fromkeys(values)))[:_MOST_VALUES]


def strings_at(value: object, path: str) -> Iterator[str]:
    """Follow a dotted path through objects and arrays. A key may hold dots of its own."""
    if isinstance(value, list):
        for item in value:
            yield from strings_at(item, path)
    elif not path:
        if isinstance(value, str) and value.strip():
            yield value
    elif isinstance(value, dict):
        # Sorted, since the engine may reorder keys when it updates a document.
        for key in sorted(key for key in value if path == key or path.startswith(f"{key}.")):
            yield from strings_at(value[key], path[len(key) + 1 :])


def short_hash(value: object, length: int = 12) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]
