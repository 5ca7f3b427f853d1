"""The texts in a document's `_source`."""

import hashlib
import json
from collections.abc import Iterator, Mapping

from attentionrank_indexer.engine import Json

WeightedTexts = list[tuple[str, float]]


def texts_of(source: Json, fields: Mapping[str, float]) -> WeightedTexts:
    return [(text, weight) for name, weight in fields.items() for text in strings_at(source, name)]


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


def digest(texts: WeightedTexts) -> str:
    return short_hash(texts, length=16)


def short_hash(value: object, length: int = 12) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]
