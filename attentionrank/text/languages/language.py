"""What a language must define, and helpers that several share."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import simplemma

from attentionrank.text import words as splitting
from attentionrank.text.words import Span

Word = tuple[str, str]
"""In lower case, with its tag: NN, NNP for a name, JJ, or OF for a link such as "de"."""


@dataclass(frozen=True)
class Language:
    grammar: str
    """NLTK chunk rules."""
    stop_words: frozenset[str]
    """Taken for nouns or adjectives by a tagger, yet they may stand in no phrase."""
    vague: frozenset[str]
    """In normal form. A phrase of these alone makes no facet."""
    normal_form: Callable[[Sequence[Word]], list[str]] = lambda words: [word for word, _ in words]
    links: frozenset[str] = frozenset()
    retag: Callable[[str, str], str] = lambda word, tag: tag
    words: Callable[[str, Span], list[Span]] = splitting.words
    sentences: Callable[[str, Span], Iterator[Span]] = splitting.sentences


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


@lru_cache(50_000)
def lemma(word: str, code: str) -> str | None:
    """In lower case. None for a word that the dictionary lacks."""
    if simplemma.is_known(word, code, low_memory=True):
        return simplemma.lemmatize(word, code, low_memory=True).lower()
    return None


def splitting_elisions(prefixes: str) -> Callable[[str, Span], list[Span]]:
    """Makes two words of "l'eau"."""
    elision = re.compile(rf"(?:{'|'.join(prefixes.split())})'(?=\w)", re.IGNORECASE)

    def words(text: str, sentence: Span) -> list[Span]:
        spans = []
        for start, end in splitting.words(text, sentence):
            if match := elision.match(text, start, end):
                spans.append(match.span())
            spans.append((match.end() if match else start, end))
        return spans

    return words
