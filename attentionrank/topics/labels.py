"""The vectors of topics. A large taxonomy takes a minute to embed, so they are kept on disk."""

import hashlib
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from attentionrank.cache import cached_file
from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import Meanings, unit
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import as_bytes
from attentionrank.topics.network import vagueness
from attentionrank.topics.stems import label_words

_CACHED_FROM = 500
_MOST_SYNONYMS = 8
_REVISION = 1


def embed_label(text: str, meanings: Meanings, language: str) -> Floats:
    words = label_words(text.replace("-", " "), language)
    return meanings.of_label(words or ["?"])


class Embedder:
    """Labels in one language, each embedded once."""

    def __init__(self, meanings: Meanings, language: str) -> None:
        self.meanings, self.language = meanings, language
        self._vectors: dict[str, Floats] = {}

    def __call__(self, label: str) -> Floats:
        if label not in self._vectors:
            self._vectors[label] = embed_label(label, self.meanings, self.language)
        return self._vectors[label]

    def vagueness(self, label: str) -> float:
        """The log odds that it says nothing of a subject, as "difference" or "best way" does.

        They are divided among its words, since a second word nearly always narrows a label.
        """
        return float(vagueness(self(label)[None], self.meanings.model)[0]) / len(label.split())


def embed_topics(topics: Sequence[Topic], meanings: Meanings, language: str) -> NDArray[np.int8]:
    def embed() -> NDArray[np.int8]:
        return as_bytes(np.stack([_embed_topic(topic, meanings, language) for topic in topics]))

    def as_file() -> bytes:
        file = BytesIO()
        np.save(file, embed())
        return file.getvalue()

    if len(topics) < _CACHED_FROM:
        return embed()
    name = hashlib.sha256(ascii([_REVISION, meanings.name, language, topics]).encode()).hexdigest()
    return np.asarray(np.load(cached_file(f"topics/{name[:24]}.npy", as_file)))


def _embed_topic(topic: Topic, meanings: Meanings, language: str) -> Floats:
    """The label counts as much as all that is said about it."""
    vector = embed_label(topic.label, meanings, language)
    if not (topic.synonyms or topic.description):
        return vector
    names = ", ".join([topic.label, *topic.synonyms[:_MOST_SYNONYMS]])
    return unit(vector + embed_label(f"{names}. {topic.description}", meanings, language))
