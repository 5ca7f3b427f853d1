"""Find the topics whose label or synonym stands in a text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from attentionrank.taxonomy import Topic, split_qualifier
from attentionrank.topics.stems import Stems, phrase_stems
from attentionrank.topics.summary import Summary


class Match(NamedTuple):
    times: int
    """How often its words stand together. With 0 they all occur, but apart."""
    in_title: bool
    first_place: int
    """The stem by which all its words have occurred."""
    name: str
    """The label or synonym that the text has most often."""


class Matcher:
    def __init__(self, topics: Sequence[Topic], language: str) -> None:
        self._language = language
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
        places: dict[int, list[int]] = {}
        for place, stem in enumerate(text):
            places.setdefault(stem, []).append(place)
        present = set(places)
        found: dict[int, Match] = {}
        for stem in sorted(present.intersection(self._by_rarest_stem)):
            for form, number, name in self._by_rarest_stem[stem]:
                if not present.issuperset(form):
                    continue
                starts = [n for n in places[form[0]] if tuple(text[n : n + len(form)]) == form]
                first_place = max(places[word][0] for word in form)
                match = Match(
                    len(starts),
                    first_place < summary.words.title_stems,
                    first_place,
                    name,
                )
                found[number] = _joined(found[number], match) if number in found else match
        return found


def forms_of(topic: Topic, language: str) -> dict[Stems, str]:
    """The names that a text may have for it, by their stems, without a qualifier in brackets."""
    names = [split_qualifier(name)[0] for name in topic.names_in(language)]
    forms: dict[Stems, str] = {}
    for name in names:
        forms.setdefault(phrase_stems(name, language), name)
    return {form: name for form, name in forms.items() if form}


def _joined(first: Match, second: Match) -> Match:
    return Match(
        first.times + second.times,
        first.in_title or second.in_title,
        min(first.first_place, second.first_place),
        first.name if first.times >= second.times else second.name,
    )
