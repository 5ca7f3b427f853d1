"""The parts of speech that the grammar sees: the head's, mended where a rule knows better."""

from functools import lru_cache

from attentionrank.text.languages.english.words import EPONYM_HEADS, PREFIXES, may_stand_in_tag
from attentionrank.text.pos import NOUNS
from attentionrank.text.segmentation import Span

_VERBS = frozenset(["VBZ", "VBP", "VBD", "VB", "MD"])
_NEVER_IN_A_PHRASE = _VERBS | {"DT", "IN", "TO", "CC", "PRP", "RB", "CD"}


def pos_for_grammar(words: list[str], sentences: list[Span], found: list[str]) -> list[str]:
    pos = list(map(_word_pos, words, found))
    for start, end in sentences:
        _mend_verbs(words, pos, start, end)
    if "POS" in pos:
        for place in range(1, len(pos) - 1):
            if (
                pos[place] == "POS"
                and pos[place - 1] in NOUNS
                and words[place + 1].lower() in EPONYM_HEADS
            ):
                pos[place] = "NNPOS"
    return pos


@lru_cache(100_000)
def _word_pos(word: str, pos: str) -> str:
    """Hide from the grammar what must not stand in a tag, and show it technical names as nouns."""
    lower = word.lower()
    if lower == "of":
        return "OF"
    if lower == "'s" or pos == "POS":
        return "POS" if lower == "'s" and pos not in _VERBS else "X"
    if not may_stand_in_tag(word):
        return pos if pos in _NEVER_IN_A_PHRASE else "X"
    if lower in PREFIXES:
        return "JJ"
    is_technical = not word.replace("-", "").isalpha() and word != lower and "'" not in word
    return "NNP" if is_technical and pos not in NOUNS and pos != "JJ" else pos


def _mend_verbs(words: list[str], pos: list[str], start: int, end: int) -> None:
    """A tagger mixes up plurals and verbs, but a heading needs no verb and a sentence does."""
    if (
        pos[end - 1] == "VBZ"
        and end - start in (2, 3)
        and pos[start] != "DT"
        and pos[end - 2] in NOUNS
    ):
        pos[end - 1] = "NNS"  # Heat pumps
    elif pos[start] == "DT" and words[end - 1] == "." and _VERBS.isdisjoint(pos[start:end]):
        for place in range(start + 2, end - 2):
            if (
                pos[place] == "NNS"
                and words[place].islower()
                and pos[place - 1] in NOUNS
                and pos[place + 1] != "OF"
            ):
                pos[place] = "VBZ"  # The printer jams on labels.
                return
