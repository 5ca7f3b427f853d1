"""Which texts an edit of the owner's lists can affect, told from their words without the model."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from attentionrank.candidates.variants import variant_key, variant_keys
from attentionrank.rules import Rules
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.languages.unspaced import is_unspaced

_RUNS = re.compile(r"[^\W_]+")
_OPENING = 3


class ListChange:
    """An edit of the lists in one language. It may name an unaffected text, but never misses one."""

    def __init__(self, before: Rules, after: Rules, language: str) -> None:
        self._language = language
        self.affects_all = _restricts(before) != _restricts(after)
        edited = {*before.block} ^ {*after.block} | {*before.vocabulary} ^ {*after.vocabulary}
        edited.update(*(before.synonyms.items() ^ after.synonyms.items()))
        self._phrases: dict[str, list[frozenset[str]]] = {}
        """The pieces of each way to spell an entry, under one of those pieces."""
        self._patterns: list[list[str]] = []
        self._add(edited)
        # A text with "k8s" is affected by what is said of "kubernetes", if that is its tag.
        renames = {*before.synonyms.items(), *after.synonyms.items()}
        self._add([phrase for phrase, tag in renames if self._is_in(_pieces_of(tag, language))])

    def affects(self, words: Sequence[str]) -> bool:
        pieces = {piece for word in set(words) for piece in _pieces_of(word, self._language)}
        if self._language == ENGLISH:  # Its phrases may get the tag of another spelling.
            pieces.update(variant_keys(_RUNS.findall(" ".join(words).lower().replace("'s", ""))))
        return self.affects_all or self._is_in(pieces)

    def _add(self, entries: Iterable[str]) -> None:
        for entry in entries:
            if "*" in entry:
                self._patterns += self._literals(entry)
            for form in _forms(entry, self._language):
                if pieces := frozenset(_split(form, self._language)):
                    self._phrases.setdefault(max(pieces, key=len), []).append(pieces)
                    if self._language == ENGLISH:
                        key = variant_key(" ".join(_RUNS.findall(form)))
                        self._phrases.setdefault(key, []).append(frozenset([key]))
                else:  # Marks alone, as in "&".
                    self.affects_all |= bool(form) and "*" not in entry

    def _literals(self, pattern: str) -> list[list[str]]:
        """The pieces of a pattern's longest part, in each spelling. They may be parts of words."""
        longest = max(pattern.split("*"), key=len)
        return [_split(form, self._language) for form in _forms(longest, self._language)]

    def _is_in(self, pieces: set[str] | frozenset[str]) -> bool:
        if any(phrase <= pieces for piece in pieces for phrase in self._phrases.get(piece, ())):
            return True
        if self._language != ENGLISH:  # Only the openings of its words are known.
            return bool(self._patterns)
        text = " ".join(pieces) if self._patterns else ""
        return any(all(part in text for part in parts) for parts in self._patterns)


def _restricts(rules: Rules) -> str | None:
    return rules.vocabulary_mode if rules.vocabulary else None


def _forms(phrase: str, code: str) -> set[str]:
    language = load_language(code)
    return {phrase.lower(), *language.wording.spellings(language, phrase)}


@lru_cache(50_000)
def _pieces_of(phrase: str, code: str) -> frozenset[str]:
    return frozenset(piece for form in _forms(phrase, code) for piece in _split(form, code))


def _split(form: str, code: str) -> list[str]:
    """Words, or single characters where a script has no spaces.

    Outside English a word's ending depends on its neighbours, so only its opening is kept.
    """
    pieces: list[str] = []
    for run in _RUNS.findall(form):
        for unspaced, letters in groupby(run, key=is_unspaced):
            text = "".join(letters)
            pieces += list(text) if unspaced else [text]
    return pieces if code == ENGLISH else [_without_accents(piece)[:_OPENING] for piece in pieces]


def _without_accents(word: str) -> str:
    letters = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
