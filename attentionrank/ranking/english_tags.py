"""The tags that the grammar sees: the tagger's, mended where a rule knows better."""

from functools import lru_cache

from attentionrank.ranking.grammar import NOUNS
from attentionrank.text.english import EPONYM_HEADS, PREFIXES, may_stand_in_tag
from attentionrank.text.prose import Prose

_VERBS = frozenset(["VBZ", "VBP", "VBD", "VB", "MD"])
_NEVER_IN_A_PHRASE = _VERBS | {"DT", "IN", "TO", "CC", "PRP", "RB", "CD"}


def english_tags(prose: Prose, tagged: list[str]) -> list[str]:
    words, tags = prose.words, list(map(_word_tag, prose.words, tagged))
    for start, end in prose.sentences:
        _mend_verbs(words, tags, start, end)
    if "POS" in tags:
        for place in range(1, len(tags) - 1):
            if (
                tags[place] == "POS"
                and tags[place - 1] in NOUNS
                and words[place + 1].lower() in EPONYM_HEADS
            ):
                tags[place] = "NNPOS"
    return tags


@lru_cache(100_000)
def _word_tag(word: str, tag: str) -> str:
    """Hide from the grammar what must not stand in a tag, and show it technical names as nouns."""
    lower = word.lower()
    if lower == "of":
        return "OF"
    if lower == "'s" or tag == "POS":
        return "POS" if lower == "'s" and tag not in _VERBS else "X"
    if not may_stand_in_tag(word):
        return tag if tag in _NEVER_IN_A_PHRASE else "X"
    if lower in PREFIXES:
        return "JJ"
    is_technical = not word.replace("-", "").isalpha() and word != lower and "'" not in word
    return "NNP" if is_technical and tag not in NOUNS and tag != "JJ" else tag


def _mend_verbs(words: list[str], tags: list[str], start: int, end: int) -> None:
    """A tagger mixes up plurals and verbs, but a heading needs no verb and a sentence does."""
    if (
        tags[end - 1] == "VBZ"
        and end - start in (2, 3)
        and tags[start] != "DT"
        and tags[end - 2] in NOUNS
    ):
        tags[end - 1] = "NNS"  # Heat pumps
    elif tags[start] == "DT" and words[end - 1] == "." and _VERBS.isdisjoint(tags[start:end]):
        for place in range(start + 2, end - 2):
            if (
                tags[place] == "NNS"
                and words[place].islower()
                and tags[place - 1] in NOUNS
                and tags[place + 1] != "OF"
            ):
                tags[place] = "VBZ"  # The printer jams on labels.
                return
