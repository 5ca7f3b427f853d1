"""Find a typed phrase in a text: word for word, whatever its case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from attentionrank.text.languages.unspaced import is_unspaced
from attentionrank.text.segmentation import Span

_APOSTROPHES = re.compile("[’‘ʼ`´]")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_PIECE = re.compile(r"\w+|[^\w\s\-‐–]")


def pieces(text: str) -> list[str]:
    """Split into words and punctuation, in one spelling. Chinese and Japanese go by character."""
    apart = unicodedata.normalize("NFKD", _APOSTROPHES.sub("'", text)).casefold()
    plain = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", apart))
    return _PIECE.findall("".join(f" {c} " if is_unspaced(c) else c for c in plain))


def stands_in(phrase: str, text: str) -> bool:
    wanted = pieces(phrase)
    return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(pieces(text))} "


def places_of(phrase: str, words: Sequence[str]) -> list[Span]:
    return list(runs(pieces(phrase), list(map(pieces, words))))


def runs(wanted: Sequence[object], words: Sequence[Sequence[object]]) -> Iterator[Span]:
    """The ranges of words whose parts, one after another, are the wanted ones."""
    parts = [part for word in words for part in word]
    word_of = [number for number, word in enumerate(words) for _ in word]
    for start in range(len(parts) if wanted else 0):
        if parts[start] == wanted[0] and parts[start : start + len(wanted)] == list(wanted):
            yield word_of[start], word_of[start + len(wanted) - 1] + 1
