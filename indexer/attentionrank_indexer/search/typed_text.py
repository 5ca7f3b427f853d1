"""What a user typed: its quoted phrases, and the tags that it may mean.

A tag is in lower case, singular and mostly without hyphens, while topics and names are as people
write them. The patterns here allow for all of that. They are the engine's regular expressions.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import simplemma

_QUOTED = re.compile(r'["“„]([^"“”„]*\w[^"“”„]*)["”“]')
_BETWEEN_WORDS = re.compile(r"\s+|(?<=\w)[-‐–](?=\w)")
_GAP = "[ \\-]?"
_MARKS_AROUND = "\"'“”„«»,;:?!()."
_INFLECTING = ("de", "en", "es", "fr", "it", "nl", "pt", "ru")
# An English tag keeps these endings: "heating" is not "heat".
_NOT_PLURAL = ("ing", "ed", "er", "est")
_LONGEST_TAG = 100
_LONGEST_PATTERN = 1000
"""The engine's own limit."""


def phrases_and_words(typed: str) -> tuple[list[str], str]:
    """What stands in quotes, and the rest."""
    return _QUOTED.findall(typed), _QUOTED.sub(" ", typed).strip()


def whole_pattern(typed: str, languages: Sequence[str]) -> str | None:
    """Matches the tags that are the typed text. None if no tag can be."""
    words = _words(typed)
    return _within_limit(_GAP.join(_either(_written(w) | _lemmas(w, languages)) for w in words))


def prefix_pattern(typed: str, languages: Sequence[str]) -> str | None:
    """Matches the tags in which the typed text starts at a word."""
    words = _words(typed)
    if not words:
        return None
    *whole, last = words
    start = "".join(_either(_written(word) | _lemmas(word, languages)) + _GAP for word in whole)
    endings = [_either(_written(last)) + ".*"]
    if lemmas := _lemmas(last, languages) - _written(last):
        endings.append(_either(lemmas) + "( .*)?")
    return _within_limit(f"(.*[ \\-])?{start}({'|'.join(endings)})")


def _words(typed: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", typed).replace("’", "'").lower().strip()
    return list(filter(None, _BETWEEN_WORDS.split(plain))) if len(plain) <= _LONGEST_TAG else []


def _written(word: str) -> set[str]:
    """As typed, and without the marks that a tag drops, as of "Moore's" and "U.S."."""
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


def _either(forms: Iterable[str]) -> str:
    return "(" + "|".join("".join(map(_in_any_case, form)) for form in sorted(forms)) + ")"


def _in_any_case(character: str) -> str:
    upper = character.upper()
    if upper != character and len(upper) == 1:
        return f"[{character}{upper}]"
    if character == "'":
        return "['’]"
    return character if character.isalnum() else f"\\{character}"


def _within_limit(pattern: str) -> str | None:
    return pattern if 0 < len(pattern) <= _LONGEST_PATTERN else None
