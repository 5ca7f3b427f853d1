"""What a text or a label means, as one vector of length 1. Their product says how alike two are."""

from collections.abc import Sequence

import numpy as np

from attentionrank.model.encoder import Floats, Window
from attentionrank.model.reader import Reader
from attentionrank.model.source import ModelSource

_MOST_LABEL_PIECES = 128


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
        marks = self._pieces(["This", "is", "a", "text", "."])
        self._opening, self._closing = marks[:1], marks[-1:]

    def of_words(self, vectors: Floats) -> Floats:
        """From the reader's vectors of some words of a text."""
        return self._finish(np.concatenate([self._opening, vectors, self._closing]))

    def of_label(self, words: Sequence[str]) -> Floats:
        return self._finish(self._pieces(words))

    def _pieces(self, words: Sequence[str]) -> Floats:
        ids = self._reader.tokenizer.window(words).ids
        ids = np.append(ids[:-1][:_MOST_LABEL_PIECES], ids[-1])
        each = np.arange(len(ids))
        return self._reader.encoder.encode([Window(ids, each, each)])[0].vectors

    def _finish(self, hidden: Floats) -> Floats:
        return unit((self._upper.run(hidden) if self._upper else hidden).mean(axis=0))
