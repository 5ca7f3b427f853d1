"""One readable tag for all the ways to write a phrase."""

import re
from collections.abc import Sequence
from functools import lru_cache

from attentionrank.text.cleanup.cleaning import clean
from attentionrank.text.languages.english.words import PREFIXES, singular
from attentionrank.text.segmentation import words

# Prefixes and these keep their hyphen, and get one if it is missing.
_BOUND = {
    "e": "mail|commerce|book|learning|bike",
    "x": "ray",
    "k": "mean",
    "t": "shirt",
    "wi": "fi",
}
_LEFT_OUT = ("'s", ".", "-")
_JOINED_WORDS = frozenset([*PREFIXES, *_BOUND, *_LEFT_OUT])
"""The words that need special joining. Without any, a tag is its words with spaces between."""
_LOOSE_PREFIX = re.compile(
    rf"(?<![\w.'-])({'|'.join([*PREFIXES, *(f'{a}(?= (?:{b}))' for a, b in _BOUND.items())])}) (?=\w)"
)
_HYPHEN_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d])(?<!,\w)-(?=[^\W\d])(?!\w*\d|\w+-\d+$)")
"""A hyphen between words. A term with a number keeps its own: HL-L2350DW, SARS-CoV-2."""
_CODE_WITH_SUFFIX = re.compile(r"[a-z]*\d\w*-[a-z]{1,2}")
"""A code that keeps its hyphen, since its last part is too short for a word: 1000BASE-T."""
_DOTTED_INITIALS = re.compile(r"(?:\w\.){2,}")


@lru_cache(50_000)
def plain_word(word: str) -> str:
    lower = word.lower()
    if lower.isalpha():
        return lower
    if _DOTTED_INITIALS.fullmatch(lower):
        return lower.replace(".", "")
    if _CODE_WITH_SUFFIX.fullmatch(lower):
        return lower
    return join_tag(_HYPHEN_BETWEEN_WORDS.split(lower))


@lru_cache(50_000)
def singular_word(word: str) -> str:
    head, hyphen, last = word.rpartition("-")
    return plain_word(head + hyphen + singular(last))


def join_tag(plain_words: Sequence[str]) -> str:
    if plain_words and _JOINED_WORDS.isdisjoint(plain_words):
        return " ".join(plain_words)
    tag = " ".join(word for word in plain_words if word not in _LEFT_OUT) or "'s"
    return _LOOSE_PREFIX.sub(r"\1-", tag)


def spellings(phrase: str) -> tuple[str, str]:
    """The tags that a phrase typed by someone may have: as a common noun, and as a name."""
    text = clean(phrase).text
    tokens = (text[start:end] for start, end in words(text, (0, len(text))))
    found = [t for t in tokens if t == "&" or (t.lower() != "'s" and any(map(str.isalnum, t)))]
    plain = list(map(plain_word, found))
    common = [
        singular_word(word) if n + 1 == len(found) or plain[n + 1] == "of" else plain[n]
        for n, word in enumerate(found)
    ]
    return join_tag(common), join_tag(plain)
