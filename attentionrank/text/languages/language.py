"""What a language must define, and helpers that several share."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from attentionrank.text import segmentation
from attentionrank.text.languages.wording import Wording
from attentionrank.text.segmentation import Span

Word = tuple[str, str]
"""In lower case, with its part of speech: NN, NNP for a name, JJ, or OF for a link such as "de"."""


@dataclass(frozen=True)
class Language:
    grammar: str | None
    """NLTK chunk rules. None takes the grammar of the caller's rules, or else of the profile."""
    stop_words: frozenset[str]
    """They can pass for nouns or adjectives, yet say nothing of a subject."""
    vague: frozenset[str]
    """In normal form. A phrase of these alone makes no facet."""
    profile: str | None = "multilingual"
    """The profile that ranks it. None takes the profile and the model that the caller chose."""
    normal_form: Callable[[Sequence[Word]], list[str]] = lambda words: [word for word, _ in words]
    links: frozenset[str] = frozenset()
    """Words that join a head noun to what follows it. With any, phrases begin with their head."""
    correct_pos: Callable[[str, str], str] = lambda word, pos: pos
    words: Callable[[str, Span], list[Span]] = segmentation.words
    sentences: Callable[[str, Span], Iterator[Span]] = segmentation.sentences
    wording: type[Wording] = Wording
    """A subclass, where a phrase's normal form depends on the words around it."""
    libraries: tuple[str, ...] = ("simplemma",)
    """The packages that split or inflect its words. Their versions are part of a watch's."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def splitting_elisions(prefixes: str) -> Callable[[str, Span], list[Span]]:
    """Makes two words of "l'eau"."""
    elision = re.compile(rf"(?:{'|'.join(prefixes.split())})'(?=\w)", re.IGNORECASE)

    def words(text: str, sentence: Span) -> list[Span]:
        spans = []
        for start, end in segmentation.words(text, sentence):
            if match := elision.match(text, start, end):
                spans.append(match.span())
            spans.append((match.end() if match else start, end))
        return spans

    return words
