"""A document's words, sentence by sentence, within a budget."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from attentionrank.errors import TextTooLong
from attentionrank.text.cleanup.cleaning import clean
from attentionrank.text.cleanup.edits import EditedText
from attentionrank.text.cleanup.line_kinds import WEIGHTS
from attentionrank.text.document import Document
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.segmentation import Span

MAX_CHARACTERS = 10_000_000
BUDGET_CHARACTERS = 300_000
BUDGET_WORDS = 65_000
LOWERED_WEIGHT = 0.03
"""The factor on the odds in a lowered line, so that even a likely phrase falls below one half."""
_SAMPLE_CHARACTERS = 3_000


@dataclass(frozen=True)
class CleanPassage:
    text: EditedText
    offset: int
    weight: float
    lowered: tuple[Span, ...] = ()
    """The parts of the clean text, in order, that seem not to be the writer's own prose."""
    boilerplate: tuple[Span, ...] = ()
    """The lowered parts that surely are not the writer's own prose."""

    def full_weight_text(self) -> str:
        text = self.text.text
        edges = [0, *chain.from_iterable(self.lowered), len(text)]
        return "\n".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b)


class Prose:
    def __init__(self, language: str, sampled: bool) -> None:
        self.language = language
        self.sampled = sampled
        """Whether the text was over the budget, so that excerpts from all over it stand for it."""
        self.words: list[str] = []
        self.sentences: list[Span] = []
        self.is_weighted = False
        self.lowered: set[int] = set()
        """The words of signatures, quoted mail, code and the like. Never all of the text's words."""
        self.boilerplate: set[int] = set()
        """The lowered words that make no tag by themselves: code, a page's menu, a quoted reply."""
        self._spans: list[Span] = []
        self._passages: list[CleanPassage] = []
        self._passage_starts: list[int] = []

    def add(self, passage: CleanPassage, excerpt: Span) -> None:
        language = load_language(self.language)
        text, first = passage.text.text, len(self._spans)
        self.is_weighted |= passage.weight != 1 or bool(passage.lowered)
        self._passages.append(passage)
        self._passage_starts.append(first)
        for sentence in language.sentences(text, excerpt):
            if spans := language.words(text, sentence):
                self.sentences.append((len(self._spans), len(self._spans) + len(spans)))
                self._spans += spans
        self.words += [text[start:end] for start, end in self._spans[first:]]
        if passage.lowered:
            self.lowered.update(self._words_in(passage.lowered, excerpt, first))
            self.boilerplate.update(self._words_in(passage.boilerplate, excerpt, first))

    def span(self, first: int, stop: int) -> Span:
        """Where the words from `first` up to `stop` stand in the document as it was given."""
        passage = self._passage_of(first)
        start, end = passage.text.original_span(self._spans[first][0], self._spans[stop - 1][1])
        return passage.offset + start, passage.offset + end

    def written(self, first: int, stop: int) -> str:
        """The words from `first` up to `stop`, as they stand in the clean text, on one line."""
        if stop == first + 1:
            return self.words[first]
        text = self._passage_of(first).text.text
        return " ".join(text[self._spans[first][0] : self._spans[stop - 1][1]].split())

    def weight(self, word: int) -> float:
        """What multiplies the odds of a phrase here: its passage's weight, and its line's."""
        return self._passage_of(word).weight * (LOWERED_WEIGHT if word in self.lowered else 1)

    def _words_in(self, parts: tuple[Span, ...], excerpt: Span, first: int) -> Iterator[int]:
        """The words of the excerpt, which begins at word `first`, that start in those parts."""
        before = bisect_left(parts, (excerpt[0], 0))
        for part in parts[max(before - 1, 0) : bisect_left(parts, (excerpt[1], 0))]:
            yield from range(*(bisect_left(self._spans, (edge, 0), first) for edge in part))

    def _passage_of(self, word: int) -> CleanPassage:
        return self._passages[bisect_right(self._passage_starts, word) - 1]


@cache
def cleanup_digest() -> str:
    """A fingerprint of the weights that decide which lines are lowered."""
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()


def cleaned(document: Document) -> list[CleanPassage]:
    if document.length > MAX_CHARACTERS:
        raise TextTooLong(f"The text has over {MAX_CHARACTERS:,} characters. Split it into parts.")
    passages = [
        _passage(clean(passage.text), offset, passage.weight)
        for passage, offset in zip(document.passages, document.offsets(), strict=True)
    ]
    if any(map(str.isalpha, full_weight_text(passages))):
        return passages
    return [replace(passage, lowered=(), boilerplate=()) for passage in passages]


def _passage(text: EditedText, offset: int, weight: float) -> CleanPassage:
    lowered = _merged(text.lowered + text.boilerplate)
    return CleanPassage(text, offset, weight, lowered, _merged(text.boilerplate))


def _merged(parts: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(parts):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return tuple(merged)


def full_weight_text(passages: list[CleanPassage]) -> str:
    """The clean text without its lowered lines. It has letters whenever the whole text has."""
    return "\n".join(passage.full_weight_text() for passage in passages)


def split(passages: list[CleanPassage], language: str = ENGLISH) -> Prose:
    """Split passages into sentences of words. Of a text over the budget, excerpts are taken."""
    characters = sum(len(passage.text.text) for passage in passages)

    def within(budget: float) -> Prose:
        prose = Prose(language, sampled=characters > budget)
        whole = [(passage, (0, len(passage.text.text))) for passage in passages]
        for passage, excerpt in _spread(passages, budget) if prose.sampled else whole:
            prose.add(passage, excerpt)
        return prose

    prose = within(BUDGET_CHARACTERS)
    if len(prose.words) > BUDGET_WORDS:  # Mostly punctuation, or very short words.
        return within(min(characters, BUDGET_CHARACTERS) * BUDGET_WORDS * 0.9 / len(prose.words))
    return prose


def _spread(passages: list[CleanPassage], budget: float) -> list[tuple[CleanPassage, Span]]:
    """Excerpts at even steps through the whole text, which together fill the budget."""
    excerpts = list(chain.from_iterable(map(_excerpts, passages)))
    share = budget / sum(end - start for _, (start, end) in excerpts)
    chosen, credit = [], float(_SAMPLE_CHARACTERS)
    for passage, (start, end) in excerpts:
        credit += share * (end - start)
        if credit >= end - start:
            credit -= end - start
            chosen.append((passage, (start, end)))
    return chosen


def _excerpts(passage: CleanPassage) -> list[tuple[CleanPassage, Span]]:
    text, start, excerpts = passage.text.text, 0, []
    while start < len(text):
        end = min(start + _SAMPLE_CHARACTERS, len(text))
        if end < len(text):
            middle = start + _SAMPLE_CHARACTERS // 2
            cuts = (text.rfind(mark, middle, end) for mark in (". ", "。", "\n", " "))
            end = next((cut + 1 for cut in cuts if cut >= 0), end)
        excerpts.append((passage, (start, end)))
        start = end
    return excerpts
