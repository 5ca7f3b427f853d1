"""What a corpus knows of the names that its documents share: spelling, kind and full form.

It is counted with the document frequencies, under keys that no phrase can have.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import log
from typing import NamedTuple

from attentionrank.frequencies import LEAST_COUNT, Frequencies, name_key
from attentionrank.ranking.name_signals import FIELD_KINDS, KindProbabilities
from attentionrank.results import NameKind
from attentionrank.text.countries import country, initials
from attentionrank.text.languages import ENGLISH
from attentionrank.text.languages.english.lexicon import is_known

_LEVELS = (0.125, 0.375, 0.625, 0.875)
"""Levels of probability. A table has only counts, and those at each level give the mean."""
_LEAST_TO_JOIN = 0.5
"""The least probability of being a name at which a word may be short for a longer one."""
_LONGEST_BY_CHANCE = 3
"""The longest initials that may match a name by chance. Longer ones join it in any case."""
_CLEAR_MAJORITY = 0.75
"""The share of the documents with a part's longer names that one needs, to be meant by it."""
_LINKS = ("of", "and", "for", "on")

# A key begins with one of these marks, or else counts a spelling.
_MARKED = "!"
_LIKELY = "?"
_SHORT_FOR = "="
_PART = ">"
_BESIDE = "+"


class SampleSignals(NamedTuple):
    """What a text and its corpus say of a name, taken as one of a certain kind."""

    is_person: float
    is_place: float
    is_organization: float
    text_odds: float
    """The text's log odds. They count for less, the more documents have the name."""
    shared_odds: float
    """The log odds in the documents that have the name, scaled up as `text_odds` is scaled down."""
    documents: float
    """The logarithm of the number of those documents. It is 0 for a name that is not shared."""
    unmarked: float
    """The logarithm of how many documents have the words, for each that takes them for a name."""
    kind_odds: float
    """The log odds that the head is right, in this corpus, when it marks a name of the kind."""
    own_kind_odds: float
    """`kind_odds`, scaled down as `text_odds` is."""
    coined_documents: float
    """`documents`, for an organisation's coined word or acronym where `kind_odds` is positive.

    One text seldom shows whether such a word is a firm or a product, so its mean probability stays
    low, however many documents have it. The corpus's other organisations settle the doubt.
    """


def name_keys(tag: str, spelling: str, probabilities: KindProbabilities) -> Iterator[str]:
    yield name_key(tag, spelling)
    yield from _probability_keys(tag, probabilities)


def kind_keys(kind: NameKind, mean_probability: float) -> Iterator[str]:
    """The keys for all of a text's names that the head takes to be of this kind."""
    return _probability_keys(f"*{kind}", {kind: mean_probability})


def acronym_key(acronym: str, tag: str) -> str:
    return name_key(_SHORT_FOR + acronym, tag)


def short_form_keys(kinds: Mapping[str, NameKind]) -> Iterator[str]:
    """The parts of a text's longer names, and each firm that it writes with and without a last word."""
    for tag, kind in kinds.items():
        opening, _, last = tag.rpartition(" ")
        if opening and kind == "person":
            # A given name counts too: "Paul" alone may be Paul Simon as well as Rand Paul.
            yield from (name_key(_PART + part, "") for part in (tag.split()[0], last))
        elif kind == "organization":
            yield from (name_key(_PART + part, "") for part in _parts(tag) if " " in part)
            if kinds.get(opening) == kind:
                yield name_key(_BESIDE + opening, tag)


def _probability_keys(tag: str, probabilities: KindProbabilities) -> Iterator[str]:
    yield name_key(_MARKED + tag, "")
    for kind, probability in probabilities.items():
        for number, level in enumerate(_LEVELS):
            if probability > level:
                yield name_key(_LIKELY + tag, f"{kind}{number}")


class NameTable:
    """The names that `LEAST_COUNT` documents share. A stored table has no rarer key."""

    def __init__(self, frequencies: Frequencies) -> None:
        self._counts = frequencies.counts
        self._values = defaultdict[str, Counter[str]](Counter)
        for subject, value, count in frequencies.name_counts():
            self._values[subject][value] = count
        tags = [subject[1:] for subject in self._values if subject[0] == _LIKELY]
        self._kinds = {tag: self._likeliest_kind(tag) for tag in tags if tag[0] != "*"}
        self._by_letters: dict[str, str] = {}
        self._by_initials = defaultdict[tuple[str, NameKind], list[str]](list)
        self._by_part = defaultdict[tuple[str, NameKind], list[str]](list)
        """The names that have a part, from the best supported to the least."""
        longer_forms = defaultdict[str, list[str]](list)
        for tag in sorted(self._kinds, key=lambda tag: (-self._support(tag), tag)):
            if self._by_letters.setdefault(_letters(tag), tag) == tag and " " in tag:
                kind = self._kinds[tag]
                self._by_initials[initials(self.spelling(tag) or ""), kind].append(tag)
                for part in _parts(tag):
                    self._by_part[part, kind].append(tag)
                if self.kind(short := self._without_optional_words(tag)) == kind and short != tag:
                    longer_forms[short].append(tag)
        pairs = [(short, longer[0]) for short, longer in longer_forms.items() if len(longer) == 1]
        self._commoner = {tag: max(pair, key=self._support) for pair in pairs for tag in pair}

    def spelling(self, tag: str) -> str | None:
        """The way that most documents write a name."""
        return self._commonest(tag)

    def kind(self, tag: str) -> NameKind | None:
        return self._kinds.get(tag)

    def probability(self, tag: str, kind: NameKind) -> float:
        """A name's mean probability of being of a kind, over the documents that mark it."""
        return min(self._expected(tag, kind) / max(self._count(_MARKED + tag), 1), 1)

    def long_form(self, acronym: str) -> str | None:
        """The tag that most documents define this acronym as."""
        return self._commonest(_SHORT_FOR + acronym)

    def usual_form(
        self, tag: str, kind: NameKind, is_acronym: bool, probability: float
    ) -> str | None:
        """The tag under which the corpus has this name. None for a surname that several share.

        `probability` is that in the text at hand.
        """
        may_join = max(probability, self.probability(tag, kind)) >= _LEAST_TO_JOIN
        if is_acronym:
            spelt_out = self._by_initials.get((_letters(tag), kind), [])
            is_no_chance = may_join or len(_letters(tag)) > _LONGEST_BY_CHANCE
            is_clear = is_no_chance and kind != "person" and len(spelt_out) == 1
            tag = self.long_form(tag) or (spelt_out[0] if is_clear else tag)
        tag = self._by_letters.get(_letters(tag), tag)
        kind = self.kind(tag) or kind
        if kind == "person" and " " not in tag and not may_join:
            return None if (tag, kind) in self._by_part else tag
        return self._commonest_whole(tag, kind)

    def signals(self, tag: str, kind: NameKind, probability: float, language: str) -> SampleSignals:
        """The signals of a name. `probability` is that in the text at hand."""
        documents = self._count(_MARKED + tag)
        own_share = min(1, (LEAST_COUNT - 1) / max(documents, 1))
        named = max(documents, LEAST_COUNT - 1)
        shared = log(named / (LEAST_COUNT - 1))
        kind_odds = self._log_odds(f"*{kind}", kind)
        return SampleSignals(
            kind == "person",
            kind == "place",
            kind == "organization",
            own_share * log((probability + 0.01) / (1.01 - probability)),
            (1 - own_share) * self._log_odds(tag, kind),
            shared,
            log(max(self._counts.get(tag, 0) / named, 1)),
            kind_odds,
            own_share * kind_odds,
            shared * (kind == "organization" and kind_odds > 0 and self._is_coined(tag, language)),
        )

    def _is_coined(self, tag: str, language: str) -> bool:
        """Whether a name is an acronym or a coined word. Only English has a dictionary for that."""
        is_acronym = (self.spelling(tag) or "").isupper()
        is_word = " " not in tag and len(tag) > 2  # Two letters can stand for anything.
        return is_word and (is_acronym or (language == ENGLISH and not is_known(tag)))

    def _whole(self, tag: str, kind: NameKind) -> str | None:
        """The name that this is a part of, or else the tag. "York" is not short for "New York"."""
        wholes = self._by_part.get((tag, kind))
        if not wholes or kind == "place":
            return tag
        if kind == "person":
            best = self._commoner.get(wholes[0], wholes[0])
            forms = (whole for whole in wholes if self._commoner.get(whole, whole) == best)
            is_clear = self._is_majority(forms, tag.rpartition(" ")[2])
            return best if is_clear else tag if " " in tag else None
        # "Homeland Security" is a fragment of its department's name, however common it is.
        is_cut_off = any(wholes[0].endswith(f" {link} {tag}") for link in _LINKS)
        is_rarer = self._support(tag) <= self._support(wholes[0])
        if " " not in tag or not (is_cut_off or is_rarer):
            return tag
        resolved = [self._commonest_whole(whole, kind) for whole in wholes]
        forms = (whole for whole, its in zip(wholes, resolved, strict=True) if its == resolved[0])
        return resolved[0] if self._is_majority(forms, tag) else tag

    def _commonest_whole(self, tag: str, kind: NameKind) -> str | None:
        whole = self._whole(tag, kind)
        return whole and self._commoner.get(whole, whole)

    def _is_majority(self, forms: Iterable[str], part: str) -> bool:
        documents = sum(self._count(_MARKED + form) for form in forms)
        return documents >= _CLEAR_MAJORITY * self._count(_PART + part)

    def _without_optional_words(self, tag: str) -> str:
        """Leave out middle initials, an agency's country, or the "Bank" that texts drop at will."""
        first, *middle, last = tag.split()
        if self._kinds[tag] == "person":
            return " ".join([first, *(word for word in middle if len(word) > 1), last])
        if self._kinds[tag] == "place":
            return tag
        if middle and country(first.upper(), ENGLISH, is_place=False):
            return " ".join([*middle, last])
        opening = " ".join([first, *middle])
        return opening if self._count(_BESIDE + opening, tag) else tag

    def _likeliest_kind(self, tag: str) -> NameKind:
        return max(FIELD_KINDS, key=lambda kind: self._expected(tag, kind))

    def _support(self, tag: str) -> float:
        return self._expected(tag, self._kinds[tag]) if tag in self._kinds else 0

    def _expected(self, tag: str, kind: NameKind) -> float:
        """The sum of its probabilities of being of that kind, over all documents."""
        levels = (self._count(_LIKELY + tag, f"{kind}{n}") for n in range(len(_LEVELS)))
        return sum(levels) / len(_LEVELS)

    def _log_odds(self, tag: str, kind: NameKind) -> float:
        expected = self._expected(tag, kind)
        return log((expected + 0.5) / (max(self._count(_MARKED + tag) - expected, 0) + 0.5))

    def _commonest(self, subject: str) -> str | None:
        counts = self._values.get(subject)
        return max(counts, key=lambda value: (counts[value], value)) if counts else None

    def _count(self, subject: str, value: str = "") -> int:
        counts = self._values.get(subject)
        return counts[value] if counts else 0


def _parts(tag: str) -> Iterator[str]:
    """Each ending of a name, and what stands before an "and", where the head tends to cut it."""
    words = tag.split()
    for place in range(1, len(words)):
        yield " ".join(words[place:])
        if words[place] == "and":
            yield " ".join(words[:place])


def _letters(tag: str) -> str:
    """What "Trans Union" and "TransUnion" have in common. The + of "Google+" is kept."""
    return "".join(letter for letter in tag if letter not in " -.'")
