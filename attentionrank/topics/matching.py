"""Find the topics whose label or synonym stands in a text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic, split_qualifier
from attentionrank.topics.stems import Stems, phrase_stems
from attentionrank.topics.summary import Summary

_OPENING = 20
"""The place in the text at which a word counts half."""


class Match(NamedTuple):
    times: int
    """How often the name's words stand together. With 0 they all occur, but apart."""
    in_title: bool
    first_place: int
    """The stem by which all its words have occurred."""
    name: str
    """The label or synonym that the text has most often."""


class Matcher:
    def __init__(self, topics: Sequence[Topic], language: str) -> None:
        forms = [
            (form, number, name)
            for number, topic in enumerate(topics)
            for form, name in forms_of(topic, language).items()
        ]
        uses = Counter(stem for form, _, _ in forms for stem in form)
        self._by_rarest_stem: dict[int, list[tuple[Stems, int, str]]] = defaultdict(list)
        for entry in forms:
            self._by_rarest_stem[min(entry[0], key=uses.__getitem__)].append(entry)

    def matches(self, summary: Summary) -> dict[int, Match]:
        """The topics that the text matches, by the topic's number."""
        text: list[int] = summary.words.stems.tolist()
        first_places = dict(zip(reversed(text), reversed(range(len(text))), strict=True))
        present, found = set(text), dict[int, Match]()
        for stem in sorted(self._by_rarest_stem.keys() & present):
            for form, number, name in self._by_rarest_stem[stem]:
                if not present.issuperset(form):
                    continue
                first_place = max(map(first_places.__getitem__, form))
                in_title = first_place < summary.words.title_stems
                match = Match(_times(form, text), in_title, first_place, name)
                found[number] = _joined(found[number], match) if number in found else match
        return found


def match_arrays(matches: Sequence[dict[int, Match]], count: int) -> Floats:
    """How often each text names each of `count` topics, and how early it has their words."""
    arrays = np.zeros((2, len(matches), count), np.float32)
    for row, of_text in enumerate(matches):
        for number, match in of_text.items():
            arrays[:, row, number] = match.times, _OPENING / (_OPENING + match.first_place)
    return arrays


def forms_of(topic: Topic, language: str) -> dict[Stems, str]:
    """The names that a text may have for a topic, by their stems, without a qualifier in brackets."""
    names = [split_qualifier(name)[0] for name in topic.names_in(language)]
    forms: dict[Stems, str] = {}
    for name in names:
        forms.setdefault(phrase_stems(name, language), name)
    return {form: name for form, name in forms.items() if form}


def _times(form: Stems, text: list[int]) -> int:
    """How often the stems stand together in the text."""
    if len(form) == 1:
        return text.count(form[0])
    times, place = 0, -1
    for _ in range(text.count(form[0])):
        place = text.index(form[0], place + 1)
        times += tuple(text[place : place + len(form)]) == form
    return times


def _joined(first: Match, second: Match) -> Match:
    return Match(
        first.times + second.times,
        first.in_title or second.in_title,
        min(first.first_place, second.first_place),
        first.name if first.times >= second.times else second.name,
    )
