"""The parts of speech that the grammar sees: the head's, with what no tag may hold hidden."""

import re
from collections.abc import Set
from functools import lru_cache

from attentionrank.text.languages.english.amounts import amount_words, is_unit
from attentionrank.text.languages.english.lexicon import is_known, noun_lemmas
from attentionrank.text.languages.english.normal_form import singular_word
from attentionrank.text.languages.english.words import PREFIXES, STOP_WORDS
from attentionrank.text.pos import BESIDE_NAME, NOUNS, NUMBER_IN_NAME
from attentionrank.text.segmentation import TITLES
from attentionrank.text.token_filter import NUMBERED_TERM, looks_like_a_word

_CLOSED_CLASSES = frozenset(["DT", "IN", "TO", "CC", "PRP", "RB", "MD", "VB", "VBZ", "VBP", "VBD"])
_NUMBER = re.compile(r"\d[\d.,]*|[¼½¾]")
_DESIGNATION = re.compile(r"\d{1,2}|[A-Z]|[IVX]{2,4}")
_SUFFIXES = frozenset(["Inc", "Ltd", "LLC", "LLP", "Jr", "Sr"])
_BESIDE_NAME = _SUFFIXES.union(TITLES.split())


def pos_for_grammar(words: list[str], found: list[str]) -> list[str]:
    """The parts of speech of one sentence, as the grammar should see them."""
    pos = [*map(_word_pos, words, found), "X", "X"]
    if pos[len(words) - 1] == "VBZ" and _is_heading_with_plural(words, pos):
        pos[len(words) - 1] = "NNS"
    for n in _places(words[:-1], {"/"}):  # The head takes "Redux/Docker/Helm" for an address.
        if found[n + 1] == "X" and words[n + 1][0].isupper():
            pos[n + 1] = _word_pos(words[n + 1], "NN")
    for n in _places(pos, {"VBG"}):
        if _is_noun_after_of(words, found, pos, n):
            pos[n] = "NN"
    for n in _places(words[1:], {"."}):
        if _is_shortened(words, n):
            pos[n] = "X"
    for n in _places(pos, {"CD", "LETTER", "STOP", "CAPITALS"}):
        if pos[n] == "CAPITALS":  # A pronoun takes no article: "the WHO", "an IT job".
            pos[n] = "NNP" if pos[n - 1] == "DT" and not words[n - 1][1:].isupper() else "X"
        elif pos[n] == "STOP":
            is_inner = pos[n - 1] == "JJ" and pos[n + 1] in NOUNS
            pos[n] = "JJSTOP" if is_inner else "X"
        elif "/" in words[max(n - 1, 0) : n + 2] and pos[n] == "LETTER":
            pos[n] = "X"  # w/o
        elif _designates(words, pos, n):
            pos[n] = NUMBER_IN_NAME
        elif pos[n] == "LETTER":
            is_noun = words[n] not in ("a", "A", "i", "I", "u") and pos[n - 1] != "CD"
            pos[n] = found[n] if is_noun else "X"
    for n in amount_words(words, found, pos):
        pos[n] = "X"
    for n in _places(words, _BESIDE_NAME):
        if _is_title_or_suffix(words, n):
            pos[n] = BESIDE_NAME
    return pos[:-2]


def _places(items: list[str], wanted: Set[str]) -> list[int]:
    return [] if wanted.isdisjoint(items) else [n for n, item in enumerate(items) if item in wanted]


@lru_cache(100_000)
def _word_pos(word: str, pos: str) -> str:
    lower = word.lower()
    if lower == "of":
        return "OF"
    if lower == "'s" or pos == "POS":
        return "POS" if lower == "'s" and pos not in _CLOSED_CLASSES else "X"
    if len(word) == 1 and word.isalpha():
        return "LETTER"
    if _NUMBER.fullmatch(word) or _DESIGNATION.fullmatch(word):
        return "CD"
    if not looks_like_a_word(word):
        return "X"
    if pos == "PRP" and word.isupper():
        return "CAPITALS"
    if lower in STOP_WORDS and not (word.isupper() and pos == "NNP"):
        return pos if pos in _CLOSED_CLASSES else "STOP"
    if lower in PREFIXES:
        return "JJ"
    is_technical = not word.replace("-", "").isalpha() and word != lower and "'" not in word
    is_technical |= bool(NUMBERED_TERM.fullmatch(word))
    return "NNP" if is_technical and pos not in NOUNS and pos != "JJ" else pos


def _is_heading_with_plural(words: list[str], pos: list[str]) -> bool:
    """Whether a heading ends in a plural, where the head sees a verb.

    The encoder runs on from "Door locks" into the text, which then passes for an object.
    """
    opening = pos[: len(words) - 1]
    return (
        NOUNS.issuperset(label for label in opening if label != "JJ")
        and opening[-1:] in (["NN"], ["NNP"])
        and bool(noun_lemmas(singular_word(words[-1])))
    )


def _is_noun_after_of(words: list[str], found: list[str], pos: list[str], n: int) -> bool:
    """Whether an -ing form is a noun, as in "cost of living" but not "way of making bread".

    It is none if an object or the like follows.
    """
    is_last = n + 1 == len(words) or words[n + 1] in (".", ",", ";", "?", "!")
    return (
        pos[n - 1] == "OF"
        and pos[n - 2] in NOUNS
        and (is_last or found[n + 1] in ("RB", "MD", "VBZ", "VBD", "VBP"))
        and words[n].lower() in noun_lemmas(words[n].lower())
    )


def _is_shortened(words: list[str], n: int) -> bool:
    """Whether the stop after a short word is its own, as in a citation: "op. cit., ch. 3"."""
    word, before, after = words[n], words[n - 1] if n else "", "".join(words[n + 2 : n + 3])
    if len(word) > 5 or not word.isalpha() or not (word.islower() or (n == 0 and word.istitle())):
        return False
    is_set_off, is_word = before in ("", "(", "[", ",", ";", "."), is_known(word.lower())
    if after[:1].isdigit() or (before, after) == ("(", ")"):
        is_step = words[n + 3 : n + 4] in (["."], [")"]) and before != "("
        return (is_set_off and not is_step) or not is_word
    if after in ("", ")", '"', "”", "'"):  # The stop may be the sentence's.
        return before in ("", ".", ";") and len(word) < 5 and not is_word
    return not is_word


def _is_title_or_suffix(words: list[str], n: int) -> bool:
    """Whether a word is a title or suffix, as in "Capt. Hayes" and "Acme, LLC".

    Without its punctuation, "Gen" or "LLC" may be a term.
    """
    if words[n] in _SUFFIXES:
        return words[n - 1 : n] == [","]
    return words[n + 1 : n + 2] == ["."] and "".join(words[n + 2 : n + 3])[:1].isupper()


def _designates(words: list[str], pos: list[str], n: int) -> bool:
    """Whether a number or a letter says which one is meant: "type 2 diabetes", "vitamin A"."""
    if pos[n - 1] not in ("NN", "NNP") or not _DESIGNATION.fullmatch(words[n]) or words[n] == "I":
        return False
    if words[n].isalpha():
        return words[n + 1 : n + 2] != ["."] or words[n - 1].islower()  # Else it is an initial.
    # A count of more than one would have a plural after it.
    return pos[n + 1] == "NN" and pos[n + 2] not in NOUNS and not is_unit(words[n + 1])
