"""What topics need to know of a text, small enough to keep for a whole sample."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrases import Phrases
from attentionrank.model.embedder import Embedder
from attentionrank.model.encoder import Floats
from attentionrank.model.reader import Reading
from attentionrank.ranking.signals import title_end
from attentionrank.results import NameKind
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span
from attentionrank.topics.arrays import as_bytes, from_bytes
from attentionrank.topics.stems import SENTENCE_END, Stems, sentence_stems, word_stems

_BEST_PHRASES = 18
_FURTHER_WORDS = 12
"""How many plain words join the leading phrases.

Names and long terms lead a text, but a plain word such as "football" may be its topic.
"""
_MOST_STEMMED_WORDS = 2500
_PLACES_LOOKED_AT = 4
_SALIENCE = {"NN": 1.0, "NA": 1.0, "JJ": 0.6, "VB": 0.3}
"""How much a word's attention counts, by the first two letters of its part of speech."""


class LeadingPhrase(NamedTuple):
    """One of a text's leading phrases."""

    tag: str
    written: str
    place: Span
    """The words that give `written`."""
    kind: NameKind | None
    times: int
    is_whole: bool
    in_title: bool
    in_brackets: bool
    """Whether the phrase stands only in brackets, as the name of a news agency often does."""
    sentences: Sequence[int]
    """The numbers of its first few sentences, to recognise a template."""


@dataclass(frozen=True)
class Words:
    """What a text says of topics without any model."""

    stems: NDArray[np.uint32]
    title_stems: int
    """How many of the stems are the title's."""
    in_capitals: frozenset[int] | None
    """The stems that the text writes in capitals. None for a text that is all in lower case."""


@dataclass(frozen=True)
class Summary:
    """What topics know of a text. Assigning needs the first three fields, and finding the rest."""

    language: str
    direction: NDArray[np.int8]
    """The text's vector, with a byte for each number. No rule and no list has a part in it."""
    words: Words
    mentions: Sequence[LeadingPhrase] = ()
    """The text's leading phrases, best first."""
    sentence_keys: Sequence[str] = ()


class ReadText(NamedTuple):
    """A text as topics are assigned to it. Topics that go by words need no summary."""

    prose: Prose
    summary: Summary | None


def vectors_of(summaries: Sequence[Summary]) -> Floats:
    return from_bytes(np.stack([summary.direction for summary in summaries]))


def summarise(reading: Reading, embedder: Embedder) -> Summary:
    prose = reading.prose
    vector = embedder.of_text(reading, partial(_salient_words, reading))
    return Summary(prose.language, as_bytes(vector), words_of(prose))


def leading_phrases(phrases: Phrases, ranking: Sequence[Candidate]) -> list[LeadingPhrase]:
    """The text's best phrases, and some plain words. `ranking` has the candidates, best first."""
    plain = (phrase for phrase in ranking[_BEST_PHRASES:] if phrase.words == 1 and not phrase.kind)
    leading = [*ranking[:_BEST_PHRASES], *islice(plain, _FURTHER_WORDS)]
    openings = [start for start, _ in phrases.sentences]
    return [_mention(candidate, phrases, openings) for candidate in leading]


def words_of(prose: Prose) -> Words:
    code, words, stems = prose.language, prose.words[:_MOST_STEMMED_WORDS], list[int]()
    for start, end in prose.sentences:
        if start >= len(words):
            break
        stems += [*sentence_stems(words[start:end], code), SENTENCE_END]
    capitalised = [word for word in words if not word.islower() and word != word.lower()]
    acronyms = frozenset(s for w in capitalised if w[:2].isupper() for s in word_stems(w, code))
    title = sentence_stems(words[: title_end(prose.sentences)], code)
    return Words(np.array(stems, np.uint32), len(title), acronyms if capitalised else None)


def _salient_words(reading: Reading, count: int) -> list[int]:
    """The places of the text's first content words, and of those that get the most attention.

    A word's attention adds up over all its places, and the first place stands for them.
    """
    prose, attention = reading.prose, reading.attention.mean(axis=1).tolist()
    first_place: dict[Stems, int] = {}
    salience: dict[int, float] = defaultdict(float)
    for place, (word, pos) in enumerate(zip(prose.words, reading.pos, strict=True)):
        is_content = pos[:2] in _SALIENCE and place not in prose.lowered
        if is_content and (stems := word_stems(word, prose.language)):
            salience[first_place.setdefault(stems, place)] += _SALIENCE[pos[:2]] * attention[place]
    places = list(salience)
    opening, later = places[: count // 2], places[count // 2 :]
    later.sort(key=salience.__getitem__, reverse=True)
    return sorted([*opening, *later][:count]) or [0]


def _mention(candidate: Candidate, phrases: Phrases, openings: Sequence[int]) -> LeadingPhrase:
    """Describe a candidate as a leading phrase. `openings` has the first word of each sentence."""
    words, places = phrases.words, candidate.places[:_PLACES_LOOKED_AT]
    sentences, shown, in_brackets = [], None, True
    for start, end in places:
        sentence = bisect_right(openings, start) - 1
        sentences.append(sentence)
        # The first word of a sentence has a capital whatever it is.
        if not shown and sentence and start > openings[sentence]:
            shown = start, end
        in_brackets = in_brackets and words[start - 1 : start] + words[end : end + 1] == ["(", ")"]
    shown = candidate.shown if candidate.defined else shown or places[0]
    return LeadingPhrase(
        candidate.tag,
        phrases.prose.written(*shown),
        shown,
        candidate.kind,
        len(candidate.places),
        bool(candidate.whole),
        places[0][0] < title_end(phrases.sentences),
        in_brackets,
        sentences,
    )
