"""A document's words, sentence by sentence, within a budget."""

from dataclasses import dataclass, field
from itertools import chain

from attentionrank.errors import TextTooLong
from attentionrank.text.cleaning import clean
from attentionrank.text.document import Document
from attentionrank.text.edits import EditedText
from attentionrank.text.words import Span, sentences, words

MAX_CHARACTERS = 10_000_000
BUDGET_CHARACTERS = 300_000
BUDGET_WORDS = 65_000
_SAMPLE_CHARACTERS = 3_000


@dataclass(frozen=True)
class Origin:
    text: EditedText
    offset: int
    weight: float


@dataclass
class Prose:
    words: list[str] = field(default_factory=list)
    sentences: list[Span] = field(default_factory=list)
    sampled: bool = False
    """The text was over the budget, so stretches spread over all of it stand for it."""
    is_weighted: bool = False
    _spans: list[Span] = field(default_factory=list)
    _origins: list[Origin] = field(default_factory=list)

    def add(self, origin: Origin, stretch: Span) -> None:
        text = origin.text.text
        self.is_weighted |= origin.weight != 1
        for sentence in sentences(text, stretch):
            if spans := words(text, sentence):
                self.sentences.append((len(self.words), len(self.words) + len(spans)))
                self.words += [text[start:end] for start, end in spans]
                self._spans += spans
                self._origins += [origin] * len(spans)

    def span(self, first: int, stop: int) -> Span:
        """Where the words from `first` up to `stop` stand in the document as it was given."""
        origin = self._origins[first]
        start, end = origin.text.original_span(self._spans[first][0], self._spans[stop - 1][1])
        return origin.offset + start, origin.offset + end

    def weight(self, word: int) -> float:
        return self._origins[word].weight


def split(document: Document) -> Prose:
    if sum(len(passage.text) for passage in document.passages) > MAX_CHARACTERS:
        raise TextTooLong(f"The text has over {MAX_CHARACTERS:,} characters. Split it into parts.")
    origins = [
        Origin(clean(passage.text), offset, passage.weight)
        for passage, offset in zip(document.passages, document.offsets(), strict=True)
    ]
    characters = min(sum(len(origin.text.text) for origin in origins), BUDGET_CHARACTERS)
    prose = _within(origins, BUDGET_CHARACTERS)
    if len(prose.words) > BUDGET_WORDS:  # Mostly marks or tiny words.
        return _within(origins, characters * BUDGET_WORDS * 0.9 / len(prose.words))
    return prose


def _within(origins: list[Origin], budget: float) -> Prose:
    prose = Prose(sampled=sum(len(origin.text.text) for origin in origins) > budget)
    whole = [(origin, (0, len(origin.text.text))) for origin in origins]
    for origin, stretch in _spread(origins, budget) if prose.sampled else whole:
        prose.add(origin, stretch)
    return prose


def _spread(origins: list[Origin], budget: float) -> list[tuple[Origin, Span]]:
    """Stretches at even steps through the whole text, which together fill the budget."""
    stretches = list(chain.from_iterable(map(_stretches, origins)))
    share = budget / sum(end - start for _, (start, end) in stretches)
    chosen, credit = [], float(_SAMPLE_CHARACTERS)
    for origin, (start, end) in stretches:
        credit += share * (end - start)
        if credit >= end - start:
            credit -= end - start
            chosen.append((origin, (start, end)))
    return chosen


def _stretches(origin: Origin) -> list[tuple[Origin, Span]]:
    text, start, stretches = origin.text.text, 0, []
    while start < len(text):
        end = min(start + _SAMPLE_CHARACTERS, len(text))
        if end < len(text):
            cuts = (
                text.rfind(mark, start + _SAMPLE_CHARACTERS // 2, end) for mark in (". ", "\n", " ")
            )
            end = next((cut + 1 for cut in cuts if cut >= 0), end)
        stretches.append((origin, (start, end)))
        start = end
    return stretches
