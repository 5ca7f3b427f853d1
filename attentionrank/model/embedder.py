"""What a text or a label means, as one vector of length 1. Their product says how alike two are."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Protocol, cast

import numpy as np
from safetensors import safe_open

from attentionrank.model.encoder import Floats, Window
from attentionrank.model.reader import Reader, Reading
from attentionrank.model.source import ModelSource
from attentionrank.model.subwords import Pieces

_MOST_LABEL_PIECES = 128
_REMEMBERED_LABELS = 2000
_SALIENT_WORDS = 44
"""How many words of a longer text the upper layers read. Their cost grows with it."""
_MOST_SUMMED_WORDS = 1000

WordChooser = Callable[[int], list[int]]
"""A function that gives the places of about so many of a text's most salient words."""


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.add.reduce(vectors * vectors, axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-6), np.float32)


class Embedder(Protocol):
    model: str
    """The encoder's fingerprint."""
    name: str
    """A name that differs between any two embedders that give other vectors."""

    def of_text(self, reading: Reading, salient: WordChooser) -> Floats: ...

    def of_label(self, words: Sequence[str]) -> Floats: ...


def open_embedder(source: ModelSource, reader: Reader, layers_run: float, threads: int) -> Embedder:
    if source.config.get("has_meaning_head"):
        return SummedEmbedder(source, reader)
    return UpperLayerEmbedder(source, reader, layers_run, threads)


class UpperLayerEmbedder:
    """An embedder that runs the layers which the reader left out, as those compare meaning well."""

    def __init__(
        self, source: ModelSource, reader: Reader, layers_run: float, threads: int
    ) -> None:
        from attentionrank.model.onnx_encoder import UpperLayers, can_export

        self._reader = reader
        has_more = layers_run < source.shape[0] and can_export(source)
        self._upper = UpperLayers(source, layers_run, threads) if has_more else None
        self.model, self.name = source.fingerprint, f"{source.fingerprint}-{layers_run:g}"
        # The model expects its opening and closing tokens, whose states vary little by text.
        marks = self._states(self._ids(["This", "is", "a", "text", "."]))
        self._opening, self._closing = marks[:1], marks[-1:]
        # Finding topics asks for most labels several times, in one letter case or another.
        self._of_label = lru_cache(_REMEMBERED_LABELS)(self.of_ids)

    def of_text(self, reading: Reading, salient: WordChooser) -> Floats:
        if len(reading.prose.words) <= _SALIENT_WORDS:
            return self.of_short_text(reading.prose.words)
        return self.of_words(reading.vectors[salient(_SALIENT_WORDS)])

    def of_words(self, vectors: Floats) -> Floats:
        """Embed a text from the reader's vectors of some of its words."""
        return self._finish(np.concatenate([self._opening, vectors, self._closing]))

    def of_short_text(self, words: Sequence[str]) -> Floats:
        """Embed a short text through all layers, as the reader has joined each word's pieces."""
        return self.of_ids(self._ids(words))

    def of_label(self, words: Sequence[str]) -> Floats:
        return self._of_label(self._ids(words))

    def of_ids(self, ids: tuple[int, ...]) -> Floats:
        return self._finish(self._states(ids))

    def _ids(self, words: Sequence[str]) -> tuple[int, ...]:
        *ids, closing = self._reader.tokenizer.window(words).ids.tolist()
        return (*ids[:_MOST_LABEL_PIECES], closing)

    def _states(self, ids: tuple[int, ...]) -> Floats:
        return self._reader.encoder.encode([Window.of_pieces(np.array(ids))])[0].vectors

    def _finish(self, hidden: Floats) -> Floats:
        return unit((self._upper.run(hidden) if self._upper else hidden).mean(axis=0))


class SummedEmbedder:
    """The student's embedder: it sums a vector for each word piece, weighted by its context."""

    def __init__(self, source: ModelSource, reader: Reader) -> None:
        file = cast(Any, safe_open(source.folder / "model.safetensors", "numpy"))
        self._reader, self._pieces = reader, file.get_tensor("meaning.pieces")
        self._scales, self._weight, self._weight_bias, self._output, self._output_bias = (
            file.get_tensor(f"meaning.{name}").astype(np.float32)
            for name in ("scales", "weight.weight", "weight.bias", "output.weight", "output.bias")
        )
        self.model = self.name = source.fingerprint
        self._of_label = lru_cache(_REMEMBERED_LABELS)(self._read_label)

    def of_text(self, reading: Reading, salient: WordChooser) -> Floats:
        return self._sum(reading.pieces, reading.vectors[:_MOST_SUMMED_WORDS])

    def of_label(self, words: Sequence[str]) -> Floats:
        return self._of_label(tuple(map(str.lower, words)))

    def _read_label(self, words: Sequence[str]) -> Floats:
        ends = self._reader.tokenizer.window(words).last
        words = words[: int(ends.searchsorted(_MOST_LABEL_PIECES))]
        return self._sum(self._reader.tokenizer.pieces(words), self._reader.embed([words])[0])

    def _sum(self, pieces: Pieces, vectors: Floats) -> Floats:
        """Embed the first words of a text, as many as have vectors."""
        bounds = pieces.bounds[: len(vectors) + 1]
        ids = pieces.ids[: bounds[-1]]
        weights = np.logaddexp(0, vectors @ self._weight[0] + self._weight_bias)
        by_piece = weights.repeat(bounds[1:] - bounds[:-1]) * self._scales[ids]
        of_pieces = by_piece @ self._pieces.take(ids, axis=0).astype(np.float32)
        sums = np.concatenate([of_pieces, weights @ vectors])
        return unit(self._output @ (sums / weights.sum()) + self._output_bias)
