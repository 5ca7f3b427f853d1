"""Words as checksums of their stems, so that "baked" matches the label "Baking"."""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain
from zlib import crc32

from breame.spelling import get_american_spelling
from Stemmer import Stemmer, algorithms

from attentionrank.text.cleanup.cleaning import without_controls
from attentionrank.text.languages import NAMES, load_language
from attentionrank.text.languages.unspaced import is_unspaced

Stems = tuple[int, ...]


def label_words(label: str, language: str) -> list[str]:
    text = without_controls(label).replace("_", " ").replace("’", "'")
    return [text[a:b] for a, b in load_language(language).words(text, (0, len(text)))]


@lru_cache(50_000)
def phrase_stems(phrase: str, language: str) -> Stems:
    return stems(label_words(phrase, language), language)


def stems(words: Iterable[str], language: str) -> Stems:
    return tuple(chain.from_iterable(_word_stems(word, language) for word in words))


@lru_cache(50_000)
def _word_stems(word: str, code: str) -> Stems:
    """None for a mark or a stop word, several for a word with hyphens or without spaces."""
    language, lower = load_language(code), word.lower()
    is_stop_word = lower in language.stop_words or lower in language.links or lower == "'s"
    if (is_stop_word and not (word.isupper() and len(word) > 1)) or not any(map(str.isalnum, word)):
        return ()
    if is_unspaced(word[0]):
        parts = list(lower)
    else:
        parts = [get_american_spelling(part) for part in lower.replace(".", "").split("-")]
        parts = stemmer.stemWords(parts) if (stemmer := _stemmer(code)) else parts
    return tuple(crc32(part.encode(errors="replace")) for part in parts)


@cache
def _stemmer(code: str) -> Stemmer | None:
    return Stemmer(NAMES[code], 0) if NAMES[code] in algorithms() else None
