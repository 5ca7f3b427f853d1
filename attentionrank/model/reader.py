"""Read prose with the encoder, window by window, and gather what it says of each word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from attentionrank.model.encoder import Depth, Encoding, Floats, Window
from attentionrank.model.letter_case import letter_cases
from attentionrank.model.runtime import Runtime
from attentionrank.model.source import ModelSource
from attentionrank.model.subwords import Pieces, SubwordTokenizer
from attentionrank.model.word_head import WordHead
from attentionrank.text.pos import NameSpan
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span

_WINDOWS_AT_ONCE = 256


@dataclass(frozen=True)
class Reading:
    """What the encoder says of a text. The arrays have one row a word."""

    prose: Prose
    pieces: Pieces
    pos: list[str]
    names: list[NameSpan]
    scores: Floats
    """The outputs of the word head."""
    attention: Floats
    """What the word's pieces receive from each head. The mean piece receives 1."""
    vectors: Floats

    @cached_property
    def mean_vector(self) -> Floats:
        return np.asarray(self.vectors.sum(axis=0) / len(self.vectors))


class Reader:
    def __init__(
        self,
        source: ModelSource,
        depth: Depth,
        word_head: WordHead | None,
        runtime: Runtime,
        window: int,
    ) -> None:
        """Open the encoder. A window holds whole sentences up to `window` pieces; 0 means one."""
        self.tokenizer = SubwordTokenizer(source)
        self.encoder = runtime.open(source, depth, word_head)
        self._word_head = word_head
        self._window = min(window, self.tokenizer.max_pieces)
        self._longest = min(2 * window or self.tokenizer.max_pieces, self.tokenizer.max_pieces)

    def read(self, texts: Sequence[Prose]) -> list[Reading]:
        """Read texts with the encoder. Each text must have words."""
        pieces = [self.tokenizer.pieces(prose.words) for prose in texts]
        windows = list(map(self._windows, texts, pieces))
        encodings = self._encode(chain.from_iterable(windows))
        by_text = (list(islice(encodings, len(its_windows))) for its_windows in windows)
        return list(map(self._join, texts, pieces, by_text))

    def windows(self, prose: Prose) -> list[Window]:
        return self._windows(prose, self.tokenizer.pieces(prose.words))

    def embed(self, phrases: Sequence[Sequence[str]]) -> list[Floats]:
        """The word vectors of phrases that are each read alone."""
        return [encoding.vectors for encoding in self._encode(map(self.tokenizer.window, phrases))]

    def _windows(self, prose: Prose, pieces: Pieces) -> list[Window]:
        cases = letter_cases(prose.words, prose.sentences)
        spans = self._spans(prose, pieces.bounds.tolist())
        return [self.tokenizer.excerpt(pieces, a, b, cases[a:b]) for a, b in spans]

    def _spans(self, prose: Prose, before: list[int]) -> Iterator[Span]:
        """The words of each window. `before` has the number of pieces before each word."""
        # Windows of like size leave no short last one, whose words would lack context.
        target = before[-1] / -(-before[-1] // self._window) if self._window else 0
        start = 0
        for opening, closing in prose.sentences:
            filled, with_it = before[opening] - before[start], before[closing] - before[start]
            if filled and (filled + with_it > 2 * target or with_it > self._longest):
                yield start, opening
                start = opening
            if before[closing] - before[start] > self._longest:
                for word in range(opening, closing):
                    if before[word + 1] - before[start] > self._longest:
                        yield start, word
                        start = word
        yield start, len(prose.words)

    def _encode(self, windows: Iterator[Window]) -> Iterator[Encoding]:
        while batch := list(islice(windows, _WINDOWS_AT_ONCE)):
            yield from self.encoder.encode(batch)

    def _join(self, prose: Prose, pieces: Pieces, encodings: list[Encoding]) -> Reading:
        attention, vectors, scores = map(np.concatenate, zip(*encodings, strict=True))
        head = self._word_head
        pos = head.parts_of_speech(scores) if head else []
        names = head.names(scores, prose.sentences) if head else []
        return Reading(prose, pieces, pos, names, scores, attention, vectors)
