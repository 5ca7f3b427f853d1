"""Select: the phrases of a text that could be tags, with every place where they stand."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from attentionrank.model.reader import Reading
from attentionrank.ranking.grammar import Grammar
from attentionrank.ranking.rules import Rules
from attentionrank.ranking.word_classes import LINKS, NAMES, NOUNS, english_tags
from attentionrank.text.acronyms import definitions
from attentionrank.text.english import may_stand_in_tag
from attentionrank.text.normal_form import is_plural_name, join_tag, plain_word, singular_word
from attentionrank.text.words import Span

_LONGEST_PHRASE = 12


@dataclass(slots=True)
class Candidate:
    tag: str
    places: list[Span] = field(default_factory=list)
    """Word ranges in reading order, also those inside longer phrases."""
    whole: list[Span] = field(default_factory=list)
    """The places where it is a whole match of the grammar."""
    defined: bool = False
    """The text gives it an acronym."""

    @property
    def shown(self) -> Span:
        """The place that gives its text as written: the first, unless that is an acronym."""
        places = self.whole or self.places
        return max(places, key=lambda place: place[1] - place[0]) if self.defined else places[0]


class Phrases:
    """Every phrase of one text: grammar matches, and the parts of them that end in a noun."""

    def __init__(
        self, reading: Reading, grammar: Grammar, rules: Rules, join_acronyms: bool = True
    ) -> None:
        prose = reading.prose
        self.words = prose.words
        self.tags = english_tags(prose, reading.tags)
        self.plain = list(map(plain_word, prose.words))
        self._has_capitals = any(map(str.__ne__, self.words, map(str.lower, self.words)))
        self._renamed = rules.renamed
        self.by_tag: dict[str, Candidate] = {}

        self.sentences = sentences = prose.sentences
        acronyms = [
            (place, form)
            for place, form in definitions(prose)
            if join_acronyms and all(map(_may_stand_in_long_form, self.words[form[0] : form[1]]))
        ]
        whole = {*grammar.chunks(self.tags, sentences), *(form for _, form in acronyms)}
        if rules.renamed:
            whole.update(self._listed(sentences, rules.listed_lengths))
        self._collect(whole, rules.max_words)
        self._join_names_to_their_nouns()
        for place, form in acronyms:
            self._merge(self._tag(place, place + 1), self._tag(*form), defined=True)

    def _collect(self, whole: set[Span], max_words: int) -> None:
        tags, places = self.tags, set()
        # The end of a match that is too long stands in for it.
        too_long = [
            (start, end)
            for start, end in whole
            if end - start > max_words and "OF" not in tags[start:end]
        ]
        whole.update(
            (end - max_words, end)
            for _, end in too_long
            if tags[end - max_words] not in LINKS and tags[end - 1] in NOUNS
        )
        for start, end in whole:
            if end - start <= _LONGEST_PHRASE:
                places.add((start, end))
            if end - start == 1 or "OF" in tags[start:end]:
                continue
            for stop in range(start + 1, end + 1):
                if tags[stop - 1] in NOUNS:
                    firsts = range(max(start, stop - max_words), stop)
                    places.update([(first, stop) for first in firsts if tags[first] not in LINKS])
        for place in sorted(places):
            tag = self._tag(*place)
            candidate = self.by_tag.get(tag) or self.by_tag.setdefault(tag, Candidate(tag))
            candidate.places.append(place)
            if place in whole:
                candidate.whole.append(place)

    def _tag(self, start: int, end: int, singular: bool = False) -> str:
        plain, tags = self.plain[start:end], self.tags[start:end]
        last = end - 1
        for head in (start + tags.index("OF") - 1, last) if "OF" in tags[1:] else (last,):
            one = singular_word(self.words[head])
            if one != plain[head - start] and (singular or not self._is_name(head)):
                plain[head - start] = one
        if "'s" in plain:
            plain = [word for word in plain if word != "'s"]
        tag = join_tag(plain)
        return self._renamed.get(tag, tag)

    def _is_name(self, place: int) -> bool:
        word = self.words[place]
        if word[-1] == "s" and word[:-1].isupper():
            return False
        if self.tags[place] in NAMES and (word[0].isupper() or not self._has_capitals):
            return True
        return is_plural_name(self.plain[max(0, place - 2) : place + 1]) or (
            word.istitle() and self._stands_out(place)
        )

    def _stands_out(self, place: int) -> bool:
        """A lone capital amid small letters, as in "it runs on Windows", marks a name."""
        start, end = self.sentences[bisect_right(self.sentences, (place, len(self.words))) - 1]
        near = self.words[max(start, place - 6) : min(end, place + 6)]
        return (
            place > start
            and self.words[place - 1].islower()
            and sum(w.islower() and len(w) > 3 for w in near) >= 2
        )

    def _listed(self, sentences: list[Span], lengths: dict[str, int]) -> Iterator[Span]:
        """The owner's phrases count wherever they stand, whatever the grammar makes of them."""
        own = set(self._renamed.values())
        for first, last in sentences:
            for start in range(first, last):
                forms = (self.plain[start], singular_word(self.words[start]))
                longest = max(
                    lengths.get(form.replace("-", " ").partition(" ")[0], 0) for form in forms
                )
                for end in range(start + 1, min(start + longest, last) + 1):
                    if self.tags[end - 1] != "POS" and self._tag(start, end) in own:
                        yield start, end

    def _join_names_to_their_nouns(self) -> None:
        """ "Heat Pumps" in a heading may pass for a name; "heat pump" in the text shows it is none."""
        for tag in [tag for tag in self.by_tag if tag.endswith("s")]:
            start, end = self.by_tag[tag].places[0]
            if not is_plural_name(self.plain[start:end]):
                self._merge(tag, self._tag(start, end, singular=True))

    def _merge(self, source: str, target: str, defined: bool = False) -> None:
        if source != target and target in self.by_tag:
            kept = self.by_tag[target]
            kept.defined |= defined
            if merged := self.by_tag.pop(source, None):
                kept.places = sorted({*kept.places, *merged.places})
                kept.whole = sorted({*kept.whole, *merged.whole})


def _may_stand_in_long_form(word: str) -> bool:
    return word.isalpha() or word == "'s" or may_stand_in_tag(word)
