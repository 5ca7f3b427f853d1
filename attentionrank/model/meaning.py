"""What a text or a label means, as one vector of length 1. Their product says how alike two are."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from attentionrank.model.encoder import Floats, Window
from attentionrank.model.reader import Reader
from attentionrank.model.source import ModelSource

_MOST_LABEL_PIECES = 128
_REMEMBERED_LABELS = 2000


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-6), np.float32)


class Meanings:
    """The reader stops early, and the later layers are those that compare meanings well."""

    def __init__(
        self, source: ModelSource, reader: Reader, layers_run: float, threads: int
    ) -> None:
        from attentionrank.model.onnx_encoder import UpperLayers, can_export

        self._reader = reader
        has_more = layers_run < source.shape[0] and can_export(source)
        self._upper = UpperLayers(source, layers_run, threads) if has_more else None
        self.model, self.name = source.fingerprint, f"{source.fingerprint}-{layers_run:g}"
        # The model expects its opening and closing marks, whose states vary little between texts.
        marks = self._states(self._ids(["This", "is", "a", "text", "."]))
        self._opening, self._closing = marks[:1], marks[-1:]
        # Finding topics asks for most labels several times, in one letter case or another.
        self._of_ids = lru_cache(_REMEMBERED_LABELS)(lambda ids: self._finish(self._states(ids)))

    def of_words(self, vectors: Floats) -> Floats:
        """From the reader's vectors of some words of a text."""
        return self._finish(np.concatenate([self._opening, vectors, self._closing]))

    def of_short_text(self, words: Sequence[str]) -> Floats:
        """Read again through all layers, since the reader has already joined each word's pieces."""
        return self._finish(self._states(self._ids(words)))

    def of_label(self, words: Sequence[str]) -> Floats:
        return self._of_ids(self._ids(words))

    def _ids(self, words: Sequence[str]) -> tuple[int, ...]:
        *ids, closing = self._reader.tokenizer.window(words).ids.tolist()
        return (*ids[:_MOST_LABEL_PIECES], closing)

    def _states(self, ids: tuple[int, ...]) -> Floats:
        each = np.arange(len(ids))
        return self._reader.encoder.encode([Window(np.array(ids), each, each)])[0].vectors

    def _finish(self, hidden: Floats) -> Floats:
        return unit((self._upper.run(hidden) if self._upper else hidden).mean(axis=0))
