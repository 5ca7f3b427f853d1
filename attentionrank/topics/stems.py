"""Words as checksums of their stems, so that "baked" matches the label "Baking"."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise, repeat
from zlib import crc32

from breame.spelling import get_american_spelling
from Stemmer import Stemmer, algorithms

from attentionrank.text.cleanup.cleaning import without_controls
from attentionrank.text.languages import NAMES, load_language
from attentionrank.text.languages.unspaced import is_unspaced

LIBRARIES = ("pystemmer", "breame")
"""The libraries whose next release may give other stems, and so other topics."""

Stems = tuple[int, ...]
SENTENCE_END = 0
"""The stem after each sentence, so that no name is matched across its end."""
NEGATED = 1 << 31
"""The bit that tells "non-fiction" from "fiction"."""
MARKER = 1 << 30
"""The bit of a letter or a number, such as tells "vitamin D" from "vitamin A"."""
_MARKER = re.compile(r"[a-z]|[ivx]{2,5}|.*\d.*")
_NON = frozenset(["non", "Non", "NON"])
NEGATION = re.compile(r"(?:non-?|nicht-|не-)(?=...)(.+)|(.+)-(?:free|frei|vrij)")
LONGEST_ACRONYM = 5


def is_acronym(name: str) -> bool:
    return name.isupper() and name.isascii() and name.isalpha() and len(name) <= LONGEST_ACRONYM


def label_words(label: str, language: str) -> list[str]:
    text = without_controls(label).replace("_", " ").replace("’", "'")
    return [text[a:b] for a, b in load_language(language).words(text, (0, len(text)))]


@lru_cache(50_000)
def phrase_stems(phrase: str, language: str) -> Stems:
    words = label_words(phrase, language)
    if words and len(words[-1]) == 1:  # At the end of a label, "a" is no article.
        words[-1] = words[-1].upper()
    return tuple(sentence_stems(words, language))


def sentence_stems(words: Sequence[str], language: str) -> list[int]:
    if words and words[0] in ("A", "I"):  # These two begin a sentence as plain words.
        words = words[1:]
    stems = list(map(word_stems, words, repeat(language)))
    if language == "en" and not _NON.isdisjoint(words):
        for place, (first, second) in enumerate(pairwise(words)):
            if first in _NON:
                stems[place : place + 2] = (), word_stems(f"non-{second}", language)
    return list(chain.from_iterable(stems))


@lru_cache(50_000)
def word_stems(word: str, code: str) -> Stems:
    """A word's stems: none for punctuation or a stop word, several if hyphenated or unspaced."""
    language, lower = load_language(code), word.lower()
    is_stop_word = lower in language.stop_words or lower in language.links or lower == "'s"
    if (is_stop_word and not word.isupper()) or not any(map(str.isalnum, word)):
        return ()
    if is_unspaced(word[0]):
        return tuple(map(_checksum, lower))
    if negation := NEGATION.fullmatch(lower):
        return tuple(stem ^ NEGATED for stem in word_stems(negation[1] or negation[2], code))
    return tuple(_stem(part, code) for part in word.replace(".", "").split("-") if part)


def _stem(word: str, code: str) -> int:
    plain, stemmer = get_american_spelling(word.lower()), _stemmer(code)
    marker = MARKER if _MARKER.fullmatch(plain) else 0
    return _checksum(stemmer.stemWord(plain) if stemmer else plain) | marker


def _checksum(stem: str) -> int:
    return crc32(stem.encode(errors="replace")) % MARKER


@cache
def _stemmer(code: str) -> Stemmer | None:
    return Stemmer(NAMES[code], 0) if NAMES[code] in algorithms() else None
