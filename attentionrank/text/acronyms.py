"""Acronyms that a text defines: "magnetic resonance imaging (MRI)" or the other way round."""

import re
from collections.abc import Iterator

from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span

_ACRONYM = re.compile(r"(?=.*[A-Z].*[A-Z])[A-Za-z][A-Za-z\d&-]{1,8}")
_SMALL_WORDS = frozenset(["of", "and", "for", "the", "in", "on", "to", "'s"])


def definitions(prose: Prose) -> Iterator[tuple[int, Span]]:
    """Each acronym's place, with the words of its long form."""
    words = prose.words
    if "(" not in words:
        return
    for opening, closing in prose.sentences:
        for bracket in (n for n in range(opening + 1, closing - 2) if words[n] == "("):
            if words[bracket + 2] in (")", ",", ";") and _ACRONYM.fullmatch(words[bracket + 1]):
                starts = range(bracket - 1, max(opening, bracket - 9) - 1, -1)
                forms = [(start, bracket) for start in starts]
                acronym = bracket + 1
            elif _ACRONYM.fullmatch(words[bracket - 1]):
                ends = range(bracket + 2, min(closing, bracket + 10))
                forms = [(bracket + 1, end) for end in ends if words[end] == ")"]
                acronym = bracket - 1
            else:
                continue
            spelled = (form for form in forms if _spells(words[acronym], words[form[0] : form[1]]))
            if form := next(spelled, None):
                yield acronym, form


def _spells(acronym: str, words: list[str]) -> bool:
    """Whether the words spell the acronym.

    Each word gives its initial, and perhaps inner letters; small words may give none.
    """
    letters = re.sub(r"[&-]|s$", "", acronym).lower()
    parts = [part for word in words for part in word.lower().split("-")]
    if parts[0] in _SMALL_WORDS or words == [acronym]:
        return False
    return _consumes(letters, parts)


def _consumes(letters: str, parts: list[str]) -> bool:
    if not parts:
        return not letters
    part, rest = parts[0], parts[1:]
    if part in _SMALL_WORDS and _consumes(letters, rest):
        return True
    if not part or not letters.startswith(part[0]):
        return False
    position = 0
    for taken, letter in enumerate(letters[:3], 1):
        position = part.find(letter, position) + 1
        if not position:
            break
        if _consumes(letters[taken:], rest):
            return True
    return False
