"""What a language must define, and helpers that several share."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from attentionrank.text import segmentation
from attentionrank.text.languages.word_rules import WordRules
from attentionrank.text.languages.wording import Wording
from attentionrank.text.segmentation import Span


@dataclass(frozen=True, kw_only=True)
class Language(WordRules):
    grammar: str | None
    """NLTK chunk rules. None takes the grammar of the caller's rules, or else of the profile."""
    profile: str | None = "multilingual"
    """The profile that ranks it. None takes the profile and the model that the caller chose."""
    sentences: Callable[[str, Span], Iterator[Span]] = segmentation.sentences
    wording: type[Wording] = Wording
    """A subclass, where a phrase's normal form depends on the words around it."""
    libraries: tuple[str, ...] = ("simplemma",)
    """The packages that split or inflect its words. Their versions are part of a watch's."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def splitting_elisions(prefixes: str) -> Callable[[str, Span], list[Span]]:
    """A word splitter that makes two words of "l'eau"."""
    elision = re.compile(rf"(?:{'|'.join(prefixes.split())})'(?=\w)", re.IGNORECASE)

    def words(text: str, sentence: Span) -> list[Span]:
        spans = []
        for start, end in segmentation.words(text, sentence):
            if match := elision.match(text, start, end):
                spans.append(match.span())
            spans.append((match.end() if match else start, end))
        return spans

    return words
