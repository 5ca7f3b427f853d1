"""Read a typed query: its quoted phrases, and the tags that it may mean.

A tag is in lower case, singular and mostly without hyphens, while topics and names are as people
write them. The patterns here allow for all of that, and for accents. They are regular expressions
that both the engine and Python read.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

import simplemma

_QUOTE = '["“”„«»]'
_QUOTED = re.compile(rf"{_QUOTE}((?:(?!{_QUOTE}).)*){_QUOTE}", re.DOTALL)
_BETWEEN_WORDS = re.compile(r"\s+|(?<=\w)[-‐–](?=\w)")
_APOSTROPHE = re.compile("['’‘ʼ]")
_GAP = "[ \\-]?"
_MARKS_AROUND = "\"'“”„«»,;:?!()."
_INFLECTING = ("de", "en", "es", "fr", "it", "nl", "pt", "ru")
# An English tag keeps these endings: "heating" is not "heat".
_NOT_PLURAL = ("ing", "ed", "er", "est")
_ACCENTED = "".join(map(chr, range(0xC0, 0x180))) + "șțȘȚ"
_LONGEST_TAG = 100
_LONGEST_PATTERN = 1000
"""The engine's limit on the length of a regular expression."""
_Either = Callable[[Iterable[str]], str]
"""A function that gives the pattern for any of a word's forms."""


def phrases_and_words(typed: str) -> tuple[list[str], str]:
    """Split a typed text into its quoted phrases and the rest."""
    phrases = [phrase for phrase in _QUOTED.findall(typed) if any(map(str.isalnum, phrase))]
    return phrases, _QUOTED.sub(" ", typed).strip() if phrases else typed.strip()


def without_quotes(typed: str) -> str:
    return " ".join(re.sub(_QUOTE, " ", typed).split())


def with_each_apostrophe(typed: str) -> list[str]:
    """The text as typed, with straight apostrophes and with curly ones, each spelling once.

    A phone types curly ones, and the engine's standard analyzer tells them apart.
    """
    return list(dict.fromkeys([typed, *(_APOSTROPHE.sub(mark, typed) for mark in "'’")]))


def marking_pattern(typed: str) -> str:
    """The pattern for the typed words in a text: with any accents and apostrophes, singular or plural."""

    def of_word(word: str) -> str:
        forms = {word, *(re.sub(rf"(?<=\w{{3}}){end}$", "", word) for end in ("s", "es"))}
        return _either(lambda letter: _with_any_accent(letter.lower()[0]), forms) + "(e?s)?"

    return r"[\s-]".join(map(of_word, _APOSTROPHE.sub("'", typed).split()))


def whole_pattern(typed: str, languages: Sequence[str]) -> str | None:
    """The pattern for the tags that are the typed text. None if no tag can be."""
    forms = [_written(word) | _lemmas(word, languages) for word in _words(typed)]
    return _within_limit(lambda either: _GAP.join(map(either, forms)))


def prefix_pattern(typed: str, languages: Sequence[str]) -> str | None:
    """The pattern for the tags in which the typed text starts at a word."""
    words = _words(typed)
    if not words:
        return None
    *whole, last = words

    def pattern(either: _Either) -> str:
        start = "".join(either(_written(word) | _lemmas(word, languages)) + _GAP for word in whole)
        endings = [either(_written(last)) + ".*"]
        if lemmas := _lemmas(last, languages) - _written(last):
            endings.append(either(lemmas) + "( .*)?")
        return f"(.*[ \\-])?{start}({'|'.join(endings)})"

    return _within_limit(pattern)


def accents(text: str) -> set[str]:
    return {letter for letter in text.lower() if letter in _ACCENTED}


def _words(typed: str) -> list[str]:
    plain = _APOSTROPHE.sub("'", unicodedata.normalize("NFKC", typed)).lower().strip()
    return list(filter(None, _BETWEEN_WORDS.split(plain))) if len(plain) <= _LONGEST_TAG else []


def _written(word: str) -> set[str]:
    """A word as typed, and without the punctuation that a tag drops, as in "Moore's" and "U.S."."""
    bare = word.strip(_MARKS_AROUND + "-")
    if not any(map(str.isalnum, bare)):
        return {word}
    return {word, bare, bare.removesuffix("'s"), bare.replace(".", "")}


def _lemmas(word: str, languages: Sequence[str]) -> set[str]:
    bare = word.strip(_MARKS_AROUND)
    return {
        simplemma.lemmatize(bare, code, low_memory=True).lower()
        for code in languages
        if bare.isalpha()
        and code in _INFLECTING
        and not (code == "en" and bare.endswith(_NOT_PLURAL))
    }


def _within_limit(build: Callable[[_Either], str]) -> str | None:
    """Build a pattern that allows any accents, unless that is too long. None if nothing fits."""
    for spell in (_with_any_accent, _in_any_case):
        pattern = build(partial(_either, spell))
        if 0 < len(pattern) <= _LONGEST_PATTERN:
            return pattern
    return None


def _either(spell: Callable[[str], str], forms: Iterable[str]) -> str:
    return "(" + "|".join("".join(map(spell, form)) for form in sorted(forms)) + ")"


def _in_any_case(character: str) -> str:
    upper = character.upper()
    if upper != character and len(upper) == 1:
        return f"[{character}{upper}]"
    if character == "'":
        return "['’]"
    return character if character.isalnum() else f"\\{character}"


@lru_cache(1000)
def _with_any_accent(character: str) -> str:
    plain = _plain_letter(character)
    accented = [letter for letter in _ACCENTED if _plain_letter(letter) == plain]
    if not (plain.isascii() and accented):
        return _in_any_case(character)
    return f"[{''.join(sorted({character, plain, plain.upper(), *accented}))}]"


def _plain_letter(character: str) -> str:
    """A Latin letter's base, found by its name, since Unicode does not decompose ø or ł."""
    named = re.match(r"LATIN \w+ LETTER (\w) WITH ", unicodedata.name(character, ""))
    return named[1].lower() if named else character
