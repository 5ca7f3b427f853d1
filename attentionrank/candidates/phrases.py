"""Select: the phrases of a text that could be tags, with every place where they stand."""

from collections.abc import Iterator
from dataclasses import dataclass

from attentionrank.candidates.grammar import Grammar, Place
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.text.acronyms import definitions
from attentionrank.text.languages import load_language
from attentionrank.text.languages.english.normal_form import singular_word
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span
from attentionrank.text.token_filter import looks_like_a_word


@dataclass(slots=True)
class Candidate:
    tag: str
    places: list[Span]
    """Word ranges in reading order, also those inside longer phrases."""
    whole: list[Span]
    """The places where it is a whole match of the grammar."""
    words: int = 1
    defined: bool = False
    """The text gives it an acronym."""
    listed: bool = False
    """It is in the owner's vocabulary."""

    @property
    def shown(self) -> Span:
        """The place that gives its text as written: the first, unless that is an acronym."""
        places = self.whole or self.places
        return max(places, key=lambda place: place[1] - place[0]) if self.defined else places[0]


class Phrases:
    """Every phrase of one text: the grammar's matches and their parts, by tag."""

    def __init__(self, prose: Prose, pos: list[str], lists: PhraseLists) -> None:
        language = load_language(prose.language)
        self.prose, self.words, self.sentences = prose, prose.words, prose.sentences
        self.wording = language.wording(language, prose.words, prose.sentences, pos)
        self.pos, self.plain = self.wording.pos, self.wording.plain
        self.by_tag: dict[str, Candidate] = {}
        self.lists = lists

    def collect(self, grammar: Grammar, join_acronyms: bool) -> None:
        acronyms = list(self._acronyms()) if join_acronyms else []
        places = grammar.places(self.pos, self.sentences)
        if extra := {*(form for _, form in acronyms), *self._listed()}:
            places = sorted(
                {
                    *(place for place in places if place[:2] not in extra),
                    *((*span, True) for span in extra),
                }
            )
        self._add(places)
        for place, form in acronyms:
            self.merge(self.tag(place, place + 1), self.tag(*form), defined=True)
        for tag in self.lists.terms.intersection(self.by_tag):
            self.by_tag[tag].listed = True
        for tag, candidate in list(self.by_tag.items()):
            if other := self.wording.other_form(tag, candidate.places[0]):
                self.merge(tag, other)

    def tag(self, start: int, end: int) -> str:
        form = self.wording.normal_form(start, end)
        return self.lists.renamed.get(form, form)

    def merge(self, source: str, target: str, defined: bool = False) -> None:
        if source != target and target in self.by_tag:
            kept = self.by_tag[target]
            kept.defined |= defined
            if merged := self.by_tag.pop(source, None):
                kept.places = sorted({*kept.places, *merged.places})
                kept.whole = sorted({*kept.whole, *merged.whole})

    def _add(self, places: list[Place]) -> None:
        by_tag, tag_of = self.by_tag, self.tag if self.lists.renamed else self.wording.normal_form
        for start, end, is_whole in places:
            tag, span = tag_of(start, end), (start, end)
            if (candidate := by_tag.get(tag)) is None:
                by_tag[tag] = Candidate(
                    tag, [span], [span] if is_whole else [], self.wording.length(tag, start, end)
                )
            else:
                candidate.places.append(span)
                if is_whole:
                    candidate.whole.append(span)

    def _acronyms(self) -> Iterator[tuple[int, Span]]:
        for place, (start, end) in definitions(self.prose):
            if all(word == "'s" or looks_like_a_word(word) for word in self.words[start:end]):
                yield place, (start, end)

    def _listed(self) -> Iterator[Span]:
        """The owner's phrases count wherever they stand, whatever the grammar makes of them."""
        renamed = self.lists.renamed
        for first, last in self.sentences if renamed else ():
            for start in range(first, last):
                forms = (self.plain[start], singular_word(self.words[start]))
                longest = max(map(self.lists.longest, filter(None, forms)), default=0)
                for end in range(start + 1, min(start + longest, last) + 1):
                    if (
                        self.plain[end - 1] != "'s"
                        and self.wording.normal_form(start, end) in renamed
                    ):
                        yield start, end
