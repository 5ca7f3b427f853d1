"""The vectors of topics. A large taxonomy takes minutes to embed, so they are kept on disk."""

import hashlib
from collections.abc import Callable, Sequence
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from attentionrank.cache import cached_file
from attentionrank.model.embedder import Embedder, unit
from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import as_bytes
from attentionrank.topics.stems import label_words
from attentionrank.topics.weights import vagueness

_CACHED_FROM = 500
MOST_SYNONYMS = 8


class LabelEmbedder:
    """An embedder of labels in one language."""

    def __init__(self, embedder: Embedder, language: str) -> None:
        self.embedder, self.language = embedder, language

    def __call__(self, label: str) -> Floats:
        return self.embedder.of_label(label_words(label.replace("-", " "), self.language) or ["?"])

    def vagueness(self, label: str) -> float:
        """The log odds that a label says nothing of a subject, as "difference" or "best way" does.

        They are divided among its words, since a second word nearly always narrows a label.
        """
        return float(vagueness(self(label), self.embedder.model)) / len(label.split())


def embed_topics(topics: Sequence[Topic], embed: LabelEmbedder) -> NDArray[np.int8]:
    """Embed topics in cached slices, so an interrupted fit or a grown list reuses earlier work."""
    slices = (topics[n : n + _CACHED_FROM] for n in range(0, len(topics), _CACHED_FROM))
    return np.concatenate([_embed_slice(some, embed) for some in slices])


def _embed_slice(topics: Sequence[Topic], embed: LabelEmbedder) -> NDArray[np.int8]:
    def vectors() -> list[Floats]:
        return [_embed_topic(topic, embed) for topic in topics]

    if len(topics) < _CACHED_FROM:
        return as_bytes(np.stack(vectors()))
    meanings = [topic.meaning for topic in topics]
    return cached_vectors([embed.embedder.name, embed.language, meanings], vectors)


def cached_vectors(key: object, vectors: Callable[[], list[Floats]]) -> NDArray[np.int8]:
    """Make some vectors once, and keep them on disk. `key` has all that they depend on."""

    def as_file() -> bytes:
        file = BytesIO()
        np.save(file, as_bytes(np.stack(vectors())))
        return file.getvalue()

    name = hashlib.sha256(ascii(key).encode()).hexdigest()[:24]
    return np.asarray(np.load(cached_file(f"topics/{name}.npy", as_file)))


def _embed_topic(topic: Topic, embed: LabelEmbedder) -> Floats:
    """A topic's vector. The label counts as much as all that is said about it."""
    names = topic.names_in(embed.language)[: 1 + MOST_SYNONYMS] or [topic.first_label]
    if len(names) == 1 and not topic.description:
        return embed(names[0])
    return unit(embed(names[0]) + embed(f"{', '.join(names)}. {topic.description}"))
