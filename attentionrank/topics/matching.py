"""Find the topics whose label or synonym stands in a text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from attentionrank.taxonomy import Topic
from attentionrank.topics.stems import Stems, phrase_stems
from attentionrank.topics.summary import Summary

_OPENING_STEMS = 40


class Match(NamedTuple):
    times: int
    """How often its words stand together. With 0 they all occur, but apart."""
    in_title: bool
    in_opening: bool
    odds: float
    """Of the best phrase of the text that is this topic's name."""
    odds_within: float
    """Of the best phrase that holds it."""


class Matcher:
    def __init__(self, topics: Sequence[Topic], language: str) -> None:
        self._language = language
        forms = [
            (form, number)
            for number, topic in enumerate(topics)
            for form in {phrase_stems(name, language) for name in (topic.label, *topic.synonyms)}
            if form
        ]
        uses = Counter(stem for form, _ in forms for stem in form)
        self._by_rarest_stem: dict[int, list[tuple[Stems, int]]] = defaultdict(list)
        for form, number in forms:
            self._by_rarest_stem[min(form, key=uses.__getitem__)].append((form, number))

    def matches(self, summary: Summary) -> dict[int, Match]:
        """By the topic's number."""
        text: list[int] = summary.stems.tolist()
        places: dict[int, list[int]] = {}
        for place, stem in enumerate(text):
            places.setdefault(stem, []).append(place)
        present = set(places)
        phrases = [
            (set(phrase_stems(own.tag, self._language)), own.odds) for own in summary.mentions
        ]
        found: dict[int, Match] = {}
        for stem in present.intersection(self._by_rarest_stem):
            for form, number in self._by_rarest_stem[stem]:
                if not present.issuperset(form):
                    continue
                starts = [n for n in places[form[0]] if tuple(text[n : n + len(form)]) == form]
                words, known_at = set(form), max(places[own][0] for own in form)
                match = Match(
                    len(starts),
                    known_at < summary.title_stems,
                    known_at < _OPENING_STEMS,
                    next((odds for own, odds in phrases if words == own), 0),
                    next((odds for own, odds in phrases if words <= own), 0),
                )
                found[number] = _joined(found[number], match) if number in found else match
        return found


def _joined(first: Match, second: Match) -> Match:
    return Match(
        first.times + second.times,
        first.in_title or second.in_title,
        first.in_opening or second.in_opening,
        max(first.odds, second.odds),
        max(first.odds_within, second.odds_within),
    )
