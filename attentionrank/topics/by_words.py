"""Give a topic exactly when a text has its label or a synonym, in any inflection.

Stems would not do: they join "icing" with "ice", and skip the comma of "peanut, butter".
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from breame.spelling import get_american_spelling

from attentionrank.candidates.phrase_lists import in_capitals
from attentionrank.taxonomy import Topic, split_qualifier
from attentionrank.text.dictionary import lemma
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.languages.english.lexicon import is_known, noun_lemmas
from attentionrank.text.languages.english.words import singular
from attentionrank.text.languages.unspaced import is_unspaced
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span
from attentionrank.topics.assignment import Assignment
from attentionrank.topics.stems import LONGEST_ACRONYM, NEGATION, is_acronym, label_words

_SILENT = ("'s", "'", ".")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_PLURAL_ENDINGS = (re.compile(r"(...)s$"), re.compile(r"(..[hiosx])es$"))
"""The plural endings of words that the lexicon lacks, such as "jalapenos" and "iPads"."""
_ROOT = 0


class _Piece(NamedTuple):
    """A word, a part of a word with hyphens, or one character of a script without spaces."""

    written: str
    forms: frozenset[str]
    """The piece's forms. Two pieces are the same word if they share one."""
    can_start: bool = True
    can_end: bool = True


class _Name(NamedTuple):
    topic: int
    text: str
    written: tuple[str, ...]


class WordMatcher:
    """A trie of the names of some topics, for texts in one language."""

    def __init__(self, topics: Sequence[Topic], language: str) -> None:
        self._topics, self._language = topics, language
        self._next: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._names: dict[int, list[_Name]] = defaultdict(list)
        labels = [topic.label for topic in topics]
        has_a_long_one = any(len(label) > LONGEST_ACRONYM for label in labels)
        self._is_shouted = has_a_long_one and all(map(str.isupper, labels))
        nodes: dict[tuple[int, frozenset[str]], int] = {}
        for number, topic in enumerate(topics):
            for name in topic.names_in(language, topic.label):
                self._add(number, split_qualifier(name)[0], nodes)

    def assign(self, prose: Prose) -> list[Assignment]:
        """The topics that the text has, the most often named first, and then the earliest."""
        found: dict[int, list[tuple[Span, _Name]]] = defaultdict(list)
        for sentence in prose.sentences:
            for place, name in self._matches(prose, *sentence):
                found[name.topic].append((place, name))
        assignments = (
            Assignment(
                self._topics[number],
                1.0,
                times=len(matches),
                name=matches[0][1].text,
                written=tuple(prose.written(*place) for place, _ in matches),
            )
            for number, matches in found.items()
        )
        return sorted(assignments, key=lambda assignment: -assignment.times)

    def _add(self, topic: int, name: str, nodes: dict[tuple[int, frozenset[str]], int]) -> None:
        words = label_words(unicodedata.normalize("NFKC", name).strip(" !?,:;"), self._language)
        pieces, node = [piece for word in words for piece in _pieces(word, self._language)], _ROOT
        needs_capitals = self._needs_capitals(name)
        for piece in pieces:
            forms = frozenset(form for form in piece.forms if form.isupper() == needs_capitals)
            if (node, forms) not in nodes:
                nodes[node, forms] = len(nodes) + 1
                for form in forms:
                    self._next[node, form].append(nodes[node, forms])
            node = nodes[node, forms]
        self._names[node].append(_Name(topic, name, tuple(piece.written for piece in pieces)))

    def _needs_capitals(self, name: str) -> bool:
        """Whether a name matches only in capitals: "LED" is not "led", but "usb" is still "USB"."""
        if self._is_shouted or not is_acronym(name):
            return False
        return self._language in ("ja", "zh") or bool(lemma(name.lower(), self._language))

    def _matches(self, prose: Prose, first: int, stop: int) -> Iterator[tuple[Span, _Name]]:
        """The names in one sentence, but for those that lie inside a longer one."""
        words = [
            (place, piece)
            for place in range(first, stop)
            for piece in _pieces(prose.words[place], self._language)
        ]
        pieces, covered = [piece for _, piece in words], 0
        for start, (place, piece) in enumerate(words):
            if not piece.can_start or place in prose.lowered:
                continue
            end, names = self._longest(pieces, start)
            if end > covered:
                covered, written = end, tuple(piece.written for piece in pieces[start:end])
                # Where "Glass" and "Glasses" are both listed, each keeps its own spelling.
                exact = [name for name in names if name.written == written]
                for name in {name.topic: name for name in exact or names}.values():
                    yield (place, words[end - 1][0] + 1), name

    def _longest(self, pieces: Sequence[_Piece], start: int) -> tuple[int, list[_Name]]:
        """The end of the longest names that begin at `start`, and those names."""
        nodes, longest = {_ROOT}, (0, list[_Name]())
        for place in range(start, len(pieces)):
            forms = pieces[place].forms
            nodes = {n for step in product(nodes, forms) for n in self._next.get(step, ())}
            if not nodes:
                break
            names = [name for node in sorted(nodes) for name in self._names.get(node, ())]
            if names and pieces[place].can_end:
                longest = place + 1, names
        return longest


@lru_cache(50_000)
def _pieces(word: str, code: str) -> tuple[_Piece, ...]:
    if word.lower() in _SILENT:
        return ()
    if is_unspaced(word[0]):
        last = len(word) - 1
        return tuple(_Piece(c, frozenset(c), n == 0, n == last) for n, c in enumerate(word))
    parts = list(filter(None, word.split("-"))) or [word]
    # "Gluten-free" and "non-dairy" count only as a whole.
    is_whole, last = bool(NEGATION.fullmatch(word.lower())), len(parts) - 1
    return tuple(
        _Piece(
            part.casefold(), _forms(part, code), not is_whole or n == 0, not is_whole or n == last
        )
        for n, part in enumerate(parts)
    )


def _forms(word: str, code: str) -> frozenset[str]:
    """The word and its base forms in lower case, and itself in capitals if it is written so."""
    is_abbreviated = word.endswith(".") and word.strip(".")
    lower = word.lower().replace(".", "") if is_abbreviated else word.lower()
    capitals = [word.removesuffix("s").replace(".", "")] * in_capitals(word)
    if code == ENGLISH:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFD", lower))
        bases = _english_bases("and" if word == "&" else plain)
        bases += [form.lower() for form in capitals]
    else:
        bases = load_language(code).normal_form([(lower, "NN")])
        bases += [lemma(lower, code) or lower] if code not in ("ja", "zh") else []
    return frozenset([lower, *bases, *capitals])


def _english_bases(word: str) -> list[str]:
    """A word's base forms. "Roasted" gives "roast", but the noun "dressing" stays as it is."""
    bases = [word, singular(word)]
    if word.endswith(("ed", "ing")) and not noun_lemmas(word):
        verb = lemma(word, ENGLISH) or word
        bases += [verb] * word.startswith(verb[:-1])
    if not is_known(word):
        bases += [ending.sub(r"\1", word) for ending in _PLURAL_ENDINGS]
    return list(map(get_american_spelling, bases))
