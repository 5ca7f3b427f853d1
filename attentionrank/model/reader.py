"""Read prose with the encoder, window by window, and gather what it says of each word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, islice

import numpy as np

from attentionrank.model.encoder import Depth, Encoding, Floats, Window
from attentionrank.model.letter_case import letter_cases
from attentionrank.model.runtime import Runtime
from attentionrank.model.source import ModelSource
from attentionrank.model.subwords import SubwordTokenizer
from attentionrank.model.word_head import WordHead
from attentionrank.text.pos import NameSpan
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span

_WINDOWS_AT_ONCE = 256


@dataclass(frozen=True)
class Reading:
    """What the encoder says of a text. The arrays have one row a word."""

    prose: Prose
    pos: list[str]
    names: list[NameSpan]
    name_kinds: Floats
    """The probability of being in a name of each kind, and then of being in none."""
    attention: Floats
    """What the word's pieces receive from each head. The mean piece receives 1."""
    vectors: Floats

    @cached_property
    def mean_vector(self) -> Floats:
        return np.asarray(self.vectors.mean(axis=0))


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
        spans = [list(self._spans(prose)) for prose in texts]
        windows = chain.from_iterable(map(self._cut, texts, spans))
        by_word = self._encode(windows)
        return [
            self._join(prose, list(islice(by_word, len(its_spans))))
            for prose, its_spans in zip(texts, spans, strict=True)
        ]

    def windows(self, prose: Prose) -> Iterator[Window]:
        return self._cut(prose, list(self._spans(prose)))

    def embed(self, phrases: Sequence[Sequence[str]]) -> list[Floats]:
        """The word vectors of phrases that are each read alone."""
        return [encoding.vectors for encoding in self._encode(map(self.tokenizer.window, phrases))]

    def _cut(self, prose: Prose, spans: list[Span]) -> Iterator[Window]:
        cases = letter_cases(prose.words, prose.sentences)
        return (self.tokenizer.window(prose.words[a:b], cases[a:b]) for a, b in spans)

    def _spans(self, prose: Prose) -> Iterator[Span]:
        before = [0, *accumulate(map(len, map(self.tokenizer.cut, prose.words)))]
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

    def _join(self, prose: Prose, encodings: list[Encoding]) -> Reading:
        head, scores = self._word_head, np.concatenate([encoding.scores for encoding in encodings])
        return Reading(
            prose,
            head.parts_of_speech(scores) if head else [],
            head.names(scores, prose.sentences) if head else [],
            head.name_kinds(scores) if head else scores[:0],
            np.concatenate([encoding.attention for encoding in encodings]),
            np.concatenate([encoding.vectors for encoding in encodings]),
        )
