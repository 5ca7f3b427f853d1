"""How a language splits, judges and inflects its words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from attentionrank.results import NameKind
from attentionrank.text import segmentation
from attentionrank.text.segmentation import Span

Word = tuple[str, str]
"""A word in lower case with its part of speech: NN, NNP for a name, JJ, or OF for a link ("de")."""


@dataclass(frozen=True)
class NameInContext:
    """A name in its sentence."""

    words: list[str]
    """The name's words as written."""
    kind: NameKind
    before: Word
    after: Word
    """The word after the name. It is empty at an end of the sentence, as is the one before."""


@dataclass(frozen=True, kw_only=True)
class WordRules:
    stop_words: frozenset[str]
    """Words that can pass for nouns or adjectives, yet say nothing of a subject."""
    vague: frozenset[str]
    """Vague words, in normal form. A phrase of these alone makes no facet."""
    normal_form: Callable[[Sequence[Word]], list[str]] = lambda words: [word for word, _ in words]
    name_form: Callable[[NameInContext], list[str]] = lambda name: [
        word.lower() for word in name.words
    ]
    """A name's words in their base form and in lower case."""
    is_noun_before_name: Callable[[list[str]], bool] = lambda pos: False
    """Whether what the head marks right before a name, with these parts of speech, is no name."""
    links: frozenset[str] = frozenset()
    """Words that join a head noun to what follows it. With any, phrases begin with their head."""
    correct_pos: Callable[[str, str], str] = lambda word, pos: pos
    words: Callable[[str, Span], list[Span]] = segmentation.words
