"""Rule out the topics that a text only seems to be about.

An encoder finds "Vitamin A" very like a text on vitamin D, and "Fiction" like one on non-fiction.
The words tell them apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from attentionrank.model.embedder import unit
from attentionrank.taxonomy import Topic, split_qualifier
from attentionrank.text.dictionary import lemma
from attentionrank.text.languages import load_language
from attentionrank.topics.arrays import from_bytes
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.matching import Match, forms_of
from attentionrank.topics.stems import MARKER, NEGATED, Stems, is_acronym, phrase_stems
from attentionrank.topics.summary import Summary

_LEAST_SENSE = 0.025
"""The cosine of what a label has in brackets with the rest of a text that bears it out."""
_NAME_SHARE = 0.7
"""How much of a name's own direction is taken out of a text. The rest is due to its context."""
_ANY = -1


class Lookalikes:
    def __init__(self, topics: Sequence[Topic], embed: LabelEmbedder) -> None:
        self._topics, self._embed, self._language = topics, embed, embed.language
        self.forms = [next(iter(forms_of(topic, embed.language)), ()) for topic in topics]
        """The stems of each topic's first name."""
        self._is_all_capitals = all(topic.first_label.isupper() for topic in topics)
        self._by_stem: dict[int, list[int]] = defaultdict(list)
        for number, form in enumerate(self.forms):
            for stem in form:
                self._by_stem[stem].append(number)

    def ruled_out(self, summary: Summary, matches: Mapping[int, Match]) -> set[int]:
        """The numbers of the topics that the text only seems to have. `matches` are the text's."""
        stems: list[int] = summary.words.stems.tolist()
        present, named = set(stems), {number for number, match in matches.items() if match.times}
        misread = {n for n in named if self._is_plain_word(matches[n].name, summary)}
        misread.update(self._other_senses(named, summary, present))
        named -= misread
        unlike = {*self._negated(present), *self._other_markers(stems)}
        for number in named:
            unlike.update(self._rivals(number, present))
        return misread | (unlike - named)

    def _is_plain_word(self, name: str, summary: Summary) -> bool:
        """Whether the text has an acronym only as a plain word, such as "led" for "LED"."""
        in_capitals = summary.words.in_capitals
        if in_capitals is None or self._is_all_capitals or len(name) == 1 or not is_acronym(name):
            return False
        if in_capitals.issuperset(phrase_stems(name, self._language)):
            return False
        return self._language not in ("ja", "zh") and bool(lemma(name.lower(), self._language))

    def _other_senses(self, named: set[int], summary: Summary, present: set[int]) -> Iterator[int]:
        """The named topics that the text means in another sense.

        The label may be "Java (programming language)", and the text about the island. Of several
        senses of one name, those stay that the text states, or else the best.
        """
        fits = {}
        for number in named:
            name, qualifier = split_qualifier(self._topics[number].first_label)
            if self._is_a_sense(qualifier):
                is_stated = present.issuperset(phrase_stems(qualifier, self._language))
                fits[number] = 1 if is_stated else self._fit(qualifier, name, summary)
        for number, fit in fits.items():
            others = (fits[other] for other in fits if self.forms[other] == self.forms[number])
            if fit < max(_LEAST_SENSE, *others):
                yield number

    def _is_a_sense(self, qualifier: str) -> bool:
        """Whether a label's brackets hold a sense, and not an acronym, a number or "other"."""
        is_code = qualifier.isupper() or any(map(str.isdigit, qualifier))
        is_vague = qualifier.lower() in load_language(self._language).vague
        return bool(phrase_stems(qualifier, self._language)) and not (is_code or is_vague)

    def _fit(self, qualifier: str, name: str, summary: Summary) -> float:
        """The cosine of a sense with the text, less the name, which has its commonest sense there."""
        text, of_name = from_bytes(summary.direction), self._embed(name)
        context = np.asarray(text - _NAME_SHARE * (text @ of_name) * of_name, np.float32)
        return float(self._embed(qualifier) @ unit(context))

    def _negated(self, present: set[int]) -> Iterator[int]:
        """The topics that the text has only negated, such as "Fiction" for "non-fiction"."""
        for stem in present:
            if stem & NEGATED and stem ^ NEGATED not in present:
                yield from self._by_stem.get(stem ^ NEGATED, ())

    def _other_markers(self, stems: list[int]) -> Iterator[int]:
        """Topics such as "Vitamin A", whose word the text has with another letter or number."""
        for pair in set(_marked_pairs(stems)):
            for number in self._by_stem.get(max(pair), ()):
                if pair in _marked_pairs(self.forms[number]):
                    yield number

    def _rivals(self, number: int, present: set[int]) -> Iterator[int]:
        """The topics one absent word away from a named one, as "White wine" is from "Red wine"."""
        form = self.forms[number]
        shared = form if len(form) > 1 else [stem ^ NEGATED for stem in form]
        # A rival keeps all stems but one, and so one of the two rarest.
        for stem in sorted(shared, key=lambda stem: len(self._by_stem.get(stem, ())))[:2]:
            for other in self._by_stem.get(stem, ()):
                if _differs_in_one_absent_word(self.forms[other], form, present):
                    yield other


def _marked_pairs(stems: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each word that stands beside a letter or a number, and on which side."""
    for first, second in pairwise(stems):
        if (first ^ second) & MARKER:
            yield (_ANY, second) if first & MARKER else (first, _ANY)


def _differs_in_one_absent_word(rival: Stems, form: Stems, present: set[int]) -> bool:
    if len(rival) != len(form):
        return False
    different = [stem for stem, named in zip(rival, form, strict=True) if stem != named]
    return len(different) == 1 and different[0] not in present
