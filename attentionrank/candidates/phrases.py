"""Select: the phrases of a text that could be tags, with every place where they stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.grammar import Grammar, Place
from attentionrank.candidates.names import short_forms, usable_names
from attentionrank.results import NameKind
from attentionrank.text.acronyms import definitions
from attentionrank.text.countries import initials
from attentionrank.text.languages import load_language
from attentionrank.text.pos import NUMBER_IN_NAME, NameSpan
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span
from attentionrank.text.token_filter import looks_like_a_word

_MOST_PEOPLE = 500
_QUALIFIED_NAME = re.compile(r"(?:[A-Za-z]\w++\.){2,}+[A-Z]\w++")


class Phrases:
    """Every phrase of one text: its names, the grammar's matches and their parts, by tag."""

    def __init__(self, prose: Prose, pos: list[str], names: Sequence[NameSpan] = ()) -> None:
        language = load_language(prose.language)
        self.prose, self.words, self.sentences = prose, prose.words, prose.sentences
        self.wording = language.wording(language, prose.words, prose.sentences, pos)
        self.pos, self.plain = self.wording.pos, self.wording.plain
        self.names = usable_names(names, self.wording, prose.language)
        self.wording.mark_names(self.names)
        self.by_tag: dict[str, Candidate] = {}
        self.hidden: set[int] = set()
        """The places of the words that no tag may hold."""

    def collect(self, grammar: Grammar, join_acronyms: bool) -> None:
        acronyms = list(self._acronyms()) if join_acronyms else []
        places = self._uncut(grammar.places(self.pos, self._stretches()))
        extra = {*(form for _, form in acronyms), *(name[:2] for name in self.names)}
        # One that is spelt like a stop word, as "WHO" is, is no match of the grammar.
        extra.update((place, place + 1) for place, _ in acronyms if self.pos[place] == "X")
        if extra:
            others = [place for place in places if place[:2] not in extra]
            places = sorted([*others, *((start, end, True) for start, end in extra)])
        self._add(places)
        if self.names:
            self._note_kinds()
        tag_of = self.wording.normal_form
        for place, form in acronyms:
            self._merge(tag_of(place, place + 1), tag_of(*form), defined=True)
        for short, full in [*self._short_names(), *self._initials()] if self.names else ():
            self._merge(short, full, defined=True)
        for tag, candidate in list(self.by_tag.items()):
            if other := self.wording.other_form(tag, candidate.places[0]):
                candidate.kind = None if other in self.by_tag and other != tag else candidate.kind
                self._merge(tag, other)

    def __getstate__(self) -> dict[str, object]:
        """Pickle without the language, which holds functions and is needed no more."""
        return {name: value for name, value in vars(self).items() if name != "wording"}

    def hide(self, names: Sequence[NameSpan], kinds: Collection[NameKind]) -> None:
        """Drop these kinds of name, also where the text repeats a word of one with its capital."""
        named = {n for start, end, kind, _ in names if kind in kinds for n in range(start, end)}
        written = {self.words[n] for n in named if self.words[n][0].isupper()}
        self.hidden = named | {n for n, word in enumerate(self.words) if word in written}
        self.by_tag = {
            tag: candidate
            for tag, candidate in self.by_tag.items()
            if all(self.hidden.isdisjoint(range(*place)) for place in candidate.places)
        }

    def _stretches(self) -> list[Span]:
        """The sentences, cut around names such as System.Net.Http, which are tags by themselves."""
        dotted = [n for n, word in enumerate(self.words) if "." in word and word != "."]
        names = [n for n in dotted if _QUALIFIED_NAME.fullmatch(self.words[n])]
        return list(pairwise(sorted({*self.wording.openings, *names, *(n + 1 for n in names)})))

    def _uncut(self, places: list[Place]) -> list[Place]:
        """Drop the places that begin or end inside a name, or that put a title before a person.

        A heading in title case often passes for the name of a thing, so that one keeps its parts.
        """
        inside = {n for start, end, *_ in self.names for n in range(start + 1, end)}
        if NUMBER_IN_NAME in self.pos:
            inside.update(n for n, pos in enumerate(self.pos) if pos == NUMBER_IN_NAME)
        after_title = {name.end for name in self.names if name.kind == "person"}
        if not inside and not after_title:
            return places
        things = [
            range(start, end + 1)
            for start, end, kind, _ in self.names
            if kind == "other" and end <= self.sentences[0][1]
        ]
        return [
            (start, end, is_whole)
            for start, end, is_whole in places
            if (start not in inside and end not in inside and end not in after_title)
            or (things and not is_whole and any(start in name and end in name for name in things))
        ]

    def _add(self, places: list[Place]) -> None:
        by_tag, tag_of, length = self.by_tag, self.wording.normal_form, self.wording.length
        for start, end, is_whole in places:
            tag, span = tag_of(start, end), (start, end)
            if (candidate := by_tag.get(tag)) is None:
                candidate = by_tag[tag] = Candidate(tag, [], [], length(tag, start, end))
            candidate.places.append(span)
            if is_whole:
                candidate.whole.append(span)

    def _note_kinds(self) -> None:
        """Give each name the kind that most of its sure mentions have."""
        tag_of = self.wording.normal_form
        for name in self.names:
            self.by_tag[tag_of(*name[:2])].kind = "other"
        votes = Counter((tag_of(*name[:2]), name.kind) for name in self.names if name.is_sure)
        for (tag, kind), _ in reversed(votes.most_common()):
            self.by_tag[tag].kind = kind

    def _short_names(self) -> Iterator[tuple[str, str]]:
        """Pairs of a person's short and full name. A sure place or organisation is in none."""
        people = [
            tag
            for tag, name in self.by_tag.items()
            if name.kind == "person" or (name.kind == "other" and " " not in tag)
        ]
        return short_forms(people[:_MOST_PEOPLE])

    def _initials(self) -> Iterator[tuple[str, str]]:
        """Pairs such as "eu" and "european union", where only one name of the text can be meant."""
        written = {
            tag: self.prose.written(*name.shown)
            for tag, name in self.by_tag.items()
            if name.kind and name.kind != "person"
        }
        long_forms = defaultdict(list)
        for tag, name in written.items():
            if " " in name:
                long_forms[initials(name)].append(tag)
        for tag, name in written.items():
            if name.isupper() and len(tag) > 1 and len(long_forms[tag.replace(".", "")]) == 1:
                yield tag, long_forms[tag.replace(".", "")][0]

    def _merge(self, source: str, target: str, defined: bool = False) -> None:
        if source != target and target in self.by_tag:
            kept = self.by_tag[target]
            kept.defined |= defined
            if merged := self.by_tag.pop(source, None):
                kept.absorb(merged)

    def _acronyms(self) -> Iterator[tuple[int, Span]]:
        for place, (start, end) in definitions(self.prose):
            if all(word == "'s" or looks_like_a_word(word) for word in self.words[start:end]):
                yield place, (start, end)
